"""Full-batch inputs for graph autoencoders: one attribute matrix and several graphs."""

from typing import Any, ClassVar, NamedTuple

import torch

from mvgraph.config.base import AttributedDataConfig
from mvgraph.datamodules.base import MultiViewDataModule
from mvgraph.graphs.attributed import AttributedGraphs, build_filter, estimate_graph_memory
from mvgraph.nn.links import LinkLoss
from mvgraph.nn.sparse import Operand, as_operand


class LinkInputs(NamedTuple):
    attributes: Operand
    filters: list[Operand]  # one per graph
    link_losses: list[LinkLoss]  # one per graph


class AttributedDataModule(MultiViewDataModule):
    """Its inputs are `LinkInputs`, and `AttributedDataConfig` has its parameters."""

    config_class = AttributedDataConfig
    config: AttributedDataConfig
    uses_labels = False
    n_dense_copies: ClassVar[int] = 0  # of the attributes per graph, for the memory estimate

    def estimate_peak_memory(self) -> float:
        return estimate_graph_memory(self.data, self.config, self.n_dense_copies)

    def prepare_inputs(self) -> None:
        self.attributed = AttributedGraphs(self.prepared, self.config)
        self.graphs = self.attributed.graphs
        self.info.widths = [int(self.attributed.attributes.shape[1])]
        self.info.n_graphs = len(self.graphs)

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> Any:
        return LinkInputs(
            as_operand(self.attributed.attributes, device, dtype),
            [as_operand(build_filter(graph), device, dtype) for graph in self.graphs],
            [LinkLoss.balanced(graph, device) for graph in self.graphs],
        )
