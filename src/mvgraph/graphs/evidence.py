"""Label-free statistics: dependence between views, and agreement of a graph with a partition."""

import numpy as np
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, dense
from mvgraph.graphs.adjacency import row_normalised


def compute_hsic_z_scores(views: list[Matrix]) -> np.ndarray:
    """Return, for each view, a z-score of the evidence that it is not pure noise.

    Samples that are similar in a view with structure are also similar in another
    view, or in the other half of its own columns. The statistic is the correlation between two
    sets of pairwise similarities (HSIC; Gretton et al., 2005), and a view gets its largest.
    """
    rng = np.random.default_rng(0)
    similarities, split_half_scores = [], []
    for view in views:
        halves = np.array_split(rng.permutation(view.shape[1]), 2)
        first, second = (_compute_similarities(view[:, np.sort(columns)]) for columns in halves)
        split_half_scores.append(_compute_z_scores(np.stack([first, second]))[0, 1])
        similarities.append(first + second)
    scores = _compute_z_scores(np.stack(similarities))
    np.fill_diagonal(scores, split_half_scores)
    return scores.max(axis=1)


def compute_cross_view_z_scores(versions: list[Matrix], others: list[Matrix]) -> np.ndarray:
    """The mean HSIC z-score between each version of a view and the other views."""
    scores = _compute_z_scores(
        np.stack([_compute_similarities(view) for view in versions + others])
    )
    return scores[: len(versions), len(versions) :].mean(axis=1)


def compute_homophily(graph: sp.csr_array, groups: np.ndarray) -> float:
    """The fraction of edges that stay within a group, rescaled so that chance is 0."""
    within, chance = _compute_within_fractions(row_normalised(graph), groups)
    return max(within - chance, 0) / max(1 - chance, 1e-6)


def predict_by_neighbors(graph: sp.csr_array, groups: np.ndarray) -> np.ndarray:
    """Each sample's group by a weighted vote of its neighbors."""
    return (graph @ np.eye(groups.max() + 1, dtype=np.float32)[groups]).argmax(axis=1)


def compute_vote_agreement(graph: sp.csr_array, groups: np.ndarray) -> float:
    """Cohen's kappa between the groups and the neighbors' vote, for samples with an edge.

    Unlike homophily, it is high for a dense graph whose edges are each only weak evidence.
    """
    is_linked = graph.sum(axis=1) > 0
    if not is_linked.any():
        return 0.0
    predicted, actual = predict_by_neighbors(graph, groups)[is_linked], groups[is_linked]
    chance = np.bincount(actual, minlength=groups.max() + 1)[predicted].mean() / len(actual)
    return max(np.mean(predicted == actual) - chance, 0) / max(1 - chance, 1e-6)


def compute_modularity(graph: sp.csr_array, groups: np.ndarray) -> float:
    """The fraction of edges that stay within a group, less that by chance (Newman, 2006)."""
    within, chance = _compute_within_fractions(graph, groups)
    return within - chance


def _compute_within_fractions(graph: sp.csr_array, groups: np.ndarray) -> tuple[float, float]:
    edges, size = graph.tocoo(), groups.max() + 1
    fractions, starts, ends = edges.data / edges.data.sum(), groups[edges.row], groups[edges.col]
    chance = np.bincount(starts, fractions, size) @ np.bincount(ends, fractions, size)
    return float(fractions[starts == ends].sum()), float(chance)


def _compute_similarities(view: Matrix) -> np.ndarray:
    """The centered products of distinct samples, flattened."""
    products = dense(view @ view.T)
    n_others = max(len(products) - 1, 1)
    np.fill_diagonal(products, 0)
    means = products.sum(axis=1) / n_others
    products -= means + means[:, None] - means.mean()
    np.fill_diagonal(products, 0)
    return products.ravel()


def _compute_z_scores(similarities: np.ndarray) -> np.ndarray:
    products = (similarities @ similarities.T).astype(float)
    lengths = np.sqrt(products.diagonal()).clip(min=1e-9)
    return products / np.outer(lengths, lengths) * np.sqrt(similarities.shape[1] / 2)
