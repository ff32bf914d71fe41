import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from mvgraph.data.matrices import unit_length
from mvgraph.graphs import neighbors
from mvgraph.graphs.adjacency import graph_filter, kernel_graph, knn_graph
from mvgraph.graphs.neighbors import find_approximate_neighbors, find_neighbors
from tests.samples import blobs, word_counts


@pytest.mark.parametrize("store", [np.asarray, sp.csr_array])
def test_search_in_blocks_matches_all_pairs(store, monkeypatch):
    monkeypatch.setattr(neighbors, "BLOCK_ENTRIES", 1)
    points, queries = np.split(np.random.default_rng(0).normal(size=(300, 6)), [200])
    among_themselves = cdist(points, points, "sqeuclidean") + np.diag([np.inf] * 200)
    for found, distances in [
        (find_neighbors(store(points), 4), among_themselves),
        (find_neighbors(store(points), 4, store(queries)), cdist(queries, points, "sqeuclidean")),
    ]:
        assert_array_equal(found.indices, distances.argsort()[:, :4])
        assert_allclose(found.distances, np.sort(distances)[:, :4], atol=1e-4)


def test_points_far_from_the_origin_keep_their_neighbours():
    points = np.random.default_rng(0).integers(0, 1000, size=(50, 3)).astype(np.float32)
    assert_array_equal(find_neighbors(points + 1e6, 3).indices, find_neighbors(points, 3).indices)


def test_sparse_rows_that_share_nothing_are_not_linked():
    points = sp.csr_array([[1.0, 0, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]])
    assert list(zip(*knn_graph(find_neighbors(points, 2)).nonzero(), strict=True)) == [
        (0, 1),
        (1, 0),
    ]


@given(st.integers(3, 20), st.integers(1, 25), st.floats(0, 1), st.integers(0, 99))
def test_the_filter_is_symmetric_non_negative_and_never_amplifies(n_samples, k, beta, seed):
    points = np.random.default_rng(seed).integers(-2, 3, size=(n_samples, 2)).astype(float)
    graph = knn_graph(find_neighbors(points, k))
    assert not graph.diagonal().any()
    assert (graph.sum(axis=1) >= min(k, n_samples - 1)).all()
    matrix = graph_filter(graph, beta).toarray()
    assert_allclose(matrix, matrix.T)
    assert matrix.min() >= 0
    assert np.abs(np.linalg.eigvalsh(matrix)).max() == pytest.approx(1)


def test_a_kernel_with_negative_entries_gives_a_plain_neighbour_graph():
    points = np.random.default_rng(0).normal(size=(6, 2))
    points -= points.mean(axis=0)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    graph = kernel_graph(points @ points.T, 4).toarray()
    assert (graph * (points @ points.T)).min() < 0
    assert_array_equal(graph, knn_graph(find_neighbors(points, 4)).toarray())


@pytest.mark.parametrize("is_sparse", [False, True])
def test_approximate_search_is_repeatable_and_finds_most_neighbours(is_sparse):
    (view,), labels = blobs([200, 200, 201], widths=[12], spread=2)
    points = unit_length(word_counts(labels) if is_sparse else view).astype(np.float32)
    exact, found = find_neighbors(points, 10), find_approximate_neighbors(points, 10)
    assert np.array_equal(found.indices, find_approximate_neighbors(points, 10).indices)
    assert (found.distances >= exact.distances - 1e-5).all()
    assert np.isclose(found.distances, exact.distances, atol=1e-5).mean() > 0.9
    assert not found.graph(601).diagonal().any()
