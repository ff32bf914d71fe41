import logging
import pickle
import random

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score

from mvgraph import (
    GMVC,
    ConsensusClassifier,
    ConsensusClustering,
    DataError,
    MVSupGCN,
    ResultWarning,
    SettingError,
    Views,
    load,
)
from tests.samples import blobs, class_graph, few_labels, word_counts

VIEWS, LABELS = blobs([30, 30, 30], spread=1)
FEW = few_labels(LABELS, 4)
OLD, NEW = slice(0, 70), slice(70, None)


MODELS = {
    "mvsupgcn": MVSupGCN(epochs=15, random_state=0),
    "gmvc": GMVC(n_clusters=3, hidden_sizes=(32, 16), epochs=10, random_state=0),
    "consensus": ConsensusClassifier(random_state=0),
    "consensus_clustering": ConsensusClustering(n_clusters=3, random_state=0),
}
trained_only = pytest.mark.parametrize("model", ["mvsupgcn", "gmvc"], indirect=True)


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param])


def answers(model):
    return model.labels_ if is_clusterer(model) else model.transduction_


def rows(views, which):
    return [view[which] for view in views]


def frames(views):
    ids = [f"s{row}" for row in range(len(views[0]))]
    return [pd.DataFrame(view, index=ids).add_prefix("x") for view in views]


def test_fitting_is_quiet_and_leaves_no_trace(model, tmp_path, monkeypatch, capfd, caplog, recwarn):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)
    before, copies = states(), [view.copy() for view in VIEWS]
    model.fit(VIEWS, FEW).predict(VIEWS)
    clone(model).set_params(random_state=None).fit(VIEWS, FEW)
    assert states() == before
    assert (capfd.readouterr(), caplog.text, recwarn.list, list(tmp_path.iterdir())) == (
        ("", ""),
        "",
        [],
        [],
    )
    assert all(map(np.array_equal, VIEWS, copies))


def test_clone_and_pickle(model):
    model.set_params(scaling="minmax").fit(VIEWS, FEW)
    assert clone(model).get_params() == model.get_params()
    assert_array_equal(clone(model).fit(VIEWS, FEW).embedding_, model.embedding_)
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(VIEWS), model.predict_proba(VIEWS)
    )
    with pytest.raises(NotFittedError):
        clone(model).predict(VIEWS)


def test_arrays_sparse_matrices_and_frames_give_one_result(model):
    views = [VIEWS[0], word_counts(LABELS).toarray()]
    expected = model.fit(views, FEW).predict_proba(views)
    first, second = frames(views)
    for given in [
        [sp.coo_matrix(view) for view in views],
        [first, second.sample(frac=1, random_state=0)],
    ]:
        assert_allclose(model.fit(given, FEW).predict_proba(given), expected, atol=1e-4)
    assert_allclose(model.predict_proba([first.iloc[:, ::-1], second]), expected, atol=1e-4)


def test_a_new_sample_gets_one_answer_whatever_comes_with_it(model):
    views, graph = [VIEWS[0].copy(), word_counts(LABELS)], class_graph(LABELS)
    views[0][[3, 70, 75]] = np.nan
    model.fit(rows(views, OLD), FEW[OLD], graphs=[graph[OLD, OLD]])
    together = model.predict_proba(rows(views, NEW), [graph[NEW, OLD]])
    assert adjusted_rand_score(LABELS[NEW], together.argmax(axis=1)) > 0.8
    for row in (70, 71):
        alone = model.predict_proba(rows(views, [row]), [graph[[row]][:, OLD]])
        assert_allclose(alone[0], together[row - 70], atol=1e-5)
    assert not np.allclose(model.predict_proba(rows(views, NEW)), together)


@pytest.mark.parametrize("is_kernel", [False, True])
def test_graphs_alone_are_enough(model, is_kernel):
    centred = VIEWS[1] - VIEWS[1].mean(axis=0)
    graph = centred @ centred.T if is_kernel else class_graph(LABELS, within=0.6).toarray()
    model.fit([], FEW[OLD], graphs=[graph[OLD, OLD]])
    predicted = np.r_[answers(model), model.predict([], [graph[NEW, OLD]])]
    assert adjusted_rand_score(LABELS, predicted) > 0.9
    with pytest.raises(DataError, match="fitted on graphs alone"):
        model.predict([])


def test_missing_views_and_cells_constant_columns_and_duplicates(model):
    first, second = np.c_[VIEWS[0] * [1e-6, 1, 1e6, 1, 1], np.ones(90)], VIEWS[1].copy()
    twin = np.flatnonzero(LABELS[89] == LABELS)[0]
    first[89], second[89] = first[twin], second[twin]
    first[:15], second[15:30], second[40:50, 2] = np.nan, np.nan, np.nan
    assert adjusted_rand_score(LABELS, answers(model.fit([first, second], FEW))) > 0.9


@trained_only
def test_five_views_of_which_only_the_last_has_the_classes(model):
    (signal,), labels = blobs([10, 10, 10], widths=[20])
    noise = [np.random.default_rng(width).normal(size=(30, width)) for width in (1, 3, 4, 7)]
    few = few_labels(labels, 3)
    assert adjusted_rand_score(labels, answers(model.fit([signal], few))) == 1
    weights = model.fit([*noise, signal], few).model_.predictor.state_dict
    untrained = (
        clone(model).set_params(lr=1e-30).fit([*noise, signal], few).model_.predictor.state_dict
    )
    assert not [
        name for name in weights if "weight" in name and torch.equal(weights[name], untrained[name])
    ]
    assert not np.allclose(
        model.embedding_, clone(model).fit([*noise, signal[::-1]], few).embedding_
    )


def test_an_isolated_sample_gets_a_finite_answer(model):
    graph = np.zeros((90, 90))
    graph[0, 1] = graph[1, 0] = 3
    assert adjusted_rand_score(LABELS, answers(model.fit(VIEWS, FEW, graphs=[graph]))) > 0.9


def test_new_samples_of_another_shape_are_refused(model):
    model.fit(VIEWS, FEW)
    with pytest.raises(DataError, match=r"Got 1 view\(s\)"):
        model.predict(VIEWS[:1])
    with pytest.raises(DataError, match=r"'view1' has shape \(90, 8\) where \(90, 5\)"):
        model.predict(VIEWS[::-1])


@trained_only
def test_impossible_settings_are_refused_at_fit(model):
    with pytest.raises(SettingError, match=r"model\.tau must be a float > 0, got 0"):
        model.set_params(tau=0).fit(VIEWS, FEW)


def test_text_labels_with_minus_one_for_unlabelled():
    views, labels = blobs([6, 6])
    names = np.array(["elm", "oak"], dtype=object)[labels]
    model = MVSupGCN(random_state=0).fit(views, np.where(few_labels(labels, 2) < 0, -1, names))
    assert model.classes_.tolist() == ["elm", "oak"]
    assert model.transduction_.tolist() == model.predict(views).tolist() == names.tolist()
    assert model.score(views, np.where(labels == 0, -1, names)) == 1


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "no labels"),
        ([-1] * 90, "no labels"),
        ([1] * 90, "needs two"),
        ([1, -1] * 45, "-1 means unlabelled"),
    ],
)
def test_a_classifier_needs_labels_of_two_classes(y, message):
    with pytest.raises(DataError, match=message):
        MVSupGCN().fit(VIEWS, y)


def test_cross_validation_and_grid_search():
    views, labels = blobs([12, 12], widths=(4, 6))
    samples, model = (
        Views([sp.coo_matrix(views[0]), frames(views)[1]]),
        MVSupGCN(epochs=10, random_state=0),
    )
    assert cross_val_score(model, samples, labels, cv=3).tolist() == [1, 1, 1]
    search = GridSearchCV(model, {"k": np.array([2, 4])}, cv=3).fit(samples, labels)
    assert search.cv_results_["mean_test_score"].tolist() == [1, 1]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_building_graphs_and_training_on_cuda(model):
    model.set_params(accelerator="gpu").fit(VIEWS, FEW, graphs=[class_graph(LABELS)])
    assert adjusted_rand_score(LABELS, answers(model)) > 0.9
    assert adjusted_rand_score(LABELS, model.predict(VIEWS)) > 0.9


def test_a_frame_column_of_free_text_is_reported():
    first, second = frames(VIEWS)
    first["remark"] = [f"seen on day {day}" for day in range(len(first))]
    with pytest.warns(ResultWarning, match="ignored 'remark'"):
        ConsensusClassifier().fit([first, second], FEW)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("id", np.arange(90)[::-1]),
        ("MRN", np.arange(90) + 1001),
        ("animal", [f"a{n}" for n in range(90)]),
    ],
)
def test_frames_are_joined_on_an_id_column(name, ids):
    first, second = (pd.DataFrame({name: ids}).join(pd.DataFrame(view)) for view in VIEWS)
    second = second.sample(frac=1, random_state=0)
    labels = pd.DataFrame({name: ids, "label": FEW}).query("label >= 0")[::-1]
    model = ConsensusClassifier(random_state=0)
    expected = model.fit(VIEWS, FEW).predict_proba(VIEWS)
    for y in (FEW, pd.Series(FEW), labels, labels.set_index(name)["label"]):
        model.fit([first, second.reset_index(drop=True)], y)
        assert_allclose(model.predict_proba([first, second]), expected, atol=1e-4)
    assert cross_val_score(model, Views([first, second]), pd.Series(LABELS), cv=2).min() > 0.9


def test_labels_indexed_by_row_numbers_follow_the_first_frame():
    table = pd.DataFrame({"id": ["c", "a", "b"], "x": [0.5, 1.5, 2.5], "label": ["p", None, "q"]})
    views = Views(table[["id", "x"]].sort_values("id"))
    assert views.in_order(table["label"].dropna()).fillna("").tolist() == ["", "q", "p"]
    with pytest.raises(DataError, match="ids or row numbers"):
        Views(table.assign(id=[2, 1, 0])).in_order(table["label"].dropna())


def test_loaded_data_is_fitted_whole_and_new_samples_are_matched_by_name(tmp_path):
    first, second = (frame.rename_axis("id") for frame in frames(VIEWS))
    first["site"] = ["leeds", "york"] * 45
    names = np.array(["elm", "fir", "oak"])[LABELS]
    tables = {
        "old/a": first,
        "old/b": second,
        "old/labels": pd.DataFrame({"label": names}, first.index)[FEW >= 0],
        "old/links": pd.DataFrame({"target": ["s1"]}, pd.Index(["s0"], name="source")),
        "new/a": first.iloc[::2, ::-1],
        "new/b": second.iloc[-2::-2, ::-1],
    }
    for name, table in tables.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table.to_csv(tmp_path / f"{name}.csv")
    data, new = load(tmp_path / "old"), load(tmp_path / "new")
    model = ConsensusClassifier(random_state=0)
    for fitted in [(data.views, data.labels), (data,)]:
        expected = model.fit(*fitted).predict_proba([view[::2] for view in data.views])
        for given in (new.views, new, tmp_path / "new", model.read(tmp_path / "new")):
            assert_allclose(model.predict_proba(given), expected, atol=1e-5)
    assert model.model_.schema.graph_names == ["links"]
    assert (model.transduction_ == names).mean() > 0.9
    assert model.score(data) == 1


def test_a_new_sample_with_no_data_is_refused():
    new = [np.r_[view[:1], view[:1] * np.nan] for view in VIEWS]
    with pytest.raises(DataError, match=r"row 1 .* lacks every view"):
        ConsensusClassifier().fit(VIEWS, FEW).predict(new)


def test_new_samples_that_were_loaded_the_wrong_way_round_get_a_remedy(tmp_path):
    views, labels = blobs([8, 8], widths=(3,))
    frame = pd.DataFrame(views[0], columns=["TP53", "MYC", "EGFR"]).rename(index="s{}".format)
    model = ConsensusClassifier().fit([frame], labels)
    frame[:2].T.to_csv(tmp_path / "view1.csv")
    assert model.predict(tmp_path).tolist() == labels[:2].tolist()
    with pytest.raises(DataError, match="Pass its path"):
        model.predict(load(tmp_path))
