"""O2MAC: encode one graph, decode them all, then sharpen the clusters. Time is quadratic.

Fan et al., "One2Multi graph autoencoder for multi-view graph clustering", WWW 2020.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mvgraph.config.baselines import O2MACConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.attributed import AttributedDataModule, LinkInputs
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.errors import SettingError
from mvgraph.graphs.evidence import compute_modularity
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.clustering_losses import sharpen_assignments, soft_assignments
from mvgraph.nn.graph_layers import GCNLayer
from mvgraph.nn.kmeans import compute_kmeans_centers
from mvgraph.nn.layers import glorot

NOISE_STD = 0.1
TARGET_INTERVAL = 25  # epochs


class Encoder(nn.Module):
    def __init__(self, n_in: int, width: int, noise_std: float = NOISE_STD) -> None:
        super().__init__()
        self.noise_std = noise_std
        self.first, self.last = GCNLayer(n_in, width), GCNLayer(width, width)

    def forward(self, inputs: LinkInputs, graph: int) -> Tensor:
        hidden = self.first(inputs.filters[graph], inputs.attributes).relu()
        if self.training and self.noise_std:
            hidden = hidden + self.noise_std * torch.randn_like(hidden)
        return self.last(inputs.filters[graph], hidden)


class O2MACModule(ClusteringModule):
    """Three phases: a trial of each graph, if none is named; pre-training; self-training."""

    config_class = O2MACConfig
    datamodule_class = AttributedDataModule

    encoded: Tensor  # the index of the graph that is encoded
    targets: Tensor

    def build_network(self, info: DataInfo) -> None:
        encoded, width = self.config.encoded, self.config.hidden_size
        if (encoded or 0) >= info.n_graphs:
            raise SettingError(
                f"graph.encoded={encoded}, but there are {info.n_graphs} graph(s), "
                "numbered from 0. Name one of them, or set it to null."
            )
        n_trials = info.n_graphs if encoded is None and info.n_graphs > 1 else 0
        self.trials = nn.ModuleList(Encoder(info.widths[0], width) for _ in range(n_trials))
        self.encoder = Encoder(info.widths[0], width)
        self.decoders = nn.ParameterList(glorot(width, width) for _ in range(info.n_graphs))
        self.centers = nn.Parameter(torch.zeros(self.n_clusters, width))
        self.register_buffer("encoded", torch.tensor(encoded or 0))
        self.register_buffer("targets", torch.zeros(info.n_samples, self.n_clusters))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        return 48 * info.n_samples * self.config.hidden_size * len(info.widths)

    @property
    def n_trial_epochs(self) -> int:
        return self.config.pretrain_epochs if self.trials else 0

    @property
    def n_pretrain_epochs(self) -> int:
        return self.n_trial_epochs + self.config.pretrain_epochs

    @torch.no_grad()
    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        self.eval()
        if self.trials and self.current_epoch == self.n_trial_epochs:
            scores = []
            for index, graph in enumerate(self.datamodule.graphs):
                probabilities, _ = self.cluster_by_kmeans(self.trials[index](batch.inputs, index))
                scores.append(compute_modularity(graph, probabilities.argmax(dim=1).cpu().numpy()))
            self.encoded.fill_(int(np.argmax(scores)))
        if self.main_epoch >= 0 and self.main_epoch % TARGET_INTERVAL == 0:
            codes = self(batch.inputs)
            if self.main_epoch == 0:
                self.centers.copy_(compute_kmeans_centers(codes, self.n_clusters, self.info.seed))
            self.targets = sharpen_assignments(soft_assignments(codes, self.centers))
        self.train()

    def forward(self, inputs: LinkInputs) -> Tensor:
        return self.encoder(inputs, int(self.encoded))

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        link_losses = batch.inputs.link_losses
        if self.current_epoch < self.n_trial_epochs:
            trials = [trial(batch.inputs, index) for index, trial in enumerate(self.trials)]
            errors = [loss(codes, codes) for loss, codes in zip(link_losses, trials, strict=True)]
            return {"trial": torch.stack(errors).sum()}
        codes = self(batch.inputs)
        pairs = zip(link_losses, self.decoders, strict=True)
        errors = [loss(codes @ decoder, codes) for loss, decoder in pairs]
        terms = {"reconstruction": torch.stack(errors).sum()}
        if self.main_epoch >= 0:
            log_q = soft_assignments(codes, self.centers).log()
            divergence = F.kl_div(log_q, self.targets, reduction="sum")
            terms["clustering"] = self.config.clustering_weight * divergence
        return terms

    def compute_output(self, inputs: LinkInputs) -> Output:
        return self.cluster_by_kmeans(self(inputs))
