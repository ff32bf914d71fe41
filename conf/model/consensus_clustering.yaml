# @package _global_
# src/mvgraph/config/consensus.py explains the model.* keys, and has their defaults.
defaults:
  - /ConsensusClusteringConfig

model:
  name: consensus_clustering
  _target_: mvgraph.ConsensusClustering
