# @package _global_
# MV-SupGCN's graph, as in its paper's comparison.
model:
  scaling: unit
graph:
  k: 25
