# No download: the README of SubmissionsIn/GMVC on GitHub says where to get the file.
name: caltech
source:
  file: Caltech.mat
  n_samples: 1400
  widths: [null, null, null, null, null, null]
  n_classes: 7
