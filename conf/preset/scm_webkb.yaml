# @package _global_
# The release's settings.
model:
  scaling: none
