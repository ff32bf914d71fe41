"""Full-batch inputs for graph networks: one branch per view and per given graph."""

import scipy.sparse as sp
import torch

from mvgraph.config.base import GraphDataConfig
from mvgraph.data.matrices import Matrix
from mvgraph.datamodules.base import DataInfo, MultiViewDataModule
from mvgraph.graphs.adjacency import graph_filter, knn_graph, undirected, without_loops
from mvgraph.graphs.branches import Branch
from mvgraph.graphs.neighbors import Neighbors
from mvgraph.graphs.preparation import count_given_edges
from mvgraph.nn.graph_inputs import GraphInputs

# MV-SupGCN's semi-supervised graph selects a sample's links among this many times k neighbors.
CANDIDATE_FACTOR = 3


class GraphDataModule(MultiViewDataModule):
    """Gives each view a branch on its kNN graph, and each given graph one on the joined views.

    Its inputs are `GraphInputs`, whose filters are a GCN's. `GraphDataConfig` has its parameters.
    """

    config_class = GraphDataConfig
    config: GraphDataConfig

    @property
    def k(self) -> int:
        return int(self.config.get_neighbor_count(self.data))

    def estimate_info(self) -> DataInfo:
        info = super().estimate_info()
        info.n_edges = 2 * info.n_samples * self.k * len(info.widths) + count_given_edges(self.data)
        return info

    def estimate_peak_memory(self) -> float:
        return 100 * self.estimate_info().n_edges

    def prepare_inputs(self) -> None:
        # One search serves every method, which then share its cache entry and its graphs.
        graphs = self.build_view_graphs(self.prepared.find_neighbors(CANDIDATE_FACTOR * self.k))
        graphs["given"] = [
            without_loops(undirected(graph)) for graph in self.prepared.get_given_graphs(self.k)
        ]
        self.branches = [
            Branch(kind, source, graph)
            for kind in graphs
            for source, graph in enumerate(graphs[kind])
        ]
        self.info.widths = [int(features.shape[1]) for features in self.select_features()]
        self.info.branch_kinds = [branch.kind for branch in self.branches]

    def build_view_graphs(self, candidates: list[Neighbors]) -> dict[str, list[sp.csr_array]]:
        """Map each kind of branch to its graph for each view."""
        return {"knn": [knn_graph(neighbors.first(self.k)) for neighbors in candidates]}

    def select_features(self) -> list[Matrix]:
        return [branch.select_features(self.prepared.views) for branch in self.branches]

    def build_filter(self, branch: Branch) -> sp.csr_array:
        return graph_filter(branch.graph, beta=1.0)

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> GraphInputs:
        filters = [self.build_filter(branch) for branch in self.branches]
        return GraphInputs(self.select_features(), filters, device, dtype)
