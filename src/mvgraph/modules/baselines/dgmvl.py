"""DG-MVL: autoencoders whose common codes are pulled together, and whose unique codes apart.

Lu, Zhang and Chen, divergence-guided multi-view learning, Information Fusion, 2025.

The release is fully supervised. Here cross-entropy uses a batch's labeled rows, and the other
terms use all of its rows.
"""

import math
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.lr_scheduler import ExponentialLR

from mvgraph.config.baselines import DGMVLConfig, DGMVLDataConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.views import MiniBatchViewsDataModule
from mvgraph.modules.tasks import ClassifierModule

COMMON_WIDTH, UNIQUE_WIDTH = 10, 5  # per class
MIN_EPOCHS, MIN_STEPS = 200, 1000
LR_DECAY = 0.99  # per epoch
RELATIVE_BANDWIDTH, MIN_BANDWIDTH = 0.15, 0.01


def compute_divergence(sets: Tensor) -> Tensor:
    """The generalized Cauchy-Schwarz divergence of sets of shape (n_sets, n_samples, width).

    With g_tk(i) the mean Gaussian kernel between row i of set t and set k, and m sets, it is
    mean_t log mean_i g_tt(i)^(m-1) - log mean_{t,i} prod_{k != t} g_tk(i).
    """
    n_sets, n_samples, _ = sets.shape
    rows = sets.flatten(0, 1)
    norms = rows.square().sum(dim=1)
    distances = torch.addmm(norms + norms[:, None], rows, rows.T, alpha=-2)
    variance = (RELATIVE_BANDWIDTH * distances.detach().amax(dim=1).median()).clamp(MIN_BANDWIDTH)
    log_kernel = (distances / (-2 * variance)).view(n_sets, n_samples, n_sets, n_samples)
    log_g = log_kernel.logsumexp(dim=3) - math.log(n_samples)  # indices t, i, k
    own = log_g.diagonal(dim1=0, dim2=2).T
    within = ((n_sets - 1) * own).logsumexp(dim=1).mean()
    return within - (log_g.sum(dim=2) - own).logsumexp(dim=(0, 1)) + math.log(n_sets)


class DGMVLDataModule(MiniBatchViewsDataModule):
    config_class = DGMVLDataConfig
    uses_labels = True


class DGMVLModule(ClassifierModule):
    config_class = DGMVLConfig
    datamodule_class = DGMVLDataModule
    manages_precision = True

    def build_network(self, info: DataInfo) -> None:
        layers = [self._get_layer_widths(width, info.n_classes) for width in info.widths]
        self.common_encoders, self.unique_encoders, self.decoders = (
            nn.ModuleList(map(self._build_mlp, widths)) for widths in zip(*layers, strict=True)
        )
        width = COMMON_WIDTH * info.n_classes
        self.gate, self.score = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.classifier = nn.Sequential(
            nn.Dropout(self.config.dropout),
            nn.Linear(width + UNIQUE_WIDTH * info.n_classes * len(info.widths), info.n_classes),
            nn.BatchNorm1d(info.n_classes),
        )

    def estimate_peak_memory(self, info: DataInfo) -> float:
        layers = [
            one for width in info.widths for one in self._get_layer_widths(width, info.n_classes)
        ]
        n_weights = sum(n_in * n_out for widths in layers for n_in, n_out in pairwise(widths))
        return 20 * n_weights + 8 * info.n_samples * max(map(max, layers))

    @property
    def planned_epochs(self) -> int:
        return self.config.epochs or max(
            MIN_EPOCHS, math.ceil(MIN_STEPS / self.info.steps_per_epoch)
        )

    def build_scheduler(self, optimizer: torch.optim.Optimizer, total_epochs: int) -> Any:
        return super().build_scheduler(optimizer, total_epochs) or ExponentialLR(
            optimizer, LR_DECAY
        )

    def forward(self, views: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Each view's common and unique codes, and the fused common code."""
        common = torch.stack(self._apply_networks(self.common_encoders, views))
        unique = torch.stack(self._apply_networks(self.unique_encoders, views))
        attention = (self.gate(common).tanh() * self.score(common)).softmax(dim=0)
        return common, unique, (attention * common).sum(dim=0)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        common, unique, fused = self(batch.inputs)
        probabilities = self.classifier(torch.cat([*unique, fused], dim=1)).softmax(dim=1)
        codes = [torch.cat([own, fused], dim=1) for own in unique]
        errors = map(F.mse_loss, self._apply_networks(self.decoders, codes), batch.inputs)
        # As in the release, probabilities go into a loss that takes them for logits.
        error = F.cross_entropy(probabilities[batch.labeled], batch.targets, reduction="sum")
        weight = self.config.divergence_weight
        return {
            "cross_entropy": error / max(len(batch.labeled), 1),
            "reconstruction": self.config.reconstruction_weight * torch.stack([*errors]).mean(),
            "common_divergence": weight * compute_divergence(torch.cat([common, fused[None]])),
            "unique_divergence": -weight * compute_divergence(unique),
        }

    def compute_output(self, inputs: list[Tensor]) -> Output:
        _, unique, fused = self(inputs)
        embedding = torch.cat([*unique, fused], dim=1)
        return Output(self.classifier(embedding).softmax(dim=1), embedding)

    def _apply_networks(self, networks: nn.ModuleList, inputs: list[Tensor]) -> list[Tensor]:
        with self.autocast_matmuls():
            return [
                network(one).to(one.dtype) for network, one in zip(networks, inputs, strict=True)
            ]

    def _get_layer_widths(self, n_features: int, n_classes: int) -> list[list[int]]:
        """Of a view's common encoder, unique encoder and decoder."""

        def scale_width(factor: float) -> int:
            width = math.ceil(factor * n_features)
            return min(width, self.config.max_hidden_size or width)

        common, unique = COMMON_WIDTH * n_classes, UNIQUE_WIDTH * n_classes
        encoder = [n_features, scale_width(1.2), scale_width(0.5)]
        decoder = [common + unique, scale_width(1), scale_width(2.4), n_features]
        return [[*encoder, common], [*encoder, unique], decoder]

    def _build_mlp(self, widths: list[int]) -> nn.Sequential:
        layers: list[nn.Module] = []
        for n_in, n_out in pairwise(widths):
            layers += [nn.Linear(n_in, n_out), nn.BatchNorm1d(n_out)]
            layers += [nn.ReLU(), nn.Dropout(self.config.dropout)]
        return nn.Sequential(*layers[:-2], nn.Sigmoid())
