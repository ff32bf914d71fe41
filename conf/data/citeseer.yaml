name: citeseer
source:
  file: CiteSeer.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/CiteSeer.mat
  sha256: ca42d050f27aa0ae5d23855e93aa8b3bec4fb73ac6487b56c2ea6042d11cd77b
  n_samples: 3312
  widths: [3312, 3703]
  n_classes: 6
