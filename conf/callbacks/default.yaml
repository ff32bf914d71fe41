progress:
  _target_: mvgraph.callbacks.EpochProgress
