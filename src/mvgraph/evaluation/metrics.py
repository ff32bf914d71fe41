"""Metrics of predictions against labels, and of clusterings without them."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from mvgraph.data.container import UNLABELLED

SILHOUETTE_SAMPLES = 5000


def compute_classification_scores(predicted: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """Accuracy, and macro F1, precision and recall, on the samples whose label is not -1."""
    if not (is_labeled := labels != UNLABELLED).any():
        return {}
    predicted, labels = predicted[is_labeled], labels[is_labeled]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, predicted, average="macro", zero_division=0
    )
    scores = {"acc": np.mean(predicted == labels), "f1": f1, "precision": precision}
    return {name: float(score) for name, score in (scores | {"recall": recall}).items()}


def compute_clustering_scores(clusters: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """ACC, NMI and ARI, on the samples whose label is not -1."""
    if not (is_labeled := labels != UNLABELLED).any():
        return {}
    clusters, labels = clusters[is_labeled], labels[is_labeled]
    return {
        "acc": compute_matched_accuracy(metrics.cluster.contingency_matrix(labels, clusters)),
        "nmi": float(metrics.normalized_mutual_info_score(labels, clusters)),
        "ari": float(metrics.adjusted_rand_score(labels, clusters)),
    }


def compute_matched_accuracy(contingency: np.ndarray) -> float:
    """Accuracy under the best one-to-one matching of clusters to classes."""
    matched = contingency[linear_sum_assignment(contingency, maximize=True)]
    return float(matched.sum() / contingency.sum())


def describe_clusters(
    clusters: np.ndarray, embedding: np.ndarray, n_clusters: int
) -> dict[str, Any]:
    """The label-free statistics of a clustering. An undefined silhouette counts as 0."""
    sizes = np.bincount(clusters, minlength=n_clusters)
    sample = np.random.default_rng(0).permutation(len(clusters))[:SILHOUETTE_SAMPLES]
    is_defined = 1 < len(np.unique(clusters[sample])) < len(sample)
    silhouette = metrics.silhouette_score(embedding[sample], clusters[sample]) if is_defined else 0
    return {
        "silhouette": float(silhouette),
        "n_clusters_used": int(np.count_nonzero(sizes)),
        "cluster_sizes": sizes.tolist(),
    }


def compute_calibration_error(
    confidence: np.ndarray, is_correct: np.ndarray, n_bins: int = 10
) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over bins."""
    bins = np.minimum((confidence * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - is_correct)).sum() / len(is_correct))
