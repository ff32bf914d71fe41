"""Cross-validation of a semi-supervised classifier, for its accuracy and its calibration."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.model_selection import BaseCrossValidator, StratifiedKFold

from mvgraph.data.container import UNLABELLED, MultiViewData
from mvgraph.data.labels import encode_labels
from mvgraph.evaluation.calibration import fit_temperature, to_log_probabilities
from mvgraph.progress import track_progress

MIN_HELD_OUT = 4
# Above this many samples times views, folds stop once they have held out enough labels for an
# interval of about 6 points either way.
MAX_SIZE_FOR_ALL_FOLDS = 20_000
SUFFICIENT_HELD_OUT = 200


class LabelledKFold(BaseCrossValidator):
    """Stratified folds of the labelled samples. Unlabelled samples are in every training set.

    With it, any scikit-learn scorer is valid on a `y` that marks unlabelled samples with -1.
    """

    def __init__(self, n_splits: int = 5, random_state: int | None = 0) -> None:
        self.n_splits, self.random_state = n_splits, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _iter_test_indices(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[np.ndarray]:
        labels, _ = encode_labels(y, UNLABELLED)
        labeled = np.flatnonzero(labels != UNLABELLED)
        splitter = StratifiedKFold(self.n_splits, shuffle=True, random_state=self.random_state)
        for _, test in splitter.split(labeled, labels[labeled]):
            yield labeled[test]


def cross_validate(
    data: MultiViewData,
    labels: np.ndarray,
    n_folds: int,
    seed: int,
    fit_predict: Callable[[np.ndarray], np.ndarray],
) -> tuple[dict[str, Any], float]:
    """Return an estimate of accuracy, and the temperature that calibrates the probabilities.

    Parameters
    ----------
    labels : array of shape (n_samples,)
        The training labels, with -1 for every other sample.
    fit_predict : callable
        Fits from scratch on such labels, and returns every sample's probabilities.
    """
    start_time = time.perf_counter()
    folds = _assign_folds(labels, n_folds, seed)
    if (n_eligible := sum(map(len, folds))) < MIN_HELD_OUT:
        reason = (
            f"too few labels to hold any out: it takes {MIN_HELD_OUT} in classes with two or more"
        )
        return {"method": reason}, 1.0

    is_large = len(data) * (len(data.views) + len(data.graphs)) > MAX_SIZE_FOR_ALL_FOLDS
    predictions: list[np.ndarray] = []
    for fold in track_progress(folds, "cross-validation"):
        fold_labels = labels.copy()
        fold_labels[fold] = UNLABELLED
        predictions.append(fit_predict(fold_labels)[fold])
        if is_large and sum(map(len, predictions)) >= SUFFICIENT_HELD_OUT:
            break

    probabilities = np.concatenate(predictions)
    expected = labels[np.concatenate(folds[: len(predictions)])]
    outcome = binomtest(int((probabilities.argmax(axis=1) == expected).sum()), len(expected))
    low, high = outcome.proportion_ci(method="wilson")
    method = f"stratified {len(folds)}-fold cross-validation"
    if len(predictions) < len(folds):
        method = f"{len(predictions)} of the folds of a {method}"
    if n_singletons := np.count_nonzero(labels != UNLABELLED) - n_eligible:
        method += f", leaving out {n_singletons} class(es) with a single label"
    estimate = {
        "acc": outcome.statistic,
        "low": float(low),
        "high": float(high),
        "n": len(expected),
        "method": f"{method}; 95% Wilson interval",
        "seconds": time.perf_counter() - start_time,
    }
    return estimate, fit_temperature(to_log_probabilities(probabilities), expected)[0]


def _assign_folds(labels: np.ndarray, n_folds: int, seed: int) -> list[np.ndarray]:
    """Assign each class's labels to folds round-robin. A class's only label is never held out."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels != UNLABELLED))
    rows = rows[np.bincount(labels[rows])[labels[rows]] > 1]
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return [rows[fold::n_folds] for fold in range(min(n_folds, len(rows)))]
