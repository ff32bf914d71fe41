# No hash is known: the commit pins the file, and its shapes are checked.
name: graz02
source:
  file: GRAZ02.mat
  url: https://raw.githubusercontent.com/long319/GEGCN/56ed20fde7bff2fb3e3080a66d34875f03912074/DATA/GRAZ02.mat
  n_samples: 1476
  widths: [512, 32, 256, 500, 500, 680]
  n_classes: 4
