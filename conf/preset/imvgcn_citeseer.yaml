# @package _global_
# The release's settings, on MV-SupGCN's graph.
model:
  scaling: unit
  epochs: 20
  alpha: 1.0e-7
graph:
  k: 25
