"""A canonical order of the samples, which makes a clustering independent of the input's order."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from mvgraph.data.matrices import Matrix, row_blocks
from mvgraph.estimators.consensus.sources import Sources

N_REFINEMENTS = 3


class SampleOrder(NamedTuple):
    indices: np.ndarray  # the input's row at each canonical position
    square_views: list[int]  # the views with a column for each training sample

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        """Sort by a random projection of the views, refined over the graphs (Weisfeiler-Leman)."""
        all_views = list(range(len(sources.views)))
        square_views = all_views if sources.from_graphs else sources.adjacency_views
        rng, keys = np.random.default_rng(0), np.zeros(sources.n_samples)
        for index, view in enumerate(sources.views):
            if index in square_views:
                keys += view.astype(float).sum(axis=1)
                continue
            direction = rng.normal(size=view.shape[1])
            keys += np.concatenate([view[rows] @ direction for rows in row_blocks(len(keys))])
        # Small increments only break ties, so they do not amplify rounding errors in the keys.
        for graph in sources.graphs * N_REFINEMENTS:
            keys += 1e-3 * np.arcsinh(graph @ (2 + np.sin(keys)))
        return cls(np.argsort(keys, kind="stable"), square_views)

    def reorder_sources(self, sources: Sources) -> Sources:
        views = self.reorder_view_columns([view[self.indices] for view in sources.views])
        graphs = [self.reorder_columns(graph[self.indices]) for graph in sources.directed_graphs]
        return replace(sources, views=views, directed_graphs=graphs, is_reordered=True)

    def reorder_view_columns(self, views: list[Matrix]) -> list[Matrix]:
        return [
            self.reorder_columns(view) if index in self.square_views else view
            for index, view in enumerate(views)
        ]

    def reorder_columns(self, matrix: Matrix) -> Matrix:
        reordered = matrix[:, self.indices]
        # Sorted indices fix the order of summation.
        return reordered if isinstance(reordered, np.ndarray) else reordered.sorted_indices()

    def restore_rows(self, values: np.ndarray) -> np.ndarray:
        return values[np.argsort(self.indices)]
