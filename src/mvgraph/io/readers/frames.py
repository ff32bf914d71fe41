"""Data frames and graphs that are passed to an estimator, read as files are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, as_graph, dense
from mvgraph.errors import DataError
from mvgraph.io.readers.alignment import align_columns
from mvgraph.io.readers.assembly import note_ignored_columns
from mvgraph.io.readers.encoding import encode_features, get_feature_columns
from mvgraph.io.readers.graphs import convert_distances, mirror_triangle
from mvgraph.io.readers.ids import check_ids
from mvgraph.io.readers.inference.columns import infer_column_roles
from mvgraph.io.readers.inference.graphs import compute_distance_scale, is_distance
from mvgraph.io.readers.inference.ids import infer_ids
from mvgraph.io.readers.inference.layout import infer_skip_rows
from mvgraph.io.readers.inference.missing import infer_missing_values, inherit_missing_values
from mvgraph.io.readers.messages import Caution
from mvgraph.io.readers.names import get_variables, normalize_name
from mvgraph.io.readers.reshaping import mask_missing_values
from mvgraph.io.readers.schema import StudySchema, TableSchema
from mvgraph.io.readers.table import Table, format_cells


def find_frame_ids(
    frames: Sequence[Any], notes: list[str], features: Sequence[list[str] | None] = ()
) -> list[tuple[pd.Index | None, list[Any]]]:
    """Return each frame's ids as text, or None, and the column that holds them, if any.

    Parameters
    ----------
    frames : list of data frames, series and anything else
        An index that is not row numbers is the ids.
    features : list with, for the first frames, the columns known to be features or None
    """
    tables = {}
    for index, frame in enumerate(frames):
        name = f"view{index + 1}"
        if isinstance(frame, pd.DataFrame | pd.Series) and not is_default_index(frame.index):
            table = Table.from_frame(pd.DataFrame(index=frame.index), name, f"View '{name}'")
            tables[index] = replace(table, ids=format_cells(frame.index))
        elif isinstance(frame, pd.DataFrame):
            tables[index] = Table.from_frame(frame, name, f"View '{name}'")
    schema = StudySchema()
    excluded = {normalize_name(name) for own in features for name in get_variables(own or [])}
    infer_ids(list(tables.values()), schema, notes, excluded=excluded, in_memory=True)
    found: list[tuple[pd.Index | None, list[Any]]] = [(None, [])] * len(frames)
    for index, table in tables.items():
        if table.ids is not None:
            found[index] = to_id_index(table.ids), []
        elif isinstance(column := schema[table.name].id_column, str):
            if any(isinstance(row, str) for row in infer_skip_rows(table)):
                raise DataError(
                    f"{table.source} ends in summaries, such as a mean. Drop those rows."
                )
            check_ids(table, ids := table.get_text(column))
            found[index] = to_id_index(ids), [frames[index].columns[table.column_index[column]]]
    return found


def to_id_index(values: Any) -> pd.Index:
    return pd.Index(format_cells(values), dtype=object)


def is_default_index(index: pd.Index) -> bool:
    """Tell whether an index may be pandas' own, perhaps after sorting or filtering."""
    return index.name is None and index.dtype.kind in "iu"


def encode_frame(
    frame: pd.DataFrame, name: str, schema: TableSchema, labels: np.ndarray | None, notes: list[str]
) -> tuple[Matrix, list[str]]:
    """Return a frame's features as a matrix, and their names. `schema` is completed in place.

    `labels` are class codes, by which a copy or recoding of the labels is found and left out.
    """
    table = Table.from_frame(frame, name, f"View '{name}'")
    infer_missing_values(table, schema)
    table = mask_missing_values(table, schema, notes)
    labels = labels if labels is None or len(labels) == len(table) else None
    infer_column_roles(table, schema, labels, "", notes)
    note_ignored_columns(name, schema, notes)
    if not get_feature_columns(table, schema):
        raise DataError(f"{table.source} has no column that is a feature. {' '.join(notes)}")
    return encode_features(table, schema, notes)


def align_frame(
    frame: pd.DataFrame,
    columns: list[str] | None,
    name: str,
    trained: dict[str, Any],
    notes: list[str],
) -> Matrix:
    """Return the `columns` of training, or all of the frame's if training had no names."""
    table, schema = Table.from_frame(frame, name, f"View '{name}'"), TableSchema()
    inherit_missing_values(table, schema, trained)
    table = mask_missing_values(table, schema, notes)
    return align_columns(table, columns or table.columns, notes)


def convert_graph(graph: Any, name: str, schema: TableSchema, notes: list[str]) -> Matrix:
    """Return a graph as similarities. If it holds distances, `schema` gains their scale."""
    matrix = as_graph(graph, f"Graph '{name}'")
    if not is_distance(matrix, name):
        return matrix
    matrix = matrix if sp.issparse(graph) else mirror_triangle(dense(matrix))
    schema.entries, schema.distance_scale = "distance", compute_distance_scale(matrix)
    notes.append(Caution(f"Graph '{name}' holds distances, which were converted to similarities."))
    return convert_distances(matrix, schema.distance_scale)
