# @package _global_
# The release's settings. Not run on the real file, so nothing is tuned.
variant: paper
model:
  max_width: null
  scaling: none
  start: random
  hidden_sizes: [500, 500, 2000, 512]
  pretrain_tolerance: 0
  epochs: 200
  lr: 0.0003
  gamma: 0.001
  n_neighbors: 4
graph:
  order: 13
