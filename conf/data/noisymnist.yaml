# No download: the MV-SupGCN paper names no source.
name: noisymnist
source:
  file: NoisyMNIST.mat
  n_samples: 10000
  widths: [784, 784, 784]
  n_classes: 10
