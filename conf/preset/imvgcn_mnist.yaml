# @package _global_
# The release's settings.
model:
  scaling: unit
  epochs: 1500
  reductions: [2, 32]
graph:
  k: 15 # gives about the degree of the graphs that it ships
