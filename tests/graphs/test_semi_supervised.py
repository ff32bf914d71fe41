import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from benchmarks import literal_mvsupgcn as literal
from mvgraph.data.matrices import dense
from mvgraph.data.scaling import ViewScaler
from mvgraph.graphs.adjacency import graph_filter, knn_graph
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.graphs.semi_supervised import semi_supervised_graph, simplex_projection
from tests.samples import blobs, few_labels, word_counts


@pytest.mark.parametrize("sparse", [False, True])
def test_both_graphs_match_the_equations(sparse):
    views, labels = blobs([20, 20, 20], spread=2.5)
    view = views[0]
    if sparse:
        view = word_counts(labels)
        view.data += np.random.default_rng(0).random(view.nnz)  # no ties
    view, labels = ViewScaler("unit").fit_transform(view), few_labels(labels, 3)
    distances = literal.squared_distances(torch.from_numpy(dense(view)).double(), sparse)
    found = find_neighbors(view, 59)

    expected = literal.graph_filter(literal.knn_graph(distances, 5), 0.5)
    assert_allclose(graph_filter(knn_graph(found.first(5)), 0.5).toarray(), expected)
    targets = F.one_hot(torch.from_numpy(labels) + 1)[:, 1:].double()
    expected = literal.semi_supervised_graph(distances, targets, 5, eta=5)
    assert_allclose(semi_supervised_graph(found, labels, 5, eta=5).toarray(), expected, atol=1e-4)


@given(st.integers(3, 15), st.integers(1, 14), st.integers(1, 3), st.integers(0, 99))
def test_duplicates_and_unlabelled_components_give_a_proper_graph(n_samples, k, n_values, seed):
    points = np.random.default_rng(seed).integers(n_values, size=(n_samples, 2)) * 100.0
    labels = np.r_[0, 1, np.full(n_samples - 2, -1)]
    k = min(k, n_samples - 1)
    graph = semi_supervised_graph(find_neighbors(points, 3 * k), labels, k, eta=5).toarray()
    assert_allclose(graph, graph.T)
    assert graph.min() >= 0
    assert graph.trace() == 0
    assert graph.sum() == pytest.approx(n_samples)


def test_simplex_projection():
    values = np.array([[0.5, 0.1, -3], [7, 7, -np.inf], [-np.inf] * 3])
    assert_allclose(simplex_projection(values), [[0.7, 0.3, 0], [0.5, 0.5, 0], [0, 0, 0]])
