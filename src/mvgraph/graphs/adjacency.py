"""Undirected graphs and their filters. Equation numbers are those of the MV-SupGCN paper."""

import numpy as np
import scipy.sparse as sp

from mvgraph.data.matrices import reciprocal, scale_rows
from mvgraph.graphs.neighbors import Neighbors


def undirected(graph: sp.csr_array) -> sp.csr_array:
    """Link two samples if either links to the other, by the heavier of the two weights."""
    return graph.maximum(graph.T).tocsr()


def without_loops(graph: sp.csr_array) -> sp.csr_array:
    return (graph - sp.diags_array(graph.diagonal())).tocsr()


def knn_graph(neighbors: Neighbors) -> sp.csr_array:
    """Eq. (4): a symmetric 0/1 graph with no self-loops."""
    return undirected(neighbors.graph(len(neighbors.indices)))


def most_similar(similarities: np.ndarray, k: int) -> Neighbors:
    """The k largest entries in each row of a precomputed kernel."""
    indices = np.argsort(-similarities, axis=1, kind="stable")[:, :k]
    return Neighbors(indices, -np.take_along_axis(similarities, indices, axis=1))


def kernel_graph(kernel: np.ndarray, k: int) -> sp.csr_array:
    """The kNN graph of a precomputed kernel."""
    others = kernel.copy()
    np.fill_diagonal(others, -np.inf)
    return knn_graph(most_similar(others, k))


def row_normalised(graph: sp.csr_array) -> sp.csr_array:
    return scale_rows(graph, reciprocal(graph.sum(axis=1)))


def graph_filter(graph: sp.csr_array, beta: float) -> sp.csr_array:
    """Eqs. (5) and (6): (1 - beta) I + beta D^-1/2 (I + A) D^-1/2, with D the row sums of I + A."""
    identity = sp.eye_array(graph.shape[0], format="csr")
    scale = sp.diags_array((graph.sum(axis=1) + 1) ** -0.5)
    return (1 - beta) * identity + beta * (scale @ (identity + graph) @ scale).tocsr()


def with_new_samples(graph: sp.csr_array, links: sp.csr_array) -> sp.csr_array:
    """Append samples that listen to the old ones through `links`, of shape (n_new, n_old).

    Nothing listens to them, so the old samples keep their degrees and their values, and no new
    sample has any effect on another.
    """
    extended = sp.vstack([graph, links], format="csr")
    extended.resize((extended.shape[0], extended.shape[0]))
    return extended


def fused_graph(filters: list[sp.csr_array]) -> sp.csr_array:
    """Eq. (11): the mean of the branches' graphs."""
    return sum(filters[1:], filters[0]) / len(filters)
