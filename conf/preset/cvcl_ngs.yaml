# @package _global_
# Chosen on seed 100.
model:
  scaling: none
