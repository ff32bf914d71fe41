"""DSRL: learn a shrinkage function for the weights of a graph, then propagate labels on it.

Wang et al., "Learning deep sparse regularizers with applications to multi-view clustering and
semi-supervised classification", IEEE TPAMI, 2021.

The function keeps 0 at 0, so it is applied to the edges alone, and no dense matrix is needed.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from scipy.sparse.linalg import aslinearoperator, cg
from sklearn.metrics.pairwise import euclidean_distances
from torch import Tensor, nn
from torch.optim.lr_scheduler import ReduceLROnPlateau

from mvgraph.config.baselines import DSRLConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.graphs.adjacency import fused_graph, undirected
from mvgraph.graphs.semi_supervised import normalize_label_scores
from mvgraph.modules.tasks import ClassifierModule

BANDWIDTH_SAMPLES = 1000
PLATEAU_EPOCHS = 3


class EdgeWeights:
    """The graph's distinct weights, with their counts.

    Labeled samples of one class are all linked with weight 1, which is the last of `values`.
    """

    def __init__(
        self, graph: sp.csr_array, targets: np.ndarray, device: torch.device, dtype: torch.dtype
    ) -> None:
        self.graph, self.targets = graph.tocoo(copy=True), targets
        codes = np.where(targets.any(axis=1), targets.argmax(axis=1), np.nan)
        self.graph.data[codes[self.graph.row] == codes[self.graph.col]] = 0
        values, self.value_indices, counts = np.unique(
            self.graph.data, return_inverse=True, return_counts=True
        )
        sizes = targets.sum(axis=0).astype(int)
        self.values = torch.as_tensor(np.append(values, 1)).to(device, dtype)
        self.counts = torch.as_tensor(np.append(counts, sizes @ (sizes - 1)), device=device)


class DSRLDataModule(GraphDataModule):
    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> Any:
        """The mean of the views' kNN graphs under a Gaussian kernel, and of the given graphs."""
        prepared, n_samples = self.prepared, len(self.data)
        sample = np.random.default_rng(0).permutation(n_samples)[:BANDWIDTH_SAMPLES]
        graphs = []
        for view, neighbors in zip(prepared.views, prepared.find_neighbors(self.k), strict=True):
            bandwidth = max(euclidean_distances(view[sample]).mean(), 1e-12)
            weights = np.exp(-neighbors.distances / (2 * bandwidth**2))
            graphs.append(undirected(neighbors.graph(n_samples, weights)))
        given = [branch.graph for branch in self.branches if branch.kind == "given"]
        graphs += [graph / (graph.max() or 1) for graph in given]
        targets = (self.train_labels[:, None] == np.arange(self.info.n_classes)).astype(float)
        return EdgeWeights(fused_graph(graphs), targets, device, dtype)


class DSRLModule(ClassifierModule):
    config_class = DSRLConfig
    datamodule_class = DSRLDataModule

    def build_network(self, info: DataInfo) -> None:
        self.slopes = nn.Parameter(torch.tensor([1.0, 1.0]))
        self.knots = nn.Parameter(torch.tensor([1.0, 2.0]))
        self.step = nn.Parameter(torch.tensor(1.0))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        return 30 * self.config.n_layers * info.n_edges

    def configure_optimizers(self) -> Any:
        optimizer = self.build_optimizer(self.parameters(), betas=(0.9, 0.92), fused=False)
        if self.scheduler_factory:
            return self.attach_scheduler(optimizer)
        # By step, since Lightning updates an epoch's plateau scheduler after its checkpoint.
        scheduler = ReduceLROnPlateau(optimizer, patience=PLATEAU_EPOCHS)
        config = {"scheduler": scheduler, "interval": "step", "monitor": "step_loss"}
        return {"optimizer": optimizer, "lr_scheduler": config}

    def forward(self, values: Tensor) -> Tensor:
        """Unrolled proximal gradient steps towards each of the graph's distinct weights."""
        shrunk = self._shrink(values)
        for _ in range(self.config.n_layers):
            shrunk = self._shrink(shrunk - (shrunk - values) / self.step)
        return shrunk

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        edges = batch.inputs
        return {
            "reconstruction": (edges.counts * (self(edges.values) - edges.values) ** 2).sum() / 2
        }

    def on_before_backward(self, loss: Tensor) -> None:
        self.log("step_loss", loss, on_step=True, on_epoch=False, logger=False)

    @torch.no_grad()
    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Project on the parameters for which the function is a proximal operator."""
        self.slopes.clamp_(min=1e-4)[1].clamp_(max=1)
        upper = self.knots[1].clamp_(min=0)
        self.knots[0].clamp_((1 - 1 / self.slopes[0]).clamp(min=0) * upper, upper)
        self.step.clamp_(min=1e-4)

    def compute_output(self, inputs: EdgeWeights) -> Output:
        """Solve (I + D - S) F = Y. The links among labeled samples stay in two factors."""
        weights = self(inputs.values).clamp(min=0).cpu().double().numpy()
        graph, members = inputs.graph.copy(), aslinearoperator(inputs.targets)
        graph.data = weights[inputs.value_indices]
        cliques = weights[-1] * members @ members.T
        degrees = graph.sum(axis=1) + cliques @ np.ones(len(inputs.targets))
        system = aslinearoperator(sp.diags_array(1 + degrees) - graph) - cliques
        scores = np.column_stack([cg(system, column, rtol=1e-10)[0] for column in inputs.targets.T])
        probabilities = torch.as_tensor(normalize_label_scores(scores), device=self.device)
        return Output(probabilities, probabilities)

    def _shrink(self, values: Tensor) -> Tensor:
        past_first, past_second = (values.abs() - self.knots[:, None]).relu()
        size = self.slopes[0] * (past_first - past_second) + self.slopes[1] * past_second
        return values.sign() * size
