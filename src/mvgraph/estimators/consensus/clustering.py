"""Consensus clustering: an ensemble of k-means clusterings of one shared embedding."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from mvgraph.config.consensus import ConsensusClusteringConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix, row_blocks, sample_rows
from mvgraph.data.output import Output
from mvgraph.data.projection import Projection
from mvgraph.errors import ResultWarning
from mvgraph.estimators.base import MultiViewClusterer
from mvgraph.estimators.consensus.candidates import HALF_WHITENING, CandidateSpaces
from mvgraph.estimators.consensus.cluster_count import select_cluster_count
from mvgraph.estimators.consensus.cluster_ensemble import ClusterEnsemble
from mvgraph.estimators.consensus.cluster_scoring import PartitionScorer
from mvgraph.estimators.consensus.embedding import Embedding, estimate_embedding_memory
from mvgraph.estimators.consensus.ordering import SampleOrder
from mvgraph.estimators.consensus.ridge import KernelRidge
from mvgraph.estimators.consensus.sources import Sources
from mvgraph.estimators.consensus.training_set import TrainingSet
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.graphs.features import Features
from mvgraph.graphs.preparation import PreparedData

MAX_CLUSTERED_ROWS = 6000  # the other samples are assigned as new samples are
MIN_ROWS_PER_CLUSTER = 30  # raises that limit for many clusters
# Of the kernel regression that assigns new samples. The narrow kernel suits curved clusters.
ASSIGNMENT_GAMMAS = (1.0, 16.0)
ASSIGNMENT_PENALTY = 0.1
ASSIGNMENT_TEMPERATURE = 0.1


@dataclass(eq=False)
class ClusteringPredictor:
    embedding: Embedding
    projection: Projection
    ridge: KernelRidge
    is_used: np.ndarray  # (n_clusters,), false for an empty cluster
    order: SampleOrder | None = None  # of the training samples in `embedding`

    @classmethod
    def fit(
        cls, spaces: CandidateSpaces, labels: np.ndarray, n_clusters: int, order: SampleOrder
    ) -> Self:
        """Fit a kernel regression to the clusters, choosing `gamma` by leave-one-out accuracy."""
        training = TrainingSet.sample(labels, spaces.seed)
        centers, n_components = training.rows[training.kernel_indices], spaces.neighbor_width
        projection = Projection.fit(spaces.shallow, n_components, HALF_WHITENING)
        points, codes = projection.transform_normalized(spaces.shallow[centers]), labels[centers]
        fits = [
            KernelRidge.fit([points], codes, n_clusters, gamma, ASSIGNMENT_PENALTY)
            for gamma in ASSIGNMENT_GAMMAS
        ]
        ridge, _ = max(fits, key=lambda fit: np.mean(fit[1].argmax(axis=1) == codes))
        return cls(spaces.embedding, projection, ridge, np.isin(range(n_clusters), labels), order)

    def predict_new_samples(
        self, features: Features, views: list[Matrix], links: list[Matrix | None]
    ) -> Output:
        edges = features.get_edges(links, views[0].shape[0], self.embedding.n_neighbors)
        if self.order:
            views = self.order.reorder_view_columns(views)
            edges = [self.order.reorder_columns(rows) for rows in edges]
        points = self.embedding.embed_new_samples(views, edges)[0].astype(np.float32)
        return Output(self.compute_probabilities(points), points)

    def compute_probabilities(self, points: np.ndarray) -> np.ndarray:
        scores = self.ridge([self.projection.transform_normalized(points)])
        return softmax(np.where(self.is_used, scores / ASSIGNMENT_TEMPERATURE, -np.inf), axis=1)


@dataclass(kw_only=True, eq=False, repr=False)
class ConsensusClustering(ConsensusClusteringConfig, MultiViewClusterer):
    """Cluster multi-view or multi-graph samples, in seconds and with nothing to tune.

    With `n_clusters="auto"` it chooses the number, from 1 to `max_clusters`. It has the attributes
    of `GMVC`. `diagnostics_` gives each view's weight and its score alone, and the evidence for the
    number chosen.
    """

    name = "consensus_clustering"

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        reordered_views = 4 * sum(view.size for view in data.views)
        n_clusters = self._get_max_clusters(data)
        return estimate_embedding_memory(data, n_clusters, self.embedding_config) + reordered_views

    def fit_prepared(self, prepared: PreparedData, labels: None, seed: int) -> FittedModel:
        sources = Sources.from_prepared(prepared, self.embedding_config)
        order = SampleOrder.fit(sources)
        sources = order.reorder_sources(sources)
        embedding = Embedding.fit(sources, sources.unsupervised_weights)
        n_clusters, diagnostics = self._get_max_clusters(prepared.data), dict[str, Any]()
        max_rows = max(MAX_CLUSTERED_ROWS, MIN_ROWS_PER_CLUSTER * n_clusters)
        rows = sample_rows(sources.n_samples, max_rows)
        spaces = CandidateSpaces(sources, embedding, rows, seed)
        scorer = PartitionScorer(spaces, self.ensemble_config)
        ensemble = ClusterEnsemble(spaces, scorer, self.ensemble_config)
        if self.n_clusters == "auto":
            diagnostics = select_cluster_count(ensemble, min(n_clusters, max(2, len(rows) // 3)))
            if (n_clusters := diagnostics["n_clusters"]) == 1:
                message = (
                    "There may be no clusters, so all samples are in one: the gap statistic has "
                    f"z={diagnostics['gap_z_score']:.1f}. Set n_clusters to split them anyway."
                )
                warnings.warn(message, ResultWarning, stacklevel=2)

        clusters = ensemble.compute_consensus_labels(n_clusters)
        predictor = ClusteringPredictor.fit(spaces, clusters, n_clusters, order)
        points = embedding.smoothed[0]
        probabilities = np.vstack(
            [predictor.compute_probabilities(points[block]) for block in row_blocks(len(points))]
        )
        # Swap so that the consensus cluster has the highest of a sample's probabilities.
        predicted = probabilities[rows].argmax(axis=1)
        probabilities[rows, predicted], probabilities[rows, clusters] = (
            probabilities[rows, clusters],
            probabilities[rows, predicted],
        )
        source_scores = scorer.score_sources(clusters, n_clusters)
        diagnostics["views"] = embedding.describe_sources(sources, source_scores)
        output = Output(order.restore_rows(probabilities), order.restore_rows(points))
        return FittedModel.from_output(prepared, output, None, predictor, diagnostics)

    def _get_max_clusters(self, data: MultiViewData) -> int:
        if self.n_clusters == "auto":
            return self.max_clusters
        return self.n_clusters or len(data.classes)
