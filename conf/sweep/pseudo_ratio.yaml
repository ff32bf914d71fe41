# @package _global_
# The share of samples that get a pseudo-label (MV-SupGCN, Fig. 4c).
defaults:
  - override /model: mvsupgcn

sweep:
  name: pseudo_ratio

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.pseudo_ratio: 0,0.1,0.2,0.3,0.5,0.7
