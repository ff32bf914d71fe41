"""The labels, groups and batches of a study, read from the columns that its schema names."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mvgraph.data.container import UNLABELLED
from mvgraph.data.labels import ONLY_BLANKS, encode_labels
from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import MISSING_MARKERS
from mvgraph.io.readers.ids import ABSENT
from mvgraph.io.readers.messages import format_names, report_failures
from mvgraph.io.readers.schema import IGNORED, StudySchema
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table, format_cells

UNKNOWN_CLASS = (
    r"un(known|assigned|annotated|classified|determined)|not? ?(known|label\w*)|missing|tbd"
)


@dataclass
class Annotation:
    """One value per row of `table`, or per id where several tables were merged.

    Attributes
    ----------
    values : array of shape (n_rows,), or a one-hot array or frame of shape (n_rows, n_classes)
    """

    name: str
    table: Table
    values: Any
    ids: list[str] | None


def collect_annotation(study: Study, role: str) -> Annotation | None:
    """Return the column with this role, merged by id if several tables have one."""
    schema = study.schema
    found = [
        _read_annotation(table, columns, schema)
        for name, table in study.tables.items()
        if (columns := schema[name].get_columns(role)) and schema[name].role != IGNORED
    ]
    if len(found) < 2:
        return found[0] if found else None
    remedy = f"Keep the role '{role}' in the schema key columns of only one of them."
    names = format_names(annotation.table.name for annotation in found)
    if any(annotation.ids is None or annotation.values.ndim > 1 for annotation in found):
        raise DataError(f"{names} each have a {role} column. {remedy}")
    merged = pd.concat([pd.Series(format_cells(a.values), a.ids, object) for a in found])
    is_filled = ~merged.str.casefold().isin(MISSING_MARKERS).to_numpy()
    if (conflicts := merged[is_filled].groupby(level=0).nunique() > 1).any():
        raise DataError(f"{names} give '{conflicts.idxmax()}' different {role}s. {remedy}")
    values = pd.Series(np.concatenate([a.values.astype(object) for a in found]), merged.index)
    values = values.iloc[np.argsort(~is_filled, kind="stable")]
    values = values[~values.index.duplicated()]
    return Annotation(found[0].name, found[0].table, values.to_numpy(), values.index.tolist())


def _read_annotation(table: Table, columns: list[str], schema: StudySchema) -> Annotation:
    name = columns[0] if table.has_header else table.name
    if len(columns) > 1:
        if any(map(table.is_text, columns)):
            raise DataError(
                f"{format_names(columns)} have the same role in {table.format_key('columns')}, "
                "and are not one-hot. Keep the role for one of them."
            )
        values = table.get_matrix(columns, as_dense=True)
        values = pd.DataFrame(values, columns=columns) if table.has_header else values
        return Annotation(table.name, table, values, table.ids)
    if table.values.dtype.kind in "SU" and schema[table.name].file:  # a .npy file of text
        cells = pd.DataFrame({columns[0]: table.get_text(columns[0])})
        table = replace(Table.from_frame(cells, table.name, table.source), ids=table.ids)
    elif table.is_matrix:
        return Annotation(name, table, table.get_matrix(columns, as_dense=True).ravel(), table.ids)
    (column,) = columns
    text, numbers = np.array(table.get_text(column), dtype=object), table.get_numbers(column)
    if schema.unlabelled != ONLY_BLANKS:
        # Whether a word such as 'NA' is a class is for `encode_labels` to say.
        entry = schema[table.name]
        own = (entry.column_missing_values or {}).get(column, [])
        markers = format_cells([*(entry.missing_values or []), *np.ravel(own).tolist()])
        text[pd.Index(text).isin([m for m in markers if m.casefold() not in MISSING_MARKERS])] = ""
    # Numbers are classes as numbers, unless that would merge '01' with '1', or '1.10' with '1.1'.
    pattern = r"0\d|[tf]|.*%" + (r"|.*[.,]\d+0$" if (numbers > np.floor(numbers)).any() else "")
    is_spelled = any(re.match(pattern, cell, re.IGNORECASE) for cell in set(text))
    if table.get_mask(column).any() or is_spelled or (np.abs(numbers) > 2**53).any():
        return Annotation(name, table, text, table.ids)
    return Annotation(name, table, np.where(np.isnan(numbers), text, numbers), table.ids)


def encode_annotation(
    annotation: Annotation, rows: np.ndarray | None, unlabelled: Any, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes' codes for `rows` (all for None, -1 for `ABSENT`), and the classes."""
    rows = np.arange(len(annotation.values)) if rows is None else rows
    is_listed = rows != ABSENT
    values = annotation.values.take(rows[is_listed], axis=0)
    with report_failures(annotation.table.source):
        codes, classes = encode_labels(values, unlabelled, notes)
        if unlabelled is None:
            _check_unknown_class(codes, classes)
    labels = np.full(len(rows), UNLABELLED)
    labels[is_listed] = codes
    return labels, classes


def _check_unknown_class(codes: np.ndarray, classes: np.ndarray) -> None:
    counts = np.bincount(codes[codes != UNLABELLED], minlength=1)
    if len(classes) < 2 or counts.max() == np.sort(counts)[-2]:
        return
    if re.fullmatch(UNKNOWN_CLASS, name := str(classes[counts.argmax()]), re.IGNORECASE):
        raise DataError(
            f"The most frequent label is '{name}'. Set data.unlabelled to '{name}' if it marks "
            f"unlabelled samples, or to '{ONLY_BLANKS}' if it is a class."
        )
