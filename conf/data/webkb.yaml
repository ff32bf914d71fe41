name: webkb
source:
  file: WebKB.mat
  url: https://raw.githubusercontent.com/UeharaSetsuYu/Multi-view-Datasets/03e5a826bd0659e1e5dab71864c81b589fe12f05/WebKB.mat
  sha256: 172ddd8d02c324290506bcc58b44526b82cc4d5c10eeaa2f0617ff8c2e89e2e3
  n_samples: 1051
  widths: [2949, 334]
  n_classes: 2
