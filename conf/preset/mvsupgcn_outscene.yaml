# @package _global_
# The paper's Table 2. Not run on the real file, so nothing is tuned.
variant: paper
model:
  reduction: 2
  hidden_sizes: [null, 100]
  epochs: 100
  pseudo_ratio: 0.2
  pseudo_min_fit: 0
