"""The comparison methods that have no gradients."""

from mvgraph.estimators.baselines.kmeans import KMeans
from mvgraph.estimators.baselines.mvagc import MvAGC
from mvgraph.estimators.baselines.mvcgl import MVCGL

__all__ = ["MVCGL", "KMeans", "MvAGC"]
