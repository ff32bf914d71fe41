"""The forms that views and graphs take, and the checks that bring them there.

A view is a samples-by-features float matrix, dense or CSR. NaN is a missing cell. A sample lacks
a whole view where its row holds nothing but NaN (in CSR: among its stored entries).

A graph is either an adjacency matrix (CSR, no negative weight) or a kernel (dense, any sign).
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

from mvgraph.errors import DataError

Matrix: TypeAlias = np.ndarray | sp.csr_array

# Below this share of non-zero entries, a wide view is counts or indicators, and is kept sparse.
SPARSE_DENSITY = 0.15
SPARSE_WIDTH = 50
BLOCK_ROWS = 4096


def as_view(matrix: Any, name: str) -> Matrix:
    """Return `matrix` as a view, or raise a `DataError` that calls it `name`."""
    view = _as_real_matrix(matrix, name)
    if 0 in view.shape:
        raise DataError(f"{name} is empty (shape {view.shape}). Leave it out.")
    if place := _first_entry(view, np.isinf):
        raise DataError(
            f"{name} holds an infinity at {place}. Replace it with a number, or leave it blank."
        )
    return view


def as_graph(matrix: Any, name: str) -> Matrix:
    """Return `matrix` as an adjacency matrix or a kernel, or raise a `DataError`."""
    graph = _as_real_matrix(matrix, name)
    if place := _first_entry(graph, lambda values: ~np.isfinite(values)):
        raise DataError(f"{name} holds NaN or an infinity at {place}. Use 0 for no edge.")
    if _is_kernel(graph):
        return dense(graph)
    adjacency = sp.csr_array(graph, copy=True)
    adjacency.eliminate_zeros()
    if place := _first_entry(adjacency, lambda values: values < 0):
        raise DataError(
            f"{name} has a negative edge weight at {place}. Remove it, or make it positive."
        )
    return adjacency


def dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def join(views: list[Matrix], axis: int = 1) -> Matrix:
    """Set matrices side by side, or on top of each other. Sparse if any of them is."""
    if len(views) == 1:
        return views[0]
    if all(isinstance(view, np.ndarray) for view in views):
        return np.concatenate(views, axis=axis)
    stack = sp.hstack if axis else sp.vstack
    return stack([sp.csr_array(view) for view in views], format="csr")


def join_compactly(views: list[Matrix]) -> Matrix:
    """Join views side by side, as a sparse matrix only if the result is mostly zeros."""
    joined = join(views)
    return sp.csr_array(joined) if is_mostly_zero(joined) else dense(joined)


def scale_rows(matrix: Matrix, factors: np.ndarray) -> Matrix:
    return sp.diags_array(factors.astype(matrix.dtype)) @ matrix


def squared_norms(matrix: Matrix) -> np.ndarray:
    return (matrix * matrix).sum(axis=1)


def unit_length(matrix: Matrix) -> Matrix:
    return scale_rows(matrix, reciprocal(np.sqrt(squared_norms(matrix))))


def sample_rows(n_rows: int, at_most: int) -> np.ndarray:
    """All the rows or, where there are too many, a fixed random subset of them, in order."""
    if n_rows <= at_most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, at_most, replace=False))


def row_blocks(n_rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def reciprocal(values: np.ndarray) -> np.ndarray:
    """Return 1 / values, with 0 for 0: an empty row stays empty when it is normalised."""
    return np.divide(1, values, out=np.zeros(values.shape), where=values != 0)


def present_rows(view: Matrix) -> np.ndarray:
    """Return a mask of the samples that have this view."""
    if isinstance(view, np.ndarray):
        return np.asarray(~np.isnan(view).all(axis=1))
    stored = np.diff(view.indptr)
    missing = np.diff(np.r_[0, np.cumsum(np.isnan(view.data))][view.indptr])
    return (missing < stored) | (stored == 0)


def rows_with_data(views: list[Matrix], graphs: Sequence[Matrix | None]) -> np.ndarray:
    """Return a mask of the rows that have a value in some view, or an edge in some graph."""
    linked = [abs(graph).sum(axis=1) > 0 for graph in graphs if graph is not None]
    return np.any([*map(present_rows, views), *linked], axis=0)


def is_mostly_zero(view: Matrix) -> bool:
    """Tell whether a view is sparse in content, however it is stored."""
    values = view if isinstance(view, np.ndarray) else view.data
    filled = np.count_nonzero(values) - np.isnan(values).sum()
    width = view.shape[1]
    return width >= SPARSE_WIDTH and filled < SPARSE_DENSITY * width * present_rows(view).sum()


def _as_real_matrix(matrix: Any, name: str) -> Matrix:
    try:
        matrix = sp.csr_array(matrix) if sp.issparse(matrix) else np.asarray(matrix)
        if matrix.dtype.kind == "c":
            raise DataError(
                f"{name} is complex-valued. Give its real and imaginary parts as separate "
                "columns, or leave it out."
            )
        matrix = matrix.astype(
            np.result_type(matrix.dtype, np.float32) if matrix.dtype.kind in "biuf" else float,
            copy=False,
        )
    except DataError:
        raise
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold numbers only: {error}.") from error
    if matrix.ndim != 2:
        raise DataError(f"{name} has shape {matrix.shape}. Give a matrix with one row a sample.")
    if sp.issparse(matrix) and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _first_entry(matrix: Matrix, is_bad: Any) -> str | None:
    """Name the place and value of the first bad entry, if there is one."""
    if not is_bad(matrix if isinstance(matrix, np.ndarray) else matrix.data).any():
        return None
    entries = sp.coo_array(matrix)
    first = is_bad(entries.data).argmax()
    row, column, value = entries.row[first], entries.col[first], entries.data[first]
    return f"row {row}, column {column} (counting from 0; value {value:g})"


def _is_kernel(graph: Matrix) -> bool:
    """A kernel is symmetric, nearly full and graded, and each sample resembles itself."""
    n_rows, n_columns = graph.shape
    values = graph if isinstance(graph, np.ndarray) else graph.data
    if n_rows != n_columns or np.count_nonzero(values) < 0.5 * n_rows**2:
        return False
    full = dense(graph)
    return bool(
        (full.diagonal() > 0).all()
        and not np.isin(full, (0, 1)).all()
        and np.allclose(full, full.T, atol=1e-5 * np.abs(full).max())
    )
