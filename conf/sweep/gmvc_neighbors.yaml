# @package _global_
# Neighbours in the global graph (GMVC, Fig. 4a).
defaults:
  - override /model: gmvc

cache:
  max_gb: 6 # holds a pre-training checkpoint for each of ten seeds

sweep:
  name: gmvc_neighbors

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.n_neighbors: 0,2,4,6,8
