"""A label-free score for a partition: how consistently the sources predict it on their own.

The mutual information between two views' predictions is near 0 for a cut through noise or along
one column, however clean that cut is.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import entr
from sklearn.metrics import normalized_mutual_info_score

from mvgraph.config.consensus import ClusterEnsembleConfig
from mvgraph.data.projection import Projection
from mvgraph.estimators.consensus.candidates import CandidateSpaces
from mvgraph.estimators.consensus.ridge import fit_discriminant
from mvgraph.graphs.evidence import predict_by_neighbors

Weighted = tuple[float, np.ndarray]


@dataclass(eq=False)
class PartitionScorer:
    spaces: CandidateSpaces
    config: ClusterEnsembleConfig

    def compute_score(self, labels: np.ndarray, n_clusters: int, rows: np.ndarray | slice) -> float:
        between_sources, with_labels = self.compute_information(labels, n_clusters, rows)
        entropy = max(_compute_mutual_information(labels[rows], labels[rows], n_clusters), 1e-9)
        nmi = with_labels / entropy
        return (
            between_sources * nmi**self.config.nmi_exponent * entropy**self.config.entropy_exponent
        )

    def compute_information(
        self, labels: np.ndarray, n_clusters: int, rows: np.ndarray | slice
    ) -> tuple[float, float]:
        """The mean mutual information of the sources' predictions: in pairs, and with `labels`."""
        predictions = [self.predict_from_view(one, labels, n_clusters) for _, one in self._views]
        predictions += [predict_by_neighbors(graph, labels) for graph in self.spaces.graphs]
        weights = [weight for weight, _ in self._views] + self._graph_weights.tolist()
        weighted = [(w, one[rows]) for w, one in zip(weights, predictions, strict=True) if w]

        def average_information(pairs: Iterable[tuple[Weighted, Weighted]]) -> float:
            terms = [
                (v * w, _compute_mutual_information(a, b, n_clusters)) for (v, a), (w, b) in pairs
            ]
            return sum(weight * value for weight, value in terms) / sum(w for w, _ in terms)

        with_labels = average_information(((1.0, labels[rows]), one) for one in weighted)
        if len(weighted) == 1:
            return with_labels, with_labels
        return average_information(combinations(weighted, 2)), with_labels

    def predict_from_view(
        self, points: np.ndarray, labels: np.ndarray, n_clusters: int
    ) -> np.ndarray:
        return predict_held_out(points, labels, n_clusters, self.config.penalty)

    def score_sources(self, labels: np.ndarray, n_clusters: int) -> list[float | None]:
        """For each source, the NMI between the clusters and its held-out prediction of them."""
        views = self.spaces.source_points.values()
        graphs = self.spaces.graphs[: len(self.spaces.sources) - len(views)]
        predictions = [self.predict_from_view(points, labels, n_clusters) for points in views]
        predictions += [predict_by_neighbors(graph, labels) for graph in graphs]
        return [normalized_mutual_info_score(labels, predicted) for predicted in predictions]

    @cached_property
    def _views(self) -> list[Weighted]:
        """The weighted views. A lone view is split into two random halves of its columns."""
        spaces, weights = self.spaces, self.spaces.embedding.weights
        indices = np.flatnonzero(weights).tolist()
        matrix = spaces.sources.matrices[indices[0]]
        if len(indices) > 1 or matrix.shape[1] == 1:
            return [(weights[index], spaces.source_points[index]) for index in indices]
        columns = np.random.default_rng(0).permutation(matrix.shape[1])
        halves = [matrix[spaces.rows][:, np.sort(half)] for half in np.array_split(columns, 2)]
        return [(0.5, Projection.fit(half, spaces.neighbor_width)(half)) for half in halves]

    @cached_property
    def _graph_weights(self) -> np.ndarray:
        max_weight = max(self.spaces.sources.config.max_graph_weight, 1e-9)
        reliability = np.sqrt(self.spaces.embedding.graph_weights / max_weight)
        return np.interp(reliability, self.config.graph_reliability_range, (0, 1))


def predict_held_out(
    points: np.ndarray, labels: np.ndarray, n_clusters: int, penalty: float
) -> np.ndarray:
    return fit_discriminant(points, labels, n_clusters, penalty)[1].argmax(axis=1)


def _compute_mutual_information(a: np.ndarray, b: np.ndarray, n_clusters: int) -> float:
    # Called for every pair of sources, where scikit-learn's validation would dominate the time.
    counts = np.bincount(a * n_clusters + b, minlength=n_clusters**2).reshape(n_clusters, -1)
    joint = counts / len(a)
    marginal_entropy = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()
    return max(marginal_entropy - entr(joint).sum(), 0.0)
