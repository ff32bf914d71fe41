# @package _global_
# O2MAC (Fan et al., 2020). Time is quadratic in the samples.
defaults:
  - /AttributedDataConfig
  - /O2MACConfig

model:
  name: o2mac
  _target_: mvgraph.modules.baselines.O2MACModule
