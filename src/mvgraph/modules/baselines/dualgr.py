"""DuaLGR: refine each graph by how well it agrees with pseudo-labels. Time is cubic.

Ling et al., "Dual label-guided graph refinement for multi-view graph clustering", AAAI 2023.
"""

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from mvgraph.config.baselines import DuaLGRConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.attributed import AttributedDataModule
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.graphs.adjacency import fused_graph
from mvgraph.graphs.attributed import AttributedGraphs
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.clustering_losses import sharpen_assignments, soft_assignments
from mvgraph.nn.kmeans import RunningKMeans, compute_kmeans_centers
from mvgraph.nn.layers import Affine, dropout, unit_rows
from mvgraph.nn.links import LinkLoss
from mvgraph.nn.sparse import Operand, as_operand

MAX_ORDER = 8


def choose_walk_order(graph: sp.coo_array, clusters: np.ndarray, min_homophily: float) -> int:
    """The length of the walks, which grows with the fraction of edges inside a cluster."""
    inside = np.count_nonzero(clusters[graph.row] == clusters[graph.col]) / max(graph.nnz, 1)
    return 0 if inside <= min_homophily else min(MAX_ORDER, int(1 / (1 - inside + 1e-9)))


class DuaLGRInputs:
    """Attributes whose rows sum to 1, the two losses, and walks on the graphs."""

    def __init__(self, data: AttributedGraphs, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self.dtype = device, dtype
        self.graphs = [graph.tocoo() for graph in data.graphs]
        scaled = normalize(data.attributes, "l1")
        self.attributes = as_operand(
            sp.csr_array(scaled) if sp.issparse(scaled) else scaled, device, dtype
        )
        targets = sp.csr_array(data.attributes, copy=True)
        targets.data = targets.data.clip(0, 1)
        self.attribute_loss = LinkLoss(targets, device)
        # Cross-entropy is linear in its targets, so the graphs' losses are one, on their mean.
        loops = sp.eye_array(scaled.shape[0], format="csr")
        self.graph_loss = LinkLoss(fused_graph(data.graphs) + loops, device)
        self._walks: dict[int, tuple[int, Tensor]] = {}

    def get_walk(self, index: int, order: int) -> Tensor:
        """The mean of a graph's first `order` random-walk matrices, and for 0 the identity."""
        if self._walks.get(index, [None])[0] != order:
            identity = torch.eye(self.graphs[index].shape[0], device=self.device, dtype=self.dtype)
            step = F.normalize(identity.new_tensor(self.graphs[index].toarray()) + identity, p=1)
            total = step
            for _ in range(order - 1):
                total = torch.addmm(step, step, total)
            self._walks[index] = order, total / order if order else identity
        return self._walks[index][1]


class DuaLGRDataModule(AttributedDataModule):
    n_dense_copies = 4

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> DuaLGRInputs:
        return DuaLGRInputs(self.attributed, device, dtype)


class Perceptron(nn.Module):
    def __init__(self, n_in: int, n_hidden: int, n_out: int, rate: float = 0.0) -> None:
        super().__init__()
        self.first, self.last, self.rate = Affine(n_in, n_hidden), Affine(n_hidden, n_out), rate

    def compute_hidden(self, values: Operand) -> Tensor:
        return dropout(self.first(values).tanh(), self.rate * self.training)

    def compute_error(self, codes: Tensor, loss: LinkLoss) -> Tensor:
        """As a decoder: the loss of its logits, which are left in two factors."""
        basis = torch.column_stack([self.last.weight.T, self.last.bias])
        return loss(F.pad(self.compute_hidden(codes), (0, 1), value=1), basis)


class DuaLGRModule(ClusteringModule):
    """Pre-trains an autoencoder of the attributes, whose codes then guide a second one."""

    config_class = DuaLGRConfig
    datamodule_class = DuaLGRDataModule
    manages_precision = True

    clusters: Tensor
    graph_weights: Tensor

    def build_network(self, info: DataInfo) -> None:
        config, n_clusters, width = self.config, self.n_clusters, info.widths[0]
        size, guide_size = config.embedding_size, config.pretrain_hidden_size
        self.guide = Perceptron(width, guide_size, n_clusters, config.dropout)
        self.guide_decoder = Perceptron(n_clusters, guide_size, width, config.dropout)
        self.encoder = Perceptron(width, config.hidden_size, size)
        self.decoder = Perceptron(size, config.hidden_size, width)
        self.centers = nn.Parameter(torch.zeros(info.n_graphs + 1, n_clusters, size))
        self.clusterings = nn.ModuleList(
            RunningKMeans(n_clusters, size, info.seed) for _ in self.centers
        )
        self.register_buffer("clusters", torch.zeros(info.n_samples, dtype=torch.long))
        self.register_buffer("graph_weights", torch.ones(info.n_graphs))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        return info.n_samples**2 * (24 + 8 * len(info.widths))

    def forward(self, inputs: DuaLGRInputs) -> list[Tensor]:
        """The codes on each refined graph, and last on their weighted mean."""
        config, encoder, clusters = self.config, self.encoder, self.clusters.cpu().numpy()
        omega = self._build_similarity_graph(inputs)
        orders = [choose_walk_order(graph, clusters, config.homophily) for graph in inputs.graphs]
        graphs = [
            omega.add(inputs.get_walk(index, order), alpha=config.alpha)
            for index, order in enumerate(orders)
        ]
        weights = self.graph_weights / self.graph_weights.sum()
        graphs.append(sum(map(torch.mul, graphs, weights)))  # type: ignore[arg-type]
        projected = inputs.attributes @ encoder.first.weight  # (S X + X) W, narrow product first
        hidden = [graph @ projected / graph.norm(dim=1)[:, None] + projected for graph in graphs]
        return [encoder.last((values + encoder.first.bias).tanh()) for values in hidden]

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        inputs, epoch = batch.inputs, self.main_epoch
        if epoch < 0:
            codes = self.guide.last(self.guide.compute_hidden(inputs.attributes))
            return _compute_errors(inputs, codes, self.guide_decoder, unit_rows(codes))
        if epoch == 0:
            self._initialize_clusters(inputs)
        raw_codes = self(inputs)
        codes = unit_rows(torch.stack(raw_codes))
        log_q = torch.stack([*map(soft_assignments, codes, self.centers)]).log()
        target = sharpen_assignments(log_q[-1].exp())  # not detached, as in the release
        divergence = (target * (target.log() - log_q)).sum() / len(target)

        *by_graph, self.clusters = [
            cluster(points, epoch) for cluster, points in zip(self.clusterings, codes, strict=True)
        ]
        scores = [normalized_mutual_info_score(self.clusters.cpu(), one.cpu()) for one in by_graph]
        self.graph_weights = self.graph_weights.new_tensor(scores) ** 3 + 1e-12
        errors = _compute_errors(inputs, codes[-1], self.decoder, raw_codes[-1].relu())
        return errors | {"clustering": divergence}

    def compute_output(self, inputs: DuaLGRInputs) -> Output:
        return self.cluster_by_kmeans(unit_rows(self(inputs)[-1]))

    @torch.no_grad()
    def _initialize_clusters(self, inputs: DuaLGRInputs) -> None:
        self.clusters = self.cluster_by_kmeans(self._encode_guide(inputs)).probabilities.argmax(
            dim=1
        )
        for centers, codes in zip(self.centers, self(inputs), strict=True):
            centers.copy_(compute_kmeans_centers(unit_rows(codes), self.n_clusters, self.info.seed))

    @torch.no_grad()
    def _encode_guide(self, inputs: DuaLGRInputs) -> Tensor:
        return unit_rows(self.guide.last(self.guide.first(inputs.attributes).tanh()))

    def _build_similarity_graph(self, inputs: DuaLGRInputs) -> Tensor:
        """Omega: links between the samples whose pre-trained codes are similar."""
        codes = self._encode_guide(inputs)
        return F.normalize((codes @ codes.T).gt_(self.config.similarity).fill_diagonal_(1), p=1)


def _compute_errors(
    inputs: DuaLGRInputs, codes: Tensor, decoder: Perceptron, decoder_input: Tensor
) -> dict[str, Tensor]:
    return {
        "graph": len(inputs.graphs) * inputs.graph_loss(codes, codes),
        "reconstruction": decoder.compute_error(decoder_input, inputs.attribute_loss),
    }
