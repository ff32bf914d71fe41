# @package _global_
# The share of each class left labelled.
defaults:
  - override /model: mvsupgcn

sweep:
  name: label_ratio

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.label_ratio: 0.01,0.02,0.05,0.1,0.2,0.5
