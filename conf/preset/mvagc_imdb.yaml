# @package _global_
# The release's settings.
model:
  scaling: none
  n_anchors: 80
  degree_power: 3.0
  alpha: 100.0
  iterations: 5
