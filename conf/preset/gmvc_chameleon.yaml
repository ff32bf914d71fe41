# @package _global_
# The release's settings. Those of the enhanced variant alone were tuned, on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  max_width: null
  scaling: none
  start: random
  lr: 0.0002
  gamma: 0.01
  n_neighbors: 6
  hidden_sizes: ${by_variant:[500,500,2000,512],[128,128]}
  pretrain_epochs: ${by_variant:200,0}
  epochs: ${by_variant:50,12}
graph:
  order: 25
