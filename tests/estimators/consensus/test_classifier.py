import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.datasets import make_moons

from mvgraph import ConsensusClassifier, load_model
from tests.samples import blobs, class_graph, few_labels, word_counts


def compute_hidden_accuracy(views, labels, labels_per_class, graphs=None):
    known = few_labels(labels, labels_per_class)
    model = ConsensusClassifier(random_state=0).fit(views, known, graphs=graphs)
    return (model.transduction_ == labels)[known < 0].mean()


def test_label_fractions_are_not_forced_on_the_predictions():
    assert compute_hidden_accuracy(*blobs([270, 30], widths=(12, 20), spread=3), 10) > 0.95


def test_curved_classes_are_separated():
    view, labels = make_moons(400, noise=0.05, random_state=0)
    assert compute_hidden_accuracy([view], labels, 40) > 0.97


def test_one_informative_column_is_found_among_many_correlated_ones():
    rng = np.random.default_rng(0)
    view = rng.normal(size=(400, 5)) @ rng.normal(size=(5, 300)) + rng.normal(size=(400, 300))
    view[:, 0] = rng.normal(size=400)
    assert compute_hidden_accuracy([view], (view[:, 0] > 0).astype(int), 100) > 0.9


def test_classes_are_found_if_neighbors_share_only_a_sequencing_depth():
    rng, labels = np.random.default_rng(0), np.arange(300) % 2
    effects = np.outer(labels, 0.6 * rng.normal(size=250) * (np.arange(250) < 50))
    noise = 0.4 * rng.normal(size=(300, 250)) + 0.4 * rng.normal(size=(300, 1))
    counts = rng.poisson(np.exp(rng.normal(3, 1.5, 250) + effects + noise))
    assert compute_hidden_accuracy([counts], labels, 15) > 0.9


def test_labels_that_depend_on_neighbor_features_are_predicted_for_new_samples():
    rng = np.random.default_rng(0)
    view = rng.normal(size=(400, 3))
    edges = sp.csr_array(1.0 * (rng.random((400, 300)) < 0.02))
    labels = (edges @ view[:300, 0] > 0).astype(int)
    model = ConsensusClassifier(random_state=0).fit([view[:300]], labels[:300], [edges[:300]])
    assert (model.predict([view[300:]], [edges[300:]]) == labels[300:]).mean() > 0.85


def test_stacked_model_predicts_each_sample_alone_and_after_loading(tmp_path):
    views, labels = blobs([40, 40, 40], widths=[8], spread=6)
    views, graph = [*views, word_counts(labels)], class_graph(labels, 0.05, 0.03)
    model = ConsensusClassifier(random_state=0).fit(views, few_labels(labels, 30), [graph])
    assert np.count_nonzero(list(model.diagnostics_["members"].values())) > 2
    model.save(tmp_path / "model")
    expected = model.predict_proba(views, [graph])[:1]
    loaded = load_model(tmp_path / "model")
    assert_allclose(
        loaded.predict_proba([one[:1] for one in views], [graph[:1]]), expected, atol=1e-5
    )


def test_one_label_per_class_uses_only_the_self_trained_member():
    views, labels = blobs([20, 20, 20])
    model = ConsensusClassifier(random_state=0).fit(views, few_labels(labels, 1))
    assert model.diagnostics_["members"] == {"self_trained": 1}
