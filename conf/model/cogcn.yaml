# @package _global_
# Co-GCN (Li et al., 2020).
defaults:
  - /GraphDataConfig
  - /CoGCNConfig

model:
  name: cogcn
  _target_: mvgraph.modules.baselines.CoGCNModule
