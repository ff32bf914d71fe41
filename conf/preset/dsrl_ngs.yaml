# @package _global_
# MV-SupGCN's graph, as in its paper's comparison.
graph:
  k: 20
