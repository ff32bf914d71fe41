# @package _global_
# src/mvgraph/config/consensus.py explains the model.* keys, and has their defaults.
defaults:
  - /ConsensusConfig

model:
  name: consensus
  _target_: mvgraph.ConsensusClassifier
