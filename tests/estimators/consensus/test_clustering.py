import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_breast_cancer, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from mvgraph import ConsensusClustering, ResultWarning, SettingError
from mvgraph.cli import report
from tests.samples import blobs, class_graph

NOISE = np.random.default_rng(1).normal(size=(200, 40))
CURVED = {
    "moons": make_moons(400, noise=0.06, random_state=0),
    "circles": make_circles(400, noise=0.04, factor=0.5, random_state=0),
}


def fit_clustering(views, n_clusters, graphs=None):
    model = ConsensusClustering(n_clusters=n_clusters, max_clusters=8, random_state=0)
    return model.fit(views, graphs=graphs)


@pytest.mark.parametrize(
    ("sizes", "widths", "seed"),
    [
        ([48, 6, 6], (5, 8), 0),
        ([48, 6, 6], (2, 3), 1),
        ([48, 6, 6], (60, 100), 2),
        ([190, 10], (5,), 3),
    ],
)
def test_clusters_of_unequal_size_are_found(sizes, widths, seed):
    views, labels = blobs(sizes, widths, spread=0.3, seed=seed)
    assert adjusted_rand_score(labels, fit_clustering(views, len(sizes)).labels_) == 1


@pytest.mark.parametrize("n_clusters", [2, "auto"])
@pytest.mark.parametrize(("view", "labels"), CURVED.values(), ids=CURVED)
def test_curved_clusters_are_found_and_extend_to_new_samples(view, labels, n_clusters):
    model = fit_clustering([view[:300]], n_clusters)
    predicted = np.r_[model.labels_, model.predict([view[300:]])]
    assert adjusted_rand_score(labels, predicted) > 0.9


def test_auto_counts_symmetric_circles():
    view, labels = make_circles(300, noise=0.04, factor=0.5, random_state=0)
    assert adjusted_rand_score(labels, fit_clustering([view], "auto").labels_) == 1


@pytest.mark.parametrize(("view", "labels"), CURVED.values(), ids=CURVED)
def test_rare_binary_column_does_not_hide_curved_clusters(view, labels):
    model = fit_clustering([np.c_[view, np.arange(400) < 12]], 2)
    assert adjusted_rand_score(labels, model.labels_) > 0.9


def test_rare_binary_column_does_not_define_the_clusters():
    (view,), labels = blobs([100, 100], widths=[8], spread=3)
    model = fit_clustering([np.c_[view, NOISE[:, 0] > 1.5]], 2)
    assert adjusted_rand_score(labels, model.labels_) > 0.7


def test_small_tight_groups_do_not_define_the_clusters():
    views, labels = blobs([150, 150, 150], widths=(20, 20), spread=4)
    rng = np.random.default_rng(0)
    for view in views:
        view[:36] = 20 * rng.normal(size=(3, 20)).repeat(12, axis=0) + NOISE[:36, :20] / 10
    assert adjusted_rand_score(labels[36:], fit_clustering(views, 3).labels_[36:]) > 0.9


@pytest.mark.parametrize(("has_views", "has_graph"), [(True, False), (True, True), (False, True)])
def test_row_order_has_no_effect(has_views, has_graph):
    views, labels = blobs([50, 50, 50], spread=8)
    graph, order = class_graph(labels, 0.1, 0.06), np.random.default_rng(0).permutation(150)
    results = []
    for rows in np.arange(150), order:
        inputs, graphs = (
            [view[rows] for view in views] * has_views,
            [graph[rows][:, rows]] * has_graph,
        )
        model = fit_clustering(inputs, 5, graphs)
        results.append(np.c_[model.labels_, model.predict(inputs, graphs)])
    assert_array_equal(results[0][order], results[1])


def test_identical_rows_give_a_warning_with_the_cluster_count():
    with pytest.warns(ResultWarning, match="Only 1 of the 3 clusters"):
        fit_clustering([np.ones((20, 4)), np.ones((20, 3))], 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [[50, 50], [48, 6, 6], [285, 15], [80, 40, 40, 20, 20, 30]])
def test_auto_finds_the_number_of_clusters(sizes):
    views, labels = blobs(sizes, widths=(10, 15))
    assert adjusted_rand_score(labels, fit_clustering(views, "auto").labels_) == 1


@pytest.mark.parametrize(
    "views",
    [
        [NOISE[:, :10], NOISE[:, 10:]],
        [NOISE[:, :5] + 3 * NOISE[:, -1:], NOISE[:, 5:9] + 3 * NOISE[:, -1:]],
        [np.random.default_rng(0).random((200, 2))],
        [np.exp(NOISE[:, :3])],
        [np.random.default_rng(0).exponential(size=(200, 6)) - 1],
        [np.random.default_rng(2).normal(size=(400, 1))],
        [1.0 * (NOISE[:, :12] > 0)],
        [1.0 * (np.random.default_rng(0).random((200, 300)) < 0.03)],
    ],
    ids=["independent", "correlated", "uniform", "skewed", "signed", "1d", "binary", "sparse"],
)
def test_auto_returns_one_cluster_for_unimodal_data(views):
    with pytest.warns(ResultWarning, match="may be no clusters"):
        model = fit_clustering(views, "auto")
    assert not model.labels_.any()
    assert not model.predict(views).any()


@pytest.mark.parametrize(
    "view",
    [
        load_breast_cancer().data,
        NOISE[:, :20] + 0.9 * (np.arange(200) % 2)[:, None],
        NOISE[:, :1] + 6 * (np.arange(200) % 2)[:, None],
        np.c_[NOISE[:, 0] + 8 * (np.arange(200) % 2), NOISE[:, 1:3]],
    ],
    ids=["breast_cancer", "overlapping", "1d", "one_bimodal_column"],
)
def test_auto_detects_clusters_that_overlap_or_lie_along_one_column(view):
    assert fit_clustering([view], "auto").labels_.any()


def test_invalid_cluster_count_is_refused():
    with pytest.raises(SettingError, match=">= 1, auto"):
        fit_clustering([NOISE], "many")


def test_diagnostics_reach_the_summary_the_metrics_and_the_report(train, study, capsys):
    run = train(*study, "model=consensus_clustering", "model.n_clusters=auto")
    (scores,) = run.metrics["runs"]
    best = max(scores["n_clusters_evidence"], key=lambda row: row["score"])
    assert best["n_clusters"] == scores["n_clusters"] == len(scores["cluster_sizes"])
    assert [view["name"] for view in scores["views"]] == ["view_0", "view_1"]
    assert "view_0: weight 50%, score alone" in capsys.readouterr().out
    report.main([str(run.folder), "--out", "page"])
    page = (run.folder.parent / "page/index.html").read_text()
    assert all(text in page for text in ("view_1", "Separation"))
