"""GCN-fusion: a graph convolutional network for each view, with their probabilities averaged.

Kipf and Welling, "Semi-supervised classification with graph convolutional networks", ICLR 2017.
"""

import torch
from torch import Tensor, nn

from mvgraph.config.baselines import GCNFusionConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.graph_inputs import GraphInputs
from mvgraph.nn.layers import TwoLayerGCN


class GCNFusionModule(ClassifierModule):
    """The networks share no weights, so under Adam one summed loss trains each independently."""

    config_class = GCNFusionConfig

    def build_network(self, info: DataInfo) -> None:
        self.networks = nn.ModuleList(
            TwoLayerGCN(width, self.config.hidden_size, info.n_classes, self.config.dropout)
            for width in info.widths
        )

    def estimate_peak_memory(self, info: DataInfo) -> float:
        n_rows = sum(width + info.n_samples for width in info.widths)
        return 24 * n_rows * (self.config.hidden_size + info.n_classes)

    def forward(self, inputs: GraphInputs) -> list[Tensor]:
        branches = zip(self.networks, inputs.filters, inputs.features, strict=True)
        return [network([graph, graph], features) for network, graph, features in branches]

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        errors = [self.compute_cross_entropy(logits, batch) for logits in self(batch.inputs)]
        return {"cross_entropy": torch.stack(errors).sum()}

    def compute_output(self, inputs: GraphInputs) -> Output:
        logits = torch.stack(self(inputs))
        return Output(logits.softmax(dim=2).mean(dim=0), logits.mean(dim=0))
