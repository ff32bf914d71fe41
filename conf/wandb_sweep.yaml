# A Bayesian search for `wandb sweep` and `wandb agent`. It is not a Hydra config.
name: mvsupgcn-bayes
project: mvgraph
program: mvgraph-train
method: bayes
run_cap: 50
metric:
  name: val_acc # the mean over `repeats`
  goal: maximize
parameters:
  model.lambda1: {distribution: q_uniform, min: 0.0, max: 1.0, q: 0.01}
  model.lambda2: {distribution: q_uniform, min: 0.0, max: 1.0, q: 0.01}
  model.tau: {distribution: log_uniform_values, min: 0.1, max: 2.0}
  model.pseudo_ratio: {distribution: q_uniform, min: 0.05, max: 0.5, q: 0.01}
  graph.k: {distribution: int_uniform, min: 5, max: 30}
command:
  - ${env}
  - ${program}
  - model=mvsupgcn
  - data=citeseer
  - data.val_ratio=0.1
  - seed=100 # reported results use seeds from 0
  - repeats=3
  - ${args_no_hyphens} # Hydra does not accept --key=value
