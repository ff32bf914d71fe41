# @package _global_
# K-means (MacQueen, 1967), with ten restarts.
defaults:
  - /KMeansConfig

model:
  name: kmeans
  _target_: mvgraph.estimators.baselines.KMeans
