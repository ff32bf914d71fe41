name: mnist
source:
  file: MNIST.mat
  url: https://raw.githubusercontent.com/chenzl23/LGCNFF/5b9375620832b33bb90fbeb7f5e13dbd2ac9972c/raw_data/MNIST.mat
  sha256: 287d2ed050b3fbe591ec0e2effe725d23b0f3a4d5c7c4583f9ddbd8cc60b1b94
  n_samples: 2000
  widths: [30, 9, 9]
  n_classes: 10
