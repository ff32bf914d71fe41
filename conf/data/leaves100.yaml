name: leaves100
source:
  file: 100Leaves.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/100Leaves.mat
  sha256: 4af6d9f6588a720df763580d273dc08014476ac5f64570b0bada8b63b9952f45
  n_samples: 1600
  widths: [64, 64, 64]
  n_classes: 100
