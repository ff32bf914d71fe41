"""The gap statistic (Tibshirani et al., 2001): a test of whether there are any clusters."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from scipy.optimize import isotonic_regression
from scipy.special import ndtri
from sklearn.utils.extmath import randomized_svd

from mvgraph.data.matrices import dense, sample_rows
from mvgraph.estimators.consensus.candidates import CandidateSpaces, get_width
from mvgraph.graphs.kmeans import kmeans

N_STARTS = 3
N_NULL_SAMPLES = 20
MAX_ROWS = 2000
MAX_COLUMNS = 500  # of all dense views together
MAX_DISCRETE_VALUES = 10  # a column with no more distinct values keeps its distribution


def compute_gap_z_score(spaces: CandidateSpaces, cluster_counts: set[int]) -> float:
    """The largest gap over `cluster_counts`, in standard deviations of its null model.

    Dense views are tested against a Gaussian copula. The principal components of sparse noise are
    not those of its copula, so sparse views and graphs are tested against a uniform distribution:
    of the unimodal ones, it is the one that k-means fits best.
    """
    sources, embedding = spaces.sources, spaces.embedding
    rows, rng = spaces.rows[sample_rows(len(spaces.rows), MAX_ROWS)], np.random.default_rng(0)
    dense_views, sparse_components = [], []
    for matrix, weight, project in zip(
        sources.matrices, embedding.weights.tolist(), embedding.projections, strict=True
    ):
        if project and (sp.issparse(matrix) or sources.from_graphs):
            sparse_components.append(weight**0.5 * project(matrix[rows]))
        elif project:
            dense_views.append(weight**0.5 * dense(matrix[rows]))

    z_scores, width = [], get_width(max(cluster_counts))
    if dense_views:
        max_columns = max(MAX_COLUMNS // len(dense_views), 1)
        columns = np.hstack([_limit_columns(view, max_columns) for view in dense_views])
        points, std = _compute_components(columns, width)
        null = [_compute_components(sample, width)[0] for sample in _sample_copula(columns, rng)]
        z_scores += [_compare_inertia(points, null, std, count) for count in cluster_counts]
    if sparse_components:
        points, std = _compute_components(np.hstack(sparse_components), width)
        null = list(12**0.5 * rng.random((N_NULL_SAMPLES, *points.shape)))
        z_scores += [_compare_inertia(points, null, std, count) for count in cluster_counts]
    return max(z_scores)


def _compare_inertia(
    points: np.ndarray, null: list[np.ndarray], std: np.ndarray, n_clusters: int
) -> float:
    """All samples are whitened and get the same `std`, so that only their shapes differ."""
    if not std.any():
        return 0.0
    std = std[: get_width(n_clusters)] / std[0]

    def compute_log_inertia(whitened: np.ndarray) -> float:
        values = whitened[:, : len(std)] * std
        inertia = kmeans(values, n_clusters, 0, N_STARTS).inertia_
        return np.log(inertia / values.var(axis=0).sum() + 1e-9)

    expected = [compute_log_inertia(sample) for sample in null]
    # Null samples share their marginals, so in few dimensions they understate the sampling error.
    min_std = np.sum(std**4) / np.sum(std**2) ** 2 / len(points) ** 0.5
    return float((np.mean(expected) - compute_log_inertia(points)) / max(np.std(expected), min_std))


def _compute_components(values: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The whitened leading principal components, and their singular values."""
    centered, width = values - values.mean(axis=0), min(width, *values.shape)
    left, singular_values, _ = randomized_svd(centered, width, n_iter=4, random_state=0)
    return left * len(values) ** 0.5, singular_values


def _limit_columns(view: np.ndarray, max_columns: int) -> np.ndarray:
    """The columns with the highest variance, scaled to the variance of the whole view."""
    variances = view.var(axis=0)
    indices = np.argsort(-variances, kind="stable")[:max_columns]
    return view[:, indices] * np.sqrt(variances.sum() / max(variances[indices].sum(), 1e-12))


def _sample_copula(columns: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield samples with the rank correlations of `columns`, and unimodal marginals.

    A random rotation of the normal scores' rows keeps their covariance exactly, even with more
    columns than rows.
    """
    n_rows = len(columns)
    ranks = np.lexsort((rng.random(columns.shape), columns), axis=0).argsort(axis=0)
    factor = np.linalg.qr(ndtri((ranks + 0.5) / n_rows), mode="r")
    quantiles = np.column_stack([_fit_unimodal_quantiles(column) for column in columns.T])
    for _ in range(N_NULL_SAMPLES):
        rotation, _ = np.linalg.qr(rng.normal(size=(n_rows, len(factor))))
        sample = np.empty_like(quantiles)
        np.put_along_axis(sample, np.argsort(rotation @ factor, axis=0), quantiles, axis=0)
        yield sample


def _fit_unimodal_quantiles(column: np.ndarray) -> np.ndarray:
    """Grenander's estimator: the spacings of the sorted values decrease to the mode, then increase.

    The mode is the midpoint of the shortest interval that has a quarter of the values.
    """
    values = np.sort(column)
    spacings, span = np.diff(values), len(values) // 4
    if np.count_nonzero(spacings) < MAX_DISCRETE_VALUES:
        return values
    mode = np.argmin(values[span:] - values[:-span]) + span // 2
    below = isotonic_regression(spacings[:mode], increasing=False).x
    return np.cumsum(np.r_[values[0], below, isotonic_regression(spacings[mode:]).x])
