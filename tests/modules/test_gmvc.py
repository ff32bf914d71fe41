import pickle

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mvgraph import GMVC, ResultWarning
from mvgraph.graphs import channels
from tests.samples import blobs, class_graph

VIEWS, LABELS = blobs([20, 20, 20])
SMALL = {"n_clusters": 3, "hidden_sizes": (32, 16), "epochs": 10, "random_state": 0}


@pytest.mark.parametrize(("seed", "widths"), [(0, (5, 8)), (1, (2, 3)), (2, (60, 100))])
def test_clusters_of_unequal_size_survive_the_defaults(seed, widths):
    views, labels = blobs([48, 6, 6], widths, spread=0.3, seed=seed)
    assert (
        adjusted_rand_score(labels, GMVC(n_clusters=3, random_state=seed).fit_predict(views)) == 1
    )


def test_identical_rows_give_a_warning_with_the_count():
    with pytest.warns(ResultWarning, match="Only 1 of the 3 clusters"):
        GMVC(**SMALL).fit([np.ones((20, 4)), np.ones((20, 3))])


@pytest.mark.parametrize("batch_size", [2, 8, 256])
def test_any_batch_size_trains_and_keeps_the_order(batch_size):
    views, labels = blobs([6, 6, 5])
    clusters = GMVC(**SMALL | {"batch_size": batch_size}).fit_predict(views)
    assert adjusted_rand_score(labels, clusters) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"agc": False},
        {"ggc": False},
        {"cgc": False},
        {"sharpen": False},
        {"max_width": 6},
        {"normalization": "symmetric"},
        {"n_neighbors": 0},
        {"n_neighbors": 3},
        {"n_neighbors": 500},
        {"precision": "bfloat16"},
        {"start": "random", "epochs": 60},
    ],
    ids=str,
)
def test_each_option_has_an_effect_and_still_learns(settings):
    common = SMALL | {"order": 1, "precision": "float32"}
    plain, changed = (GMVC(**common | extra).fit(VIEWS) for extra in ({}, settings))
    assert not np.array_equal(plain.embedding_, changed.embedding_)
    assert adjusted_rand_score(LABELS, changed.labels_) > 0.9
    assert (changed.predict(VIEWS) == changed.labels_).all()


@pytest.mark.parametrize(
    ("n_views", "n_graphs", "n_channels"), [(1, 0, 2), (1, 1, 2), (1, 3, 3), (2, 1, 3), (0, 2, 2)]
)
def test_any_mix_of_views_and_graphs(n_views, n_graphs, n_channels):
    graphs = [class_graph(LABELS, within=0.6, seed=seed).toarray() for seed in range(n_graphs)]
    for graph in graphs:
        graph[0] = graph[:, 0] = 0
    model = GMVC(**SMALL).fit(VIEWS[:n_views], graphs=graphs)
    assert len(model.model_.predictor.data_info["widths"]) == n_channels
    assert adjusted_rand_score(LABELS[1:], model.labels_[1:]) > 0.9


def test_predicting_changes_neither_later_answers_nor_the_pickle():
    model = GMVC(**SMALL).fit(VIEWS)
    size, first = len(pickle.dumps(model)), model.transform(VIEWS)
    np.testing.assert_allclose(model.transform([view[:1] for view in VIEWS]), first[:1], atol=1e-6)
    assert len(pickle.dumps(model)) < 1.02 * size


@pytest.mark.parametrize("normalization", ["random_walk", "symmetric"])
def test_past_the_landmarks_samples_are_filtered_through_them(monkeypatch, normalization):
    monkeypatch.setattr(channels, "MAX_LANDMARKS", 25)
    model = GMVC(**SMALL, normalization=normalization).fit(VIEWS)
    assert adjusted_rand_score(LABELS, model.labels_) == 1
    np.testing.assert_allclose(model.transform(VIEWS), model.embedding_, atol=1e-5)
