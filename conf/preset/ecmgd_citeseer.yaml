# @package _global_
# The release's scaling.
model:
  scaling: unit
