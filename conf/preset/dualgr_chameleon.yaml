# @package _global_
# The release's settings.
model:
  scaling: none
  pretrain_hidden_size: 128
  embedding_size: 64
  alpha: 0.01
  similarity: 0.5
  homophily: 0.5
