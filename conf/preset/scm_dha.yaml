# @package _global_
# The release's settings. Not run on the real file.
model:
  epochs: 500
