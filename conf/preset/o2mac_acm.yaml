# @package _global_
# The release's settings: raw attributes, encoded on the co-author graph.
model:
  scaling: none
graph:
  encoded: 0
