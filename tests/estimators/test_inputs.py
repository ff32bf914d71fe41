"""Dicts, data frames, AnnData and distance matrices as arguments of `fit` and `predict`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from mvgraph import ConsensusClassifier, ConsensusClustering, DataError, ResultWarning, Views
from tests.samples import blobs

(FIRST, SECOND), LABELS = blobs([20, 20, 20], widths=(5, 5))
FEW = np.where(np.arange(60) % 4 == 0, LABELS, -1)


@pytest.fixture
def model():
    return ConsensusClassifier(random_state=0)


def create_frame(view):
    return pd.DataFrame(view).add_prefix("f")


def test_dict_views_are_matched_by_key(model):
    expected = model.fit({"a": FIRST, "b": SECOND}, FEW).predict_proba([FIRST, SECOND])
    assert_array_equal(model.predict_proba({"b": SECOND, "a": FIRST}), expected)
    assert_array_equal(
        model.predict_proba(Views({"b": SECOND, "a": FIRST})[np.arange(60)]), expected
    )
    expected = model.predict_proba([FIRST * np.nan, SECOND])
    for views in ({"b": SECOND}, [None, SECOND]):
        with pytest.warns(ResultWarning, match="'a' is absent"):
            assert_array_equal(model.predict_proba(views), expected)
    with pytest.raises(DataError, match=r"no view 'c'.*'a', 'b'"):
        model.predict({"a": FIRST, "c": SECOND})


def test_mudata_is_read_in_the_order_of_its_obs(model):
    anndata, mudata = pytest.importorskip("anndata"), pytest.importorskip("mudata")
    obs = pd.DataFrame({"label": FEW}, [f"c{row}" for row in range(60)])
    rna = anndata.AnnData(FIRST, obs)
    adt = anndata.AnnData(SECOND[:30:-1].copy(), obs[:30:-1].copy())
    with mudata.set_options(pull_on_update=False):
        both = mudata.MuData({"rna": rna, "adt": adt})
    for data in (rna, both):
        for y in (FEW, obs["label"][::-1], None):
            assert_array_equal(model.fit(data, y).transduction_, LABELS)
        assert_array_equal(model.predict(data), LABELS)
        assert len(ConsensusClustering(n_clusters=3).fit_predict(data)) == 60


def test_frames_are_encoded_as_when_fitting(model):
    frame = create_frame(FIRST).assign(site=["b", "A", None] * 20, ill=[True, False] * 30)
    expected = model.fit([frame], FEW).predict_proba([frame])
    assert model.model_.schema.columns[0][5:] == ["site=A", "site=b", "ill"]
    assert_allclose(model.predict_proba([frame.iloc[[1], ::-1]]), expected[[1]], atol=1e-5)
    with pytest.warns(ResultWarning, match="lacks 1 of the 7 training columns"):
        model.predict([frame.drop(columns="ill")])


def test_label_copy_in_a_frame_is_no_feature(model):
    with pytest.warns(ResultWarning, match="ignored 'code': copy or recoding"):
        model.fit([create_frame(FIRST).assign(code=LABELS * 2)], LABELS)


def test_shared_rank_column_does_not_reorder_frames(model):
    rng = np.random.default_rng(0)
    frames = [create_frame(v).assign(rank=rng.permutation(60)) for v in (FIRST, SECOND[:, 1:])]
    with pytest.warns(ResultWarning, match="'rank' as a feature"):
        assert_array_equal(model.fit(frames, FEW).transduction_, LABELS)


@pytest.mark.parametrize("rows", [slice(None, None, -1), slice(None, None, 2), slice(55)])
def test_range_index_of_a_sort_or_mask_is_followed(model, rows):
    frame, labels = create_frame(FIRST), pd.Series(LABELS)
    assert isinstance(labels[rows].index, pd.RangeIndex)
    order = np.random.default_rng(0).permutation(60)
    assert_array_equal(model.fit([frame.iloc[order]], labels[rows]).transduction_, LABELS[order])


def test_masked_entries_are_missing(model):
    mask = np.random.default_rng(0).random(FIRST.shape) < 0.1
    expected = model.fit([np.where(mask, np.nan, FIRST)], FEW).label_distributions_
    masked = np.ma.array(np.where(mask, 1e6, FIRST), mask=mask)
    for views in ([masked], masked):
        assert_allclose(model.fit(views, FEW).label_distributions_, expected, atol=1e-5)


def test_distance_matrix_is_not_used_as_similarity(model):
    distances = cdist(FIRST, FIRST)
    with pytest.warns(ResultWarning, match="holds distances"):
        model.fit([], FEW, graphs=[distances])
    assert (model.transduction_ == LABELS).mean() > 0.9
    assert (model.predict([], [distances[::3]]) == LABELS[::3]).mean() > 0.9
