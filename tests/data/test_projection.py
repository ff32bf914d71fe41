import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from mvgraph.data.projection import Projection

VIEW = (np.random.default_rng(0).normal(size=(50, 6)) * [9, 5, 3, 2, 1, 1] + 4).astype(np.float32)


@pytest.mark.parametrize("stored", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("power", [0, -1, 0.5])
def test_it_is_weighted_pca_with_a_mean_squared_length_of_one(stored, power):
    scores = PCA(5).fit_transform(VIEW)
    scores *= scores.std(axis=0) ** power
    scores /= np.sqrt(np.square(scores).sum(axis=1).mean())
    points = Projection.fit(stored(VIEW), 5, power)(stored(VIEW))
    assert_allclose(np.abs(points), np.abs(scores), atol=1e-3)


def test_a_constant_view_projects_to_zero():
    constant = np.full((9, 3), 0.1, dtype=np.float32)
    assert not Projection.fit(constant, 2).transform_normalized(constant).any()
