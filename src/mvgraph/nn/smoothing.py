"""Repeated low-pass filtering of node attributes."""

import scipy.sparse as sp
import torch
from torch import Tensor

from mvgraph.data.matrices import Matrix, dense
from mvgraph.graphs.attributed import build_filter
from mvgraph.nn.sparse import as_operand


def compute_low_pass_powers(graph: sp.csr_array, attributes: Matrix, order: int) -> list[Tensor]:
    """X, G X, ..., G^order X for the low-pass filter G = (I + D^-1/2 (I + A) D^-1/2) / 2."""
    low_pass = as_operand(build_filter(graph, beta=0.5), torch.device("cpu"))
    powers = [torch.from_numpy(dense(attributes))]
    for _ in range(order):
        powers.append(low_pass @ powers[-1])
    return powers
