# Needs validation labels: set data.val_ratio.
defaults:
  - default

early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: val/acc
  mode: max
  patience: 10
  min_delta: 0.0
