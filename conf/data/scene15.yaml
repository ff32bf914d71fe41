name: scene15
source:
  file: Scene_15.mat
  url: https://raw.githubusercontent.com/UeharaSetsuYu/Multi-view-Datasets/03e5a826bd0659e1e5dab71864c81b589fe12f05/Scene_15.mat
  sha256: ec33b5e1f53eea04ccacc8b7bdfc6091ed490b04214eb41fd83c05a0a173221f
  n_samples: 4485
  widths: [20, 59, 40]
  n_classes: 15
