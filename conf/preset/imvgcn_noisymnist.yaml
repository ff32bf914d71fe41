# @package _global_
# The release's settings. Not run on the real file.
model:
  scaling: unit
  epochs: 1500
  reductions: [4, 32]
