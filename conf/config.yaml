# A capitalized entry in a defaults list is a dataclass in src/mvgraph/config/.
defaults:
  - SplitConfig
  - _self_
  - model: mvsupgcn
  - data: digits
  - trainer: default
  - callbacks: default
  - optimizer: adam
  - scheduler: none
  - logger: wandb
  - optional preset: ${model}_${data}
  - experiment: null
  - sweep: null
  - override hydra/help: mvgraph
  - override hydra/job_logging: none

variant: null # of MV-SupGCN and GMVC: paper or enhanced. Their presets choose paper.
seed: 0 # runs use seeds `seed` to `seed + repeats - 1`
repeats: 1
resume: null # a finished run's directory, to continue with a larger model.epochs
save_model: true # false leaves out the model file

model:
  name: null # null is the name of the model's YAML file
  _target_: null

datamodule:
  _target_: null # null is the module's `datamodule_class`

data:
  name: null # null is the name of the data's YAML file
  label_ratio: 0.05 # the fraction of each class that keeps its label; null uses every label
  split: null # a table that names each sample's part, in place of a random split
  folds: 0 # cross-validate the training labels, to estimate accuracy and calibrate confidence

cache:
  dir: null # keeps prepared data between jobs; a sweep uses .cache in its own directory
  max_gb: 2

sweep:
  name: null

hydra:
  output_subdir: null # the job saves its own config, once it knows that no finished run is there
  job:
    name: mvgraph-train
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/sweep-${now:%H-%M-%S.%f}
  callbacks:
    sweep:
      _target_: mvgraph.cli.train.SweepWatcher
