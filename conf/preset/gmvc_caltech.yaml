# @package _global_
# The release's settings. Not run on the real file, so nothing is tuned.
variant: paper
model:
  scaling: minmax
  start: random
  hidden_sizes: [500, 500, 2000, 512]
  pretrain_tolerance: 0
  epochs: 100
  lr: 0.0004
  gamma: 0.1
  n_neighbors: 4
graph:
  order: 5
