# @package _global_
# The release's settings, then a shorter schedule, tuned on seeds from 100 up.
model:
  hidden_sizes: [500, 500, 2000, 512]
  lr: 0.0003
  gamma: 0.001
  n_neighbors: 4

  epochs: 10 # the release has 50
  pretrain_epochs: 25
graph:
  order: 30
