# @package _global_
# The release's settings. Those of the enhanced variant alone were tuned, on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  max_width: null
  lr: 0.0003
  gamma: 0.1
  n_neighbors: 4
  epochs: ${by_variant:200,12}
  start_components: ${by_variant:null,3}
graph:
  order: ${by_variant:33,2}
