# No download: the README of SubmissionsIn/GMVC on GitHub says where to get the file.
name: dha
source:
  file: DHA.mat
  n_samples: 483
  widths: [110, 6144]
  n_classes: 23
