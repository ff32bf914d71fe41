# @package _global_
# CPSPAN (Jin et al., 2023).
defaults:
  - /MiniBatchDataConfig
  - /CPSPANConfig

model:
  name: cpspan
  _target_: mvgraph.modules.baselines.CPSPANModule
