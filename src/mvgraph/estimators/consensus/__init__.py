"""The consensus models, which need no gradient descent and share one embedding.

Shared: `sources`, `embedding`, `ridge`. Classifier: `training_set`, `columns`, `members`, `forest`,
`self_training`, `stacking`. Clustering: `ordering`, `candidates`, `cluster_ensemble`,
`cluster_count`.
"""

from mvgraph.estimators.consensus.classifier import ConsensusClassifier
from mvgraph.estimators.consensus.clustering import ConsensusClustering

__all__ = ["ConsensusClassifier", "ConsensusClustering"]
