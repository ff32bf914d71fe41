"""Principal components that are fitted once and then applied to any sample alone."""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from sklearn.utils.extmath import randomized_svd

from mvgraph.data.matrices import Matrix, join, sample_rows

MAX_FITTED_ROWS = 10_000
MAX_EXACT_WIDTH = 800  # up to here, decomposing the covariance is faster than sketching it


class Projection(NamedTuple):
    """Centered principal components, scaled so that rows have a mean squared length of 1."""

    basis: np.ndarray  # (n_features, n_components)
    center: np.ndarray  # (n_components,)
    std: np.ndarray  # (n_components,), the standard deviations of the result

    @classmethod
    def fit(
        cls, view: Matrix, n_components: int, power: float = 0.0, taper_spectrum: bool = False
    ) -> Self:
        """Each component is weighted by its standard deviation to this `power`: -1 whitens.

        With `taper_spectrum`, the weights reach 0 at the last component. Truncating a flat
        spectrum abruptly makes unrelated samples similar.
        """
        if not sp.issparse(view):  # a sample of a sparse view would miss its rare columns
            view = view[sample_rows(view.shape[0], MAX_FITTED_ROWS)]
        sketch = None
        if sp.issparse(view) or view.shape[1] > MAX_EXACT_WIDTH:
            size = min(n_components + 1, *view.shape)
            sketch = randomized_svd(view, size, n_iter=3, random_state=0)[2].T
            view = view @ sketch
        center = view.mean(axis=0, dtype=float).astype(np.float32)
        centered = view - center
        variances, axes = np.linalg.eigh((centered.T @ centered).astype(float) / len(centered))
        std = np.sqrt(variances[::-1][:n_components].clip(min=1e-20))
        std = std[std > 1e-3 * std[0]]  # the rest is rounding
        factors = std**power
        if taper_spectrum and len(std) == n_components:
            factors *= np.sqrt(1 - 0.99 * (std[-1] / std) ** 2)
        factors /= np.linalg.norm(std * factors)
        axes = (axes[:, ::-1][:, : len(std)] * factors).astype(np.float32)
        if std[0] < 1e-6 * np.abs(center).max(initial=1e-3):  # a constant view
            axes[:] = 0
        basis = axes if sketch is None else sketch @ axes
        return cls(basis.astype(np.float32), center @ axes, (std * factors).astype(np.float32))

    def __call__(self, view: Matrix) -> np.ndarray:
        points = np.asarray(view @ self.basis)
        points -= self.center
        return points

    def truncate(self, n_components: int) -> Self:
        basis = np.ascontiguousarray(self.basis[:, :n_components])
        return type(self)(basis, self.center[:n_components], self.std[:n_components])

    def transform_normalized(self, view: Matrix) -> np.ndarray:
        """The components, with rows brought to about unit length.

        In many dimensions a row's length is mostly noise. In few it separates groups, such as
        three on a line, so normalization is weaker at a lower effective dimension.
        """
        points = self(view)
        floor = 4 * np.sum(self.std**4) ** 2  # 4 / (the effective number of dimensions)²
        points *= np.sqrt((1 + floor) / (np.einsum("ij,ij->i", points, points) + floor))[:, None]
        return points


def compute_principal_components(views: list[Matrix], n_components: int) -> np.ndarray:
    """Project the joined views on their leading singular vectors."""
    joined = join(views)
    left, values, _ = randomized_svd(
        joined, min(n_components, *joined.shape), n_iter=4, random_state=0
    )
    return left * values
