"""Ridge regression on class indicators, with its leave-one-out scores in closed form.

Classes weigh the same however many members they have. `codes` run from 0 to `n_classes - 1`.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cholesky, lapack
from sklearn.utils.extmath import safe_sparse_dot

from mvgraph.data.matrices import Matrix, squared_norms


class LinearModel(NamedTuple):
    coefficients: np.ndarray  # (n_features + 1, n_classes), the last row being the intercepts

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ self.coefficients[:-1] + self.coefficients[-1]


def fit_ridge(
    points: np.ndarray, codes: np.ndarray, n_classes: int, penalty: float
) -> tuple[LinearModel, np.ndarray]:
    """Return the model and every sample's leave-one-out score. A code of -1 is not fitted.

    Each class has a total weight of 1 against the `penalty`.
    """
    design = np.column_stack([points, np.ones(len(points), dtype=points.dtype)])
    targets = _encode_targets(codes, n_classes)
    sizes = np.bincount(codes + 1, minlength=n_classes + 1).clip(min=1)
    weighted = design * ((codes >= 0) / sizes[codes + 1]).astype(points.dtype)[:, None]
    gram = (weighted.T @ design).astype(float) + penalty * np.eye(design.shape[1])
    influence = weighted @ np.linalg.inv(gram).astype(points.dtype)
    coefficients = influence.T @ targets
    leverage = np.einsum("ij,ij->i", influence, design).clip(max=1 - 1e-4)[:, None]
    return LinearModel(coefficients), (design @ coefficients - leverage * targets) / (1 - leverage)


def fit_discriminant(
    points: np.ndarray, codes: np.ndarray, n_classes: int, penalty: float
) -> tuple[LinearModel, np.ndarray]:
    """As `fit_ridge`, but score a class by the distance to its mean fitted value.

    Plain regression masks a class that lies between others (Hastie et al., 1994).
    """
    model, held_out = fit_ridge(points, codes, n_classes, penalty)
    members = (codes == np.arange(n_classes)[:, None]).astype(points.dtype)
    sizes = members.sum(axis=1)
    means = model(members @ points / sizes.clip(min=1)[:, None])
    # Use the polar factor, so that a direction which the fit has shrunk is not shrunk again.
    left, values, right = np.linalg.svd(means - means.mean(axis=0))
    rotation = right.T * (values / (values + 1e-3 * values[0] + 1e-9)) @ left.T
    midpoints = (means + means.mean(axis=0)) / 2
    offsets = np.where(sizes, -(midpoints @ rotation).diagonal(), -1).astype(points.dtype)
    coefficients = model.coefficients @ rotation
    coefficients[-1] += offsets
    return LinearModel(coefficients), held_out @ rotation + offsets


class KernelRidge(NamedTuple):
    """With the kernel exp(-gamma |a - b|²). Its cost is cubic in the labeled samples.

    Features are a list of column blocks, so that sparse and dense ones keep their storage.
    """

    centers: list[Matrix]  # blocks of shape (n_labeled, n_features)
    coefficients: np.ndarray  # (n_labeled, n_classes)
    gamma: float

    @classmethod
    def fit(
        cls, blocks: list[Matrix], codes: np.ndarray, n_classes: int, gamma: float, penalty: float
    ) -> tuple[Self, np.ndarray]:
        """Return the model and every sample's leave-one-out score."""
        system = _compute_rbf_kernel(blocks, blocks, gamma).astype(float)
        class_sizes = np.bincount(codes)[codes]
        system[np.diag_indices(len(codes))] += penalty * class_sizes * n_classes / len(codes)
        factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        inverse_factor = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        targets = _encode_targets(codes, n_classes)
        coefficients = inverse_factor.T @ (inverse_factor @ targets)
        inverse_diagonal = np.einsum("ij,ij->j", inverse_factor, inverse_factor)
        held_out = targets - coefficients / inverse_diagonal[:, None]
        return cls(blocks, coefficients.astype(np.float32), gamma), held_out

    def __call__(self, blocks: list[Matrix]) -> np.ndarray:
        return _compute_rbf_kernel(blocks, self.centers, self.gamma) @ self.coefficients


def _encode_targets(codes: np.ndarray, n_classes: int) -> np.ndarray:
    return (codes[:, None] == np.arange(n_classes)) - np.float32(1 / n_classes)


def _compute_rbf_kernel(blocks: list[Matrix], centers: list[Matrix], gamma: float) -> np.ndarray:
    pairs = zip(blocks, centers, strict=True)
    factors = ((a, b.T.astype(a.dtype) * (2 * gamma)) for a, b in pairs)
    products = (safe_sparse_dot(a, b, dense_output=True) for a, b in factors)
    exponents = next(products)
    for product in products:
        exponents += product
    exponents -= gamma * sum(map(squared_norms, centers))
    exponents -= gamma * np.reshape(sum(map(squared_norms, blocks)), (-1, 1))
    return np.exp(exponents, out=exponents)
