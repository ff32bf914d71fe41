# @package _global_
# The contrastive temperature (MV-SupGCN, Fig. 4b).
defaults:
  - override /model: mvsupgcn

sweep:
  name: tau

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.tau: 0.1,0.25,0.5,0.75,1,2
