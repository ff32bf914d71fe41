"""GMVC's self-expression graph. Equation numbers are those of the GMVC paper."""

import torch
from torch import Tensor

ALPHA = 1.0
BETA = 0.1


class SelfExpression:
    """Eq. (6): the coefficients A = (X X' - alpha/2 D)(X X' + beta I)^-1, in factored form.

    D holds squared distances, with rows scaled to unit length. With s the squared lengths of X's
    rows, both terms of the first bracket are multiples of B' = [X, 1, s]'. So it is enough to
    solve for (X X' + beta I)^-1 B, on the shorter side of X, and any sample, new ones too, gets
    its row of A from one product.

    Parameters
    ----------
    points : Tensor of shape (n_points, n_features)
        X. The work is in float64, since float32 flips the signs of many coefficients.
    """

    def __init__(self, points: Tensor) -> None:
        self.points = points = points.double()
        self.lengths = points.square().sum(dim=1, keepdim=True)
        extra = torch.cat([torch.ones_like(self.lengths), self.lengths], dim=1)
        if points.shape[1] < len(points):  # the Woodbury identity
            solved = _ridge_solve(points.T @ points, points.T).T
            self.solved = torch.cat([solved, (extra - solved @ (points.T @ extra)) / BETA], dim=1)
        else:
            self.solved = _ridge_solve(points @ points.T, torch.cat([points, extra], dim=1))

    def coefficients(self, queries: Tensor) -> Tensor:
        """Return the rows of A for these samples, of shape (n_queries, n_points)."""
        queries = queries.double()
        lengths = queries.square().sum(dim=1, keepdim=True)
        distances = torch.addmm(self.lengths.T, queries, self.points.T, alpha=-2).add_(lengths)
        weight = ALPHA / 2 / distances.norm(dim=1, keepdim=True).clamp(min=1e-12)
        factors = torch.cat([queries * (1 + 2 * weight), -weight * lengths, -weight], dim=1)
        return torch.mm(factors, self.solved.T, out=distances)

    def adjacency(self, queries: Tensor) -> Tensor:
        """Eq. (7): 1 where a coefficient is positive. Dense and directed, with self-loops."""
        return self.coefficients(queries).gt_(0)


def find_global_neighbors(features: Tensor, n_neighbors: int) -> Tensor:
    """Eq. (14): mark each sample's strongest partners in the symmetrised coefficients.

    Returns
    -------
    Boolean tensor of shape (n_samples, n_samples), false on its diagonal
    """
    coefficients = SelfExpression(features).coefficients(features)
    strength = (coefficients + coefficients.T).fill_diagonal_(-torch.inf)
    strongest = strength.topk(min(n_neighbors, len(features) - 1)).indices
    return torch.zeros_like(strength, dtype=torch.bool).scatter_(1, strongest, True)


def _ridge_solve(gram: Tensor, right: Tensor) -> Tensor:
    gram.diagonal().add_(BETA)
    # Not Cholesky: rounding makes the Gram matrix of large, unscaled features indefinite.
    return torch.linalg.solve_ex(gram, right).result
