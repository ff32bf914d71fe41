# @package _global_
# SSGC-fusion (Zhu and Koniusz, 2021).
defaults:
  - /SSGCFusionDataConfig
  - /SSGCFusionConfig

model:
  name: ssgc_fusion
  _target_: mvgraph.modules.baselines.SSGCFusionModule
