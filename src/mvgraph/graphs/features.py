"""The scaled, complete features that every method starts from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import (
    Matrix,
    dense,
    join,
    present_rows,
    reciprocal,
    sample_rows,
    scale_rows,
    squared_norms,
)
from mvgraph.data.scaling import ViewScaler
from mvgraph.errors import DataError
from mvgraph.graphs.adjacency import most_similar, row_normalised, undirected
from mvgraph.graphs.neighbors import find_neighbors

N_DONORS = 5
MAX_DONORS = 20_000  # the samples searched for them, which keeps the cost linear


@dataclass
class Features:
    """The training samples' scaled views, and the means to bring new samples to the same form.

    A sample that lacks a view borrows it: it gets the mean of the samples that have that view and
    are nearest in the others. So no method has to know of missing views.

    Data with no views takes the rows of its graphs as its views.
    """

    scalers: list[ViewScaler]
    views: list[Matrix]
    present: np.ndarray  # (n_samples, n_views)
    from_graphs: bool
    kernels: list[bool]  # which of the data's graphs are kernels

    @classmethod
    def fit(cls, data: MultiViewData, scaling: str) -> Self:
        raw = data.views or [graph_rows(graph) for graph in data.graphs]
        scalers = [ViewScaler(scaling).fit(view) for view in raw]
        scaled = [scaler.transform(view) for scaler, view in zip(scalers, raw, strict=True)]
        kernels = [isinstance(graph, np.ndarray) for graph in data.graphs]
        features = cls(scalers, scaled, _presence(raw), not data.views, kernels)
        features.views = features._impute_views(scaled, features.present)
        return features

    def transform(self, views: list[Matrix], links: list[Matrix | None]) -> list[Matrix]:
        """Scale and complete new samples. `links` are their edges to the training samples."""
        if self.from_graphs:
            views = [rows for rows in links if rows is not None]
            if len(views) < len(links):
                raise DataError(
                    "This model was fitted on graphs alone. Give the new samples' edges to the "
                    "training samples in each of those graphs."
                )
        scaled = [scaler.transform(view) for scaler, view in zip(self.scalers, views, strict=True)]
        return self._impute_views(scaled, _presence(views))

    def get_edges(self, links: list[Matrix | None], n_new: int, k: int) -> list[sp.csr_array]:
        """New samples' edges in each given graph; in a kernel, to their k most similar samples."""
        n_old = len(self.present)
        edges = []
        for rows, is_kernel in zip(links, self.kernels, strict=True):
            if rows is None:
                edges.append(sp.csr_array((n_new, n_old)))
            else:
                edges.append(
                    most_similar(dense(rows), k).graph(n_old) if is_kernel else sp.csr_array(rows)
                )
        return edges

    def _impute_views(self, views: list[Matrix], present: np.ndarray) -> list[Matrix]:
        completed = list(views)
        for target in range(len(views)):
            lacking = np.flatnonzero(~present[:, target] & present.any(axis=1))
            donors = np.flatnonzero(self.present[:, target])
            donors = donors[sample_rows(len(donors), MAX_DONORS)]
            if not len(lacking) or not len(donors):
                continue
            others = [index for index in range(len(views)) if index != target]
            weights = self._weigh_donors(
                donors, others, [views[index][lacking] for index in others]
            )
            offered = self.views[target][donors]
            borrowed = weights @ offered
            # A mean is shorter than its parts, which would make it everyone's nearest neighbour.
            stretch = np.sqrt(
                (weights @ squared_norms(offered)) * reciprocal(squared_norms(borrowed))
            )
            placement = sp.eye_array(len(present), format="csr", dtype=np.float32)[:, lacking]
            completed[target] = views[target] + placement @ scale_rows(borrowed, stretch)
        return completed

    def _weigh_donors(
        self, donors: np.ndarray, others: list[int], queries: list[Matrix]
    ) -> sp.csr_array:
        """Weigh each query's nearest donors in the `others` views equally."""
        present = self.present[donors][:, others]
        points = [
            scale_rows(self.views[index][donors], has)
            for index, has in zip(others, present.T, strict=True)
        ]
        # Where a donor lacks a view too, it stands at the distance expected of a random sample.
        typical = [
            squared_norms(self.views[index][self.present[:, index]]).sum() for index in others
        ]
        penalty = np.sqrt(~present @ (typical * reciprocal(self.present[:, others].sum(axis=0))))
        no_penalty = np.zeros((queries[0].shape[0], 1))
        found = find_neighbors(
            join([*points, penalty[:, None]]), N_DONORS, join([*queries, no_penalty])
        )
        return row_normalised(found.graph(len(donors))).astype(np.float32)


def _presence(views: list[Matrix]) -> np.ndarray:
    return np.column_stack([present_rows(view) for view in views])


def graph_rows(graph: Matrix) -> Matrix:
    """A graph as a view: whom each sample is linked to, itself included."""
    if isinstance(graph, np.ndarray):
        return graph
    return undirected(graph).maximum(sp.eye_array(graph.shape[0], format="csr"))
