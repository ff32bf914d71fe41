# @package _global_
# src/mvgraph/config/gmvc.py explains the model.* and graph.* keys, and has their defaults.
defaults:
  - /GMVCDataConfig
  - /GMVCConfig

model:
  name: gmvc
  _target_: mvgraph.modules.GMVCModule
