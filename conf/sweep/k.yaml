# @package _global_
# Neighbours per sample (MV-SupGCN, Fig. 4a).
defaults:
  - override /model: mvsupgcn

sweep:
  name: k

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      graph.k: 5,10,15,20,25,30,35,40
