"""A cluster ensemble (Strehl and Ghosh, 2002), with passes for outliers and curved clusters."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from scipy.stats import chi2
from sklearn.cluster import HDBSCAN

from mvgraph.config.consensus import ClusterEnsembleConfig
from mvgraph.estimators.consensus.candidates import CandidateSpaces
from mvgraph.estimators.consensus.cluster_scoring import PartitionScorer, predict_held_out
from mvgraph.estimators.consensus.embedding import build_neighbor_graph
from mvgraph.graphs.evidence import compute_homophily
from mvgraph.graphs.kmeans import kmeans
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.progress import track_progress

N_STARTS = 6
MIN_VOTE_WEIGHT = 0.01
N_TRIMMING_ROUNDS = 3
TRIMMING_P_VALUE = 1e-4
MAX_DENSITY_COMPONENTS = 8  # density estimates fail in more dimensions
N_DENSITY_NEIGHBORS = 5
MAX_OUTLIER_FRACTION = 0.1


@dataclass(eq=False)
class ClusterEnsemble:
    spaces: CandidateSpaces
    scorer: PartitionScorer
    config: ClusterEnsembleConfig

    def compute_consensus_labels(self, n_clusters: int) -> np.ndarray:
        if n_clusters == 1:
            return np.zeros(len(self.spaces.rows), dtype=int)
        candidates = []
        for name in track_progress(self.config.candidates, "clustering"):
            if (points := self.spaces.compute_space(name, n_clusters)) is not None:
                labels = self.run_kmeans(points, n_clusters)
                candidates += [labels, self.refine_labels(labels, n_clusters)]
        labels = self._vote(candidates, n_clusters, slice(None))
        labels = self._trim_small_clusters(labels, candidates, n_clusters)
        dense_labels = self.find_density_clusters(labels, n_clusters)
        return labels if dense_labels is None else dense_labels

    def run_kmeans(
        self, points: np.ndarray, n_clusters: int, n_starts: int = N_STARTS
    ) -> np.ndarray:
        return kmeans(points, n_clusters, self.spaces.seed, n_starts).labels_

    def refine_labels(self, labels: np.ndarray, n_clusters: int) -> np.ndarray:
        """Move each sample to the cluster that a regression on the other samples predicts."""
        for _ in range(self.config.n_refinements):
            penalty = self.config.refinement_penalty
            predicted = predict_held_out(self.spaces.points, labels, n_clusters, penalty)
            if len(np.unique(predicted)) < len(np.unique(labels)):
                break
            labels = predicted
        return labels

    def _vote(
        self, candidates: list[np.ndarray], n_clusters: int, rows: np.ndarray | slice
    ) -> np.ndarray:
        """k-means on the candidates' indicator matrices, weighted by their scores on `rows`."""
        scores = np.array([self.scorer.compute_score(one, n_clusters, rows) for one in candidates])
        weights = softmax(scores / max(scores.max(), 1e-9) / self.config.vote_temperature)
        indicators = [
            weight**0.5 * np.eye(n_clusters, dtype=np.float32)[labels]
            for labels, weight in zip(candidates, weights.tolist(), strict=True)
            if weight > MIN_VOTE_WEIGHT
        ]
        return self.run_kmeans(np.hstack(indicators), n_clusters)

    def _find_small_clusters(self, labels: np.ndarray, n_clusters: int) -> np.ndarray:
        sizes = np.bincount(labels, minlength=n_clusters)
        return sizes < self.config.small_cluster_size * sizes.mean()

    def _trim_small_clusters(
        self, labels: np.ndarray, candidates: list[np.ndarray], n_clusters: int
    ) -> np.ndarray:
        """If most clusters are small, vote again with their samples as outliers.

        The first result stands if the views agree on no partition of the other samples.
        """
        is_small = self._find_small_clusters(labels, n_clusters)
        is_kept = ~is_small[labels]
        if is_small.sum() < max(2, n_clusters / 2):
            return labels
        for _ in range(N_TRIMMING_ROUNDS):
            if is_kept.sum() < n_clusters:
                return labels
            points = self.spaces.project_trimmed(n_clusters, is_kept)
            trimmed = kmeans(points[is_kept], n_clusters, self.spaces.seed, N_STARTS).predict(
                points
            )
            candidates = [*candidates, trimmed, self.refine_labels(trimmed, n_clusters)]
            is_small = self._find_small_clusters(trimmed[is_kept], n_clusters)
            if not is_small.any():
                break
            is_kept &= ~is_small[trimmed]
        trimmed = self._vote(candidates, n_clusters, is_kept)
        before, after = (
            self.scorer.compute_information(one, n_clusters, is_kept)[0]
            for one in (labels, trimmed)
        )
        # The G-test: 2n times the mutual information of independent labels is chi-squared.
        noise = chi2.isf(TRIMMING_P_VALUE, (n_clusters - 1) ** 2) / (2 * is_kept.sum())
        min_gain = noise + self.config.min_trimmed_information * np.log(n_clusters)
        return trimmed if after - before > min_gain else labels

    def find_density_clusters(self, labels: np.ndarray, n_clusters: int) -> np.ndarray | None:
        """Return HDBSCAN's clusters if they are large, and far better separated than `labels`.

        Such clusters may be curved, which a score from linear predictions would penalize.
        """
        min_size = int(self.config.small_cluster_size * len(labels) / n_clusters)
        if min_size <= N_DENSITY_NEIGHBORS:
            return None
        points = self.spaces.project_plain(n_clusters)
        model = HDBSCAN(min_size, N_DENSITY_NEIGHBORS, copy=True)
        dense_labels = model.fit_predict(points[:, :MAX_DENSITY_COMPONENTS])
        if dense_labels.max() + 1 != n_clusters:
            return None
        is_clustered = dense_labels >= 0
        nearest = find_neighbors(points[is_clustered], 1, points).indices[:, 0]
        dense_labels = dense_labels[is_clustered][nearest]
        # A few outliers link to each other across clusters, so their edges are not counted.
        rows = is_clustered | (is_clustered.mean() < 1 - MAX_OUTLIER_FRACTION)
        graph = build_neighbor_graph(points[rows], 2 * N_DENSITY_NEIGHBORS)
        cut, dense_cut = (1 - compute_homophily(graph, one[rows]) for one in (labels, dense_labels))
        return dense_labels if dense_cut < min(self.config.max_density_cut, cut / 2) else None
