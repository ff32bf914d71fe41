# @package _global_
# The nine rows of the MV-SupGCN paper's Table 4.
defaults:
  - override /model: mvsupgcn

sweep:
  name: ablation
  row: full
  rows:
    none: {two_graphs: false, supcon: false, selfcon: false, pseudo_labels: false}
    graphs: {two_graphs: true, supcon: false, selfcon: false, pseudo_labels: false}
    supcon: {two_graphs: true, supcon: true, selfcon: false, pseudo_labels: false}
    selfcon: {two_graphs: true, supcon: false, selfcon: true, pseudo_labels: false}
    supcon_selfcon: {two_graphs: true, supcon: true, selfcon: true, pseudo_labels: false}
    pseudo: {two_graphs: true, supcon: false, selfcon: false, pseudo_labels: true}
    supcon_pseudo: {two_graphs: true, supcon: true, selfcon: false, pseudo_labels: true}
    selfcon_pseudo: {two_graphs: true, supcon: false, selfcon: true, pseudo_labels: true}
    full: {two_graphs: true, supcon: true, selfcon: true, pseudo_labels: true}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      sweep.row: none,graphs,supcon,selfcon,supcon_selfcon,pseudo,supcon_pseudo,selfcon_pseudo,full
