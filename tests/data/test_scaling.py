import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mvgraph.config.base import SCALINGS
from mvgraph.data.matrices import dense
from mvgraph.data.scaling import ViewScaler
from tests.samples import word_counts


def scaled(view, method="auto"):
    return ViewScaler(method).fit_transform(view)


@given(st.lists(st.floats(1e-9, 1e9), min_size=4, max_size=4))
def test_a_dense_view_comes_out_the_same_in_any_units(units):
    view = np.random.default_rng(0).normal(size=(20, 4))
    expected = (view - view.mean(axis=0)) / view.std(axis=0) / 2
    assert_allclose(scaled((view + 100) * units), expected, atol=1e-5)


def test_constant_and_empty_columns_and_missing_cells_become_zero():
    view = np.array([[0.1, np.nan, 1], [0.1, np.nan, 3], [0.1, np.nan, np.nan]])
    assert_allclose(scaled(view), [[0, 0, -(1.5**0.5)], [0, 0, 1.5**0.5], [0, 0, 0]], atol=1e-6)


def test_counts_get_tf_idf_and_stay_sparse():
    counts = word_counts(np.arange(30) % 3).toarray()
    weighted = np.log1p(counts) * (1 + np.log(31 / (1 + (counts > 0).sum(axis=0))))
    assert sp.issparse(scaled(counts))
    assert_allclose(
        dense(scaled(counts)), weighted / np.linalg.norm(weighted, axis=1, keepdims=True), atol=1e-6
    )


@pytest.mark.parametrize("method", SCALINGS)
def test_storage_has_no_effect_and_the_input_is_left_alone(method):
    counts = word_counts(np.arange(30) % 3).toarray()
    counts[0] = counts[1, 0] = np.nan
    stored, before = sp.csr_array(counts), counts.copy()
    assert_allclose(dense(scaled(counts, method)), dense(scaled(stored, method)), atol=1e-6)
    assert not dense(scaled(stored, method))[0].any()
    assert_allclose(counts, before)
    assert_allclose(stored.toarray(), before)


def test_a_wide_view_has_its_real_components_amplified_and_noise_is_left_alone():
    rng, signs = np.random.default_rng(0), np.arange(100) % 2 * 2 - 1
    noise = rng.normal(size=(100, 3000))
    assert_allclose(scaled(noise), scaled(noise, "standard"))
    view = scaled(noise + np.outer(signs, np.arange(3000) < 100) / 2)
    scores, values, _ = np.linalg.svd(view, full_matrices=False)
    assert_allclose([values[0] ** 2, (values**2).sum()], [50, 100], rtol=1e-3)
    assert abs(np.sign(scores[:, 0]) @ signs) == 100


@pytest.mark.parametrize("method", ["auto", "root"])
def test_outliers_are_compressed_in_order_and_leave_the_scale_of_other_rows(method):
    clean = np.random.default_rng(0).normal(10, size=(200, 3))
    view = clean * np.r_[1e3, 1e6, np.ones(198)][:, None]
    view[2, 0] = clean[2, 0] = np.nan
    result = scaled(view, method)
    assert np.abs(result - scaled(clean, method))[2:].mean() < 0.05
    assert (result[1] > result[0]).all()
    assert result.max() < 3


def test_indicators_zero_inflation_and_small_clusters_are_not_outliers():
    noise, indices = np.random.default_rng(0).normal(size=200), np.arange(200)
    view = np.c_[noise, indices < 3, (20 + noise) * (indices < 60), noise + 50 * (indices < 10)]
    assert_allclose(scaled(view), scaled(view, "standard"))
