# @package _global_
# GCN-fusion (Kipf and Welling, 2017).
defaults:
  - /GraphDataConfig
  - /GCNFusionConfig

model:
  name: gcn_fusion
  _target_: mvgraph.modules.baselines.GCNFusionModule
