"""The methods as scikit-learn estimators. Their arguments are their config keys."""

from mvgraph.estimators.base import MultiViewClassifier, MultiViewClusterer
from mvgraph.estimators.consensus import ConsensusClassifier, ConsensusClustering
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.loading import load_model
from mvgraph.estimators.papers import GMVC, MVSupGCN

__all__ = [
    "GMVC",
    "ConsensusClassifier",
    "ConsensusClustering",
    "FittedModel",
    "MVSupGCN",
    "MultiViewClassifier",
    "MultiViewClusterer",
    "load_model",
]
