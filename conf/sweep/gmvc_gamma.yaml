# @package _global_
# The weight of the neighbours among the positives (GMVC, Figs. 4b and 4c).
defaults:
  - override /model: gmvc

cache:
  max_gb: 6 # holds a pre-training checkpoint for each of ten seeds

sweep:
  name: gmvc_gamma

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.gamma: 0.001,0.01,0.1,1,10,100,1000
