# @package _global_
# Chosen on seeds from 100 up.
model:
  scaling: none
