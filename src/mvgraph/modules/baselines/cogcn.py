"""Co-GCN: a network for each view, whose layers each learn their own mixture of all the graphs.

Li, Li and Wang, "Co-GCN for multi-view semi-supervised learning", AAAI 2020.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from mvgraph.config.baselines import CoGCNConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.graph_inputs import GraphInputs
from mvgraph.nn.layers import TwoLayerGCN
from mvgraph.nn.sparse import SparseMatrix


class FilterMixture(NamedTuple):
    """The filter sum_u pi_u M_u."""

    weights: Tensor
    filters: list[SparseMatrix]

    def __matmul__(self, values: Tensor) -> Tensor:
        total = self.weights[0] * (self.filters[0] @ values)
        for weight, graph in zip(self.weights[1:], self.filters[1:], strict=True):
            total = total.addcmul_(weight, graph @ values)
        return total


class CoGCNModule(ClassifierModule):
    config_class = CoGCNConfig

    mixture_weights: Tensor  # (network, layer, graph)

    def build_network(self, info: DataInfo) -> None:
        self.networks = nn.ModuleList(
            TwoLayerGCN(width, self._get_hidden_size(width), info.n_classes, self.config.dropout)
            for width in info.widths
        )
        n_views = len(info.widths)
        self.register_buffer("mixture_weights", torch.full((n_views, 2, n_views), 1 / n_views))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        n_rows = info.n_samples * (len(info.widths) + 6)
        return 4 * sum(self._get_hidden_size(width) * (5 * width + n_rows) for width in info.widths)

    def forward(self, inputs: GraphInputs, mixture_weights: Tensor) -> list[Tensor]:
        branches = zip(self.networks, mixture_weights, inputs.features, strict=True)
        return [
            network([FilterMixture(layer, inputs.filters) for layer in weights], features)
            for network, weights, features in branches
        ]

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"cross_entropy": self._compute_loss(batch, self.mixture_weights)}

    def on_train_batch_end(self, outputs: Any, batch: Batch, batch_idx: int) -> None:
        """A gradient step on the mixtures. As in the release, a softmax follows each entry's."""
        weights = self.mixture_weights.clone().requires_grad_()
        (gradient,) = torch.autograd.grad(self._compute_loss(batch, weights), weights)
        for graph in range(weights.shape[2]):
            self.mixture_weights[:, :, graph] -= self.config.mixture_lr * gradient[:, :, graph]
            self.mixture_weights = self.mixture_weights.softmax(dim=2)

    def compute_output(self, inputs: GraphInputs) -> Output:
        scores = torch.stack(self(inputs, self.mixture_weights)).log_softmax(dim=2).mean(dim=0)
        return Output(scores.softmax(dim=1), scores)

    def _compute_loss(self, batch: Batch, mixture_weights: Tensor) -> Tensor:
        by_view = self(batch.inputs, mixture_weights)
        return torch.stack([self.compute_cross_entropy(logits, batch) for logits in by_view]).sum()

    def _get_hidden_size(self, n_features: int) -> int:
        return self.config.hidden_size or 64 * max(1, n_features // 1280)
