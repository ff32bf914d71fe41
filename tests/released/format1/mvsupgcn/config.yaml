seed: 0
repeats: 1
resume: null
save_model: true
data:
  label_ratio: null
  stratify: true
  val_ratio: 0.0
  split: null
  folds: 0
  name: custom
  path: study
  views: null
  graphs: null
  labels: null
  unlabelled: null
cache:
  dir: null
  max_gb: 2
sweep:
  name: null
model:
  name: mvsupgcn
  scaling: auto
  epochs: 5
  lr: 0.01
  weight_decay: 0.0
  dropout: 0.3
  backbone: gcn
  hidden_sizes:
  - 4
  - 3
  reduction: null
  tau: 0.5
  lambda1: 0.5
  lambda2: 0.5
  pseudo_ratio: 0.2
  pseudo_warmup: 0
  pseudo_min_fit: 0.9
  pseudo_per_class: true
  soft_targets: false
  entropy_weight: 0.0
  contrast_samples: 4096
  two_graphs: true
  supcon: true
  selfcon: true
  pseudo_labels: true
graph:
  k: null
  beta: 0.5
  eta: 5.0
trainer:
  accelerator: auto
  devices: 1
  precision: auto
  memory_gb: null
  score_every: 0
  checkpoint_seconds: 60
logger:
  name: csv
