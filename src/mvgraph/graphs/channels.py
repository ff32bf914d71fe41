"""GMVC's common form for views and graphs (its Eq. 4): features, filtered over a graph."""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.types import Device

from mvgraph.config.gmvc import GMVCDataConfig
from mvgraph.data.matrices import Matrix, dense, join, row_blocks
from mvgraph.graphs.convolution import Powers, adaptive_convolution, outside_convolution
from mvgraph.graphs.features import Features, graph_rows
from mvgraph.graphs.preparation import PreparedData
from mvgraph.graphs.self_expression import SelfExpression

# The self-expression graph is dense. Above this many samples it is built on a fixed random subset,
# and the other samples are filtered as new samples are.
MAX_LANDMARKS = 5000
KERNEL_NEIGHBORS = 10  # the k that turns a precomputed kernel into a graph


class Channel(NamedTuple):
    """One of GMVC's views: features, and the graph that filters them."""

    views: list[int]
    source: int | None  # the index of the given graph; None for the self-expression graph
    graph: sp.csr_array | None
    is_centered: bool = False

    def select_features(self, views: list[Matrix]) -> Matrix:
        return join([views[index] for index in self.views])

    def build_self_expression_graph(self, views: list[Matrix]) -> sp.csr_array:
        expression = SelfExpression(_to_points(self.select_features(views), self.is_centered))
        return sp.csr_array(expression.adjacency(expression.points).numpy())

    def filter_features(
        self, views: list[Matrix], order: int, is_symmetric: bool = False, device: Device = None
    ) -> np.ndarray:
        features = self.select_features(views)
        if not order:
            return dense(features)
        if self.graph is not None:
            return adaptive_convolution(self.graph, features, order, is_symmetric)
        if features.shape[0] > MAX_LANDMARKS:
            return OutOfSampleFilter(self, views, order, is_symmetric, device)(views, edges=[])
        expression = SelfExpression(_to_points(features, self.is_centered).to(device))
        return adaptive_convolution(
            expression.adjacency(expression.points), features, order, is_symmetric
        )


class OutOfSampleFilter:
    """Filters samples that receive messages from a channel's graph, but are not part of it."""

    def __init__(
        self,
        channel: Channel,
        views: list[Matrix],
        order: int,
        is_symmetric: bool = False,
        device: Device = None,
    ) -> None:
        self.channel, self.order, self.device = channel, order, device
        if not order:
            return
        features, graph = channel.select_features(views), channel.graph
        if graph is None:
            if (n_samples := features.shape[0]) > MAX_LANDMARKS:
                features = features[np.random.default_rng(0).permutation(n_samples)[:MAX_LANDMARKS]]
            self.expression = SelfExpression(_to_points(features, channel.is_centered).to(device))
            graph = self.expression.adjacency(self.expression.points)
        self.powers = Powers(graph, features, order - 1, is_symmetric)

    def __call__(self, views: list[Matrix], edges: list[sp.csr_array]) -> np.ndarray:
        features, source = self.channel.select_features(views), self.channel.source
        if not self.order:
            return dense(features)
        if source is not None:
            return outside_convolution(self.powers, edges[source], features)
        blocks = []
        for rows in row_blocks(features.shape[0], MAX_LANDMARKS):
            points = _to_points(features[rows], self.channel.is_centered).to(self.device)
            links = self.expression.adjacency(points)
            blocks.append(outside_convolution(self.powers, links, features[rows]))
        return np.concatenate(blocks)


def build_channels(features: Features, graphs: list[sp.csr_array]) -> list[Channel]:
    """One channel per view and per graph. A single view has none of its own if there are graphs."""
    all_views = list(range(len(features.views)))
    if len(graphs) == 1:
        graphs = [graph_rows(graphs[0])]  # undirected, and with self-loops
    if features.from_graphs:
        return [Channel([index], index, graph) for index, graph in enumerate(graphs)]
    given = [Channel(all_views, index, graph) for index, graph in enumerate(graphs)]
    if given and len(all_views) == 1:
        return given
    is_centered = [scaler.is_centered for scaler in features.scalers]
    return [Channel([index], None, None, is_centered[index]) for index in all_views] + given


def convert_to_views(prepared: PreparedData) -> list[Matrix]:
    """At least two views for a method that takes no graphs, which filter the features instead."""
    views = [
        prepared.views[channel.views[0]]
        if channel.graph is None
        else prepared.get_or_compute(
            partial(channel.filter_features, prepared.views, GMVCDataConfig.order),
            "filtered view",
            channel.source,
        )
        for channel in build_channels(
            prepared.features, prepared.get_given_graphs(KERNEL_NEIGHBORS)
        )
    ]
    return ensure_two_views(views)


def ensure_two_views(views: list) -> list:
    """Use a single view twice, so that there is a pair to contrast."""
    return views * 2 if len(views) == 1 else views


def _to_points(rows: Matrix, is_centered: bool) -> Tensor:
    # Centered features cannot express a constant, which makes every coefficient negative and the
    # graph empty. A column of ones restores it.
    return F.pad(torch.from_numpy(dense(rows)), (0, int(is_centered)), value=1)
