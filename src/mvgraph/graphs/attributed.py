"""One attribute matrix and several graphs: the input of graph clustering methods."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import scipy.sparse as sp

from mvgraph.config.base import AttributedDataConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix, join_compactly
from mvgraph.graphs.adjacency import graph_filter, knn_graph, undirected, without_loops
from mvgraph.graphs.channels import Channel, build_channels
from mvgraph.graphs.preparation import PreparedData, count_given_edges, get_source_widths

T = TypeVar("T")
DENSE_ABOVE = 0.1  # the density from which a dense product is faster


class AttributedGraphs:
    """Joins the views, and builds a graph on each view for which GMVC would.

    Attributes
    ----------
    attributes : matrix of shape (n_samples, n_features)
    graphs : list of sparse matrices
        Symmetric and binary, with no self-loops.
    """

    def __init__(self, prepared: PreparedData, config: AttributedDataConfig) -> None:
        self.prepared, self.builder, self.k = prepared, config.builder, config.k
        self.attributes = join_compactly(prepared.views)
        channels = build_channels(prepared.features, prepared.get_given_graphs(self.k))
        self.graphs = [
            without_loops(undirected(self._build_graph(channel)).sign()) for channel in channels
        ]

    def get_or_compute(self, compute: Callable[[], T], step: str, *inputs: object) -> T:
        """Cache a step that depends on the graphs."""
        return self.prepared.get_or_compute(compute, step, self.builder, self.k, *inputs)

    def _build_graph(self, channel: Channel) -> sp.csr_array:
        if channel.graph is not None:
            return channel.graph
        if self.builder == "knn":
            return knn_graph(self.prepared.find_neighbors(self.k)[channel.views[0]])
        build = partial(channel.build_self_expression_graph, self.prepared.views)
        return self.prepared.get_or_compute(build, "self-expression graph", channel.views)


def build_filter(graph: sp.csr_array, beta: float = 1.0) -> Matrix:
    """A graph's filter, by default a GCN's, in the format that multiplies faster."""
    matrix = graph_filter(graph, beta)
    return matrix.toarray() if matrix.nnz > DENSE_ABOVE * np.prod(matrix.shape) else matrix


def estimate_graph_memory(
    data: MultiViewData, config: AttributedDataConfig, n_dense_copies: float
) -> float:
    """The bytes of the graphs, and of `n_dense_copies` of the attributes for each graph."""
    degree = len(data) if config.builder == "self_expression" else 2 * config.k
    n_edges = len(data) * degree * len(data.views) + count_given_edges(data)
    width = sum(view.shape[1] for view in data.views or data.graphs)
    return 80 * n_edges + 4 * len(data) * width * (
        2 + n_dense_copies * len(get_source_widths(data))
    )
