"""Nearest neighbours: exact, a block of samples at a time, or approximate for many samples."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.types import Device
from usearch.index import Index

from mvgraph.data.matrices import Matrix, row_blocks, squared_norms
from mvgraph.data.projection import Projection
from mvgraph.progress import track_progress

BLOCK_ENTRIES = 2**21
APPROXIMATE_ABOVE = 10_000  # samples; up to about here, exact search is as quick
INDEXED_COMPONENTS = 128
EXPANSION = 48  # the candidates that the index keeps in hand, which trades time for recall


class Neighbors(NamedTuple):
    """Each row's nearest points, nearest first. An infinite distance stands for no neighbour."""

    indices: np.ndarray  # (n_queries, k)
    distances: np.ndarray  # (n_queries, k), squared Euclidean

    def first(self, k: int) -> Self:
        return type(self)(self.indices[:, :k], self.distances[:, :k])

    def graph(self, n_points: int, weights: np.ndarray | float = 1.0) -> sp.csr_array:
        """Return the directed links from queries to points, of shape (n_queries, n_points)."""
        values = np.where(np.isfinite(self.distances), weights, 0).astype(float)
        rows, ranks = np.nonzero(values)
        entries = values[rows, ranks], (rows, self.indices[rows, ranks])
        return sp.csr_array(entries, shape=(len(values), n_points))


def find_neighbors(
    points: Matrix, k: int, queries: Matrix | None = None, device: Device = None
) -> Neighbors:
    """Find each query's k nearest points or, with no queries, each point's k nearest others.

    Sparse rows that share no feature are not neighbours. They all tie for distance, so a link
    between them would tell only of the order of the rows.

    Exact search of dense rows runs on `device`.
    """
    k = min(k, points.shape[0] - (queries is None))
    if queries is None and points.shape[0] > APPROXIMATE_ABOVE:
        return find_approximate_neighbors(points, k)
    # In float64, rounding that varies with the size of a block cannot reorder a query's answer.
    dtype = np.float32 if queries is None else np.float64
    others = points if queries is None else queries
    search = _sparse_distances if sp.issparse(points) else partial(_dense_distances, device=device)
    indices = np.empty((others.shape[0], k), dtype=np.int64)
    distances = np.empty((others.shape[0], k), dtype=np.float32)
    for rows, block in search(points.astype(dtype, copy=False), others.astype(dtype, copy=False)):
        if queries is None:
            block.diagonal(rows.start).fill_(torch.inf)
        distances[rows], indices[rows] = (top.cpu() for top in block.float().topk(k, largest=False))
    return Neighbors(indices, distances.clip(min=0))


def find_approximate_neighbors(points: Matrix, k: int) -> Neighbors:
    """Shortlist each point's neighbours in a usearch index, and keep the k truly nearest.

    The index holds leading principal components, a byte each.
    """
    n_points, projection = points.shape[0], Projection.fit(points, INDEXED_COMPONENTS)
    codes = np.concatenate([_in_bytes(points[rows], projection) for rows in row_blocks(n_points)])
    index = Index(
        ndim=codes.shape[1],
        metric="l2sq",
        dtype="i8",
        expansion_add=EXPANSION,
        expansion_search=EXPANSION,
    )
    for rows in track_progress(row_blocks(n_points), "indexing"):
        # With more threads the index, and so every result, would differ from run to run.
        index.add(np.arange(*rows.indices(n_points)), codes[rows], threads=1)

    found = Neighbors(np.empty((n_points, k), np.int64), np.empty((n_points, k), np.float32))
    n_listed = min(n_points, k + max(k // 3, 8))
    size = max(16, BLOCK_ENTRIES * points.shape[0] // (n_listed * max(points.size, n_points)))
    for rows in track_progress(row_blocks(n_points, size), "neighbours"):
        own = np.arange(*rows.indices(n_points))
        matches = index.search(codes[rows], n_listed, threads=torch.get_num_threads())
        is_match = np.arange(n_listed) < np.reshape(
            getattr(matches, "counts", len(matches)), (-1, 1)
        )
        listed = np.where(
            is_match, np.resize(matches.keys, is_match.shape).astype(np.int64), own[:, None]
        )
        distances = np.where(listed == own[:, None], np.inf, _paired_distances(points, own, listed))
        order = distances.argsort(axis=1, kind="stable")[:, :k]
        found.indices[rows] = np.take_along_axis(listed, order, axis=1)
        found.distances[rows] = np.take_along_axis(distances, order, axis=1)
    return found


def _in_bytes(points: Matrix, projection: Projection) -> np.ndarray:
    scale = 127 / (3 * projection.std[0])
    return (projection(points) * scale).round().clip(-127, 127).astype(np.int8)


def _paired_distances(points: Matrix, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Squared distances from each of `rows` to the points in its row of `others`."""
    if isinstance(points, np.ndarray):
        values = torch.from_numpy(points)
        gathered = values.index_select(0, torch.from_numpy(others.ravel())).view(*others.shape, -1)
        return gathered.sub_(values[rows, None]).square_().sum(dim=2).numpy()
    a, b = points[rows.repeat(others.shape[1])], points[others.ravel()]
    is_related = (a * b).sum(axis=1) != 0
    return np.where(is_related, squared_norms(a - b), np.inf).reshape(others.shape)


def _blocks(n_queries: int, n_points: int) -> Iterable[slice]:
    return track_progress(row_blocks(n_queries, max(64, BLOCK_ENTRIES // n_points)), "neighbours")


def _dense_distances(
    points: np.ndarray, queries: np.ndarray, device: Device
) -> Iterator[tuple[slice, Tensor]]:
    centre = points.mean(axis=0)  # far from the origin, |a|² + |b|² - 2ab would cancel badly
    centred = torch.as_tensor(points - centre, device=device)
    lengths = centred.square().sum(dim=1)
    for rows in _blocks(len(queries), len(points)):
        block = torch.as_tensor(queries[rows] - centre, device=device)
        distances = torch.addmm(lengths, block, centred.T, alpha=-2)
        yield rows, distances.add_(block.square().sum(dim=1, keepdim=True))


def _sparse_distances(
    points: sp.csr_array, queries: sp.csr_array
) -> Iterator[tuple[slice, Tensor]]:
    transposed, lengths = points.T.tocsr(), torch.from_numpy(squared_norms(points))
    for rows in _blocks(queries.shape[0], points.shape[0]):
        block = queries[rows]
        products = torch.from_numpy((block @ transposed).toarray())
        distances = torch.add(lengths, products, alpha=-2)
        distances += torch.from_numpy(squared_norms(block))[:, None]
        yield rows, distances.masked_fill_(products == 0, torch.inf)
