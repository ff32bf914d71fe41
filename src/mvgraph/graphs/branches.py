"""The branches of a multi-view graph network: features, and a graph to propagate them on."""

from typing import NamedTuple

import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, join
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.graphs.semi_supervised import adaptive_weights, distance_gaps


class Branch(NamedTuple):
    kind: str  # "knn", "semi" or "given"
    source: int  # the index of the view, or of the given graph
    graph: sp.csr_array  # symmetric, with no self-loops

    def select_features(self, views: list[Matrix]) -> Matrix:
        """A built graph uses its own view, and a given graph uses the joined views."""
        return join(views) if self.kind == "given" else views[self.source]

    def link_new_samples(
        self, views: list[Matrix], new_views: list[Matrix], k: int
    ) -> sp.csr_array:
        """Link new samples to the training samples by the rule that built this graph."""
        neighbors = find_neighbors(views[self.source], k + 1, new_views[self.source])
        weights = adaptive_weights(distance_gaps(neighbors, k)) if self.kind == "semi" else 1.0
        return neighbors.first(k).graph(self.graph.shape[0], weights)
