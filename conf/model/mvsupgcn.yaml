# @package _global_
# src/mvgraph/config/mvsupgcn.py explains the model.* and graph.* keys, and has their defaults.
defaults:
  - /MVSupGCNDataConfig
  - /MVSupGCNConfig

model:
  name: mvsupgcn
  _target_: mvgraph.modules.MVSupGCNModule
