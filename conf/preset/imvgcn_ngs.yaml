# @package _global_
# The release's settings, on MV-SupGCN's graph.
model:
  alpha: 6.0e-5
graph:
  k: 20
