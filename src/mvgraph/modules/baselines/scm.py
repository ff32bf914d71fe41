"""SCM: one encoder of the joined views, contrasting a noisy copy with a masked one, then k-means.

Luo et al., "Simple contrastive multi-view clustering with data-level fusion", IJCAI 2024.
"""

import torch
from torch import Tensor, nn

from mvgraph.config.baselines import SCMConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.modules.baselines.view_clustering import ViewClusteringModule
from mvgraph.nn.clustering_losses import contrastive_loss
from mvgraph.nn.layers import build_mlp, unit_rows


def mask_views(views: list[Tensor], mask_ratio: float) -> Tensor:
    """Join the views, with a proper, non-empty subset of them zeroed in a fraction of the rows."""
    is_kept = torch.ones(len(views), len(views[0]), dtype=torch.bool)
    pending = torch.randperm(len(views[0]))[: int(mask_ratio * len(views[0]))]
    while len(pending):
        is_kept[:, pending] = drawn = torch.rand(len(views), len(pending)) < 0.5
        pending = pending[drawn.all(dim=0) | ~drawn.any(dim=0)]
    return torch.cat([*map(torch.mul, views, is_kept[:, :, None].to(views[0]))], dim=1)


def add_noise(views: list[Tensor], noise_ratio: float, std: float) -> Tensor:
    """Join the views, with Gaussian noise on a fraction of each one's rows."""
    joined = torch.cat(views, dim=1)
    for view in joined.split([view.shape[1] for view in views], dim=1):
        rows = torch.rand(len(view), device=view.device) < noise_ratio
        view[rows] += std * torch.randn_like(view[rows])
    return joined


class SCMModule(ViewClusteringModule):
    config_class = SCMConfig

    def build_network(self, info: DataInfo) -> None:
        self.encoder = build_mlp([sum(info.widths), *self.hidden_sizes])
        self.encoder.append(nn.Linear(self.hidden_sizes[-1], self.config.embedding_size))

    def forward(self, joined_views: Tensor) -> Tensor:
        return unit_rows(self.apply_network(self.encoder, joined_views))

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        noisy = add_noise(batch.inputs, self.config.noise_ratio, self.config.noise)
        masked = mask_views(batch.inputs, self.config.mask_ratio)
        features = self(torch.cat([noisy, masked])).unflatten(0, (2, -1))
        return {"feature_contrast": 2 * contrastive_loss(features, self.config.tau)}

    def compute_output(self, inputs: list[Tensor]) -> Output:
        return self.cluster_by_kmeans(self(torch.cat(inputs, dim=1)))
