# Arguments of Lightning's WandbLogger. null defers to W&B's own variables and settings.
_target_: pytorch_lightning.loggers.WandbLogger
project: null # by default mvgraph
entity: null
group: null # by default, one group for each job or sweep
name: null # by default the model, data, overrides and seed
tags: null
notes: null
mode: null # online, offline or disabled; by default online, given an API key and benchmark data
