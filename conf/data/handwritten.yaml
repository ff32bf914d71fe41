name: handwritten
source:
  file: Handwritten.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Handwritten.mat
  sha256: 6092a69891afa22785bffd5a4348f52d49a764aa5d40751ec2c4dc0f6ed48a44
  n_samples: 2000
  widths: [216, 76, 64, 6, 240, 47]
  n_classes: 10
