"""BTGF: learned graph filters, then a linear autoencoder under the Barlow Twins loss.

Qian, Li and Kang, "Upper bounding Barlow Twins: a novel filter for multi-relational clustering",
AAAI 2024.
"""

from itertools import combinations

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mvgraph.config.baselines import BTGFConfig, BTGFDataConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.attributed import AttributedDataModule
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.graphs.channels import ensure_two_views
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.clustering_losses import sharpen_assignments, soft_assignments
from mvgraph.nn.kmeans import RunningKMeans
from mvgraph.nn.layers import standardize_columns
from mvgraph.nn.smoothing import compute_low_pass_powers

REDUNDANCY_WEIGHT = 0.0051


def apply_learned_filter(powers: list[Tensor], config: BTGFDataConfig) -> np.ndarray:
    """(B B' + gamma I)^-1 (B B' + gamma G^f) X with B = G^k X, solved on B's shorter side."""
    smooth, prior = powers[config.order].double(), powers[config.prior_order].double()
    is_tall = len(smooth) > smooth.shape[1]
    gram = smooth.T @ smooth if is_tall else smooth @ smooth.T
    gram.diagonal().add_(config.gamma)
    if is_tall:
        result = prior + smooth @ torch.linalg.solve(gram, smooth.T @ (powers[0] - prior))
    else:
        result = powers[0] - config.gamma * torch.linalg.solve(gram, powers[0] - prior)
    return result.float().contiguous().numpy()


def barlow_twins_loss(first: Tensor, second: Tensor) -> Tensor:
    """Zbontar et al. (2021), Eq. (1), for codes of shape (n_samples, width)."""
    correlation = standardize_columns(first).T @ standardize_columns(second) / len(first)
    matched = correlation.diagonal()
    redundancy = correlation.square().sum() - matched.square().sum()
    return (matched - 1).square().sum() + REDUNDANCY_WEIGHT * redundancy


class BTGFDataModule(AttributedDataModule):
    config_class = BTGFDataConfig
    config: BTGFDataConfig
    n_dense_copies = 12

    def prepare_inputs(self) -> None:
        super().prepare_inputs()
        config, attributes = self.config, self.attributed.attributes
        order = max(config.order, config.prior_order)
        self.views = self.attributed.get_or_compute(
            lambda: [
                apply_learned_filter(compute_low_pass_powers(graph, attributes, order), config)
                for graph in self.graphs
            ],
            "Barlow Twins filter",
            *(config.gamma, config.order, config.prior_order),
        )

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> list[tuple[Tensor, Tensor]]:
        """Each filtered view, with the norms of its rows."""
        views = [torch.as_tensor(view).to(device, dtype) for view in self.views]
        return ensure_two_views([(view, view.norm(dim=1)) for view in views])


class BTGFModule(ClusteringModule):
    config_class = BTGFConfig
    datamodule_class = BTGFDataModule
    manages_precision = True

    def build_network(self, info: DataInfo) -> None:
        width, size, n_views = info.widths[0], self.config.embedding_size, max(info.n_graphs, 2)
        self.encoder, self.decoder = nn.Linear(width, size), nn.Linear(size, width)
        self.clusterings = nn.ModuleList(
            RunningKMeans(self.n_clusters, size * count, info.seed)
            for count in [1] * n_views + [n_views]
        )

    def encode(self, view: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Return the codes, and each row's cosine with its reconstruction, never formed."""
        basis = torch.column_stack([self.decoder.weight, self.decoder.bias])
        products = (torch.cat([self.encoder.weight, basis.T]) @ view.T).T  # the faster order
        codes = products[:, : self.encoder.out_features] + self.encoder.bias
        padded = F.pad(codes, (0, 1), value=1)
        overlaps = (products[:, self.encoder.out_features :] * padded).sum(dim=1)
        squares = (padded @ (basis.T @ basis) * padded).sum(dim=1).clamp(min=1e-16)
        return codes, overlaps / (lengths * squares.sqrt()).clamp(min=1e-8)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        codes, cosines = zip(*(self.encode(*view) for view in batch.inputs), strict=True)
        errors = []
        for points, clustering in zip([*codes, torch.cat(codes, 1)], self.clusterings, strict=True):
            clustering(points, self.current_epoch)
            assignments = soft_assignments(points, clustering.get_buffer("centers"))
            # The article has a KL divergence here, and the release this.
            errors.append(F.mse_loss(assignments, sharpen_assignments(assignments)))
        twins = [barlow_twins_loss(*pair) for pair in combinations(codes, 2)]
        return {
            "reconstruction": (1 - torch.stack(cosines)).square().mean(dim=1).sum(),
            "barlow_twins": torch.stack(twins).mean(),
            "clustering": torch.stack(errors).sum(),
        }

    def compute_output(self, inputs: list[tuple[Tensor, Tensor]]) -> Output:
        return self.cluster_by_kmeans(torch.cat([self.encoder(view) for view, _ in inputs], dim=1))
