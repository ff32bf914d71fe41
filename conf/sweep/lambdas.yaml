# @package _global_
# The weights of the pseudo-labels' two losses (MV-SupGCN, Fig. 3).
defaults:
  - override /model: mvsupgcn

sweep:
  name: lambdas

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.lambda1: 0,0.25,0.5,0.75,1
      model.lambda2: 0,0.25,0.5,0.75,1
