"""MFLVC: contrast the views' features and clusters, then fit the clusters to k-means.

Xu et al., "Multi-level feature learning for contrastive multi-view clustering", CVPR 2022.
"""

import torch
import torch.nn.functional as F
from sklearn.preprocessing import minmax_scale
from torch import Tensor, nn

from mvgraph.config.baselines import MFLVCConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.graphs.kmeans import kmeans
from mvgraph.modules.baselines.view_clustering import AutoencoderModule
from mvgraph.nn.clustering_losses import cluster_guided_loss, contrastive_loss
from mvgraph.nn.kmeans import match_clusters, to_finite_array
from mvgraph.nn.layers import unit_rows


class MFLVCModule(AutoencoderModule):
    config_class = MFLVCConfig

    targets: Tensor  # each view's k-means clusters, for the fine-tuning phase

    def build_network(self, info: DataInfo) -> None:
        super().build_network(info)
        self.feature_head = nn.Linear(self.hidden_sizes[-1], self.config.embedding_size)
        self.cluster_head = nn.Linear(self.hidden_sizes[-1], self.n_clusters)
        shape = len(info.widths), info.n_samples
        self.register_buffer("targets", torch.zeros(shape, dtype=torch.long))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        full_batch = info.n_samples * len(info.widths) * sum(self.hidden_sizes)
        return super().estimate_peak_memory(info) + 8 * full_batch * bool(self.config.tuning_epochs)

    @property
    def planned_epochs(self) -> int:
        return super().planned_epochs + self.config.tuning_epochs

    def apply_heads(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        return unit_rows(self.feature_head(codes)), self.cluster_head(codes).softmax(dim=2)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor | None:
        if batch_idx and self.main_epoch >= self.n_main_epochs:
            return None  # a fine-tuning epoch is one step, on all samples
        return super().training_step(batch, batch_idx)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        if self.main_epoch < self.n_main_epochs:
            return super().compute_losses(batch)
        features, assignments = self.apply_heads(self.encode(self.datamodule.get_inputs()))
        if self.main_epoch == self.n_main_epochs:
            for targets, points in zip(self.targets, to_finite_array(features), strict=True):
                fitted = kmeans(minmax_scale(points), self.n_clusters, self.info.seed, n_starts=100)
                targets.copy_(torch.from_numpy(fitted.labels_))
        # As in the release, probabilities go into a loss that takes them for logits.
        errors = [
            F.cross_entropy(view, match_clusters(targets, view.argmax(dim=1), self.n_clusters))
            for view, targets in zip(assignments, self.targets, strict=True)
        ]
        return {"cross_entropy": torch.stack(errors).sum()}

    def compute_main_losses(self, codes: Tensor, views: list[Tensor]) -> dict[str, Tensor]:
        features, assignments = self.apply_heads(codes)
        return self.compute_reconstruction(codes, views) | {
            "feature_contrast": contrastive_loss(features, self.config.tau),
            "cluster_contrast": cluster_guided_loss(
                assignments, 1 / self.n_clusters, self.config.cluster_tau
            ),
        }

    def compute_output(self, inputs: list[Tensor]) -> Output:
        features, assignments = self.apply_heads(self.encode(inputs))
        return Output(assignments.mean(dim=0), features.mean(dim=0))
