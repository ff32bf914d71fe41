# @package _global_
# The release's layers would have over 100 million weights on text views. The scaling and dropout
# were tuned on NGs, on seeds from 100 up.
model:
  max_hidden_size: 512
  epochs: 200 # the release extends them to 1,000 steps, by when the learning rate has decayed
  scaling: auto
  dropout: 0.5
