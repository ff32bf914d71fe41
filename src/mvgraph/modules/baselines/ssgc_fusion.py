"""SSGC-fusion: a linear classifier on each view's diffused features, with the outputs averaged.

Zhu and Koniusz, "Simple spectral graph convolution", ICLR 2021.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mvgraph.config.baselines import SSGCFusionConfig, SSGCFusionDataConfig
from mvgraph.data.matrices import Matrix, dense
from mvgraph.data.output import Output
from mvgraph.datamodules.base import CPU, Batch, DataInfo
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.layers import Affine
from mvgraph.nn.sparse import Operand, SparseMatrix, as_operand


class Diffusion(NamedTuple):
    """The operator alpha I + (1 - alpha) / K (M + ... + M^K)."""

    graph: SparseMatrix
    alpha: float
    order: int

    def __matmul__(self, values: Tensor) -> Tensor:
        total, power = self.alpha * values, values
        for _ in range(self.order):
            power = self.graph @ power
            total.add_(power, alpha=(1 - self.alpha) / self.order)
        return total

    def diffuse_rows(self, features: Matrix, rows: np.ndarray) -> Tensor:
        """Some rows of the product. By symmetry, their indicators can be diffused instead."""
        if features.shape[1] <= len(rows):
            return (self @ torch.from_numpy(dense(features)))[rows]
        indicators = torch.from_numpy(np.arange(features.shape[0])[:, None] == rows).float()
        return torch.from_numpy((self @ indicators).numpy().T @ features)


class SSGCInputs(NamedTuple):
    """Training needs only the labeled rows, and prediction diffuses logits, not features."""

    features: list[Operand]
    diffusions: list[Diffusion]
    labeled_rows: list[Tensor]


class SSGCFusionDataModule(GraphDataModule):
    config_class = SSGCFusionDataConfig
    config: SSGCFusionDataConfig

    def estimate_peak_memory(self) -> float:
        widest = min(len(self.data), max(self.estimate_info().widths))
        return super().estimate_peak_memory() + 20 * len(self.data) * widest

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> Any:
        rows, features = np.flatnonzero(self.split.train), self.select_features()
        diffusions = zip(self._build_diffusions(CPU, torch.float32), features, strict=True)
        return SSGCInputs(
            [as_operand(matrix, device, dtype) for matrix in features],
            self._build_diffusions(device, dtype),
            [one.diffuse_rows(matrix, rows).to(device, dtype) for one, matrix in diffusions],
        )

    def _build_diffusions(self, device: torch.device, dtype: torch.dtype) -> list[Diffusion]:
        filters = (SparseMatrix(self.build_filter(one), device, dtype) for one in self.branches)
        return [Diffusion(graph, self.config.alpha, self.config.order) for graph in filters]


class SSGCFusionModule(ClassifierModule):
    config_class = SSGCFusionConfig
    datamodule_class = SSGCFusionDataModule

    def build_network(self, info: DataInfo) -> None:
        self.layers: Any = nn.ModuleList(Affine(width, info.n_classes) for width in info.widths)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        views = zip(self.layers, batch.inputs.labeled_rows, strict=True)
        errors = [F.cross_entropy(layer(view), batch.targets) for layer, view in views]
        return {"cross_entropy": torch.stack(errors).sum()}

    def compute_output(self, inputs: SSGCInputs) -> Output:
        views = zip(self.layers, inputs.diffusions, inputs.features, strict=True)
        logits = torch.stack(
            [diffusion @ (view @ layer.weight) + layer.bias for layer, diffusion, view in views]
        )
        return Output(logits.softmax(dim=2).mean(dim=0), logits.mean(dim=0))
