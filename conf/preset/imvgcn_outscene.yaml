# @package _global_
# The release's settings. Not run on the real file.
model:
  scaling: unit
  epochs: 300
  lr: 0.001
  alpha: 1.0e-4
  reductions: [2, 8]
