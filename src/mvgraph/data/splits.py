"""Which labels a run may see, which it validates on, and which only score it."""

import warnings
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mvgraph.config.run import SplitConfig
from mvgraph.data.container import UNLABELLED, MultiViewData
from mvgraph.errors import ResultWarning


class Split(NamedTuple):
    """Three disjoint masks. A sample with no label is in none of them."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray

    def mask_labels(self, data: MultiViewData, part: str = "train") -> np.ndarray:
        """Return the labels of one part, with -1 for every other sample."""
        labels = UNLABELLED if data.labels is None else data.labels
        return np.where(getattr(self, part), labels, UNLABELLED)


@dataclass(kw_only=True)
class SplitRule(SplitConfig):
    """Draws a split from the seed and the labels alone. By default it hides no label.

    `parts` names each sample's part ("train", "val" or "test") in place of a random draw.
    """

    parts: np.ndarray | None = None

    def __call__(self, data: MultiViewData, seed: int) -> Split:
        labels = np.full(len(data), UNLABELLED) if data.labels is None else data.labels
        parts = self._draw(labels, data.classes, seed) if self.parts is None else self.parts
        return Split(*((parts == part) & (labels != UNLABELLED) for part in Split._fields))

    def _draw(self, labels: np.ndarray, classes: np.ndarray, seed: int) -> np.ndarray:
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(labels != UNLABELLED))
        parts = np.full(len(labels), "test", dtype="U5")
        for label in np.unique(labels[shuffled]):
            members = shuffled[labels[shuffled] == label]
            n_val = max(1, round(self.val_ratio * len(members))) if self.val_ratio else 0
            if self.label_ratio is None:
                n_train = max(1, len(members) - n_val)
            else:
                n_train = max(1, round(self.label_ratio * len(members)))
            parts[members[:n_train]] = "train"
            parts[members[n_train : n_train + n_val]] = "val"
            if len(members) == 1 and self.stratify and (self.label_ratio or self.val_ratio):
                warnings.warn(
                    f"Class '{classes[label]}' has one labelled sample. "
                    "It is used for training, so the scores say nothing of that class.",
                    ResultWarning,
                    stacklevel=2,
                )
        if self.label_ratio not in (None, 1) and len(shuffled) and "test" not in parts[shuffled]:
            warnings.warn(
                "No labelled sample is left to test on, so there are no test scores. "
                "Lower data.label_ratio or data.val_ratio.",
                ResultWarning,
                stacklevel=2,
            )
        if not self.stratify:
            # As many labels as the stratified draw has, so that the two can be compared.
            counts = [np.count_nonzero(parts[shuffled] == part) for part in Split._fields]
            parts[shuffled] = np.repeat(Split._fields, counts)
        return parts


def replace_labels(data: MultiViewData, labels: np.ndarray | None) -> MultiViewData:
    """Return a shallow copy with other labels, without validating or hashing the views again."""
    relabeled = copy(data)
    relabeled.labels = labels
    return relabeled
