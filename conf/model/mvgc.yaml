# @package _global_
# MVGC (Xia et al., 2022). Time is cubic in the samples, and memory quadratic.
defaults:
  - /AttributedDataConfig
  - /MVGCConfig

model:
  name: mvgc
  _target_: mvgraph.modules.baselines.MVGCModule
