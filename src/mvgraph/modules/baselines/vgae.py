"""VGAE: a variational autoencoder of the union of the graphs, then k-means. Time is quadratic.

Kipf and Welling, "Variational graph auto-encoders", NeurIPS Bayesian Deep Learning Workshop, 2016.
"""

import torch
from torch import Tensor

from mvgraph.config.baselines import VGAEConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.attributed import AttributedDataModule, LinkInputs
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.graphs.adjacency import fused_graph
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.graph_layers import GCNLayer


class VGAEDataModule(AttributedDataModule):
    def prepare_inputs(self) -> None:
        super().prepare_inputs()
        self.graphs = [fused_graph(self.graphs).sign()]


class VGAEModule(ClusteringModule):
    config_class = VGAEConfig
    datamodule_class = VGAEDataModule

    def build_network(self, info: DataInfo) -> None:
        hidden_size, embedding_size = self.config.hidden_size, self.config.embedding_size
        self.first = GCNLayer(info.widths[0], hidden_size)
        self.mean = GCNLayer(hidden_size, embedding_size)
        self.log_std = GCNLayer(hidden_size, embedding_size)

    def estimate_peak_memory(self, info: DataInfo) -> float:
        return 48 * info.n_samples * (self.config.hidden_size + self.config.embedding_size)

    def forward(self, inputs: LinkInputs) -> tuple[Tensor, Tensor]:
        (graph,) = inputs.filters
        hidden = self.first(graph, inputs.attributes).relu()
        return self.mean(graph, hidden), self.log_std(graph, hidden).clamp(max=10)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        (mean, log_std), (link_loss,) = self(batch.inputs), batch.inputs.link_losses
        codes = mean + log_std.exp() * torch.randn_like(mean)
        divergence = (mean.square() + (2 * log_std).exp() - 1) / 2 - log_std
        return {
            # The factor is n^2 / (2 (n^2 - edges)).
            "reconstruction": (1 + 1 / link_loss.positive_weight) / 2 * link_loss(codes, codes),
            "divergence": divergence.sum() / len(mean) ** 2,  # the release divides by n twice
        }

    def compute_output(self, inputs: LinkInputs) -> Output:
        return self.cluster_by_kmeans(self(inputs)[0])
