import numpy as np
import pytest
import scipy.sparse as sp
import torch
from numpy.testing import assert_allclose
from torch.testing import assert_close

from benchmarks import literal_gmvc as literal
from mvgraph.graphs import convolution
from mvgraph.graphs.adjacency import with_new_samples
from mvgraph.graphs.convolution import Powers, adaptive_convolution, outside_convolution
from mvgraph.graphs.self_expression import SelfExpression


def graph_and_features(density, n_samples=60, width=25):
    rng = np.random.default_rng(0)
    graph = rng.random((n_samples, n_samples)) * (rng.random((n_samples, n_samples)) < density)
    graph[3] = 0  # an isolated sample
    features = rng.normal(size=(n_samples, width))
    features[5] = 0
    return sp.csr_array(graph), features


@pytest.mark.parametrize("shape", [(30, 4), (12, 40), (9, 9)])
def test_self_expression_matches_equation_6(shape):
    points = torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0)) + 2
    expression, expected = SelfExpression(points), literal.self_expression(points)
    assert_close(expression.coefficients(points), expected)
    assert torch.equal(expression.adjacency(points), (expected > 0).double())


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("density", [0.04, 0.5])
@pytest.mark.parametrize("store", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("is_symmetric", [False, True])
def test_agc_in_blocks_matches_per_sample_least_squares(
    order, density, store, is_symmetric, monkeypatch
):
    monkeypatch.setattr(convolution, "BLOCK_ENTRIES", 1)
    graph, features = graph_and_features(density)
    expected = literal.adaptive_convolution(
        torch.tensor(graph.toarray()), torch.tensor(features), order, is_symmetric
    )
    assert np.abs(expected.numpy() - features).max() > 1e-3
    filtered = adaptive_convolution(graph, store(features), order, is_symmetric)
    assert_allclose(filtered, expected, atol=1e-9)


@pytest.mark.parametrize("store", [np.asarray, sp.csr_array])
def test_agc_of_wide_features_matches_per_sample_least_squares(store):
    graph, features = graph_and_features(0.5, width=130)
    expected = literal.adaptive_convolution(
        torch.tensor(graph.toarray()), torch.tensor(features), 3
    )
    assert_allclose(adaptive_convolution(graph.toarray(), store(features), 3), expected, atol=1e-9)


def test_agc_of_high_order_returns_the_features_almost_exactly():
    graph, features = graph_and_features(0.5, width=200)
    error = np.linalg.norm(adaptive_convolution(graph, features, 30) - features)
    assert error < 1e-3 * np.linalg.norm(features)


@pytest.mark.parametrize("kept", [0, 10**6])
@pytest.mark.parametrize("block", [1, 10**6])
def test_outside_samples_are_filtered_as_if_appended_to_the_graph(kept, block, monkeypatch):
    monkeypatch.setattr(convolution, "KEPT_ENTRIES", kept)
    monkeypatch.setattr(convolution, "BLOCK_ENTRIES", block)
    graph, features = graph_and_features(0.2)
    inner, links = graph[10:, 10:], graph[:10, 10:]
    whole = adaptive_convolution(with_new_samples(inner, links), np.roll(features, -10, axis=0), 3)
    outside = outside_convolution(Powers(inner, features[10:], 2), links, features[:10])
    assert_allclose(outside, whole[-10:], atol=1e-9)
