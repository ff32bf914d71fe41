# @package _global_
# DuaLGR (Ling et al., 2023). Time is cubic in the samples, and memory quadratic.
defaults:
  - /AttributedDataConfig
  - /DuaLGRConfig

model:
  name: dualgr
  _target_: mvgraph.modules.baselines.DuaLGRModule
