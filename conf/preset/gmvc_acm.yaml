# @package _global_
# The release's settings. Those of the enhanced variant alone were tuned, on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  hidden_sizes: [500, 500, 2000, 512]
  lr: 0.001
  gamma: 0.001
  n_neighbors: 6
  epochs: ${by_variant:50,5}
graph:
  order: 1
