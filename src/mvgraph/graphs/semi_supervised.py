"""MV-SupGCN's semi-supervised graph, Eq. (7), solved in one pass as its co-authors' routine does.

In that routine the linear map's weights, mu and alpha, have no effect, so they are left out.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, cg

from mvgraph.data.matrices import reciprocal
from mvgraph.graphs.neighbors import Neighbors


def semi_supervised_graph(
    candidates: Neighbors, labels: np.ndarray, k: int, eta: float
) -> sp.csr_array:
    """Return a symmetric graph with no self-loops, whose weights sum to about 1 a row.

    Parameters
    ----------
    candidates : Neighbours
        The only samples that each sample may link to: more than k of them, where there are.
    labels : array of shape (n_samples,)
        Class codes, -1 for unlabelled.
    k : int
        Neighbours in the first, unsupervised graph.
    eta : float
        How much a difference in soft labels adds to a squared distance.
    """
    soft = soft_labels(adaptive_graph(candidates, k), labels)
    disagreement = np.column_stack(
        [np.square(soft - soft[column]).sum(axis=1) for column in candidates.indices.T]
    )
    two_gamma = max(
        distance_gaps(candidates, k).sum(axis=1).mean(), 1e-12
    )  # gives k links on average
    costs = candidates.distances + eta * disagreement
    return _symmetric(candidates.graph(len(costs), simplex_projection(-costs / two_gamma)))


def adaptive_links(found: Neighbors, k: int, n_points: int) -> sp.csr_array:
    """Link each query to its k nearest, with the adaptive weights of Nie et al. (2014)."""
    return found.first(k).graph(n_points, adaptive_weights(distance_gaps(found, k)))


def adaptive_graph(found: Neighbors, k: int) -> sp.csr_array:
    return _symmetric(adaptive_links(found, k, len(found.indices)))


def distance_gaps(candidates: Neighbors, k: int) -> np.ndarray:
    """Return d_i,(k+1) - d_ij for each sample's k nearest, of shape (n_samples, k).

    A sample with fewer neighbours takes the largest distance found as its d_i,(k+1).
    """
    distances = candidates.distances[:, : k + 1].astype(float)
    distances = distances.clip(max=distances[np.isfinite(distances)].max(initial=0))
    return distances[:, -1:] - distances[:, :k]


def adaptive_weights(gaps: np.ndarray) -> np.ndarray:
    """Weights in proportion to the gaps, summing to 1 a row; equal where all distances tie."""
    gaps = np.where(gaps.any(axis=1, keepdims=True), gaps, 1)
    return gaps / gaps.sum(axis=1, keepdims=True)


def soft_labels(graph: sp.csr_array, labels: np.ndarray) -> np.ndarray:
    """Solve (L + U) O = U Y by conjugate gradients, all classes at once.

    On a component with no label the system is singular, and O stays at its starting value of 0.
    """
    targets = (labels[:, None] == np.arange(labels.max() + 1)).astype(float)
    diagonal = graph.sum(axis=1) + targets.sum(axis=1)
    scale = sp.diags_array(np.sqrt(reciprocal(diagonal)))  # Jacobi preconditioning
    system = (scale @ (sp.diags_array(diagonal) - graph) @ scale).tocsr()
    operator = LinearOperator(
        (targets.size, targets.size),
        matvec=lambda flat: system @ flat.reshape(targets.shape),
        dtype=float,
    )
    solution, _ = cg(operator, (scale @ targets).ravel(), rtol=1e-6, maxiter=500)
    return scale @ solution.reshape(targets.shape)


def normalize_label_scores(scores: np.ndarray) -> np.ndarray:
    """Convert propagated labels to probabilities, uniform for a sample that no label reached."""
    scores = scores - scores.min(axis=1, keepdims=True).clip(max=0) + 1e-30
    return (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)


def simplex_projection(values: np.ndarray) -> np.ndarray:
    """Project each row on the probability simplex. An entry of -inf gets no weight."""
    finite = np.isfinite(values)
    best = values.max(axis=1, keepdims=True)
    # An entry more than 1 below its row's best gets no weight, so the clip changes nothing.
    values = (values - np.where(np.isfinite(best), best, 0)).clip(min=-2)
    descending = -np.sort(-values, axis=1)
    thresholds = (descending.cumsum(axis=1) - 1) / np.arange(1, values.shape[1] + 1)
    return (values - thresholds.max(axis=1, keepdims=True)).clip(min=0) * finite


def _symmetric(graph: sp.csr_array) -> sp.csr_array:
    return ((graph + graph.T) / 2).tocsr()
