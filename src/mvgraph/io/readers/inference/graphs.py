"""Which tables are graphs, and how their entries are read."""

import numpy as np
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, dense, sample_rows
from mvgraph.errors import DataError
from mvgraph.io.readers.graphs import mirror_triangle
from mvgraph.io.readers.inference.ids import drop_counters
from mvgraph.io.readers.names import GRAPH, LABEL, SAMPLE, has_word, is_id_name, is_named
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.table import Table, get_entries, is_whole

SOURCE = r"(source|src|from)(id|node)?|(node|id|sample)[1a]"
TARGET = r"(target|dst|dest|destination|to)(id|node)?|(node|id|sample)[2b]"
WEIGHT = r"w|value|count|n|freq|frequency|corr?|correlation|confidence|prob|probability|affinity"
WEIGHT_WORD = r"weight|score|similarity|strength"
DISTANCE = r"dist|distance|dissimilarit(y|ie)|pdist|dmat"
SIMILARITY = r"sim|similarit(y|ie)|affinit(y|ie)|kernel|adj|adjacency|connectivit(y|ie)|weight"
DISTANCE_SAMPLE_COUNT = 100
MIN_DISTANCE_CORRELATION = 0.3


def is_graph_matrix(matrix: Matrix) -> bool:
    """Tell whether a matrix is square, and either symmetric or sparse with no negative entry."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        return False
    graph = matrix.astype(np.float32)
    if (graph != 0).sum() < 0.25 * graph.shape[0] ** 2 and graph.min() >= 0:
        return True
    return abs(graph - graph.T).max() <= 1e-5 * abs(graph).max()


def is_pairs(matrix: Matrix) -> bool:
    is_shaped = not sp.issparse(matrix) and matrix.ndim == 2 and 2 in matrix.shape
    return is_shaped and (is_whole(matrix) or matrix.dtype.kind == "U")


def is_graph(table: Table, others: list[Table]) -> bool:
    """Tell a graph from a view: by its header, its name, or the ids that it holds."""
    is_named_graph = has_word(table.name, GRAPH)
    if _find_named_ends(table) or _has_ids_on_both_axes(table):
        return True
    if table.is_matrix:
        return (is_named_graph and is_pairs(table.values)) or is_graph_matrix(table.values)
    if len(table) > 3 and is_graph_matrix(table.values):
        is_named_matrix = has_word(table.name, f"{GRAPH}|{DISTANCE}|{SIMILARITY}")
        return is_named_matrix or is_distance(table.values, "")
    columns = _get_edge_columns(table)
    if len(columns) not in (2, 3) or has_word(table.name, LABEL):
        return False
    first, second = columns[:2]
    if is_named(first, SAMPLE) and table.is_integer(second):
        return is_id_name(second) and is_named_graph  # Counts can pass for numeric ids.
    if is_named_graph and not is_named(first, SAMPLE):
        return True
    if not all(table.is_text(column) or table.is_integer(column) for column in (first, second)):
        return False
    ids = {name for other in others for name in _guess_ids(other)}
    ends = [set(table.get_text(first)), set(table.get_text(second))]
    has_repeats = len(ends[0]) < len(table) or table.is_text(second)
    return has_repeats and all(len(ids & end) > len(end) / 2 for end in ends)


def infer_graph(table: Table, schema: TableSchema, notes: list[str]) -> None:
    """Set graph_format, the roles of an edge list's columns, and what the entries are."""
    is_square = 3 < len(table) == len(table.columns) and not _find_named_ends(table)
    is_matrix = is_square or table.ids or (table.is_matrix and not is_pairs(table.values))
    if has_ids := _has_ids_on_both_axes(table):
        schema.set_defaults(id_column=table.columns[0])
    schema.set_defaults(graph_format="matrix" if is_matrix or has_ids else "edges")
    if schema.graph_format == "matrix":
        columns = [column for column in table.columns if column != schema.id_column]
        entries = table.get_matrix(table.get_text(table.columns[0]) if has_ids else columns)
        has_distances = is_distance(entries, table.name)
    else:
        _infer_edge_columns(table, schema, notes)
        entries = table.get_matrix(weights := schema.get_columns("weight")[:1])
        # The name of the weight column takes precedence over the table's.
        names = [n for n in (*weights, table.name) if has_word(n, f"{DISTANCE}|{SIMILARITY}")]
        has_distances = bool(weights and names) and has_word(names[0], DISTANCE)
    schema.set_defaults(entries="distance" if has_distances else "similarity")
    if schema.entries == "distance":
        schema.set_defaults(distance_scale=compute_distance_scale(entries))


def infer_first_index(
    table: Table, schema: TableSchema, sample_count: int, is_matlab: bool = False
) -> None:
    """Set the number of the first sample, for an edge list of row numbers."""
    ends = schema.get_columns("source", "target")
    if schema.first_index is not None or not ends or not all(map(table.is_integer, ends)):
        return
    pairs = table.get_matrix(ends)
    is_ambiguous = pairs.min() > 0 and pairs.max() < sample_count
    if is_ambiguous and is_matlab:
        raise DataError(
            f"'{table.name}' has no edge at 0 and none at {sample_count:,}, so it could count "
            f"the samples from 0 or from 1. Set {table.format_key('first_index')} to 0 or 1."
        )
    schema.first_index = int(pairs.min() > 0 and pairs.max() == sample_count)


def is_distance(matrix: Matrix, name: str) -> bool:
    """Tell distances from similarities: samples at a small distance have similar rows."""
    if has_word(name, DISTANCE) or has_word(name, SIMILARITY):
        return has_word(name, DISTANCE)
    if matrix.shape[0] != matrix.shape[1] or matrix.shape[0] < 5 or matrix.dtype.kind not in "iuf":
        return False
    if get_entries(matrix).size < matrix.shape[0] ** 2 / 2:
        return False
    rows = sample_rows(matrix.shape[0], DISTANCE_SAMPLE_COUNT)
    block = dense(mirror_triangle(matrix[rows][:, rows])).astype(float)
    is_pair = ~np.eye(len(rows), dtype=bool)
    entries, tolerance = block[is_pair], 1e-3 * np.abs(block).max()
    is_hollow = (np.abs(block.diagonal()) <= tolerance).all() and (entries > 0).mean() > 0.9
    if not is_hollow or len(np.unique(entries)) < 3 or np.abs(block - block.T).max() > tolerance:
        return False
    # Entries (i, j) and (j, i) are left out of the difference between rows i and j.
    differences = ((block[:, None] - block) ** 2).sum(axis=2) - 2 * block**2
    correlation = np.corrcoef(entries, differences[is_pair])[0, 1]
    is_metric = (block[:, None] <= block[:, :, None] + block + tolerance).all()
    return bool(correlation > (-0.1 if is_metric else MIN_DISTANCE_CORRELATION))


def compute_distance_scale(distances: Matrix) -> float:
    """Return the median positive distance."""
    entries = get_entries(distances)
    entries = entries[(entries > 0) & np.isfinite(entries)]
    return float(np.median(entries)) if len(entries) else 1.0


def _infer_edge_columns(table: Table, schema: TableSchema, notes: list[str]) -> None:
    columns = _get_edge_columns(table)
    if not schema.get_columns("source", "target"):
        ends = _find_named_ends(table) or columns
        schema.columns |= dict(zip(ends, ("source", "target"), strict=False))
    others = [column for column in columns if column and column not in schema.columns]
    weights = [c for c in others if is_named(c, WEIGHT) or has_word(c, WEIGHT_WORD)]
    weights.sort(key=lambda column: not has_word(column, "weight"))
    weights += [column for column in others if has_word(column, DISTANCE)]
    if not table.has_header and len(others) == 1 and not table.get_mask(others[0]).any():
        weights = others
    if weights and not schema.get_columns("weight"):
        schema.columns[weights[0]] = "weight"
        if not has_word(weights[0], "weight"):
            notes.append(f"'{table.name}': took '{weights[0]}' as the edges' weight.")
    for column in others:
        schema.columns.setdefault(column, "ignored: not named like a weight")


def _get_edge_columns(table: Table) -> list[str]:
    """Return the columns without row numbers, unless those may be the sources."""
    columns = drop_counters(table)
    return columns if len(columns) > 1 else table.columns


def _find_named_ends(table: Table) -> list[str]:
    # Beside ids or many features, 'source' and 'target' are a feature and the label.
    is_view = len(table.columns) > 6 or any(is_named(c, SAMPLE) for c in table.columns)
    if is_view and not has_word(table.name, GRAPH):
        return []
    ends = [[c for c in table.columns if is_named(c, end)] for end in (SOURCE, TARGET)]
    return [columns[0] for columns in ends] if all(ends) else []


def _has_ids_on_both_axes(table: Table) -> bool:
    is_square = len(table.columns) == len(table) + 1 > 2
    return is_square and set(table.get_text(table.columns[0])) == set(table.columns[1:])


def _guess_ids(table: Table) -> list[str]:
    if table.ids is not None or len(table.columns) < 2 or (table.is_matrix and not table.text):
        return table.ids or []
    named = [column for column in table.columns if is_named(column, SAMPLE) or is_id_name(column)]
    return table.get_text((named or table.columns)[0])
