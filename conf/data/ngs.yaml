name: ngs
source:
  file: NGs.mat
  url: https://raw.githubusercontent.com/SubmissionsIn/SCM/788d79bcc8ff9082c14b70e5a054c7fbb4131426/data/NGs.mat
  sha256: 9af539d5d9608bebe7d7ed97290571464f7dc51e7ab6a2c8d35d7eb13c3f7f0d
  n_samples: 500
  widths: [2000, 2000, 2000]
  n_classes: 5
