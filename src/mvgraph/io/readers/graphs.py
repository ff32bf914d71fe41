"""Graphs from edge lists and matrices, as their schema says."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, as_graph
from mvgraph.errors import DataError
from mvgraph.io.readers.encoding import get_strict_numbers
from mvgraph.io.readers.ids import ABSENT, find_indices, respell_ids
from mvgraph.io.readers.messages import format_count
from mvgraph.io.readers.names import sort_names
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.table import Table, format_cells


@dataclass
class Edges:
    """Directed edges between named samples. `sources` and `targets` index `nodes`."""

    nodes: list[str]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    def respell(self, ids: list[str], source: str, matching: str | None) -> Self:
        return replace(self, nodes=respell_ids(self.nodes, ids, source, matching))

    def reverse(self) -> Self:
        return replace(self, sources=self.targets, targets=self.sources)

    def count_unknown(self, ids: list[str]) -> int:
        """Count the edges that have an end outside `ids`."""
        is_unknown = find_indices(self.nodes, ids) == ABSENT
        return int((is_unknown[self.sources] | is_unknown[self.targets]).sum())

    def to_matrix(self, row_ids: list[str], column_ids: list[str]) -> sp.csr_array:
        """An edge that is listed more than once takes its greatest weight."""
        rows = find_indices(self.nodes, row_ids)[self.sources]
        columns = find_indices(self.nodes, column_ids)[self.targets]
        order = np.argsort(-self.weights, kind="stable")
        order = order[(rows[order] != ABSENT) & (columns[order] != ABSENT)]
        kept = order[~pd.Index(rows[order] * len(column_ids) + columns[order]).duplicated()]
        shape = len(row_ids), len(column_ids)
        return sp.csr_array((self.weights[kept].astype(float), (rows[kept], columns[kept])), shape)


def read_graph(table: Table, schema: TableSchema, notes: list[str]) -> Edges | Matrix:
    """Return named edges, or a matrix if the graph has no ids and so goes by position."""
    scale = schema.distance_scale if schema.entries == "distance" else None
    if scale:
        notes.append(
            f"'{table.name}' holds distances, which were converted to similarities. If it does "
            f"not, set {table.format_key('entries')} to 'similarity'."
        )
    if schema.graph_format == "edges":
        edges = _read_edge_list(table, schema, notes)
        weights = convert_distances(edges.weights, scale) if scale else edges.weights
        return replace(edges, weights=np.nan_to_num(weights, nan=1))
    columns = [column for column in table.columns if column != schema.id_column]
    matrix = table.get_matrix(columns)
    for column in [] if table.is_matrix else table.kinds.keys() & columns:
        get_strict_numbers(table, column)
    if scale:
        matrix = convert_distances(mirror_triangle(matrix), scale)
    elif not table.is_matrix:
        matrix = np.nan_to_num(matrix, posinf=np.inf)
    row_ids = table.get_text(schema.id_column) if isinstance(schema.id_column, str) else table.ids
    if row_ids is None:
        return matrix
    column_ids = table.ids or columns
    entries = sp.coo_array(as_graph(matrix, table.source) if table.is_matrix else matrix)
    nodes = list(dict.fromkeys(row_ids + column_ids))
    sources, targets = find_indices(row_ids, nodes), find_indices(column_ids, nodes)
    return Edges(nodes, sources[entries.row], targets[entries.col], entries.data)


def mirror_triangle(distances: Matrix) -> Matrix:
    """Complete a dense square matrix in which one triangle is blank or zero."""
    if not isinstance(distances, np.ndarray) or not 2 < len(distances) == distances.shape[1]:
        return distances
    if np.triu(distances > 0, 1).any() and np.tril(distances > 0, -1).any():
        return distances
    distances = np.fmax(distances, distances.T)
    np.fill_diagonal(distances, np.nan_to_num(distances.diagonal()))
    return distances


def convert_distances(distances: Matrix, scale: float) -> Matrix:
    """Apply a Gaussian kernel. In a sparse matrix, only the stored entries are distances."""
    if isinstance(distances, np.ndarray):
        return np.nan_to_num(np.exp(-((distances / scale) ** 2)))
    graph = sp.csr_array(distances, dtype=float, copy=True)
    graph.data = convert_distances(graph.data, scale)
    return graph


def _read_edge_list(table: Table, schema: TableSchema, notes: list[str]) -> Edges:
    ends = schema.get_columns("source") + schema.get_columns("target")
    if len(ends) != 2:
        raise DataError(
            f"{table.source} is no edge list. In {table.format_key('columns')}, give one column "
            "the role 'source' and one the role 'target', or set the table's role."
        )
    weights = np.ones(len(table))
    for column in schema.get_columns("weight")[:1]:
        weights = get_strict_numbers(table, column)
        if (weights < 0).any():
            raise DataError(
                f"{table.format_location(int((weights < 0).argmax()), column)}: the edge weight "
                f"is negative. To use no weights, set {table.format_key(f'columns.{column}')} "
                "to 'ignored'."
            )
    if schema.first_index is None:
        cells = np.array([*table.get_text(ends[0]), *table.get_text(ends[1])], dtype=object)
    else:
        cells = table.get_matrix(ends).T.ravel() - schema.first_index
    codes, names = pd.factorize(cells, use_na_sentinel=False)
    sources, targets = codes.reshape(2, -1)
    if repeat_count := int(pd.Index(sources * len(names) + targets).duplicated().sum()):
        notes.append(f"'{table.name}': merged {format_count(repeat_count, 'duplicate edge')}.")
    return Edges(format_cells(names), sources, targets, weights)


def list_nodes(graphs: list[Edges | Matrix], known: list[str]) -> list[str]:
    """Name the samples, other than those `known`, of data that has graphs and no view."""
    nodes: set[str] = set()
    for graph in graphs:
        if not isinstance(graph, Edges):
            # The matrix is new by known samples, or all by all.
            sizes = [size for size in graph.shape if size != len(known)] or [len(known)]
            return list(map(str, range(sizes[0] - len(known) * (len(sizes) - 1))))
        nodes.update(graph.nodes)
    return sort_names(nodes.difference(known, [""]))
