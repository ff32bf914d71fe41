# @package _global_
# The release's settings. Those of the enhanced variant alone were tuned, on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  scaling: none
  lr: 0.0008
  gamma: 0.01
  n_neighbors: 6
  epochs: 5
  pretrain_epochs: ${by_variant:200,20}
  start_components: ${by_variant:null,3}
graph:
  order: 24
