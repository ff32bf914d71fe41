# @package _global_
# DSIMVC (Tang and Liu, 2022).
defaults:
  - /MiniBatchDataConfig
  - /DSIMVCConfig

model:
  name: dsimvc
  _target_: mvgraph.modules.baselines.DSIMVCModule
