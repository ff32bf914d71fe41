# @package _global_
# The release's settings. Those of the enhanced variant alone were tuned, on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  lr: 0.0006
  gamma: 0.01
  n_neighbors: 6
  hidden_sizes: ${by_variant:[500,500,2000,512],[128,64]}
  embedding_size: ${by_variant:128,64}
  pretrain_epochs: ${by_variant:200,3}
  epochs: ${by_variant:50,3}
  start_components: ${by_variant:null,5}
graph:
  order: 1
