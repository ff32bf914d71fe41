"""What the classifier and the clustering share."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from mvgraph import ConsensusClassifier, ConsensusClustering
from mvgraph.estimators.consensus import classifier, clustering, members, training_set
from mvgraph.graphs import neighbors
from tests.samples import blobs, class_graph, few_labels, word_counts

VIEWS, LABELS = blobs([60, 60, 60], widths=(12, 20), spread=3)
PARTIAL_LABELS = few_labels(LABELS, 5)
NOISE = np.random.default_rng(1).normal(size=(180, 40))


def classify_samples(views, graphs=None, labels=PARTIAL_LABELS):
    model = ConsensusClassifier(random_state=0).fit(views, labels, graphs=graphs)
    return model.transduction_, model.diagnostics_["views"]


def cluster_samples(views, graphs=None):
    model = ConsensusClustering(n_clusters=3, random_state=0).fit(views, graphs=graphs)
    return model.labels_, model.diagnostics_["views"]


for_both_models = pytest.mark.parametrize("solve", [classify_samples, cluster_samples])


@for_both_models
@pytest.mark.parametrize(
    "noise", [NOISE, NOISE[:, :1], np.exp(NOISE), sp.random_array((180, 300), density=0.05, rng=0)]
)
def test_noise_view_gets_no_weight(solve, noise):
    (expected, _), (predicted, views) = solve(VIEWS), solve([*VIEWS, noise])
    assert [view["weight"] for view in views] == [0.5, 0.5, 0]
    assert views[2]["score"] < min(views[0]["score"], views[1]["score"])
    assert adjusted_rand_score(expected, predicted) == 1


@for_both_models
def test_informative_view_is_found_among_four_noise_views(solve):
    (signal,), labels = blobs([10, 10, 10], widths=[20])
    views = [*np.split(NOISE[:30, :15], [1, 4, 8], axis=1), signal]
    options = {"labels": few_labels(labels, 1)} if solve is classify_samples else {}
    assert adjusted_rand_score(labels, solve(views, **options)[0]) == 1


@for_both_models
def test_only_a_homophilous_graph_smooths_the_embedding(solve):
    homophilous, heterophilous = class_graph(LABELS, 0.1, 0.002), class_graph(LABELS, 0.002, 0.1)
    predicted, views = solve(VIEWS, [homophilous, heterophilous])
    assert views[2]["link_weight"] > 0.3
    assert views[3]["link_weight"] == 0
    assert adjusted_rand_score(LABELS, predicted) > 0.95


@for_both_models
def test_graph_determines_the_classes_if_features_are_noise(solve):
    assert adjusted_rand_score(LABELS, solve([NOISE], [class_graph(LABELS)])[0]) > 0.9


@for_both_models
def test_adjacency_view_is_also_a_graph(solve):
    graph = class_graph(LABELS, 0.05, 0.002)
    _, views = solve([word_counts(LABELS), graph + graph.T])
    assert [view["link_weight"] is None for view in views] == [True, False]


@for_both_models
@pytest.mark.parametrize("fault", ["outlier_row", "sentinel_cells", "heavy_tails"])
def test_extreme_values_cost_little_accuracy(solve, fault):
    views, rng = blobs([60, 60, 60], widths=(12, 20), spread=1)[0], np.random.default_rng(0)
    for view in views:
        if fault == "outlier_row":
            view[0] *= 1000
        elif fault == "sentinel_cells":
            view[rng.random(view.shape) < 0.02] = -999
        else:
            view += rng.standard_cauchy(view.shape)
    assert adjusted_rand_score(LABELS, solve(views)[0]) > 0.85


@for_both_models
def test_accuracy_holds_above_the_row_limits(solve, monkeypatch):
    monkeypatch.setattr(neighbors, "APPROXIMATE_ABOVE", 50)
    monkeypatch.setattr(training_set, "MAX_ROWS", 60)
    monkeypatch.setattr(training_set, "MAX_KERNEL_ROWS", 9)
    monkeypatch.setattr(members, "MAX_KERNEL_ROWS", 9)
    monkeypatch.setattr(classifier, "MAX_MEMBER_ROWS", 12)
    monkeypatch.setattr(clustering, "MAX_CLUSTERED_ROWS", 60)
    assert adjusted_rand_score(LABELS, solve(VIEWS, [class_graph(LABELS)])[0]) > 0.95


@for_both_models
def test_collinear_groups_are_separated(solve):
    assert adjusted_rand_score(LABELS, solve([10.0 * LABELS[:, None] + NOISE[:, :1]])[0]) == 1


@pytest.mark.filterwarnings("ignore::mvgraph.ResultWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15)
@given(st.integers(3, 30), st.lists(st.integers(1, 60), min_size=1, max_size=3), st.integers(0, 99))
def test_any_small_input_gets_probabilities(n_samples, widths, seed):
    rng = np.random.default_rng(seed)
    views = [rng.poisson(rng.choice([0.02, 3]), (n_samples, width)) for width in widths]
    labels = np.r_[0, 1, rng.integers(-1, 3, n_samples - 2)]
    n_clusters = rng.choice([1, 2, n_samples, 0]) or "auto"
    for model in ConsensusClassifier(), ConsensusClustering(n_clusters=n_clusters):
        model.set_params(random_state=seed).fit(views, labels)
        assert_allclose(model.predict_proba(views).sum(axis=1), 1, atol=1e-5)
