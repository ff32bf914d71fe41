# @package _global_
# The release's settings.
model:
  scaling: none
  pretrain_hidden_size: 512
  hidden_size: 512
  embedding_size: 128
