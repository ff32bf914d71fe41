# @package _global_
# The five variants of the GMVC paper's Table 3, and the full model.
defaults:
  - override /model: gmvc

cache:
  max_gb: 6 # holds a pre-training checkpoint for each of ten seeds

sweep:
  name: gmvc_ablation
  row: full
  rows:
    no_agc: {agc: false}
    no_ggc: {ggc: false}
    no_cgc: {cgc: false}
    plain_contrast: {n_neighbors: 0}
    plain_clustering: {sharpen: false}
    full: {}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      sweep.row: no_agc,no_ggc,no_cgc,plain_contrast,plain_clustering,full
