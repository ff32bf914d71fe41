"""New samples, read so that they line up with the data that a model was trained on."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, rows_with_data
from mvgraph.errors import DataError
from mvgraph.io.readers import alignment
from mvgraph.io.readers.annotations import collect_annotation
from mvgraph.io.readers.assembly import Samples, note_ignored_tables
from mvgraph.io.readers.encoding import get_feature_columns, get_numeric_block, scale_percentages
from mvgraph.io.readers.graphs import list_nodes
from mvgraph.io.readers.inference import labels, missing, tables, variables
from mvgraph.io.readers.inference.ids import drop_counters
from mvgraph.io.readers.links import build_links, read_links
from mvgraph.io.readers.loading import open_data
from mvgraph.io.readers.names import LABEL, SAMPLE, is_id_name, is_named, normalize_name
from mvgraph.io.readers.reshaping import mask_missing_values
from mvgraph.io.readers.schema import ANNOTATION_ROLES, IGNORED, SchemaSource, StudySchema
from mvgraph.io.readers.selection import Selection, as_names
from mvgraph.io.readers.signature import InputSignature
from mvgraph.io.readers.sources import find_array_file
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table


@dataclass(eq=False)
class NewSamples:
    """Samples to predict.

    Attributes
    ----------
    ids : array of str, of shape (n_new,)
    views : list of matrices of shape (n_new, n_features)
        In the signature's order, with a row of NaN where a sample lacks the view.
    links : list with, for each graph, a CSR matrix of shape (n_new, n_train) or None
        Edges, in either direction, to the training samples. None if the graph is absent.
    notes : list of str
    labels : array of shape (n_new,), or None
        Codes that index the cohort's own `classes`, with -1 for an unlabelled sample.
    groups, batch : array of str, of shape (n_new,), or None
        From the columns that held them in training, or that the schema names.
    """

    ids: np.ndarray
    views: list[Matrix]
    links: list[sp.csr_array | None]
    notes: list[str]
    labels: np.ndarray | None = None
    classes: np.ndarray | None = None
    groups: np.ndarray | None = None
    batch: np.ndarray | None = None

    def has_data(self) -> np.ndarray:
        """Return a mask of the samples that have a value in some view, or an edge."""
        return rows_with_data(self.views, self.links)


def load_new(
    path: Any,
    signature: InputSignature,
    views: Iterable[str] | str | None = None,
    schema: SchemaSource = None,
) -> NewSamples:
    """Read new samples from any source that `load` takes, matching views and columns by name.

    Parameters
    ----------
    views : list of str, optional
        The tables to use: each a name, or 'training view=table'.
    schema : path or dict, optional
        Any part of a schema of the new samples.
    """
    study = Study(StudySchema.parse(schema), is_cohort=True)
    if study.schema.unlabelled is None:
        study.schema.unlabelled = signature.unlabelled
    if isinstance(views, Mapping):
        views = [f"{view}={table}" for view, table in views.items()]
    with open_data(path) as data:
        if array_file := find_array_file(data) if isinstance(data, Path) else None:
            matched = _read_variables(study, array_file, signature, as_names(views))
        else:
            matched = _read_tables(study, data, signature, as_names(views))
        return _assemble_cohort(study, matched, signature)


def _read_tables(
    study: Study, data: Any, signature: InputSignature, queries: list[str] | None
) -> dict[str, str]:
    """Read the tables, and return the one for each view and graph of the signature."""
    features = set(map(normalize_name, signature.list_variables()))
    selection = Selection(graphs=signature.graph_names, labels=signature.annotations.get("label"))
    # Layers, and tables named like documentation, are read only if they are named.
    names = [*signature.view_names, *(query.rpartition("=")[2] for query in queries or [])]
    sources = tables.read_tables(study, data, names + selection.get_queries())
    tables.infer_structure(study, selection)
    _infer_ids_from_features(study, features, set(signature.annotations.values()))
    tables.identify_samples(study, sources, selection, features)
    for name, entry in study.schema.tables.items():
        columns = study.tables[name].column_index if name in study.tables else {}
        entry.columns = {c: role for c, role in entry.columns.items() if c in columns}
    headers = {
        name: table.columns if table.has_header or not table.is_matrix else []
        for name, table in study.tables.items()
    }
    return _assign_roles(study, headers, signature, queries)


def _infer_ids_from_features(study: Study, features: set[str], annotations: set[str]) -> None:
    """A few rows cannot show which column holds ids, but training's features rule others out."""
    unused = {}
    for table in study.get_sample_tables():
        entry, columns = study.schema[table.name], drop_counters(table)
        if entry.orientation or table.ids or not columns or len(table.columns) < 2:
            continue
        first_cells = table.get_text(columns[0]) if table.is_text(columns[0]) else []
        in_header, in_rows = (features & {*map(normalize_name, n)} for n in (columns, first_cells))
        if len(in_rows) > len(in_header):
            entry.orientation = "columns"
        elif in_header:
            entry.orientation = "rows"
            others = [c for c in columns if normalize_name(c) not in features]
            unused[table] = [c for c in others if not (c in annotations or is_named(c, LABEL))]
    for table, columns in unused.items():
        if any(is_named(column, SAMPLE) or is_id_name(column) for column in columns):
            continue
        # Ids have one header in all tables, or else come first.
        keys = [c for c in columns if all(c in own for own in unused.values())]
        keys = [c for c in keys if len(unused) > 1 or c == table.columns[0]]
        keys = [c for c in keys if table.is_text(c) or table.is_integer(c)]
        keys = [c for c in keys if len(set(table.get_text(c)) - {""}) == len(table)]
        study.schema[table.name].set_defaults(id_column=next(iter(keys), None))


def _read_variables(
    study: Study, path: Path, signature: InputSignature, queries: list[str] | None
) -> dict[str, str]:
    """Orient each view by the width that training had. MATLAB drops the axis of a single sample."""
    arrays = variables.read_joined_variables(study, path)
    matched = _assign_roles(study, {name: [] for name in arrays}, signature, queries)
    trained = zip(signature.view_names, signature.widths, strict=True)
    widths = {matched[name]: width for name, width in trained if name in matched}
    # A view with as many samples as features lies as the other views do.
    is_transposed = any(arrays[k].ndim == 2 and arrays[k].shape[1] != w for k, w in widths.items())
    for name, width in widths.items():
        value, entry = arrays.pop(name), study.schema[name]
        if value.ndim != 2 and width in (value.size, np.prod(value.shape[1:])):
            value = value.reshape(-1, width)
        elif is_transposed and value.shape[:1] == (width,):
            entry.set_defaults(orientation="columns")
        study.tables[name] = variables.convert_variable(name, value, entry)
    row_count = max(map(len, study.tables.values()), default=0)
    for name, value in arrays.items():
        entry = study.schema[name]
        if entry.role == "graph":
            is_edge_list = variables.is_edge_list(name, value)
            entry.set_defaults(graph_format="edges" if is_edge_list else "matrix")
            value = value.reshape(1, -1) if value.ndim < 2 else value
        elif row_count in value.shape or row_count == value.size:
            is_ids = is_named(name, SAMPLE) and value.size == row_count
            axis = value.shape.index(row_count) if row_count in value.shape else 0
            entry.set_defaults(role="ids" if is_ids else None, sample_axis=axis)
        else:
            entry.role = IGNORED
            continue
        study.tables[name] = variables.convert_variable(name, value, entry)
    return matched


def _assign_roles(
    study: Study,
    headers: dict[str, list[str]],
    signature: InputSignature,
    queries: list[str] | None,
) -> dict[str, str]:
    usable = {k: v for k, v in headers.items() if study.schema[k].role in (None, "view", "graph")}
    matched = alignment.match_views(usable, signature, [] if queries else study.notes)
    if queries is not None:
        matched = alignment.pair_views(queries, list(headers), matched, signature, study.notes)
    if matched.keys().isdisjoint(signature.view_names or signature.graph_names):
        raise alignment.create_unmatched_error(list(headers), signature)
    for name in headers:
        if study.schema[name].role in ("view", "graph"):
            study.schema[name].role = None
    for name, table in matched.items():
        study.schema[table].role = "view" if name in signature.view_names else "graph"
    return matched


def _assemble_cohort(
    study: Study, matched: dict[str, str], signature: InputSignature
) -> NewSamples:
    names = [name for name in signature.view_names if name in matched]
    views = []
    for name in names:
        view, entry = study.tables[matched[name]], study.schema[matched[name]]
        missing.inherit_missing_values(view, entry, signature.missing_values.get(name, {}))
        views.append(mask_missing_values(view, entry, study.notes))
    samples = Samples(study, views)
    graph_tables = {n: study.tables[matched[n]] for n in signature.graph_names if n in matched}
    graphs = {n: read_links(table, n, samples, signature) for n, table in graph_tables.items()}
    samples.ids = samples.ids or list_nodes(list(graphs.values()), signature.ids)
    if not samples.ids:
        raise DataError("It names no new sample. Give ids that the model was not trained on.")
    missing.infer_masks(study)
    annotations = _read_annotations(samples, signature)
    for table in study.get_tables(None):
        if not study.schema[table.name].columns:
            study.schema[table.name].role = IGNORED
    note_ignored_tables(study)
    matrices = {
        name: samples.build_view(view, _align_view(study, view, signature, name))
        for name, view in zip(names, samples.views, strict=True)
    }
    links = {n: build_links(graph_tables[n], g, samples, signature.ids) for n, g in graphs.items()}
    return NewSamples(
        ids=samples.get_names(),
        views=alignment.complete_views(matrices, len(samples.ids), signature, study.notes),
        links=[links.get(name) for name in signature.graph_names],
        notes=study.notes,
        **annotations,
    )


def _align_view(study: Study, view: Table, signature: InputSignature, name: str) -> Matrix:
    entry, index = study.schema[view.name], signature.view_names.index(name)
    features, width = signature.columns[index], signature.widths[index]
    view = view.select(get_feature_columns(view, entry))
    percent = {*entry.get_columns("percent"), *signature.percent_columns.get(name, [])}
    percent = set(map(normalize_name, percent))
    view = scale_percentages(view, [c for c in view.columns if normalize_name(c) in percent])
    # Without a header on both sides, columns go by position, so all of them are needed.
    if features and all(feature.startswith("column ") for feature in features):
        is_complete = alignment.compute_shared_fraction(features, view.columns) == 1
        is_matched = is_complete and not (view.has_header or view.is_matrix)
    else:
        is_matched = view.has_header
    if features and is_matched:
        return alignment.align_columns(view, features, study.notes)
    if len(view.columns) != width:
        raise DataError(
            f"The view '{view.name}' has shape {view.values.shape}, but the model was trained on "
            f"{width:,} columns, and they cannot be matched by name. Check "
            f"{view.format_key('orientation')} and its id_column."
        )
    return get_numeric_block(view, view.columns)


def _read_annotations(samples: Samples, signature: InputSignature) -> dict[str, Any]:
    """Find the labels, groups and batches where training had them. None of them is required."""
    study, annotations = samples.study, dict[str, Any]()
    features = {c for c in signature.list_variables() if is_named(c, labels.LABEL_COLUMN)}
    for view in samples.views:  # A feature that is named like labels stays a feature.
        named = features.intersection(view.columns)
        study.schema[view.name].columns |= dict.fromkeys(named, "feature")
    for role in ANNOTATION_ROLES:
        if role in signature.annotations and not study.has_column_role(role):
            with suppress(DataError):
                labels.assign_named_column(study, signature.annotations[role], role)
    for role, key in {"group": "groups", "batch": "batch", "label": "labels"}.items():
        try:
            if role != "label":
                annotations[key] = samples.read_values(role)
                continue
            if not study.has_column_role(role):
                labels.infer_label_column(study, allows_unnamed=False)
            if annotation := collect_annotation(study, role):
                annotations[key], annotations["classes"] = samples.read_labels(annotation)
        except DataError as error:
            study.notes.append(f"Read no {key}: {error}")
    return annotations
