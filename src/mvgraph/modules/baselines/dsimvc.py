"""DSIMVC on complete data: spectral contrast of features, and contrast of clusters.

Tang and Liu, "Deep safe incomplete multi-view clustering: theorem and algorithm", ICML 2022.

Its imputation and its weights for imputed samples are left out: views arrive complete.
"""

from itertools import combinations, permutations

import torch
import torch.nn.functional as F
from torch import Tensor

from mvgraph.config.baselines import DSIMVCConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import DataInfo
from mvgraph.modules.baselines.view_clustering import AutoencoderModule
from mvgraph.nn.clustering_losses import size_penalty
from mvgraph.nn.layers import (
    build_mlp,
)

MAX_FEATURE_NORM = 3**0.5


def spectral_contrastive_loss(first: Tensor, second: Tensor) -> Tensor:
    """HaoChen et al. (2021), for two views' features of shape (n_samples, width)."""
    products, n_samples = first @ second.T, len(first)
    others = products.square().sum() - products.diagonal().square().sum()
    return others / (n_samples * (n_samples - 1)) - 2 * products.diagonal().mean()


def cluster_contrast(own: Tensor, other: Tensor) -> Tensor:
    """Pull each cluster's unit column to its twin in `other`, and from the rest of `own`."""
    logits = (own @ own.T).diagonal_scatter((own * other).sum(dim=1))
    return F.cross_entropy(logits, torch.arange(len(own), device=own.device))


class DSIMVCModule(AutoencoderModule):
    config_class = DSIMVCConfig

    def build_network(self, info: DataInfo) -> None:
        super().build_network(info)
        width = self.hidden_sizes[-1]
        self.feature_head = build_mlp([width, width, self.config.embedding_size])
        self.cluster_head = build_mlp([width, width, self.n_clusters])

    def apply_heads(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.feature_head(codes)
        excess = (features.norm(dim=2, keepdim=True) / MAX_FEATURE_NORM).clamp(min=1)
        return features / excess, self.cluster_head(codes).softmax(dim=2)

    def compute_main_losses(self, codes: Tensor, views: list[Tensor]) -> dict[str, Tensor]:
        features, assignments = self.apply_heads(codes)
        columns = F.normalize(assignments.mT, dim=2)
        by_sample = [spectral_contrastive_loss(*pair) for pair in combinations(features, 2)]
        by_cluster = [cluster_contrast(*pair) / 2 for pair in permutations(columns, 2)]
        return {
            "feature_contrast": torch.stack(by_sample).sum(),
            "cluster_contrast": torch.stack(by_cluster).sum()
            + size_penalty(assignments, 1 / self.n_clusters),
        }

    def compute_output(self, inputs: list[Tensor]) -> Output:
        features, assignments = self.apply_heads(self.encode(inputs))
        return Output(assignments.mean(dim=0), features.mean(dim=0))
