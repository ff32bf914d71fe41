# @package _global_
# GEGCN (Lu et al., 2024).
defaults:
  - /GEGCNDataConfig
  - /GEGCNConfig

model:
  name: gegcn
  _target_: mvgraph.modules.baselines.GEGCNModule
