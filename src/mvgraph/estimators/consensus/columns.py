"""The features of the supervised members: original columns, and neighbor means beside them.

The embedding normalizes rows and mixes each sample with its neighbors. These features keep
magnitudes and low-variance columns, and use a graph even where linked samples differ.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from mvgraph.config.consensus import StackingConfig
from mvgraph.data.matrices import Matrix, dense, join, row_blocks, sample_rows
from mvgraph.data.projection import MAX_FITTED_ROWS, Projection
from mvgraph.estimators.consensus.sources import Sources
from mvgraph.graphs.adjacency import row_normalised, without_loops
from mvgraph.graphs.features import Features


class MemberInputs(NamedTuple):
    """Some samples' features, as lists of column blocks. Each member selects from them."""

    columns: list[Matrix]  # the scaled views, their components if they are wide, neighbor means
    components: np.ndarray  # the components, then the neighbor means
    leading: np.ndarray  # the first components of each view and of the embedding

    def take_rows(self, rows: np.ndarray) -> Self:
        columns = [block[rows] for block in self.columns]
        return type(self)(columns, self.components[rows], self.leading[rows])


class NeighborMeans(NamedTuple):
    """One-hop and two-hop means of the training samples' components in one graph."""

    graph_index: int
    one_hop: np.ndarray  # (n_samples, n_components)
    scales: list[float]  # bring each hop to a mean squared length of 1


class ColumnEncoder(NamedTuple):
    projection: Projection | None  # None where the joined views are narrow enough as they are
    components: np.ndarray | None  # of the training samples, if there is a graph
    neighbor_means: list[NeighborMeans]
    view_projections: list[Projection]
    n_leading: int

    @classmethod
    def fit(cls, sources: Sources, config: StackingConfig) -> tuple[Self, list[np.ndarray]]:
        """Return the encoder, and the training samples' scaled neighbor means."""
        features, n_samples = sources.prepared.features, sources.n_samples

        def get_views(rows: np.ndarray | slice) -> list[Matrix]:
            return _restore_columns(features, [view[rows] for view in sources.views])

        projection, n_components, n_leading = None, config.n_components, config.n_leading_components
        view_projections = [
            sources.get_projection(index).truncate(n_leading) for index in range(len(sources.views))
        ]
        if sum(view.shape[1] for view in sources.views) > n_components:
            fitted = join(get_views(sample_rows(n_samples, MAX_FITTED_ROWS)))
            projection = Projection.fit(fitted, n_components)
        if not sources.directed_graphs:
            return cls(projection, None, [], view_projections, n_leading), []

        components = np.vstack([_reduce(projection, get_views(r)) for r in row_blocks(n_samples)])
        neighbor_means, blocks = [], []
        for index, symmetric in enumerate(sources.given_graphs):
            directed = without_loops(sources.directed_graphs[index])
            # An edge's direction may be arbitrary, so a directed graph is used in both forms.
            for graph in [symmetric, directed][: 1 + (directed.nnz < symmetric.nnz)]:
                transitions = row_normalised(graph.astype(np.float32))
                one_hop = transitions @ components
                hops = [one_hop, transitions @ one_hop]
                scales = [max(float(hop.var(axis=0).sum()), 1e-6) ** -0.5 for hop in hops]
                neighbor_means.append(NeighborMeans(index, one_hop, scales))
                blocks += [scale * hop for scale, hop in zip(scales, hops, strict=True)]
        return cls(projection, components, neighbor_means, view_projections, n_leading), blocks

    def compute_neighbor_means(self, edges: list[sp.csr_array]) -> list[np.ndarray]:
        """For new samples, from their edges to the training samples."""
        blocks = []
        for index, one_hop, scales in self.neighbor_means:
            transitions = row_normalised(edges[index].astype(np.float32))
            blocks += [
                scales[0] * (transitions @ self.components),
                scales[1] * (transitions @ one_hop),
            ]
        return blocks

    def encode(
        self,
        features: Features,
        views: list[Matrix],
        neighbor_means: list[np.ndarray],
        embedding: np.ndarray,
    ) -> MemberInputs:
        leading = [
            project(view) for project, view in zip(self.view_projections, views, strict=True)
        ]
        leading.append(embedding[:, : self.n_leading])
        views = _restore_columns(features, views)
        components = np.hstack([_reduce(self.projection, views), *neighbor_means])
        # A graph's rows are too sparse for trees, and narrow views are their own components.
        columns = views if self.projection and not features.from_graphs else []
        if neighbor_means or not columns:
            columns = [*columns, components]
        return MemberInputs(_merge_blocks(columns), components, np.hstack(leading))


def take_columns(blocks: list[Matrix], indices: np.ndarray) -> np.ndarray:
    """Select columns of the joined blocks by ascending `indices`, as a dense matrix."""
    starts = np.cumsum([0, *(block.shape[1] for block in blocks)])
    parts = np.split(indices, np.searchsorted(indices, starts[1:-1]))
    selected = zip(blocks, parts, starts[:-1], strict=True)
    return np.hstack([dense(block[:, part - start]) for block, part, start in selected])


def _restore_columns(features: Features, views: list[Matrix]) -> list[Matrix]:
    pairs = zip(features.scalers, views, strict=True)
    return [scaler.remove_amplification(view) for scaler, view in pairs]


def _reduce(projection: Projection | None, views: list[Matrix]) -> np.ndarray:
    joined = join(views)
    return projection(joined) if projection else dense(joined) / len(views) ** 0.5


def _merge_blocks(blocks: list[Matrix]) -> list[Matrix]:
    groups = ([b for b in blocks if sp.issparse(b) == is_sparse] for is_sparse in (True, False))
    return [join(group) for group in groups if group]
