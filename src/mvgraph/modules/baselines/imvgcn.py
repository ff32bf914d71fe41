"""IMvGCN: graph networks with orthogonal weights, whose output must also rebuild each view.

Wu et al., "Interpretable graph convolutional network for multi-view semi-supervised learning",
IEEE Transactions on Multimedia, 2023.
"""

from itertools import pairwise

import scipy.sparse as sp
import torch
from torch import Tensor, nn

from mvgraph.config.baselines import IMvGCNConfig, IMvGCNDataConfig
from mvgraph.data.matrices import squared_norms
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.graphs.adjacency import graph_filter
from mvgraph.graphs.branches import Branch
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.graph_inputs import GraphInputs
from mvgraph.nn.layers import dropout, glorot
from mvgraph.nn.sparse import Operand


class IMvGCNInputs(GraphInputs):
    squared_norms: list[float]  # of each branch's features
    beta: float


class IMvGCNDataModule(GraphDataModule):
    config_class = IMvGCNDataConfig
    config: IMvGCNDataConfig

    def build_filter(self, branch: Branch) -> sp.csr_array:
        # The release's graphs already have self-loops, so its filter counts them twice.
        loops = sp.eye_array(len(self.data), format="csr")
        return graph_filter(branch.graph + loops, self.config.beta)

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> IMvGCNInputs:
        features = self.select_features()
        inputs = IMvGCNInputs(features, [*map(self.build_filter, self.branches)], device, dtype)
        inputs.squared_norms = [float(squared_norms(matrix).sum()) for matrix in features]
        inputs.beta = self.config.beta
        return inputs


class OrthogonalWeight:
    """W R^-T, where R R' = W'W + 1e-4 I. Kept as two factors: their product costs more."""

    def __init__(self, weight: Tensor) -> None:
        identity = torch.eye(weight.shape[1], dtype=weight.dtype, device=weight.device)
        self.weight = weight
        self.root = torch.linalg.cholesky_ex(weight.T @ weight + 1e-4 * identity).L.T

    def multiply_rows(self, values: Operand) -> Tensor:
        product = values @ self.weight
        return torch.linalg.solve_triangular(self.root, product, upper=True, left=False)

    def multiply_columns(self, values: Tensor) -> Tensor:
        return self.weight @ torch.linalg.solve_triangular(self.root, values, upper=True)


def compute_reconstruction_error(
    features: Operand, squared_norm: float, codes: Tensor, basis: Tensor
) -> Tensor:
    """||X - codes basis'||^2, given `squared_norm` = ||X||^2, with no dense copy of X."""
    overlap = ((features @ basis) * codes).sum()
    return squared_norm - 2 * overlap + ((codes.T @ codes) * (basis.T @ basis)).sum()


class IMvGCNModule(ClassifierModule):
    config_class = IMvGCNConfig
    datamodule_class = IMvGCNDataModule
    manages_precision = True

    def build_network(self, info: DataInfo) -> None:
        self.stacks = nn.ModuleList(
            nn.ParameterList(glorot(*shape) for shape in shapes)
            for shapes in self._get_layer_shapes(info)
        )

    def estimate_peak_memory(self, info: DataInfo) -> float:
        shapes = [shape for stack in self._get_layer_shapes(info) for shape in stack]
        return 28 * sum(n_out * (n_in + 3 * n_out + info.n_samples) for n_in, n_out in shapes)

    def forward(self, inputs: GraphInputs) -> tuple[Tensor, list[list[OrthogonalWeight]]]:
        stacks = [[*map(OrthogonalWeight, stack.parameters())] for stack in self.stacks]
        parts = []
        for (*layers, last), graph, features in zip(
            stacks, inputs.filters, inputs.features, strict=True
        ):
            for layer in layers:
                features = hidden = (graph @ layer.multiply_rows(features)).tanh()
            hidden = dropout(hidden, self.config.dropout * self.training)
            parts.append(last.multiply_rows(hidden - hidden.mean(dim=0)))
        return (inputs.fused @ torch.stack(parts).sum(dim=0)).tanh(), stacks

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        inputs = batch.inputs
        logits, stacks = self(inputs)
        # As in the release, the penalties take log-probabilities, and filters for Laplacians.
        codes, errors = logits.log_softmax(dim=1), []
        for stack, features, norm in zip(
            stacks, inputs.features, inputs.squared_norms, strict=True
        ):
            basis = torch.eye(codes.shape[1], dtype=codes.dtype, device=self.device)
            for layer in reversed(stack):
                basis = layer.multiply_columns(basis)
            errors.append(compute_reconstruction_error(features, norm, codes, basis))
        trace = len(stacks) * (codes * (inputs.fused @ codes)).sum()
        return {
            "cross_entropy": self.compute_cross_entropy(logits, batch),
            "reconstruction": self.config.alpha * torch.stack(errors).sum(),
            "graph": self.config.alpha * inputs.beta * trace,
        }

    def compute_output(self, inputs: GraphInputs) -> Output:
        logits, _ = self(inputs)
        return Output(logits.softmax(dim=1), logits)

    def _get_layer_shapes(self, info: DataInfo) -> list[list[tuple[int, int]]]:
        shapes = []
        for width in info.widths:
            hidden = [
                max(info.n_classes, int(width / divisor)) for divisor in self.config.reductions
            ]
            shapes.append(list(pairwise([width, *hidden, info.n_classes])))
        return shapes
