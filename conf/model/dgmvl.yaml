# @package _global_
# DG-MVL (Lu et al., 2025). Its weights grow with the square of a view's width.
defaults:
  - /DGMVLDataConfig
  - /DGMVLConfig

model:
  name: dgmvl
  _target_: mvgraph.modules.baselines.DGMVLModule
