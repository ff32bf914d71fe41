"""The supervised members of the classifier.

Each `fit` function takes the labeled samples, and returns a member and its held-out scores.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from mvgraph.config.consensus import StackingConfig
from mvgraph.data.matrices import Matrix, dense, reciprocal, squared_norms
from mvgraph.estimators.consensus.columns import MemberInputs, take_columns
from mvgraph.estimators.consensus.forest import Forest
from mvgraph.estimators.consensus.ridge import KernelRidge, LinearModel
from mvgraph.estimators.consensus.training_set import MAX_KERNEL_ROWS, find_non_singletons

N_FOLDS = 5
MAX_SPARSE_COLUMNS = 1000  # trees get the most frequent ones, as a dense matrix


class Member(Protocol):
    def compute_scores(self, inputs: MemberInputs) -> np.ndarray:
        """Uncalibrated logits of shape (n_samples, n_classes)."""


class ForestMember(NamedTuple):
    column_indices: np.ndarray  # into the columns, followed by the leading components
    forest: Forest
    offsets: np.ndarray  # (n_classes,), since fully grown trees favor large classes

    def compute_scores(self, inputs: MemberInputs) -> np.ndarray:
        points = take_columns([*inputs.columns, inputs.leading], self.column_indices)
        return self.convert_to_logits(self.forest.predict_proba(points))

    def convert_to_logits(self, probabilities: np.ndarray) -> np.ndarray:
        # Additive smoothing by four votes, since no vote for a class does not rule it out.
        return np.log(probabilities + 4 / len(self.forest.roots) / len(self.offsets)) + self.offsets


class LogisticMember(NamedTuple):
    model: LinearModel

    def compute_scores(self, inputs: MemberInputs) -> np.ndarray:
        return self.model(inputs.components)


class KernelMember(NamedTuple):
    ridge: KernelRidge

    def compute_scores(self, inputs: MemberInputs) -> np.ndarray:
        return self.ridge(inputs.columns)


class SelectedKernelMember(NamedTuple):
    column_indices: np.ndarray
    scales: np.ndarray
    ridge: KernelRidge

    def compute_scores(self, inputs: MemberInputs) -> np.ndarray:
        points = take_columns([*inputs.columns, inputs.leading], self.column_indices)
        return self.ridge([points * self.scales])


FittedMember = tuple[Member, np.ndarray]


def fit_random_forest(
    inputs: MemberInputs, codes: np.ndarray, config: StackingConfig, seed: int
) -> FittedMember:
    indices = _find_tree_columns(inputs.columns)
    tree = DecisionTreeClassifier(max_features="sqrt")
    return _fit_forest(tree, indices, inputs, codes, config, seed)


def fit_extra_trees(
    inputs: MemberInputs, codes: np.ndarray, config: StackingConfig, seed: int
) -> FittedMember:
    """Extremely randomized trees (Geurts et al., 2006), which also get the leading components."""
    indices = _find_tree_columns([*inputs.columns, inputs.leading])
    # A random threshold is cheaper and weaker than the best one, so more columns are tried.
    tree = ExtraTreeClassifier(max_features=min(1.0, 3 / len(indices) ** 0.5))
    return _fit_forest(tree, indices, inputs, codes, config, (seed + 1) % 2**32)


def fit_logistic(
    inputs: MemberInputs, codes: np.ndarray, config: StackingConfig, seed: int
) -> FittedMember:
    """Logistic regression on the principal components and their neighbor means."""
    # No warm start: the previous fold's coefficients depend on this fold's labels.
    model = LogisticRegression(C=config.logistic_c, class_weight="balanced", max_iter=60, tol=1e-3)

    def fit_rows(rows: np.ndarray) -> Member:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(inputs.components[rows], codes[rows])
        coefficients = np.vstack([model.coef_.T, model.intercept_])
        if coefficients.shape[1] == 1:
            coefficients = np.hstack([-coefficients, coefficients]) / 2
        return LogisticMember(LinearModel(coefficients.astype(np.float32)))

    return _cross_fit(fit_rows, inputs, codes)


def fit_kernel(
    inputs: MemberInputs, codes: np.ndarray, config: StackingConfig, seed: int
) -> FittedMember:
    """RBF kernel ridge regression on all columns."""
    rows = _limit_kernel_rows(np.arange(len(codes)), codes)
    ridge, held_out = _fit_scaled_kernel([b[rows] for b in inputs.columns], codes[rows], config)
    member = KernelMember(ridge)
    if len(rows) < len(codes):
        remaining = inputs.take_rows(np.arange(len(rows), len(codes)))
        held_out = np.vstack([held_out, member.compute_scores(remaining)])
    return member, held_out


def fit_selected_kernel(
    inputs: MemberInputs, codes: np.ndarray, config: StackingConfig, seed: int
) -> FittedMember:
    """RBF kernel ridge regression on the columns with the highest ANOVA F, weighted by it."""

    def fit_rows(rows: np.ndarray) -> Member:
        rows = _limit_kernel_rows(rows, codes)
        blocks = [block[rows] for block in [*inputs.columns, inputs.leading]]
        ratios = np.concatenate([_compute_variance_ratios(block, codes[rows]) for block in blocks])
        indices = np.sort(np.argsort(-ratios, kind="stable")[: config.n_selected_columns])
        points = take_columns(blocks, indices)
        scales = (np.sqrt(ratios[indices]) * reciprocal(points.std(axis=0))).astype(np.float32)
        ridge, _ = _fit_scaled_kernel([points * scales], codes[rows], config)
        return SelectedKernelMember(indices, scales, ridge)

    return _cross_fit(fit_rows, inputs, codes)


MEMBER_FITTERS = {
    "random_forest": fit_random_forest,
    "extra_trees": fit_extra_trees,
    "logistic": fit_logistic,
    "kernel": fit_kernel,
    "selected": fit_selected_kernel,
}


def _fit_forest(
    tree: DecisionTreeClassifier,
    indices: np.ndarray,
    inputs: MemberInputs,
    codes: np.ndarray,
    config: StackingConfig,
    seed: int,
) -> FittedMember:
    points = take_columns([*inputs.columns, inputs.leading], indices)
    forest, out_of_bag = Forest.fit(tree, points, codes, config.n_trees, seed)
    member = ForestMember(indices, forest, -config.prior_exponent * np.log(np.bincount(codes)))
    return member, member.convert_to_logits(out_of_bag)


def _find_tree_columns(blocks: list[Matrix]) -> np.ndarray:
    masks = [np.ones(block.shape[1], dtype=bool) for block in blocks]
    for mask, block in zip(masks, blocks, strict=True):
        if isinstance(block, sp.csr_array):
            counts = np.bincount(block.indices, minlength=len(mask))
            mask[np.argsort(-counts, kind="stable")[MAX_SPARSE_COLUMNS:]] = False
    return np.flatnonzero(np.concatenate(masks))


def _cross_fit(
    fit_rows: Callable[[np.ndarray], Member], inputs: MemberInputs, codes: np.ndarray
) -> FittedMember:
    """Stratified folds. A class's only sample is never held out, so each fold has every class."""
    rows, held_out = np.arange(len(codes)), np.zeros((len(codes), codes.max() + 1))
    validation = find_non_singletons(codes)
    validation = validation[np.argsort(codes[validation], kind="stable")]
    for start in range(min(N_FOLDS, len(validation))):
        fold = validation[start::N_FOLDS]
        held_out[fold] = fit_rows(np.delete(rows, fold)).compute_scores(inputs.take_rows(fold))
    return fit_rows(rows), held_out


def _limit_kernel_rows(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The first rows, extended until they have every class."""
    last_first_occurrence = np.unique(codes[rows], return_index=True)[1].max()
    return rows[: max(MAX_KERNEL_ROWS, last_first_occurrence + 1)]


def _fit_scaled_kernel(
    blocks: list[Matrix], codes: np.ndarray, config: StackingConfig
) -> tuple[KernelRidge, np.ndarray]:
    """`gamma` is the reciprocal of the mean squared distance."""
    second_moment = sum(squared_norms(block).mean(dtype=float) for block in blocks)
    variance = second_moment - sum(np.square(block.mean(axis=0)).sum() for block in blocks)
    # The floor keeps float32 rounding in the distances from making the kernel indefinite.
    gamma = 1 / (2 * max(variance, 1e-2 * second_moment, 1e-12))
    return KernelRidge.fit(blocks, codes, codes.max() + 1, float(gamma), config.kernel_penalty)


def _compute_variance_ratios(block: Matrix, codes: np.ndarray) -> np.ndarray:
    """Each column's sum of squares between classes over that within them."""
    sizes = np.bincount(codes)
    indicators = sp.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    sums, squares = dense(indicators @ block), (block * block).sum(axis=0, dtype=float)
    correction = sums.sum(axis=0) ** 2 / len(codes)
    between = ((sums**2 / sizes[:, None]).sum(axis=0) - correction).clip(min=0)
    within = (squares - correction - between).clip(min=0)
    # With few labels, a discrete column can be constant within each class by chance.
    return between / (within + (within + between) / len(codes) + 1e-4 * squares + 1e-12)
