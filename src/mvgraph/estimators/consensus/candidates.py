"""The spaces in which k-means proposes clusterings. Each suits some data best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mvgraph.data.projection import Projection
from mvgraph.estimators.consensus.embedding import Embedding
from mvgraph.estimators.consensus.sources import Sources
from mvgraph.graphs.adjacency import row_normalised

HALF_WHITENING = -0.5  # as `power` of a projection. Weak components make for better neighbors.


@dataclass(eq=False)
class CandidateSpaces:
    """Representations of the samples in `rows`."""

    sources: Sources
    embedding: Embedding
    rows: np.ndarray
    seed: int

    @cached_property
    def shallow(self) -> np.ndarray:
        return self.embedding.smoothed[0][self.rows]

    @cached_property
    def deep(self) -> np.ndarray:
        return self.embedding.smoothed[1][self.rows]

    @cached_property
    def points(self) -> np.ndarray:
        return _project(self.shallow, self.shallow.shape[1])

    @cached_property
    def source_points(self) -> dict[int, np.ndarray]:
        """The components of each view, and of each graph's rows if they have weight."""
        return {
            index: self.sources.embed_source(index, self.rows)
            for index, weight in enumerate(self.embedding.weights)
            if weight or index < len(self.sources.views)
        }

    @cached_property
    def plain(self) -> np.ndarray:
        """The sources' components, with neither row normalization nor smoothing."""
        weights, matrices = self.embedding.weights.tolist(), self.sources.matrices
        parts = zip(self.embedding.projections, weights, matrices, strict=True)
        return np.hstack([w**0.5 * p(matrix[self.rows]) for p, w, matrix in parts if p])

    @cached_property
    def graphs(self) -> list[sp.csr_array]:
        return [graph[self.rows][:, self.rows] for graph in self.sources.graphs]

    @property
    def neighbor_width(self) -> int:
        """The number of components in which distances between neighbors are measured."""
        return self.sources.config.n_components // 2

    def project_deep(self, n_clusters: int) -> np.ndarray:
        return _project(self.deep, get_width(n_clusters))

    def project_plain(self, n_clusters: int) -> np.ndarray:
        """This keeps small, distant groups apart, which row normalization does not."""
        return Projection.fit(self.plain, get_width(n_clusters))(self.plain)

    def project_trimmed(self, n_clusters: int, is_kept: np.ndarray) -> np.ndarray:
        """All rows, in the principal components of some."""
        projection = Projection.fit(self.shallow[is_kept], get_width(n_clusters))
        return projection.transform_normalized(self.shallow)

    def compute_space(self, name: str, n_clusters: int) -> np.ndarray | None:
        """Return None for a space that the data does not have."""
        width = get_width(n_clusters)
        match name:
            case "deep":
                return self.project_deep(n_clusters)
            case "whitened":
                return _project(self.deep, n_clusters, power=-1)
            case "shared":
                return self._compute_shared_components(n_clusters)
            case "propagated":
                return self._compute_propagated_components(width) if self.graphs else None
            case "plain":
                return self.project_plain(n_clusters)
        raise ValueError(f"name must be a candidate space, got {name!r}.")

    def _compute_shared_components(self, n_components: int) -> np.ndarray:
        """Halfway from PCA to canonical correlation analysis of the views."""
        parts = []
        for index, points in self.source_points.items():
            projection = Projection.fit(points, points.shape[1], HALF_WHITENING)
            scale = float(self.embedding.weights[index] ** 0.5 / projection.std[0])
            parts.append(scale * projection(points))
        joined = np.hstack(parts)
        return Projection.fit(joined, n_components)(joined)

    def _compute_propagated_components(self, n_components: int) -> np.ndarray:
        """The features and each graph's two-hop means of them, with equal weights.

        A dense graph's means are accurate but small, so smoothing alone underweights it.
        """
        parts = [self.points]
        for graph in self.graphs:
            transitions = row_normalised(graph.astype(np.float32))
            parts.append(transitions @ (transitions @ self.points[:, : 8 * n_components]))
        joined = np.hstack([_project(part, n_components, HALF_WHITENING) for part in parts])
        return _project(joined, n_components)


def get_width(n_clusters: int) -> int:
    """The number of principal components in which k-means looks for `n_clusters`."""
    return max(2 * n_clusters, 8)


def _project(points: np.ndarray, n_components: int, power: float = 0.0) -> np.ndarray:
    return Projection.fit(points, n_components, power).transform_normalized(points)
