name: chameleon
source:
  file: chameleon_directed.npz
  url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/chameleon_directed.npz
  sha256: 34aea6b6888063544232100d53d4aa7e87e37953ec8dd3a7092afb25bb2f0328
  n_samples: 2277
  widths: [2325]
  n_classes: 5
