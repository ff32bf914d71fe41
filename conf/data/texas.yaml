name: texas
source:
  file: texas.npz
  url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/texas.npz
  sha256: b164b99e6c3d43e4ab07488ec59bd8c815f90cbc1bd4cf425ce587d2b534d844
  n_samples: 183
  widths: [1703]
  n_classes: 5
