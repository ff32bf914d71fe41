"""The inputs of a network with several graph branches."""

import scipy.sparse as sp
import torch

from mvgraph.data.matrices import Matrix
from mvgraph.graphs.adjacency import fused_graph
from mvgraph.nn.sparse import SparseMatrix, as_operand


class GraphInputs:
    """Each attribute multiplies a dense tensor with `@`.

    Attributes
    ----------
    features : list of matrices of shape (n_samples, n_features)
        One per branch, sparse or dense.
    filters : list of matrices of shape (n_samples, n_samples)
        One per branch.
    fused : matrix of shape (n_samples, n_samples)
        The mean of the filters.
    """

    def __init__(
        self,
        features: list[Matrix],
        filters: list[sp.csr_array],
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        self.features = [as_operand(matrix, device, dtype) for matrix in features]
        self.filters = [SparseMatrix(matrix, device, dtype) for matrix in filters]
        self.fused = SparseMatrix(fused_graph(filters), device, dtype)
        self._device, self._dtype = device, dtype
        self._block_diagonals = {(index,): matrix for index, matrix in enumerate(self.filters)}

    def get_block_diagonal(self, branches: tuple) -> SparseMatrix:
        """The filters of `branches` as one graph, with a copy of the samples for each."""
        if branches not in self._block_diagonals:
            matrix = sp.block_diag([self.filters[index].source for index in branches], "csr")
            self._block_diagonals[branches] = SparseMatrix(matrix, self._device, self._dtype)
        return self._block_diagonals[branches]
