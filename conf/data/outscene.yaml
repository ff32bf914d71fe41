# No hash is known: the commit pins the file, and its shapes are checked.
name: outscene
source:
  file: OutdoorScene.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/OutdoorScene.mat
  n_samples: 2688
  widths: [512, 432, 256, 48]
  n_classes: 8
