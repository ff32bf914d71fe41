# @package _global_
# IMvGCN (Wu et al., 2023). Time grows with the cube of a view's width.
defaults:
  - /IMvGCNDataConfig
  - /IMvGCNConfig

model:
  name: imvgcn
  _target_: mvgraph.modules.baselines.IMvGCNModule
