# @package _global_
# DSRL (Wang et al., 2021).
defaults:
  - /GraphDataConfig
  - /DSRLConfig

model:
  name: dsrl
  _target_: mvgraph.modules.baselines.DSRLModule
