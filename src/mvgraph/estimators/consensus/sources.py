"""The inputs of the embedding, their principal components and their weights.

A source is a view or, where there are both views and graphs, the rows of a graph.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import scipy.sparse as sp

from mvgraph.config.consensus import EmbeddingConfig
from mvgraph.data.matrices import Matrix, reciprocal, sample_rows, unit_length
from mvgraph.data.projection import MAX_FITTED_ROWS, Projection
from mvgraph.graphs.adjacency import undirected, without_loops
from mvgraph.graphs.evidence import compute_cross_view_z_scores, compute_hsic_z_scores
from mvgraph.graphs.features import graph_rows
from mvgraph.graphs.preparation import PreparedData
from mvgraph.progress import track_progress

T = TypeVar("T")
MAX_HSIC_ROWS = 1000
MAX_COMMON_UNIT_RATIO = 10  # of the largest to the median standard deviation of a view's columns


@dataclass(eq=False)
class Sources:
    """Nothing here depends on labels, so the cache shares it between seeds and folds."""

    prepared: PreparedData
    config: EmbeddingConfig
    views: list[Matrix]
    directed_graphs: list[sp.csr_array]
    is_reordered: bool = False

    @classmethod
    def from_prepared(cls, prepared: PreparedData, config: EmbeddingConfig) -> Self:
        return cls(prepared, config, prepared.views, prepared.get_given_graphs(config.n_neighbors))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def names(self) -> list[str]:
        return self.prepared.data.view_names + self.prepared.data.graph_names

    @property
    def n_samples(self) -> int:
        return len(self.prepared.data)

    @property
    def from_graphs(self) -> bool:
        return self.prepared.features.from_graphs

    @cached_property
    def given_graphs(self) -> list[sp.csr_array]:
        return [without_loops(undirected(graph)) for graph in self.directed_graphs]

    @cached_property
    def adjacency_views(self) -> list[int]:
        """The indices of the views that are adjacency matrices, and so also graphs."""
        views = [] if self.from_graphs else self.views
        return [index for index, view in enumerate(views) if _is_adjacency(view)]

    @cached_property
    def graphs(self) -> list[sp.csr_array]:
        """The given graphs, then the adjacency views."""
        patterns = [get_sparsity_pattern(self.views[index]) for index in self.adjacency_views]
        return self.given_graphs + [without_loops(pattern) for pattern in patterns]

    @cached_property
    def matrices(self) -> list[Matrix]:
        graphs = [] if self.from_graphs else self.given_graphs
        return self.views + [unit_length(graph_rows(graph)).astype(np.float32) for graph in graphs]

    @cached_property
    def unsupervised_weights(self) -> np.ndarray:
        """1 for a view with significant structure, and 0 for noise and for graphs' rows.

        If no view has any structure, every source gets 1.
        """
        rows = sample_rows(self.n_samples, MAX_HSIC_ROWS)
        z_scores = self.get_or_compute(
            lambda: compute_hsic_z_scores([view[rows] for view in self.views]), "hsic"
        )
        weights = np.zeros(len(self))
        weights[: len(z_scores)] = 1 if self.from_graphs else self.weigh_z_scores(z_scores)
        return weights if weights.any() else weights + 1

    def weigh_z_scores(self, z_scores: np.ndarray) -> np.ndarray:
        return quantize_weights(np.interp(z_scores, self.config.z_score_range, (0, 1)))

    def get_or_compute(self, compute: Callable[[], T], step: str, *inputs: object) -> T:
        return self.prepared.get_or_compute(compute, step, self.config, self.is_reordered, *inputs)

    def embed_source(self, index: int, rows: np.ndarray) -> np.ndarray:
        """These samples in one source's own components."""
        return project_source(self.get_projection(index), self.matrices[index][rows])

    def get_projection(self, index: int) -> Projection:
        """All the views' projections are fitted together, and the graphs' only if one is used."""
        n_views = len(self.views)
        group = range(n_views) if index < n_views else range(n_views, len(self))
        projections = self.get_or_compute(
            lambda: [self._fit_projection(one) for one in track_progress(group, "components")],
            "components",
            group.start,
        )
        return projections[index - group.start]

    def _fit_projection(self, index: int) -> Projection:
        matrix, n_components = self.matrices[index], self.config.n_components
        std = self._find_original_std(index) if index < len(self.views) else None
        if std is None:
            is_wide = not sp.issparse(matrix) and matrix.shape[1] > matrix.shape[0]
            return Projection.fit(matrix, n_components, taper_spectrum=is_wide)
        unscaled = matrix[sample_rows(len(matrix), MAX_FITTED_ROWS)] * std
        projection = Projection.fit(unscaled, n_components)
        return projection._replace(basis=projection.basis * std[:, None])

    def _find_original_std(self, index: int) -> np.ndarray | None:
        """The columns' standard deviations before scaling, if the view should keep them.

        It should if the columns could share a unit, as embeddings and principal components do,
        and its dependence on the other views is then clearly higher.
        """
        scaler = self.prepared.features.scalers[index]
        rows = sample_rows(self.n_samples, MAX_HSIC_ROWS // 2)
        others = [
            view[rows]
            for other, view in enumerate(self.views)
            if other != index and self.unsupervised_weights[other]
        ]
        std = reciprocal(scaler.factor_).astype(np.float32)
        has_common_unit = std.max() < MAX_COMMON_UNIT_RATIO * np.median(std)
        if not (others and scaler.is_centered and has_common_unit):
            return None
        view, std = self.views[index][rows], std / std.max()
        standardized, unscaled = compute_cross_view_z_scores([view, view * std], others)
        baseline = max(standardized, self.config.z_score_range[0])
        return std if unscaled > self.config.min_unscaled_gain * baseline else None


def quantize_weights(weights: np.ndarray) -> np.ndarray:
    """Quarters seldom differ between seeds and folds, which then share one cached embedding."""
    return np.round(4 * weights.clip(0, 1)) / 4


def project_source(projection: Projection, rows: Matrix) -> np.ndarray:
    # A sparse row had unit length already. Its projected length says how well the components fit.
    return projection(rows) if sp.issparse(rows) else projection.transform_normalized(rows)


def get_sparsity_pattern(view: Matrix) -> sp.csr_array:
    return sp.csr_array(view != 0).astype(np.float32)


def _is_adjacency(view: Matrix) -> bool:
    if not (sp.issparse(view) and view.shape[0] == view.shape[1]):
        return False
    pattern = get_sparsity_pattern(view)
    return not (pattern != pattern.T).nnz
