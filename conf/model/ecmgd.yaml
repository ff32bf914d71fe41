# @package _global_
# ECMGD (Lu et al., 2024).
defaults:
  - /ScalingConfig
  - /ECMGDConfig

model:
  name: ecmgd
  _target_: mvgraph.modules.baselines.ECMGDModule
