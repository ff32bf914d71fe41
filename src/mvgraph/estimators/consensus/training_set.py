"""The samples that the members are fitted on, with limits that keep the cost linear."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from mvgraph.data.container import UNLABELLED

MAX_ROWS = 20_000  # labeled, and as many unlabeled
MAX_KERNEL_ROWS = 1500


class TrainingSet(NamedTuple):
    """Labeled samples come first. Any prefix of them is stratified, and has every class."""

    rows: np.ndarray
    codes: np.ndarray  # indices into `classes`, with -1 for unlabeled
    classes: np.ndarray  # those that have a label

    @classmethod
    def sample(cls, labels: np.ndarray, seed: int) -> Self:
        shuffled = np.random.default_rng(seed).permutation(len(labels))
        unlabeled = shuffled[labels[shuffled] == UNLABELLED][:MAX_ROWS]
        labeled = shuffled[labels[shuffled] != UNLABELLED]
        classes, codes = np.unique(labels[labeled], return_inverse=True)
        order = np.argsort(rank_within_class(codes) / np.bincount(codes)[codes], kind="stable")
        order = order[: max(MAX_ROWS, len(classes))]
        return cls(
            np.r_[labeled[order], unlabeled],
            np.r_[codes[order], np.full(len(unlabeled), UNLABELLED)],
            classes,
        )

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def kernel_indices(self) -> np.ndarray:
        """The indices into `rows` that kernel regressions are fitted on."""
        return self.get_labeled_indices(MAX_KERNEL_ROWS)

    @property
    def validation_indices(self) -> np.ndarray:
        """The kernel indices whose class still has a label when they are held out."""
        return find_non_singletons(self.codes[self.kernel_indices])

    def get_labeled_indices(self, max_count: int) -> np.ndarray:
        return np.flatnonzero(self.codes != UNLABELLED)[: max(max_count, self.n_classes)]


def find_non_singletons(codes: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.bincount(codes)[codes] > 1)


def rank_within_class(codes: np.ndarray) -> np.ndarray:
    """How many samples of the same class come before each."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()
