name: 3sources
source:
  file: 3Sources.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/3Sources.mat
  sha256: 8a94f0e554c5782bc87561314f1bad8ca206910125734f4dbe2492956528c9ae
  n_samples: 169
  widths: [3560, 3631, 3068]
  n_classes: 6
