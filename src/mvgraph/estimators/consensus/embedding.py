"""One embedding for all sources: joined, reduced, and smoothed by personalized PageRank."""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from mvgraph.config.consensus import EmbeddingConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix, row_blocks, sample_rows, unit_length
from mvgraph.data.projection import MAX_FITTED_ROWS, Projection
from mvgraph.estimators.consensus.sources import Sources, get_sparsity_pattern, project_source
from mvgraph.graphs.adjacency import row_normalised
from mvgraph.graphs.evidence import compute_vote_agreement
from mvgraph.graphs.kmeans import kmeans
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.graphs.semi_supervised import adaptive_graph, adaptive_links
from mvgraph.progress import track_progress

MAX_FULL_WIDTH_ROWS = 10_000  # above this, the embedding has half the components, at half the cost
N_PAGERANK_STEPS = 10
N_PROBE_CLUSTERS = 8


class Embedding(NamedTuple):
    """The training samples' embedding, and the projections that bring new samples into it."""

    projections: list[Projection | None]  # None for a source with no weight
    weights: np.ndarray
    joint_projection: Projection
    adjacency_views: list[int]
    graph_weights: np.ndarray  # of `Sources.graphs`, where the neighbor graph has 1
    n_neighbors: int
    damping_factors: list[float]
    smoothed: list[np.ndarray]  # (n_samples, n_components) for each damping factor

    @classmethod
    def fit(cls, sources: Sources, weights: np.ndarray) -> Self:
        return sources.get_or_compute(lambda: cls._compute(sources, weights), "embedding", weights)

    @classmethod
    def _compute(cls, sources: Sources, weights: np.ndarray) -> Self:
        config, n_samples = sources.config, sources.n_samples
        projections = [sources.get_projection(i) if w else None for i, w in enumerate(weights)]

        def join_rows(rows: np.ndarray | slice) -> np.ndarray:
            return _join_sources(projections, weights, sources.matrices, rows)

        joint = Projection.fit(
            join_rows(sample_rows(n_samples, MAX_FITTED_ROWS)), _get_joint_width(n_samples, config)
        )
        points = np.empty((n_samples, len(joint.std)), dtype=np.float32)
        for rows in row_blocks(n_samples):
            points[rows] = joint.transform_normalized(join_rows(rows))

        neighbor_graph = build_neighbor_graph(points, config.n_neighbors)
        reliability = _estimate_reliability(sources.graphs, neighbor_graph, points)
        graph_weights = config.max_graph_weight * reliability**2
        transitions = build_transition_matrix(neighbor_graph, sources.graphs, graph_weights)
        return cls(
            projections,
            weights,
            joint,
            sources.adjacency_views,
            graph_weights,
            config.n_neighbors,
            [*config.damping_factors, 0.0],
            [*_compute_pagerank(transitions, points, config.damping_factors), points],
        )

    def embed_new_samples(self, views: list[Matrix], edges: list[sp.csr_array]) -> list[np.ndarray]:
        """Smooth new samples by one step toward their neighbors among the training samples."""
        has_graph_sources = len(views) < len(self.weights)
        matrices = views + [unit_length(rows) for rows in edges if has_graph_sources]
        joined = _join_sources(self.projections, self.weights, matrices, slice(None))
        points, n_train = self.joint_projection.transform_normalized(joined), len(self.smoothed[0])
        k = _limit_neighbor_count(self.n_neighbors, n_train)
        neighbors = adaptive_links(find_neighbors(self.smoothed[0], k + 1, points), k, n_train)
        graphs = edges + [get_sparsity_pattern(views[index]) for index in self.adjacency_views]
        transitions = build_transition_matrix(neighbors, graphs, self.graph_weights)
        return [
            (1 - damping) * points + damping * (transitions @ smoothed)
            for damping, smoothed in zip(self.damping_factors, self.smoothed, strict=True)
        ]

    def describe_sources(
        self, sources: Sources, scores: list[float | None]
    ) -> list[dict[str, Any]]:
        """Each source's weight, its fraction of the edge weight if it is a graph, and its score."""
        first_graph = len(sources) - len(sources.directed_graphs)
        graph_indices = [*range(first_graph, len(sources)), *self.adjacency_views]
        fractions = self.graph_weights / (1 + self.graph_weights.sum())
        link_weights = dict(zip(graph_indices, fractions.tolist(), strict=True))
        weights = (self.weights / self.weights.sum()).tolist()
        return [
            {"name": name, "weight": weight, "link_weight": link_weights.get(index), "score": score}
            for index, (name, weight, score) in enumerate(
                zip(sources.names, weights, scores, strict=True)
            )
        ]


def estimate_embedding_memory(
    data: MultiViewData, n_classes: int, config: EmbeddingConfig
) -> float:
    """Estimate the bytes for the embeddings, the graphs and the class scores."""
    n_edges = sum(graph.size for graph in data.graphs)
    width = sum(view.shape[1] for view in [*data.views, *data.graphs])
    joint_width = min(_get_joint_width(len(data), config), width)
    per_sample = 20 * joint_width + 80 * config.n_neighbors + 32 * n_classes
    return 2e8 + len(data) * per_sample + 60 * n_edges + 20 * config.n_components * width


def build_neighbor_graph(points: np.ndarray, n_neighbors: int) -> sp.csr_array:
    k = _limit_neighbor_count(n_neighbors, len(points))
    return adaptive_graph(find_neighbors(points, k + 1), k)


def build_transition_matrix(
    neighbor_graph: sp.csr_array, graphs: list[sp.csr_array], graph_weights: np.ndarray
) -> sp.csr_array:
    transitions = row_normalised(neighbor_graph.astype(np.float32))
    for graph, weight in zip(graphs, graph_weights.tolist(), strict=True):
        transitions = transitions + weight * row_normalised(graph.astype(np.float32))
    return row_normalised(transitions)


def _limit_neighbor_count(n_neighbors: int, n_samples: int) -> int:
    """Fewer for few samples, whose small groups would otherwise be smoothed away."""
    return int(np.clip(n_samples // 10, 2, n_neighbors))


def _get_joint_width(n_samples: int, config: EmbeddingConfig) -> int:
    return config.n_components // 2 if n_samples > MAX_FULL_WIDTH_ROWS else config.n_components


def _join_sources(
    projections: list[Projection | None],
    weights: np.ndarray,
    matrices: list[Matrix],
    rows: np.ndarray | slice,
) -> np.ndarray:
    parts = zip(projections, weights.tolist(), matrices, strict=True)
    return np.hstack([w**0.5 * project_source(p, matrix[rows]) for p, w, matrix in parts if p])


def _estimate_reliability(
    graphs: list[sp.csr_array], neighbor_graph: sp.csr_array, points: np.ndarray
) -> np.ndarray:
    """How well each graph predicts a k-means partition, relative to the neighbor graph."""
    if not graphs:
        return np.empty(0)
    leading = unit_length(points[:, : 2 * N_PROBE_CLUSTERS])
    fitted = leading[sample_rows(len(points), MAX_FITTED_ROWS)]
    n_clusters = int(np.clip(len(points) // 20, 2, N_PROBE_CLUSTERS))
    clusters = kmeans(fitted, n_clusters, seed=0, n_starts=2).predict(leading)
    scores = np.array([compute_vote_agreement(graph, clusters) for graph in graphs])
    return (scores / max(compute_vote_agreement(neighbor_graph, clusters), 1e-6)).clip(max=1)


def _compute_pagerank(
    transitions: sp.csr_array, points: np.ndarray, damping_factors: tuple[float, ...]
) -> list[np.ndarray]:
    """Personalized PageRank for each damping factor, from one series of matrix powers."""
    power, totals = points, [(1 - damping) * points for damping in damping_factors]
    for step in track_progress(range(1, N_PAGERANK_STEPS + 1), "smoothing"):
        power = transitions @ power
        for total, damping in zip(totals, damping_factors, strict=True):
            # The last power also takes the weight of all higher ones.
            total += damping**step * (1 - damping * (step < N_PAGERANK_STEPS)) * power
    return totals
