# @package _global_
# The paper's Table 2, then the settings that it omits, tuned on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
variant: paper
model:
  reduction: 8
  hidden_sizes: [null, 400]
  epochs: 20
  pseudo_ratio: 0.5
  pseudo_min_fit: 0

  scaling: unit
  dropout: ${by_variant:0.3,0.6}
  tau: ${by_variant:0.5,0.75}
  lambda1: ${by_variant:0.5,1.0}
  lambda2: ${by_variant:0.5,1.0}
  contrast_samples: ${by_variant:null,1024}
graph:
  k: ${by_variant:35,25}
