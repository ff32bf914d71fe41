# @package _global_
# The paper's Table 2, then the settings that it omits, tuned on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  reduction: 4
  hidden_sizes: [null, 70]
  epochs: 50
  pseudo_ratio: ${by_variant:0.1,0.5}
  pseudo_min_fit: 0
graph:
  k: 10
