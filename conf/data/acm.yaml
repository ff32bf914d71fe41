name: acm
source:
  file: ACM3025.mat
  url: https://raw.githubusercontent.com/googlebaba/WWW2020-O2MAC/f663628eddd253c23c5c60f5a098c1ad38e92e6d/data/ACM3025.mat
  sha256: b10e486a49892307a56a3d9ad48128a948d2bf2da19db9e6e7f79c6622529fdc
  graphs: [PAP, PLP]
  n_samples: 3025
  widths: [1870]
  n_classes: 3
