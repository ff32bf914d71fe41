# @package _global_
# VGAE (Kipf and Welling, 2016). Time is quadratic in the samples.
defaults:
  - /AttributedDataConfig
  - /VGAEConfig

model:
  name: vgae
  _target_: mvgraph.modules.baselines.VGAEModule
