"""The cached preparation steps that DataModules and estimators share. None of them uses labels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import scipy.sparse as sp

from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix
from mvgraph.graphs.adjacency import kernel_graph
from mvgraph.graphs.features import Features
from mvgraph.graphs.neighbors import Neighbors, find_neighbors
from mvgraph.io.cache import Cache

T = TypeVar("T")


@dataclass(eq=False)
class PreparedData:
    """Data with its scaled views and neighbor lists, each computed on first use."""

    data: MultiViewData
    scaling: str
    cache: Cache = field(default_factory=Cache)
    device: str = "cpu"  # for the dense products that build graphs

    @cached_property
    def features(self) -> Features:
        return self.get_or_compute(lambda: Features.fit(self.data, self.scaling), "features")

    @property
    def views(self) -> list[Matrix]:
        return self.features.views

    def get_or_compute(self, compute: Callable[[], T], step: str, *inputs: object) -> T:
        """Cache a step. `inputs` is all that it depends on besides the data and its scaling."""
        key = (self.data.content_hash, self.scaling, self.device, step, *inputs)
        return self.cache.get_or_compute(key, compute)

    def find_neighbors(self, k: int) -> list[Neighbors]:
        """Each sample's k nearest others, in each view."""
        return self.get_or_compute(
            lambda: [find_neighbors(view, k, device=self.device) for view in self.views],
            "neighbors",
            k,
        )

    def get_given_graphs(self, k: int) -> list[sp.csr_array]:
        """The data's own graphs, with each kernel converted to its kNN graph."""
        return [
            kernel_graph(graph, k) if isinstance(graph, np.ndarray) else graph
            for graph in self.data.graphs
        ]


def get_source_widths(data: MultiViewData) -> list[int]:
    """The width of each view, then of the joined views once for each given graph."""
    widths = [view.shape[1] for view in data.views or data.graphs]
    return widths + [sum(widths)] * len(data.graphs)


def count_given_edges(data: MultiViewData) -> int:
    return sum(graph.size for graph in data.graphs if not isinstance(graph, np.ndarray))
