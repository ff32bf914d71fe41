"""K-means on the views side by side. Where there are views, graphs are ignored.

MacQueen, "Some methods for classification and analysis of multivariate observations", 1967.
"""

from dataclasses import dataclass

from mvgraph.config.baselines import KMeansConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import join_compactly
from mvgraph.data.output import Output
from mvgraph.data.projection import compute_principal_components
from mvgraph.estimators.base import MultiViewClusterer
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.graphs.kmeans import compute_kmeans_probabilities
from mvgraph.graphs.preparation import PreparedData

EMBEDDING_SIZE = 32


@dataclass(kw_only=True, eq=False, repr=False)
class KMeans(KMeansConfig, MultiViewClusterer):
    name = "kmeans"

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        return 12 * sum(view.size for view in data.views or data.graphs)

    def fit_prepared(self, prepared: PreparedData, labels: None, seed: int) -> FittedModel:
        points = join_compactly(prepared.views)
        n_clusters = self.n_clusters or len(prepared.data.classes)
        probabilities = compute_kmeans_probabilities(points, n_clusters, seed)
        embedding = compute_principal_components([points], EMBEDDING_SIZE)
        return FittedModel.from_output(prepared, Output(probabilities, embedding))
