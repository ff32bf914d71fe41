name: bbcsport
source:
  file: BBCSport.mat
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/BBCSport.mat
  sha256: 98dbf2c405c132cc7e6558fd5da904626e7069915c510392e71baeaf4925d708
  n_samples: 544
  widths: [3183, 3203]
  n_classes: 5
