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
  name: gcn_fusion
  scaling: auto
  epochs: 5
  lr: 0.01
  weight_decay: 0.0005
  dropout: 0.5
  hidden_size: 3
graph:
  k: null
trainer:
  accelerator: auto
  devices: 1
  precision: auto
  memory_gb: null
  score_every: 0
  checkpoint_seconds: 60
logger:
  name: csv
