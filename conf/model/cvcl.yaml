# @package _global_
# CVCL (Chen et al., 2023).
defaults:
  - /CVCLDataConfig
  - /CVCLConfig

model:
  name: cvcl
  _target_: mvgraph.modules.baselines.CVCLModule
