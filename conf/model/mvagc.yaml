# @package _global_
# MvAGC (Lin and Kang, 2021).
defaults:
  - /MvAGCConfig

model:
  name: mvagc
  _target_: mvgraph.estimators.baselines.MvAGC
