import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn import linear_model

from mvgraph.estimators.consensus.ridge import KernelRidge, fit_ridge

POINTS = np.random.default_rng(0).normal(size=(12, 4)).astype(np.float32)
CODES = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2])
TARGETS = np.eye(3)[CODES] - 1 / 3
SIZES = np.bincount(CODES)[CODES]


def test_ridge_scores_each_sample_as_a_fit_without_it_does():
    points, codes = np.r_[POINTS, POINTS[:1] + 1], np.r_[CODES, -1]
    model, scores = fit_ridge(points, codes, 3, penalty=0.2)
    design = np.c_[points, np.ones(13)]
    for row in range(13):
        others = np.flatnonzero(np.arange(12) != row)
        literal = linear_model.Ridge(0.2, fit_intercept=False)
        literal.fit(design[others], TARGETS[others], sample_weight=1 / SIZES[others])
        assert_allclose(scores[row], literal.predict(design[[row]])[0], atol=1e-5)
    assert_allclose(model(points[12:]), scores[12:], atol=1e-6)


def test_kernel_ridge_scores_each_sample_as_a_fit_without_it_does():
    model, scores = KernelRidge.fit([POINTS], CODES, 3, gamma=0.25, penalty=0.3)
    kernel = np.exp(-0.5 * cdist(POINTS, POINTS, "sqeuclidean") / 2)
    system = kernel + np.diag(0.3 * SIZES / 4)
    assert_allclose(model([POINTS]), kernel @ np.linalg.solve(system, TARGETS), atol=1e-5)
    for row in range(12):
        others = np.arange(12) != row
        literal = kernel[row, others] @ np.linalg.solve(system[others][:, others], TARGETS[others])
        assert_allclose(scores[row], literal, atol=1e-5)
