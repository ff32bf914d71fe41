"""Inputs for methods that take views and no graphs. A given graph filters the features."""

import torch
from torch import Tensor

from mvgraph.config.base import MiniBatchDataConfig
from mvgraph.data.matrices import dense
from mvgraph.datamodules.base import MiniBatchLoader, MultiViewDataModule
from mvgraph.graphs.channels import convert_to_views
from mvgraph.nn.sparse import as_operand


class ViewsDataModule(MultiViewDataModule):
    """Its inputs are a list of at least two views, sparse or dense, in one batch."""

    def estimate_peak_memory(self) -> float:
        return 4 * len(self.data) * self.estimate_info().widths[-1] * len(self.data.graphs)

    def prepare_inputs(self) -> None:
        self.views = convert_to_views(self.prepared)
        self.info.widths = [int(view.shape[1]) for view in self.views]

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> list:
        return [as_operand(view, device, dtype) for view in self.views]


class MiniBatchViewsDataModule(ViewsDataModule):
    """The same views, dense and in mini-batches of `batch_size`, for clustering."""

    config_class = MiniBatchDataConfig
    uses_labels = False

    def estimate_peak_memory(self) -> float:
        return 8 * len(self.data) * sum(self.estimate_info().widths)

    def prepare_inputs(self) -> None:
        super().prepare_inputs()
        if self.config.scaling == "auto":
            # From rows of length 1 to entries of size 1, or a deep network's biases dominate.
            self.views = [view * view.shape[1] ** 0.5 for view in self.views]

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> list[Tensor]:
        return [torch.as_tensor(dense(view)).to(device, dtype) for view in self.views]

    def train_dataloader(self) -> MiniBatchLoader:
        return MiniBatchLoader(self.build_batch("train"), self.info.batch_size)
