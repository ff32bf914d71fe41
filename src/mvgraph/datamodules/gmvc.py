"""GMVC's inputs: mini-batches of features after adaptive graph convolution."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from mvgraph.config.gmvc import GMVCDataConfig
from mvgraph.data.matrices import Matrix
from mvgraph.datamodules.base import DataInfo, MiniBatchLoader, MultiViewDataModule
from mvgraph.graphs import channels
from mvgraph.graphs.channels import (
    KERNEL_NEIGHBORS,
    Channel,
    OutOfSampleFilter,
    build_channels,
    ensure_two_views,
)
from mvgraph.graphs.features import Features

REDUCED_WIDTH = 256


@dataclass(eq=False)
class ChannelTransform:
    """Filters new samples through the training graphs."""

    channels: list[Channel]
    bases: list[np.ndarray | None]
    order: int
    is_symmetric: bool

    def __call__(
        self, features: Features, views: list[Matrix], links: list[Matrix | None]
    ) -> list[Tensor]:
        if not hasattr(self, "_filters"):  # kept, since building them dominates a prediction
            reduced = reduce_views(features.views, self.bases)
            self._filters = [
                OutOfSampleFilter(one, reduced, self.order, self.is_symmetric)
                for one in self.channels
            ]
        edges = features.get_edges(links, views[0].shape[0], KERNEL_NEIGHBORS)
        views = reduce_views(views, self.bases)
        return ensure_two_views([torch.as_tensor(apply(views, edges)) for apply in self._filters])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_filters"}


class GMVCDataModule(MultiViewDataModule):
    """Runs adaptive graph convolution, Eqs. (8) to (10), on each channel.

    Its parameters are those of `MultiViewDataModule` and of `GMVCDataConfig`. Labels are used
    only for scoring.
    """

    config_class = GMVCDataConfig
    config: GMVCDataConfig
    uses_labels = False

    @property
    def order(self) -> int:
        return int(self.config.order) if self.config.agc else 0

    @property
    def is_symmetric(self) -> bool:
        return self.config.normalization == "symmetric"

    def estimate_info(self) -> DataInfo:
        info, n_views = super().estimate_info(), len(self.data.views or self.data.graphs)
        widths = [min(width, self.config.max_width or width) for width in info.widths[:n_views]]
        info.widths = widths + [sum(widths)] * len(self.data.graphs)
        return info

    def estimate_peak_memory(self) -> float:
        n_samples, widths = len(self.data), self.estimate_info().widths
        n_landmarks = min(n_samples, channels.MAX_LANDMARKS)
        graph = 24 * n_landmarks * (n_landmarks + max(widths))
        return 3e8 + graph + n_samples * (8 * sum(widths) + 16 * (self.order + 1) ** 2)

    def prepare_inputs(self) -> None:
        prepared, max_width = self.prepared, self.config.max_width
        self.channels = build_channels(
            prepared.features, prepared.get_given_graphs(KERNEL_NEIGHBORS)
        )
        self.bases = prepared.get_or_compute(
            lambda: [fit_basis(view, max_width) for view in prepared.views], "bases", max_width
        )
        self.filtered = prepared.get_or_compute(
            self._filter_channels, "agc", self.order, self.is_symmetric, max_width
        )
        self.info.widths = ensure_two_views([view.shape[1] for view in self.filtered])

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> list[Tensor]:
        return ensure_two_views([torch.as_tensor(view).to(device, dtype) for view in self.filtered])

    def build_new_sample_transform(self) -> ChannelTransform:
        return ChannelTransform(self.channels, self.bases, self.order, self.is_symmetric)

    def train_dataloader(self) -> MiniBatchLoader:
        return MiniBatchLoader(self.build_batch("train"), self.info.batch_size)

    def _filter_channels(self) -> list[np.ndarray]:
        views, device = reduce_views(self.prepared.views, self.bases), self.prepared.device
        return [
            channel.filter_features(views, self.order, self.is_symmetric, device)
            for channel in self.channels
        ]


def reduce_views(views: list[Matrix], bases: list[np.ndarray | None]) -> list[Matrix]:
    pairs = zip(views, bases, strict=True)
    return [view if basis is None else view @ basis for view, basis in pairs]


def fit_basis(view: Matrix, max_width: int | None) -> np.ndarray | None:
    """The leading singular vectors of a view that is wider than `max_width`."""
    if max_width is None or view.shape[1] <= max_width:
        return None
    size = min(REDUCED_WIDTH, max_width, view.shape[0])
    return np.ascontiguousarray(randomized_svd(view, size, n_iter=3, random_state=0)[2].T)
