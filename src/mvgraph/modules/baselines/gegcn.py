"""GEGCN: a GCN on shared codes, over a graph whose weights are generated adversarially.

Lu et al., "Generative essential graph convolutional network for multi-view semi-supervised
classification", IEEE Transactions on Multimedia, 2024.

The release holds n x n matrices. Only their entries on edges have any effect, so those are kept.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.lr_scheduler import ReduceLROnPlateau

from mvgraph.config.baselines import GEGCNConfig, GEGCNDataConfig
from mvgraph.data.matrices import dense
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.graphs.adjacency import fused_graph
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.layers import (
    dropout,
    glorot,
    standardize_columns,
)
from mvgraph.nn.sparse import SparseMatrix, weighted_product

GENERATOR_WIDTH = 32


class EdgeInputs:
    """The joined features, and the entries of the union of the graphs in row-major order."""

    def __init__(
        self,
        features: np.ndarray,
        graphs: list[sp.csr_array],
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        union = fused_graph(graphs).sorted_indices()
        rows, columns = np.array(union.nonzero(), dtype=np.int64)
        edges, edge_indices = np.unique(
            np.sort([rows, columns], axis=0), axis=1, return_inverse=True
        )
        identity = sp.eye_array(len(features), format="csr")
        weights = np.array([dense(graph[rows, columns]) for graph in graphs])
        self.features = torch.as_tensor(features).to(device, dtype)
        self.pattern = SparseMatrix(union, device, dtype)
        self.edge_means = SparseMatrix((identity[edges[0]] + identity[edges[1]]) / 2, device, dtype)
        self.rows = torch.as_tensor(rows, device=device)
        self.edge_indices = torch.as_tensor(edge_indices.ravel(), device=device)  # undirected
        self.weights = torch.as_tensor(weights).to(device, dtype)  # (n_graphs, n_entries)

    def sum_rows(self, entries: Tensor) -> Tensor:
        sums = entries.new_zeros(*entries.shape[:-1], len(self.features))
        return sums.index_add_(-1, self.rows, entries)


class GEGCNDataModule(GraphDataModule):
    config_class = GEGCNDataConfig
    config: GEGCNDataConfig

    def prepare_inputs(self) -> None:
        super().prepare_inputs()
        n_shared = self.config.shared_neighbours
        self.graphs = [
            graph * (graph @ graph >= n_shared) if kind == "knn" and n_shared else graph
            for kind, _, graph in self.branches
        ]
        self.info.n_edges = int(fused_graph(self.graphs).count_nonzero())

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> Any:
        features = np.hstack([dense(matrix) for matrix in self.select_features()])
        return EdgeInputs(features, self.graphs, device, dtype)


class Generator(nn.Module):
    """A logit for each pair of linked samples, from the mean of their codes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(2 * width, GENERATOR_WIDTH), nn.Linear(GENERATOR_WIDTH, 1)
        self.scale = nn.Parameter(torch.ones(GENERATOR_WIDTH))
        self.shift = nn.Parameter(torch.zeros(GENERATOR_WIDTH))

    def forward(self, codes: Tensor, edge_means: SparseMatrix) -> Tensor:
        # The first layer is linear, so it can act on the samples before they are paired.
        hidden = standardize_columns(edge_means @ self.first(codes.repeat(1, 2)))
        return self.last(torch.addcmul(self.shift, hidden, self.scale).relu_())[:, 0]


class GEGCNModule(ClassifierModule):
    """Its four components are updated in turn. They share no weights, so one optimizer serves."""

    config_class = GEGCNConfig
    datamodule_class = GEGCNDataModule

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.automatic_optimization = False

    def build_network(self, info: DataInfo) -> None:
        width = self.config.embedding_size
        self.codes = glorot(info.n_samples, width)
        self.decoder = nn.Linear(width, sum(info.widths))
        self.generator = Generator(width)
        self.evaluator = nn.Parameter(torch.rand(info.n_edges))
        self.first = glorot(width, self.config.hidden_size)
        self.last = glorot(self.config.hidden_size, info.n_classes)
        self.threshold = nn.Parameter(torch.tensor(-1.5))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        per_sample = 16 * sum(info.widths) + 32 * (
            self.config.embedding_size + self.config.hidden_size
        )
        return info.n_samples * per_sample + 16 * GENERATOR_WIDTH * info.n_edges

    @property
    def planned_epochs(self) -> int:
        return self.config.pretrain_epochs + self.config.epochs

    def configure_optimizers(self) -> Any:
        groups = [
            {"params": [self.codes, *self.decoder.parameters()], "lr": 1e-3, "weight_decay": 5e-5},
            {"params": self.generator.parameters(), "lr": 1e-3},
            {"params": [self.evaluator]},
            {"params": [self.first, self.last, self.threshold]},
        ]
        return self.attach_scheduler(self.build_optimizer(groups))

    def training_step(self, batch: Batch, batch_idx: int) -> None:
        optimizer: Any = self.optimizers()
        terms = {}
        with self.disable_autocast():
            losses = self._generate_losses(batch)
            for group, (name, loss) in zip(optimizer.param_groups, losses, strict=False):
                optimizer.zero_grad()
                self.manual_backward(loss, inputs=group["params"])
                optimizer.step()
                terms[name] = loss.detach()
        loss = self.log_losses(terms)
        if scheduler := self.lr_schedulers():
            metric = loss if isinstance(scheduler, ReduceLROnPlateau) else None
            self.lr_scheduler_step(scheduler, metric)  # type: ignore[arg-type]

    def compute_output(self, inputs: EdgeInputs) -> Output:
        codes = self.codes.relu()
        logits = self.classify_nodes(inputs, codes, self.generate_edges(inputs, codes).sigmoid())
        return Output(logits.softmax(dim=1), logits)

    def generate_edges(self, inputs: EdgeInputs, codes: Tensor) -> Tensor:
        return self.generator(codes, inputs.edge_means).index_select(0, inputs.edge_indices)

    def evaluate_edges(self, inputs: EdgeInputs, graphs: Tensor) -> Tensor:
        return inputs.sum_rows(graphs * self.evaluator)

    def classify_nodes(self, inputs: EdgeInputs, codes: Tensor, graph: Tensor) -> Tensor:
        low = self.threshold.sigmoid() / 2
        graph = 10 * ((low + 0.1) * (graph - low).relu() - low * (graph - low - 0.1).relu())
        scale = (1 + inputs.sum_rows(graph.detach())).rsqrt()[:, None]

        def propagate(values: Tensor) -> Tensor:
            values = scale * values
            return scale * (values + weighted_product(inputs.pattern, graph, values))

        hidden = dropout(propagate(codes @ self.first).relu(), self.config.dropout * self.training)
        # The release has a ReLU here too, which can suppress a class permanently.
        return propagate(hidden @ self.last)

    def _generate_losses(self, batch: Batch) -> Iterator[tuple[str, Tensor]]:
        """The loss of each component, computed after the previous component's update."""
        inputs, codes = batch.inputs, self.codes.relu()

        def compute_error(graph: Tensor) -> Tensor:
            return self.compute_cross_entropy(self.classify_nodes(inputs, codes, graph), batch)

        error = F.mse_loss(self.decoder(codes).relu_(), inputs.features, reduction="sum") / 2
        if self.current_epoch < self.config.pretrain_epochs:
            yield "reconstruction", error
            return
        # The release omits the generator's sigmoid in this step.
        yield "codes", error + compute_error(self.generate_edges(inputs, codes))
        codes = codes.detach()
        graph = self.generate_edges(inputs, codes).sigmoid()
        adversarial_loss = F.softplus(-self.evaluate_edges(inputs, graph)).mean()
        yield "generator", adversarial_loss + compute_error(graph)
        with torch.no_grad():
            graph = self.generate_edges(inputs, codes).sigmoid()
        real_loss = F.softplus(-self.evaluate_edges(inputs, inputs.weights)).mean()
        yield "evaluator", (real_loss + F.softplus(self.evaluate_edges(inputs, graph)).mean()) / 2
        yield "cross_entropy", compute_error(graph)
