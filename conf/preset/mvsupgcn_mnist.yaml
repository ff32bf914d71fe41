# @package _global_
# The paper's Table 2, then the settings that it omits, tuned on seeds from 100 up.
# ${by_variant:a,b} is a under variant=paper, and b under variant=enhanced.
# Table 2's first layers have only 4 units on two views of this file, so the enhanced ones are wider.
variant: paper
model:
  reduction: ${by_variant:2,null}
  hidden_sizes: ${by_variant:[null,20],[64,20]}
  epochs: ${by_variant:100,150}
  pseudo_ratio: 0.2
  pseudo_min_fit: 0

  scaling: none
  tau: ${by_variant:0.2,0.5}
  contrast_samples: ${by_variant:null,512}
graph:
  k: ${by_variant:15,5}
  beta: ${by_variant:0.5,1.0}
