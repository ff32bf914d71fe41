# @package _global_
# MFLVC (Xu et al., 2022).
defaults:
  - /MiniBatchDataConfig
  - /MFLVCConfig

model:
  name: mflvc
  _target_: mvgraph.modules.baselines.MFLVCModule
