"""k-means, for the methods that start from it or end with it."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from mvgraph.data.matrices import Matrix


def kmeans(points: np.ndarray, n_clusters: int, seed: int, n_starts: int = 10) -> KMeans:
    with warnings.catch_warnings():
        # Too few distinct points: `fit` reports empty clusters itself, for every method.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(n_clusters, n_init=n_starts, random_state=seed).fit(points)


def compute_kmeans_probabilities(points: Matrix, n_clusters: int, seed: int) -> np.ndarray:
    """Cluster the points. Probabilities follow Student's t kernel around each center."""
    similarities = 1 / (1 + kmeans(points, n_clusters, seed).transform(points).astype(float) ** 2)
    return similarities / similarities.sum(axis=1, keepdims=True)
