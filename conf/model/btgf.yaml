# @package _global_
# BTGF (Qian et al., 2024).
defaults:
  - /BTGFDataConfig
  - /BTGFConfig

model:
  name: btgf
  _target_: mvgraph.modules.baselines.BTGFModule
