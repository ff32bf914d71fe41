name: cora
source:
  file: Cora.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Cora.mat
  sha256: 6c7ad492ef75f94035eec3bb374cd12c1f56e26db6b7ebcbf873e5863686336f
  n_samples: 2708
  widths: [2708, 1433, 2706, 2706]
  n_classes: 7
