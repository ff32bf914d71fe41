seed: 0
repeats: 1
resume: null
save_model: true
data:
  label_ratio: null
  stratify: true
  val_ratio: 0.0
  split: null
  folds: 5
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
  name: gmvc
  scaling: auto
  n_clusters: null
  epochs: 2
  pretrain_epochs: 3
  pretrain_tolerance: 0.2
  batch_size: 256
  lr: 0.001
  hidden_sizes:
  - 4
  max_width: 2048
  embedding_size: 3
  start: kmeans
  start_components: null
  tau: 0.5
  cluster_tau: 1.0
  gamma: 0.01
  n_neighbors: 4
  agc: true
  ggc: true
  cgc: true
  sharpen: true
graph:
  order: 2
trainer:
  accelerator: auto
  devices: 1
  precision: auto
  memory_gb: null
  score_every: 0
  checkpoint_seconds: 60
logger:
  name: csv
