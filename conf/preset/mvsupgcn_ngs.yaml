# @package _global_
# The paper's Table 2, then the settings that it omits, tuned on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  reduction: 16
  hidden_sizes: [null, 30]
  epochs: 100
  pseudo_ratio: 0.2
  pseudo_min_fit: 0

  scaling: auto
  dropout: 0.5
  tau: 1.0
graph:
  k: 20
