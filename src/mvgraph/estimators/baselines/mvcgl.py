"""MVCGL: one graph for all the views and the soft labels, solved in turn. Time is cubic.

Ziraki, Dornaika and Bosaghzadeh, "Multiple-views flexible semi-supervised classification through
consistent graph construction and label propagation", Neural Networks, 2022.

A reconstruction, from the MV-SupGCN paper's one-view objective: no code is public.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from sklearn.metrics.pairwise import euclidean_distances

from mvgraph.config.baselines import MVCGLConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix, squared_norms
from mvgraph.data.output import Output
from mvgraph.estimators.base import MultiViewClassifier
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.graphs.adjacency import fused_graph, knn_graph, row_normalised
from mvgraph.graphs.channels import convert_to_views
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.graphs.preparation import PreparedData, get_source_widths
from mvgraph.graphs.semi_supervised import normalize_label_scores, simplex_projection


@dataclass(kw_only=True, eq=False, repr=False)
class MVCGL(MVCGLConfig, MultiViewClassifier):
    name = "mvcgl"

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        return len(data) ** 2 * (64 + 4 * len(get_source_widths(data)))

    def fit_prepared(self, prepared: PreparedData, labels: np.ndarray, seed: int) -> FittedModel:
        views, k = convert_to_views(prepared), self.get_neighbor_count(prepared.data)
        targets = self.label_weight * (labels[:, None] == np.arange(len(prepared.data.classes)))
        distances = [self.distance_scale * _compute_squared_distances(view) for view in views]
        fixed = self.compute_regression_penalty(np.sum(distances, axis=0, dtype=float))
        fixed[np.diag_indices_from(fixed)] += targets.sum(axis=1)

        graphs = [knn_graph(find_neighbors(view, k)) for view in views]
        graph = row_normalised(fused_graph(graphs)).toarray()
        weights = [1 / len(distances)] * len(distances)
        for _ in range(self.iterations - 1):
            soft = self._solve_soft_labels(graph, fixed, targets).astype(np.float32)
            costs = self.eta * euclidean_distances(soft, squared=True)
            for weight, view in zip(weights, distances, strict=True):
                costs += weight * view
            graph = self._solve_graph(costs, k)
            # tr(X' L X) is half the sum of the squared distances, weighted by the graph.
            weights = [(float(np.vdot(graph, view)) + 1e-12) ** -0.5 for view in distances]
            # Unscaled, they would shrink with n until the soft labels alone decided the graph.
            weights = [weight / sum(weights) for weight in weights]
        probabilities = normalize_label_scores(self._solve_soft_labels(graph, fixed, targets))
        return FittedModel.from_output(prepared, Output(probabilities, probabilities), labels)

    def compute_regression_penalty(self, distances: np.ndarray) -> np.ndarray:
        """mu J (J X X' J + I / alpha)^-1 J: the linear map's terms, with the map solved for."""
        gram = _double_center(distances) / -2
        gram[np.diag_indices_from(gram)] += 1 / self.alpha
        return self.mu * _double_center(np.linalg.inv(gram))

    def _solve_soft_labels(
        self, graph: np.ndarray, fixed: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        system = np.add(graph, graph.T, dtype=float)
        system *= -self.eta / 2
        system[np.diag_indices_from(system)] -= system.sum(axis=1)
        system += fixed
        factors = scipy.linalg.lu_factor(system.T, overwrite_a=True, check_finite=False)
        return scipy.linalg.lu_solve(factors, targets, check_finite=False)

    def _solve_graph(self, costs: np.ndarray, k: int) -> np.ndarray:
        np.fill_diagonal(costs, np.inf)
        if self.gamma:
            return simplex_projection(costs / (-4 * self.gamma)).astype(np.float32)
        # Each row's own gamma, the largest that leaves it k links (Nie et al., 2014).
        limits = np.partition(costs, min(k, len(costs) - 2), axis=1)[:, min(k, len(costs) - 2)]
        gaps = (limits[:, None] - costs).clip(min=0)
        return gaps / gaps.sum(axis=1, keepdims=True).clip(min=1e-12)


def _compute_squared_distances(view: Matrix) -> np.ndarray:
    """An empty row of a sparse view would be near to all, so it is given a typical length."""
    distances, lengths = euclidean_distances(view, squared=True), squared_norms(view)
    if sp.issparse(view):
        correction = (lengths == 0) * lengths.mean()
        distances += correction + correction[:, None]
        np.fill_diagonal(distances, 0)
    return distances


def _double_center(matrix: np.ndarray) -> np.ndarray:
    matrix = matrix - matrix.mean(axis=0)
    return matrix - matrix.mean(axis=1, keepdims=True)
