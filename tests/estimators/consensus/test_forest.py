import numpy as np
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeClassifier

from mvgraph.estimators.consensus.forest import Forest

POINTS = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
CODES = np.arange(200) % 3


def test_stored_tree_predicts_as_the_scikit_learn_tree():
    tree = DecisionTreeClassifier(min_samples_leaf=3)
    forest, _ = Forest.fit(tree, POINTS, CODES, n_trees=1, seed=0)
    assert_allclose(forest.predict_proba(POINTS + 0.1), tree.predict_proba(POINTS + 0.1), atol=1e-6)


def test_out_of_bag_accuracy_on_noise_is_near_chance():
    forest, out_of_bag = Forest.fit(DecisionTreeClassifier(), POINTS, CODES, n_trees=30, seed=0)
    assert (forest.predict_proba(POINTS).argmax(axis=1) == CODES).mean() > 0.95
    assert (out_of_bag.argmax(axis=1) == CODES).mean() < 0.45
