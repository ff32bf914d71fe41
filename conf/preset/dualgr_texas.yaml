# @package _global_
# The release's settings, which are otherwise the defaults.
model:
  scaling: none
