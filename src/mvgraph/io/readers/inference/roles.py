"""The role of every table and column of a study."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mvgraph.data.container import UNLABELLED
from mvgraph.errors import DataError
from mvgraph.io.readers.annotations import Annotation, collect_annotation, encode_annotation
from mvgraph.io.readers.encoding import get_feature_columns
from mvgraph.io.readers.ids import find_indices, has_overlap, respell_ids
from mvgraph.io.readers.inference import labels, missing, tables
from mvgraph.io.readers.inference.columns import METADATA, infer_column_roles, is_metadata
from mvgraph.io.readers.inference.graphs import infer_first_index, infer_graph
from mvgraph.io.readers.inference.variables import infer_variables
from mvgraph.io.readers.names import SAMPLE, is_named
from mvgraph.io.readers.reshaping import check_columns, mask_missing_values
from mvgraph.io.readers.schema import ANNOTATION_ROLES, FEATURE_ROLES, IGNORED
from mvgraph.io.readers.selection import Selection
from mvgraph.io.readers.sources import find_array_file
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table

# A wider view lists only the columns that are not plain features.
MAX_LISTED_COLUMN_COUNT = 1000


def infer_study(study: Study, data: Any, selection: Selection) -> None:
    """Complete the study's schema, and read the tables that it describes."""
    schema = study.schema
    selection.clear_overridden(schema)
    array_file = find_array_file(data) if isinstance(data, Path) else None
    if array_file:
        infer_variables(study, array_file, selection)
    else:
        sources = tables.read_tables(study, data, selection.get_queries())
        tables.infer_structure(study, selection)
        tables.identify_samples(study, sources, selection)
        selection.assign_roles(list(study.tables), schema)
    for table in study.get_tables(None, "view", "labels", "metadata"):
        check_columns(table, list(schema[table.name].columns), "columns")
        missing.infer_missing_values(table, schema[table.name])
        study.tables[table.name] = mask_missing_values(table, schema[table.name], study.notes)
    if not array_file:
        _infer_table_roles(study, selection)
    selection.ignore_unselected(schema)
    _infer_view_columns(study)
    missing.infer_placeholders(study)

    views = study.get_tables("view")
    for graph in study.get_tables("graph"):
        infer_graph(graph, schema[graph.name], study.notes)
        if views and not any(view.ids for view in views):
            # MATLAB counts from 1, but a .mat file that Python wrote counts from 0.
            is_matlab = array_file and array_file.suffix == ".mat" and graph.name != "edge_index"
            infer_first_index(graph, schema[graph.name], len(views[0]), bool(is_matlab))


def _infer_table_roles(study: Study, selection: Selection) -> None:
    schema = study.schema
    for table in study.get_sample_tables():
        entry, first = schema[table.name], table.columns[0] if table.columns else ""
        if entry.role == "metadata" and entry.get_columns(*FEATURE_ROLES):
            entry.role = "view"
            entry.columns = dict.fromkeys(study.get_value_columns(table), IGNORED) | entry.columns
        elif entry.role == "view":
            entry.columns = {c: role for c, role in entry.columns.items() if role != METADATA}
        elif table.columns == [first] and table.ids is None and is_named(table.name, SAMPLE):
            is_distinct = len(set(table.get_text(first))) == len(table)
            entry.set_defaults(role="ids" if is_distinct and len(study.tables) > 1 else None)

    vectors = labels.find_class_vectors(study)
    is_label_given = study.has_column_role("label")
    for role, query in selection.get_column_queries().items():
        labels.assign_named_column(study, query, role)
    if selection.labels is False:
        with suppress(DataError):
            labels.infer_label_column(study)
        for entry in schema.tables.values():
            entry.columns |= dict.fromkeys(entry.get_columns("label"), f"{IGNORED}: labels")
    elif not is_label_given:
        if selection.labels is None:
            labels.infer_label_column(study)
        labels.check_discrete(study)
    missing.infer_masks(study)

    # A lone column of classes is a covariate only beside labels that are named as such.
    unnamed = [n for n in vectors if not labels.is_label_table(study.tables[n], schema[n])]
    if selection.labels is not False and not any(schema[n].get_columns("label") for n in unnamed):
        vectors = []
    for table in study.get_tables(None):
        schema[table.name].role, schema[table.name].reason = _choose_role(table, study, vectors)
    if selection.labels is None and not study.has_column_role("label"):
        labels.note_candidates(study)


def _choose_role(table: Table, study: Study, rival_labels: list[str]) -> tuple[str, str | None]:
    entry = study.schema[table.name]
    others = [other for other in study.get_tables(None, "view") if other is not table]
    is_label_table = labels.is_label_table(table, entry)
    annotated = set(entry.get_columns(*ANNOTATION_ROLES))
    if annotated >= set(study.get_value_columns(table)) or (is_label_table and annotated):
        return "labels" if entry.get_columns("label") else "metadata", None
    if is_label_table or table.name in rival_labels:
        return IGNORED, "other labels"
    if any(_describes_features(table, other) for other in others):
        return IGNORED, "describes features, not samples"
    if others and not entry.get_columns(*FEATURE_ROLES) and is_metadata(table, entry):
        return "metadata", None
    return "view", None


def _describes_features(table: Table, view: Table) -> bool:
    if not (table.ids and view.has_header and len(view.columns) > len(table.columns)):
        return False
    ids = set(table.ids)
    return has_overlap(ids, set(view.columns), 0.9) and ids.isdisjoint(view.ids or [])


def _infer_view_columns(study: Study) -> None:
    annotation = collect_annotation(study, "label")
    unlabelled, label_name = study.schema.unlabelled, annotation.name if annotation else ""
    codes = encode_annotation(annotation, None, unlabelled, [])[0] if annotation else np.empty(0)
    for view in study.get_tables("view"):
        entry = study.schema[view.name]
        view_codes = _align_codes(codes, annotation, view) if annotation else None
        infer_column_roles(view, entry, view_codes, label_name, study.notes)
        if not get_feature_columns(view, entry):
            entry.role, entry.reason = "metadata", "no column is a feature"
        if len(entry.columns) > MAX_LISTED_COLUMN_COUNT:
            entry.columns = {c: role for c, role in entry.columns.items() if role != "feature"}
    for table in study.get_tables("metadata", "labels"):
        for column in [] if table.is_matrix else study.get_value_columns(table):
            study.schema[table.name].columns.setdefault(column, METADATA)


def _align_codes(codes: np.ndarray, annotation: Annotation, view: Table) -> np.ndarray | None:
    """Return the class code of each row of a view. Assembly reports rows that do not match."""
    if annotation.ids is None:
        return codes if len(codes) == len(view) else None
    ids = view.ids or list(map(str, range(len(view))))
    ids = respell_ids(ids, annotation.ids, view.source, "loose")
    return np.append(codes, UNLABELLED)[find_indices(ids, annotation.ids)]
