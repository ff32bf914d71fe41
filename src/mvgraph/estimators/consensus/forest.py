"""Bagged scikit-learn trees, stored as arrays so that a model file needs no pickle."""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from mvgraph.data.matrices import reciprocal, row_blocks, scale_rows

MAX_DEPTH = 32  # limits the cost on sparse columns, where each split removes few samples
BLOCK_ROWS = 512  # keeps a block's features in the CPU cache


class Forest(NamedTuple):
    """The nodes of all trees in one numbering."""

    roots: np.ndarray  # (n_trees,)
    children: np.ndarray  # (n_nodes, 2)
    features: np.ndarray  # (n_nodes,), negative at a leaf
    thresholds: np.ndarray  # (n_nodes,)
    leaf_probabilities: sp.csr_array  # (n_nodes, n_classes)

    @classmethod
    def fit(
        cls,
        tree: DecisionTreeClassifier,
        points: np.ndarray,
        codes: np.ndarray,
        n_trees: int,
        seed: int,
    ) -> tuple[Self, np.ndarray]:
        """Refit `tree` on bootstrap samples. Return the forest and its out-of-bag probabilities.

        Classes weigh the same in each tree. `codes` must hold every class.
        """
        random_state, n_samples = np.random.RandomState(seed), len(codes)
        tree.set_params(random_state=random_state, max_depth=MAX_DEPTH)
        columns = np.asfortranarray(points, dtype=np.float32)
        fitted, is_out_of_bag = [], np.empty((n_samples, n_trees), dtype=bool)
        for index in range(n_trees):
            counts = np.bincount(
                random_state.randint(n_samples, size=n_samples), minlength=n_samples
            )
            weights = counts * reciprocal(np.bincount(codes, counts))[codes]
            # On small data, validation takes longer than the fit.
            with config_context(skip_parameter_validation=True, assume_finite=True):
                fitted.append(tree.fit(columns, codes, weights, check_input=False).tree_)
            is_out_of_bag[:, index] = counts == 0

        sizes = [one.node_count for one in fitted]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.vstack([np.c_[one.children_left, one.children_right] for one in fitted])
        forest = cls(
            roots,
            (children + roots.repeat(sizes)[:, None]).astype(np.int32),
            np.concatenate([one.feature for one in fitted], dtype=np.int32),
            np.concatenate([one.threshold for one in fitted]),
            _stack_leaf_probabilities(fitted),
        )
        return forest, forest.predict_proba(points, is_out_of_bag)

    def predict_proba(self, points: np.ndarray, tree_mask: np.ndarray | None = None) -> np.ndarray:
        """Average all trees, or for each sample those in `tree_mask`, (n_samples, n_trees)."""
        blocks = row_blocks(len(points), BLOCK_ROWS)
        leaves = np.vstack([self._find_leaves(points[rows]) for rows in blocks])
        mask = np.ones(leaves.shape, dtype=bool) if tree_mask is None else tree_mask
        counts = mask.sum(axis=1)
        indicators = sp.csr_array(
            (np.ones(counts.sum(), dtype=np.float32), leaves[mask], np.r_[0, counts.cumsum()]),
            shape=(len(points), len(self.features)),
        )
        return scale_rows((indicators @ self.leaf_probabilities).toarray(), reciprocal(counts))

    def _find_leaves(self, points: np.ndarray) -> np.ndarray:
        """Descend all trees at once, a level at a time. The result is (n_samples, n_trees)."""
        values, children = points.ravel(), self.children.ravel()
        leaves = np.tile(self.roots, len(points))
        active, nodes = np.arange(len(leaves)), leaves.copy()
        row_starts = active // len(self.roots) * points.shape[1]
        while len(active):
            features = self.features.take(nodes)
            if (features < 0).any():
                leaves[active] = nodes
                inner = np.flatnonzero(features >= 0)
                active, nodes = active.take(inner), nodes.take(inner)
                row_starts, features = row_starts.take(inner), features.take(inner)
            is_right = values.take(row_starts + features) > self.thresholds.take(nodes)
            nodes = children.take(2 * nodes + is_right)
        return leaves.reshape(len(points), -1)


def _stack_leaf_probabilities(trees: list[Any]) -> sp.csr_array:
    """Build one sparse matrix for all trees, since one for each costs as much as a small fit."""
    data, indices, counts = [], [], []
    for tree in trees:
        values = tree.value[:, 0]
        is_stored = (values > 0) & (tree.feature < 0)[:, None]
        data.append(values[is_stored])
        indices.append(is_stored.nonzero()[1])
        counts.append(is_stored.sum(axis=1))
    offsets = np.cumsum(np.concatenate([[0], *counts]), dtype=np.int32)
    return sp.csr_array(
        (np.concatenate(data, dtype=np.float32), np.concatenate(indices, dtype=np.int32), offsets),
        shape=(len(offsets) - 1, values.shape[1]),
    )
