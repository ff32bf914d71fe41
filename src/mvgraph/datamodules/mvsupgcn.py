"""MV-SupGCN's inputs: a kNN graph and a semi-supervised graph for each view."""

from dataclasses import dataclass

import scipy.sparse as sp
import torch

from mvgraph.config.mvsupgcn import MVSupGCNDataConfig
from mvgraph.data.matrices import Matrix, join
from mvgraph.datamodules.base import CPU, DataInfo
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.graphs.adjacency import graph_filter, with_new_samples
from mvgraph.graphs.branches import Branch
from mvgraph.graphs.features import Features
from mvgraph.graphs.neighbors import Neighbors
from mvgraph.graphs.semi_supervised import semi_supervised_graph
from mvgraph.nn.graph_inputs import GraphInputs


@dataclass(eq=False)
class BranchTransform:
    """Appends new samples to the training graphs, as nodes that only receive messages."""

    branches: list[Branch]
    k: int
    beta: float
    filter_semi: bool

    def build_filter(self, branch: Branch) -> sp.csr_array:
        """Eq. (8)."""
        is_raw = branch.kind == "semi" and not self.filter_semi
        return branch.graph if is_raw else graph_filter(branch.graph, self.beta)

    def __call__(
        self, features: Features, views: list[Matrix], links: list[Matrix | None]
    ) -> GraphInputs:
        edges = features.get_edges(links, views[0].shape[0], self.k)
        filters = []
        for branch in self.branches:
            if branch.kind == "given":
                rows = edges[branch.source]
            else:
                rows = branch.link_new_samples(features.views, views, self.k)
            extended = branch._replace(graph=with_new_samples(branch.graph, rows))
            filters.append(self.build_filter(extended))
        all_views = [join(list(pair), axis=0) for pair in zip(features.views, views, strict=True)]
        all_features = [branch.select_features(all_views) for branch in self.branches]
        return GraphInputs(all_features, filters, CPU, torch.float32)


class MVSupGCNDataModule(GraphDataModule):
    """The 2V graphs of Eq. (8), built from the training labels alone.

    Its parameters are those of `MultiViewDataModule` and of `MVSupGCNDataConfig`.
    """

    config_class = MVSupGCNDataConfig
    config: MVSupGCNDataConfig

    def estimate_info(self) -> DataInfo:
        info = super().estimate_info()
        if self.config.two_graphs:
            info.widths += info.widths[: len(self.data.views or self.data.graphs)]
            info.n_edges *= 2
        return info

    def build_view_graphs(self, candidates: list[Neighbors]) -> dict[str, list[sp.csr_array]]:
        graphs = super().build_view_graphs(candidates)
        if self.config.two_graphs:
            inputs = self.train_labels, self.k, self.config.eta
            graphs["semi"] = self.prepared.get_or_compute(
                lambda: [semi_supervised_graph(neighbors, *inputs) for neighbors in candidates],
                "semi-supervised graphs",
                *inputs,
            )
        return graphs

    def build_filter(self, branch: Branch) -> sp.csr_array:
        return self.build_new_sample_transform().build_filter(branch)

    def build_new_sample_transform(self) -> BranchTransform:
        return BranchTransform(self.branches, self.k, self.config.beta, self.config.filter_semi)
