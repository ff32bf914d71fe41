# @package _global_
defaults:
  - /TrainerConfig

# Arguments of Lightning's Trainer. null keeps the default, and any other can be added with +.
trainer:
  max_epochs: null # overrides the model's schedule, and counts all of its phases
  min_epochs: null
  max_steps: null
  max_time: null
  gradient_clip_val: null
  gradient_clip_algorithm: null
  accumulate_grad_batches: null
  check_val_every_n_epoch: null
  log_every_n_steps: null
  deterministic: null
  detect_anomaly: null
  fast_dev_run: null
  profiler: null
