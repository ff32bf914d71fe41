"""CVCL: contrast the views' sharpened cluster assignments.

Chen et al., "Deep multiview clustering by contrasting cluster assignments", ICCV 2023.
"""

from torch import Tensor, nn

from mvgraph.config.baselines import CVCLConfig, CVCLDataConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import DataInfo
from mvgraph.datamodules.views import MiniBatchViewsDataModule
from mvgraph.modules.baselines.view_clustering import AutoencoderModule
from mvgraph.nn.clustering_losses import cluster_guided_loss, sharpen_assignments
from mvgraph.nn.layers import build_mlp


class CVCLDataModule(MiniBatchViewsDataModule):
    config_class = CVCLDataConfig


class CVCLModule(AutoencoderModule):
    config_class = CVCLConfig
    datamodule_class = CVCLDataModule

    def build_network(self, info: DataInfo) -> None:
        super().build_network(info)
        self.feature_head = nn.Linear(self.hidden_sizes[-1], self.config.embedding_size)
        self.cluster_head = nn.Linear(self.config.embedding_size, self.n_clusters)

    def build_coder(self, widths: list[int]) -> nn.Sequential:
        return build_mlp(widths).append(nn.ReLU())

    def compute_assignments(self, codes: Tensor) -> Tensor:
        # Nothing comes between the two heads, and multiplying them first is much the cheaper.
        weight = self.cluster_head.weight @ self.feature_head.weight
        return (codes @ weight.T + self.cluster_head(self.feature_head.bias)).softmax(dim=2)

    def compute_main_losses(self, codes: Tensor, views: list[Tensor]) -> dict[str, Tensor]:
        targets = sharpen_assignments(self.compute_assignments(codes))
        contrast = cluster_guided_loss(targets, 1 / self.n_clusters, self.config.cluster_tau)
        terms = self.compute_reconstruction(codes, views)
        return terms | {"cluster_contrast": self.config.contrast_weight * contrast}

    def compute_output(self, inputs: list[Tensor]) -> Output:
        codes = self.encode(inputs)
        return Output(
            self.compute_assignments(codes).mean(dim=0), self.feature_head(codes.mean(dim=0))
        )
