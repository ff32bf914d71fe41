"""The denominators of contrastive losses, which are where their time goes."""

import math
from typing import Any

import torch
from torch import Tensor

LOG2_E = math.log2(math.e)  # powers of 2 take half the time of powers of e
TILE_ROWS = 192
ONE_TILE_ROWS = 512  # up to this many, more tiles cost more in calls than they save
LOWEST_DIRECT_TAU = 0.025  # exp(1 / tau) and its reciprocal stay far inside float32's range


def log_partitions(
    a: Tensor, b: Tensor, tau: float, dtype: torch.dtype | None = None
) -> tuple[Tensor, Tensor]:
    """Return log sum_{j != i} exp(a_i . b_j / tau), and the same with a and b exchanged.

    One matrix of similarities serves both directions, and where `a is b`, half of one.

    Parameters
    ----------
    a, b : Tensor of shape (n_sets, n_samples, n_components)
        Rows of at most unit length; two rows a set at least.
    dtype : torch.dtype, optional
        The type for the matrix products, if not that of `a`.

    Returns
    -------
    Two tensors of shape (n_sets, n_samples)
    """
    if tau >= LOWEST_DIRECT_TAU:
        return _LogPartitions.apply(a, b, tau, dtype or a.dtype)
    itself = torch.eye(a.shape[1], dtype=torch.bool, device=a.device)
    logits = (a @ b.mT / tau).masked_fill(itself, -torch.inf)
    return logits.logsumexp(dim=2), logits.logsumexp(dim=1)


class _LogPartitions(torch.autograd.Function):
    """Works on tiles of E = exp(a b' / tau). For `a is b` they are those of U, with E = U + U'."""

    @staticmethod
    def forward(
        ctx: Any, a: Tensor, b: Tensor, tau: float, dtype: torch.dtype
    ) -> tuple[Tensor, Tensor]:
        symmetric = a is b
        left, right = a.to(dtype), b.to(dtype)
        row_sums, column_sums = a.new_zeros(a.shape[:2]), a.new_zeros(a.shape[:2])
        height, tiles = TILE_ROWS if symmetric or a.shape[1] > ONE_TILE_ROWS else a.shape[1], []
        for start in range(0, a.shape[1], height):
            rows, columns = slice(start, start + height), slice(start * symmetric, None)
            tile = (left[:, rows] * (LOG2_E / tau) @ right[:, columns].mT).exp2_()
            if symmetric:
                tile[:, :, :height].triu_(1)
            else:
                tile.diagonal(start, 1, 2).zero_()
            row_sums[:, rows] += tile.sum(dim=2, dtype=a.dtype)
            column_sums[:, columns] += tile.sum(dim=1, dtype=a.dtype)
            tiles.append((rows, columns, tile))
        if symmetric:
            row_sums = column_sums = row_sums + column_sums
        ctx.saved = left, right, tiles, row_sums * tau, column_sums * tau, symmetric
        return row_sums.log(), column_sums.log()

    @staticmethod
    def backward(
        ctx: Any, by_row: Tensor, by_column: Tensor
    ) -> tuple[Tensor, Tensor | None, None, None]:
        left, right, tiles, row_sums, column_sums, symmetric = ctx.saved
        del ctx.saved  # the tiles are overwritten below, and should be freed right after
        by_row, by_column = by_row / row_sums, by_column / column_sums
        if symmetric:
            by_row = by_column = by_row + by_column
        by_row, by_column = by_row.to(left.dtype), by_column.to(left.dtype)
        grad_a = torch.zeros_like(left)
        grad_b = grad_a if symmetric else torch.zeros_like(right)
        for rows, columns, tile in tiles:
            tile *= by_row[:, rows, None] + by_column[:, None, columns]
            grad_a[:, rows].baddbmm_(tile, right[:, columns])
            grad_b[:, columns].baddbmm_(tile.mT, left[:, rows])
        dtype = row_sums.dtype
        return grad_a.to(dtype), None if symmetric else grad_b.to(dtype), None, None
