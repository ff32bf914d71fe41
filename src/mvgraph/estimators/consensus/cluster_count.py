"""Choosing the number of clusters."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

from mvgraph.estimators.consensus.cluster_ensemble import ClusterEnsemble
from mvgraph.estimators.consensus.embedding import build_neighbor_graph
from mvgraph.estimators.consensus.gap_statistic import compute_gap_z_score
from mvgraph.graphs.evidence import compute_homophily, compute_modularity
from mvgraph.progress import track_progress

N_STARTS = 3
N_FINE_CLUSTERS = 8  # also tested, since large clusters may overlap where their subgroups do not
# Modularity would split a large cluster, so a partition that is reproduced exactly gets a bonus.
EXACT_BONUS = 0.4
EXACT_AGREEMENT = 0.98
EXACT_HOMOPHILY = 0.85
MAX_CURVED_CLUSTERS = 3
MAX_CURVED_ACCURACY = 0.95  # of the linear model


def select_cluster_count(ensemble: ClusterEnsemble, max_clusters: int) -> dict[str, Any]:
    """Return `n_clusters`, the scores of each number, and the z-score of the gap statistic."""
    spaces = ensemble.spaces
    graph = build_neighbor_graph(spaces.points, spaces.sources.config.n_neighbors)
    evidence = []
    for count in track_progress(range(2, max_clusters + 1), "counting clusters"):
        deep, plain = (
            ensemble.run_kmeans(points, count, N_STARTS)
            for points in (spaces.project_deep(count), spaces.project_plain(count))
        )
        candidates = ensemble.refine_labels(deep, count), plain
        rows = [_score_partition(ensemble, graph, labels, count) for labels in candidates]
        evidence.append(max(rows, key=lambda row: row["score"]))
    best = max(evidence, key=lambda row: row["score"])["n_clusters"]
    z_score = compute_gap_z_score(
        spaces, {2, best, min(N_FINE_CLUSTERS, len(spaces.rows) // 3 + 1)}
    )
    n_clusters = best if z_score > ensemble.config.min_gap_z_score else 1
    return {
        "n_clusters": _count_curved_clusters(ensemble, max_clusters) or n_clusters,
        "n_clusters_evidence": evidence,
        "gap_z_score": z_score,
    }


def _count_curved_clusters(ensemble: ClusterEnsemble, max_clusters: int) -> int | None:
    """The number of separated clusters that no linear model predicts, which k-means would split."""
    if ensemble.spaces.plain.shape[1] == 1:
        return None
    for count in range(min(max_clusters, MAX_CURVED_CLUSTERS), 1, -1):
        points = ensemble.spaces.project_plain(count)
        labels = ensemble.find_density_clusters(ensemble.run_kmeans(points, count), count)
        if labels is not None:
            predicted = ensemble.scorer.predict_from_view(ensemble.spaces.points, labels, count)
            if np.mean(predicted == labels) < MAX_CURVED_ACCURACY:
                return count
    return None


def _score_partition(
    ensemble: ClusterEnsemble, graph: sp.csr_array, labels: np.ndarray, n_clusters: int
) -> dict[str, Any]:
    """Separation on the neighbor graph, times the views' agreement with the partition.

    Modularity alone favors many equal clusters, and homophily and agreement favor few.
    """
    views = ensemble.spaces.source_points
    scores = [
        adjusted_rand_score(labels, ensemble.scorer.predict_from_view(points, labels, n_clusters))
        for points in views.values()
    ]
    agreement = float(np.average(scores, weights=ensemble.spaces.embedding.weights[list(views)]))
    homophily = compute_homophily(graph, labels)
    separation = max(compute_modularity(graph, labels), 0) * homophily
    # A lone view predicts any linear cut of itself, so the neighbors must then confirm it.
    min_homophily = EXACT_HOMOPHILY if len(views) > 1 else EXACT_AGREEMENT
    is_exact = agreement > EXACT_AGREEMENT and homophily > min_homophily
    return {
        "n_clusters": n_clusters,
        "separation": separation,
        "agreement": agreement,
        "score": separation * agreement + EXACT_BONUS * is_exact,
    }
