"""The loss of graph autoencoders: cross-entropy on every pair of samples, a tile at a time."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

TILE_ENTRIES = 2**18  # a tile stays in the processor's cache


class LinkLoss:
    """Mean binary cross-entropy between the logits L R' and a constant, sparse matrix.

    Time is quadratic, but memory is not: each tile gives its share of the gradient, and is gone.

    Parameters
    ----------
    targets : sparse matrix of shape (n_left, n_right)
        Entries from 0 to 1.
    positive_weight : float
        How much more a 1 counts than a 0.
    """

    def __init__(
        self, targets: sp.csr_array, device: torch.device, positive_weight: float = 1.0
    ) -> None:
        self.positive_weight, self.size = positive_weight, targets.shape[0] * targets.shape[1]
        height, self.tiles = max(32, TILE_ENTRIES // targets.shape[1]), []
        for start in range(0, targets.shape[0], height):
            tile = targets[start : start + height].tocoo()
            indices = tile.row.astype(np.int64) * targets.shape[1] + tile.col
            self.tiles.append(
                (
                    slice(start, start + height),
                    torch.as_tensor(indices, device=device),
                    torch.as_tensor(tile.data, dtype=torch.float32, device=device),
                )
            )

    @classmethod
    def balanced(cls, graph: sp.csr_array, device: torch.device) -> "LinkLoss":
        """For a 0/1 graph plus self-loops, with its edges weighing as much as all other pairs."""
        n_samples, n_edges = graph.shape[0], max(graph.nnz, 1)
        targets = graph + sp.eye_array(n_samples, format="csr")
        return cls(targets, device, (n_samples**2 - n_edges) / n_edges)

    def __call__(self, left: Tensor, right: Tensor) -> Tensor:
        dtype = torch.promote_types(left.dtype, torch.float32)  # the sum has n² terms
        with torch.autocast(left.device.type, enabled=False):
            return _Tiled.apply(left.to(dtype), right.to(dtype), self) / self.size


class _Tiled(torch.autograd.Function):
    """With target a and weight w, a logit x costs softplus(x) + a ((w - 1) softplus(x) - w x)."""

    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, loss: LinkLoss) -> Tensor:
        weight, total = loss.positive_weight, left.new_zeros(())
        ctx.gradients = by_left, by_right = torch.empty_like(left), torch.zeros_like(right)
        for rows, indices, targets in loss.tiles:
            logits = left[rows] @ right.T
            linked = logits.view(-1).index_select(0, indices)
            total += (targets * ((weight - 1) * F.softplus(linked) - weight * linked)).sum()
            # softplus(x) = x - log sigmoid(x), and the gradient needs that sigmoid anyway.
            slopes = logits.clamp_(min=-40).sigmoid()
            total += logits.sub_(slopes.log()).sum()
            slopes.view(-1).scatter_add_(
                0, indices, targets * ((weight - 1) * linked.sigmoid() - weight)
            )
            by_left[rows] = slopes @ right
            by_right.addmm_(slopes.T, left[rows])
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        by_left, by_right = ctx.gradients
        return gradient * by_left, gradient * by_right, None
