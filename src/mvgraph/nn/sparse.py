"""A constant sparse matrix with a fast product in both directions."""

import warnings
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from mvgraph.data.matrices import Matrix


class Rows(NamedTuple):
    """The three arrays of a CSR matrix."""

    starts: Tensor
    columns: Tensor
    values: Tensor

    @classmethod
    def of(cls, matrix: sp.csr_array, device: torch.device, dtype: torch.dtype) -> Self:
        matrix = matrix.sorted_indices()
        return cls(
            torch.as_tensor(matrix.indptr, dtype=torch.int32, device=device),
            torch.as_tensor(matrix.indices, dtype=torch.int32, device=device),
            torch.as_tensor(matrix.data, dtype=dtype, device=device),
        )

    def times(self, other: Tensor) -> Tensor:
        """A weighted sum of looked-up rows is the product, at twice the speed of `torch.sparse`."""
        return torch.embedding_bag(
            other.detach().contiguous(),
            self.columns,
            self.starts,
            per_sample_weights=self.values.detach(),
            include_last_offset=True,
        )[0]


class SparseMatrix:
    """A CSR matrix that keeps its transpose, which torch would rebuild at every backward pass."""

    def __init__(self, matrix: sp.csr_array, device: torch.device, dtype: torch.dtype) -> None:
        self.source, self.shape = matrix, matrix.shape
        self.rows = Rows.of(matrix, device, dtype)

    @cached_property
    def transposed(self) -> Rows:
        return Rows.of(self.source.T.tocsr(), self.rows.values.device, self.rows.values.dtype)

    def __matmul__(self, other: Tensor) -> Tensor:
        return _Product.apply(self, other.to(self.rows.values.dtype))  # autocast may have cast it


Operand: TypeAlias = Tensor | SparseMatrix


def as_operand(matrix: Matrix, device: torch.device, dtype: torch.dtype = torch.float32) -> Operand:
    """Return something that multiplies tensors, and is sparse if `matrix` is."""
    if isinstance(matrix, np.ndarray):
        return torch.as_tensor(matrix, dtype=dtype, device=device)
    return SparseMatrix(matrix, device, dtype)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, sparse: SparseMatrix, other: Tensor) -> Tensor:
        ctx.sparse = sparse
        return sparse.rows.times(other)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.sparse.transposed.times(gradient)


def weighted_product(pattern: SparseMatrix, weights: Tensor, other: Tensor) -> Tensor:
    """A @ other, with a gradient for A too: the symmetric matrix with these entries, by rows."""
    return _WeightedProduct.apply(pattern, weights, other)


class _WeightedProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: SparseMatrix, weights: Tensor, other: Tensor) -> Tensor:
        ctx.rows, ctx.shape = pattern.rows._replace(values=weights.detach()), pattern.shape
        ctx.save_for_backward(other)
        return ctx.rows.times(other)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        (other,) = ctx.saved_tensors
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            starts, columns, values = ctx.rows
            matrix = torch.sparse_csr_tensor(
                starts, columns, values, ctx.shape, check_invariants=False
            )
        by_entry = torch.sparse.sampled_addmm(matrix, gradient, other.T, beta=0)
        return None, by_entry.values(), ctx.rows.times(gradient)
