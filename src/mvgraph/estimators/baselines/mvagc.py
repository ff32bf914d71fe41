"""MvAGC: express every sample's filtered attributes by a few anchors, and cluster the weights.

Lin and Kang, "Graph filter-based multi-view attributed graph clustering", IJCAI 2021.
"""

from dataclasses import dataclass

import numpy as np

from mvgraph.config.baselines import MvAGCConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import reciprocal
from mvgraph.data.output import Output
from mvgraph.estimators.base import MultiViewClusterer
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.graphs.adjacency import fused_graph, graph_filter
from mvgraph.graphs.attributed import AttributedGraphs, estimate_graph_memory
from mvgraph.graphs.kmeans import compute_kmeans_probabilities
from mvgraph.graphs.preparation import PreparedData
from mvgraph.nn.smoothing import compute_low_pass_powers


@dataclass(kw_only=True, eq=False, repr=False)
class MvAGC(MvAGCConfig, MultiViewClusterer):
    name = "mvagc"

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        return estimate_graph_memory(data, self, 2 + self.order) + 100 * len(data) * self.n_anchors

    def fit_prepared(self, prepared: PreparedData, labels: None, seed: int) -> FittedModel:
        data, n_samples = AttributedGraphs(prepared, self), len(prepared.data)
        n_clusters = self.n_clusters or len(prepared.data.classes)
        views = data.get_or_compute(
            lambda: [
                compute_low_pass_powers(graph, data.attributes, self.order)[-1].numpy()
                for graph in data.graphs
            ],
            "low-pass",
            self.order,
        )
        degrees = fused_graph(data.graphs).sum(axis=1) + 1  # self-loops count
        importance = (degrees / degrees.max()) ** self.degree_power + 1e-300
        n_anchors = min(max(self.n_anchors, n_clusters), n_samples)
        anchors = np.random.default_rng(seed).choice(
            n_samples, n_anchors, replace=False, p=importance / importance.sum()
        )
        links = [graph_filter(graph, 1)[anchors].toarray() for graph in data.graphs]
        weights = self.solve_anchor_weights(views, links, anchors)
        weights *= np.sqrt(reciprocal(weights.sum(axis=1).clip(min=0)))[:, None]
        embedding = np.linalg.svd(weights, full_matrices=False).Vh[:n_clusters].T * n_samples**0.5
        probabilities = compute_kmeans_probabilities(embedding, n_clusters, seed)
        return FittedModel.from_output(prepared, Output(probabilities, embedding))

    def solve_anchor_weights(
        self, views: list[np.ndarray], links: list[np.ndarray], anchors: np.ndarray
    ) -> np.ndarray:
        """Minimise sum_v w_v (||B_v' - P_v' S||^2 + alpha ||S - R_v||^2) over S, reweighting w.

        B_v is a view, P_v its anchors' rows and R_v their `links`. Each bracket is a quadratic
        form in S, whose coefficients are found once.
        """
        products = np.array([view[anchors].astype(float) @ view.T for view in views])
        quadratic = products[:, :, anchors] + self.alpha * np.eye(len(anchors))
        linear = products + self.alpha * np.array(links)
        constant = [
            np.square(view, dtype=float).sum() + self.alpha * np.square(rows).sum()
            for view, rows in zip(views, links, strict=True)
        ]
        view_weights = np.ones(len(views))
        for _ in range(self.iterations):
            weights = np.linalg.solve(
                np.tensordot(view_weights, quadratic, 1), np.tensordot(view_weights, linear, 1)
            )
            errors = constant + ((quadratic @ weights - 2 * linear) * weights).sum(axis=(1, 2))
            view_weights = errors.clip(min=1e-12) ** -0.5
        return weights
