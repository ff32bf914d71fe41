# @package _global_
# An experiment is a file of overrides: python train.py experiment=example
defaults:
  - override /model: mvsupgcn
  - override /data: digits
  - override /callbacks: early_stopping
  - override /optimizer: adamw
  - override /scheduler: cosine

repeats: 3
data:
  val_ratio: 0.05
model:
  weight_decay: 0.01
trainer:
  gradient_clip_val: 1.0
