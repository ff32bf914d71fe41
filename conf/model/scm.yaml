# @package _global_
# SCM (Luo et al., 2024).
defaults:
  - /MiniBatchDataConfig
  - /SCMConfig

model:
  name: scm
  _target_: mvgraph.modules.baselines.SCMModule
