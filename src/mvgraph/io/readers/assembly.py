"""From tables and a complete schema to `MultiViewData`. Nothing here is inferred."""

from collections import defaultdict

import numpy as np
import pandas as pd

from mvgraph.data.container import MultiViewData
from mvgraph.data.labels import UNLABELLED_WORDS, get_category_key
from mvgraph.data.matrices import Matrix, dense
from mvgraph.errors import DataError
from mvgraph.io.readers.annotations import Annotation, collect_annotation, encode_annotation
from mvgraph.io.readers.encoding import encode_features, get_feature_columns, store_view
from mvgraph.io.readers.graphs import Edges, list_nodes, read_graph
from mvgraph.io.readers.ids import (
    ABSENT,
    check_ids,
    check_overlap,
    check_row_count,
    create_no_ids_error,
    find_indices,
    join_ids,
    respell_ids,
)
from mvgraph.io.readers.messages import Caution, format_count, format_key, format_names
from mvgraph.io.readers.names import has_digit, sort_names
from mvgraph.io.readers.schema import IGNORED, TableSchema
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table, format_cells


class Samples:
    """The samples of a study's views, to which its other tables are aligned.

    Attributes
    ----------
    views : list of Table
        With their ids spelled alike.
    ids : list of str
        In order of appearance. Row numbers if the views have no ids, and empty without views.
    """

    def __init__(self, study: Study, views: list[Table]) -> None:
        self.study, self.schema, self.notes = study, study.schema, study.notes
        self.views, self.ids = join_ids(views, study.schema.id_matching, study.notes)
        self.has_ids = any(view.ids for view in views)

    def get_names(self) -> np.ndarray:
        """Return the ids, or those of a table with the role 'ids' if the views have none."""
        names = self.ids
        for table in [] if self.has_ids else self.study.get_tables("ids"):
            check_row_count(table, len(names), "the data")
            check_ids(table, names := table.get_text(table.columns[0]))
        return np.array(names, dtype=str)

    def build_view(self, view: Table, matrix: Matrix) -> Matrix:
        """Order a view's encoded features by `ids`, and apply its placeholder and masks."""
        entry, own_ids = self.schema[view.name], view.ids or self.ids
        is_absent = np.zeros(len(view), dtype=bool)
        if entry.placeholder is not None and entry.placeholder is not False:
            features = view.get_matrix(get_feature_columns(view, entry), as_dense=True)
            is_absent = (features == entry.placeholder).all(axis=1)
        if is_absent.any():
            self.notes.append(
                f"'{view.name}': took {format_count(is_absent.sum(), 'row')} of "
                f"{entry.placeholder:g} as not measured. To keep such rows, set "
                f"{view.format_key('placeholder')} to false."
            )
        for mask in self.study.get_tables("mask"):
            masked = self.schema[mask.name].masked_views or []
            if view.name not in masked:
                continue
            present_value = int(self.schema[mask.name].present_value != 0)
            entries = mask.get_matrix(self.study.get_value_columns(mask), as_dense=True)
            # A sample that the mask does not list keeps its values.
            is_missing = np.pad((entries == 1) != present_value, ((0, 1), (0, 0)))
            is_missing = is_missing[find_indices(own_ids, mask.ids or self.ids)]
            if is_missing.shape[1] == len(masked):
                is_absent |= is_missing[:, masked.index(view.name)]
            else:
                matrix = np.where(is_missing, np.nan, dense(matrix))
            self.notes.append(
                f"'{view.name}': applied the mask '{mask.name}', with {present_value} for present."
            )
        rows = find_indices(self.ids, own_ids)
        return store_view(matrix, view.name, np.where(is_absent[rows], ABSENT, rows))

    def build_graph(self, table: Table, graph: Edges | Matrix) -> Matrix:
        if not isinstance(graph, Edges):
            orders = {tuple(view.ids or []) for view in self.views if len(view) == len(self.ids)}
            if self.has_ids and orders != {tuple(self.ids)}:
                raise DataError(
                    f"{table.source} has no ids, and the views list their samples in different "
                    f"orders. Set {table.format_key('ids_from')} to the view that it follows."
                )
            if self.has_ids:
                self.notes.append(f"'{table.name}' has no ids, so it follows the views' rows.")
            return graph
        edges = graph.respell(self.ids, table.source, self.schema.id_matching)
        unknown = format_names(sorted(set(edges.nodes).difference(self.ids)))
        if unknown and self.views and not self.has_ids:
            raise DataError(
                f"{table.source} has an edge to sample {unknown}, but the views have "
                f"{len(self.ids):,} rows and no ids. Set {table.format_key('first_index')}, or "
                "the views' id_column."
            )
        check_overlap(table, set(edges.nodes), set(self.ids))
        if unknown:
            if (unknown_count := edges.count_unknown(self.ids)) == len(edges.weights):
                raise DataError(
                    f"{table.source} has no edge between two samples: it names {unknown}. Check "
                    f"the source and target in {table.format_key('columns')}, or set its role."
                )
            count = format_count(unknown_count, "edge")
            self.notes.append(f"'{table.name}': dropped {count} of {unknown}, in no view.")
        return edges.to_matrix(self.ids, self.ids)

    def read_labels(self, annotation: Annotation) -> tuple[np.ndarray, np.ndarray]:
        """Return each sample's class code, and the classes."""
        rows = self._find_rows(annotation, self.notes)
        return encode_annotation(annotation, rows, self.schema.unlabelled, self.notes)

    def read_values(self, role: str) -> np.ndarray | None:
        """Return each sample's group or batch, as text."""
        if not (annotation := collect_annotation(self.study, role)):
            return None
        if annotation.values.ndim > 1:
            raise DataError(f"{annotation.table.source} has several {role} columns. Name one.")
        cells = np.array([*format_cells(annotation.values), ""], dtype=object)
        cells = cells[self._find_rows(annotation, notes=[])]
        markers = [cell for cell in set(cells) if get_category_key(cell) in UNLABELLED_WORDS]
        if len(rows := np.flatnonzero(pd.Index(cells).isin(markers))):
            outcome = "each is a group of its own" if role == "group" else "they form one batch"
            count = format_count(len(rows), "sample")
            self.notes.append(Caution(f"'{annotation.name}' is blank for {count}, so {outcome}."))
            cells[rows] = [f"({self.ids[row] if role == 'group' else 'blank'})" for row in rows]
        return cells.astype(str)

    def compare_views(self, labelled_ids: list[str]) -> None:
        """Refuse a view that is about other samples, and name ids that may be no samples at all."""
        for view in self.views if len(self.views) > 1 else []:
            known = {name for other in self.views if other is not view for name in other.ids or []}
            check_overlap(view, set(view.ids or []), known)
            if own := set(view.ids or []).difference(known, labelled_ids):
                names = format_names(sorted(own, key=lambda name: (has_digit(name), name)))
                self.notes.append(f"Only '{view.name}' has the sample {names}.")

    def _find_rows(self, annotation: Annotation, notes: list[str]) -> np.ndarray:
        """Return the annotation's row for each sample, or `ABSENT`."""
        table = annotation.table
        if annotation.ids is None:
            if self.has_ids:
                raise create_no_ids_error(table, self.views[0])
            check_row_count(table, len(self.ids), "the data")
            return np.arange(len(self.ids))
        listed = respell_ids(annotation.ids, self.ids, table.source, self.schema.id_matching)
        if listed != self.ids and (unknown := sorted(set(listed).difference(self.ids))):
            if self.views and not self.has_ids:
                raise create_no_ids_error(self.views[0], table)
            check_overlap(table, set(listed), set(self.ids))
            count = format_count(len(unknown), "row")
            notes.append(f"'{table.name}': dropped {count} with no data: {format_names(unknown)}.")
        return find_indices(self.ids, listed)


def assemble_study(study: Study) -> MultiViewData:
    schema, notes = study.schema, study.notes
    note_ignored_tables(study)
    for table in study.get_tables("view", "graph", "metadata"):
        note_ignored_columns(table.name, schema[table.name], notes)
    samples = Samples(study, study.get_tables("view"))
    labels = collect_annotation(study, "label")
    samples.compare_views((labels and labels.ids) or [])
    graphs = {t: read_graph(t, schema[t.name], notes) for t in study.get_tables("graph")}
    samples.ids = samples.ids or list_nodes(list(graphs.values()), known=[])
    if not samples.ids:
        raise DataError(f"No table is a view or a graph. {' '.join(notes)}")

    views, columns = [], []
    for view in samples.views:
        matrix, names = encode_features(view, schema[view.name], notes)
        views.append(samples.build_view(view, matrix))
        columns.append(names if view.has_header or not view.is_matrix else None)
    data = MultiViewData(
        views=views,
        graphs=[samples.build_graph(table, graph) for table, graph in graphs.items()],
        ids=samples.get_names(),
        view_names=[view.name for view in samples.views],
        graph_names=[table.name for table in graphs],
        columns=columns,
        notes=notes,
        groups=samples.read_values("group"),
        batch=samples.read_values("batch"),
        schema=schema.to_dict(),
    )
    if labels:
        data.labels, data.classes = samples.read_labels(labels)
    if not views or (has_data := data.has_data()).all():
        return data
    count, dropped = format_count((~has_data).sum(), "sample"), format_names(data.ids[~has_data])
    notes.append(f"Dropped {count} with no value in any view: {dropped}.")
    return data.take(np.flatnonzero(has_data))


def note_ignored_tables(study: Study) -> None:
    by_reason = defaultdict(list)
    for name, entry in study.schema.tables.items():
        if entry.role == IGNORED:
            by_reason[f": {entry.reason}" if entry.reason else ""].append(name)
    for reason, names in by_reason.items():
        study.notes.append(f"Ignored {format_names(sort_names(names), limit=10)}{reason}.")


def note_ignored_columns(name: str, schema: TableSchema, notes: list[str]) -> None:
    by_reason = defaultdict(list)
    for column, role in schema.columns.items():
        if role.startswith(IGNORED):
            by_reason[role.removeprefix(IGNORED)].append(column)
    for reason, columns in by_reason.items():
        key = format_key(name, "columns")
        remedy = f" To use one, set it to 'feature' in {key}." if schema.role != "graph" else ""
        notes.append(Caution(f"'{name}': ignored {format_names(columns)}{reason}.{remedy}"))
