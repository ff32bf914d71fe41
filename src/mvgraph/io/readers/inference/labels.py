"""Which table and column hold the labels, the groups and the batches."""

import numpy as np
import pandas as pd

from mvgraph.data.labels import is_indicator
from mvgraph.errors import DataError
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.names import (
    INDEX_LIST,
    LABEL,
    NON_LABEL,
    SAMPLE,
    has_word,
    is_id_name,
    is_named,
    match_name,
    normalize_name,
    split_part,
)
from mvgraph.io.readers.schema import IGNORED, TableSchema
from mvgraph.io.readers.selection import SETTING_OF_ROLE
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table, is_whole

LABEL_COLUMN = rf"{LABEL}|celltype"
MEASUREMENT = r"age|year|month|day|time|duration|weight|height|score|count|price|income|bmi"
MAX_UNNAMED_CLASS_COUNT = 50
# More distinct integers than this may be a measurement, if named so or twice as many.
MAX_UNCHECKED_CLASS_COUNT = 10


def is_label_table(table: Table, schema: TableSchema) -> bool:
    """Tell whether a table is named like labels. A matrix of measurements called Y is a view."""
    name = split_part(table.name)[0]
    if not is_named(name, LABEL):
        return has_word(name, "label")
    columns = [column for column in table.columns if column != schema.id_column]
    return len(columns) < 2 or has_word(name, "label") or has_classes(table, columns[-1])


def may_hold_labels(table: Table, schema: TableSchema, query: str | None) -> bool:
    if schema.role == "labels" or schema.get_columns("label") or is_label_table(table, schema):
        return True
    if query is not None:
        return normalize_name(query) in map(normalize_name, [table.name, *table.columns])
    return _find_named_column(table, schema) is not None


def has_classes(table: Table, column: str) -> bool:
    """Tell labels from a measurement, or the y of coordinates, that has a name like theirs."""
    is_coordinate = normalize_name(column) == "y" and "x" in map(normalize_name, table.columns)
    return not is_coordinate and is_whole(table.get_numbers(column))


def assign_named_column(study: Study, query: str, role: str) -> None:
    """Give `role` to the column, or the table, that the user named."""
    key, tables = normalize_name(query), study.get_sample_tables()
    tables.sort(key=lambda table: not is_label_table(table, study.schema[table.name]))
    named = [table for table in tables if not table.is_matrix]
    matches = [
        (table.name, column)
        for table in named
        for column in ([query] if query in table.column_index else table.columns)
        if normalize_name(column) == key
    ]
    if matches:
        _assign_columns(study, matches, role)
    elif names := match_name(query, [table.name for table in tables]):
        _assign_table(study, [study.tables[name] for name in names], role)
    else:
        named.sort(key=lambda table: len(table.columns))
        choices = [table.name for table in tables] + [c for t in named for c in t.columns if c]
        raise DataError(
            f"{SETTING_OF_ROLE[role]} names '{query}', which is no table or column. "
            f"Choose from {format_names(dict.fromkeys(choices), limit=40)}."
        )


def infer_label_column(study: Study, allows_unnamed: bool = True) -> None:
    """Give the role 'label' to a table or column named like labels, or to a lone class vector."""
    schema = study.schema
    named = [table for table in study.get_tables(None) if is_label_table(table, schema[table.name])]
    tables = study.get_tables("labels") or [t for t in named if is_named(t.name, LABEL)] or named
    matches = [
        (table.name, column)
        for table in study.get_tables(None, "view", "metadata")
        if not tables and (column := _find_named_column(table, schema[table.name]))
    ]
    if not (tables or matches) and allows_unnamed:
        tables = [study.tables[name] for name in find_class_vectors(study)]
    if tables:
        _assign_table(study, tables, "label")
    elif matches:
        _assign_columns(study, [match for match in matches if match[1] == matches[0][1]], "label")


def find_class_vectors(study: Study) -> list[str]:
    """Return the tables that are one column of classes, if there are wider tables too."""
    vectors = []
    for table in study.get_tables(None):
        column, *others = study.get_value_columns(table) or [""]
        if others or not column or column in study.schema[table.name].columns:
            continue
        class_count = len(set(table.get_text(column)) - {""})
        is_few = 1 < class_count <= min(len(table) / 2, MAX_UNNAMED_CLASS_COUNT)
        is_code = table.is_integer(column) and not (table.get_numbers(column) > class_count).any()
        name = f"{table.name} {column}"
        if is_few and (is_code or table.is_text(column)) and not has_word(name, NON_LABEL):
            vectors.append(table.name)
    has_views = any(len(study.get_value_columns(t)) > 1 for t in study.get_tables(None, "view"))
    return vectors if has_views else []


def note_candidates(study: Study) -> None:
    """Name the metadata columns that could be the labels, where none is named like them."""
    candidates = [
        column
        for table in study.get_tables("metadata")
        for column in filter(table.is_text, table.kinds)
        if not has_word(column, NON_LABEL)
        and 1 < len(set(table.get_text(column))) <= min(len(table) / 2, MAX_UNNAMED_CLASS_COUNT)
    ]
    if candidates:
        study.notes.append(f"Found no labels. data.labels could be {format_names(candidates, 10)}.")


def check_discrete(study: Study) -> None:
    """Refuse labels such as ages. Class codes start near 0, or else each one repeats."""
    for table in study.tables.values():
        columns = study.schema[table.name].get_columns("label")
        if len(columns) != 1 or not table.is_integer(column := columns[0]):
            continue
        numbers, name = table.get_numbers(column), column if table.has_header else table.name
        values, counts = np.unique(numbers[numbers >= 0], return_counts=True)
        if len(values) <= MAX_UNCHECKED_CLASS_COUNT:
            continue
        is_scattered = len(values) > 2 * MAX_UNCHECKED_CLASS_COUNT and values[0] > 1
        is_scattered = is_scattered and counts.min() < counts.max() / 2
        is_dense = values[-1] - values[0] < 2 * len(values)
        if has_word(name, MEASUREMENT) or (is_scattered and (is_dense or np.median(counts) < 3)):
            raise DataError(
                f"{table.source}: the labels in '{name}' are continuous values, with "
                f"{len(values):,} distinct numbers from {values[0]:g} to {values[-1]:g}. Name "
                f"other labels with data.labels, or set {table.format_key(f'columns.{column}')} "
                "to 'label' if they are classes."
            )


def _assign_columns(study: Study, matches: list[tuple[str, str]], role: str) -> None:
    """Use the first match, or all that are metadata, since each modality lists only its cells."""
    is_metadata = study.schema[matches[0][0]].role == "metadata"
    for index, (name, column) in enumerate(matches):
        entry = study.schema[name]
        if not index or (is_metadata and entry.role == "metadata"):
            entry.columns[column] = role
        elif role != "label":
            entry.columns.setdefault(column, f"{IGNORED}: copy of the {role}")


def _assign_table(study: Study, tables: list[Table], role: str) -> None:
    """Use the first of several tables only if the others put its samples in the same classes."""
    setting = SETTING_OF_ROLE[role]
    columns = {table: _choose_columns(study, table, setting) for table in tables}

    def get_values(table: Table) -> pd.Series:
        return pd.Series(list(zip(*map(table.get_text, columns[table]), strict=True)), table.ids)

    first, *others = tables
    for other in others:
        pairs = pd.concat(map(get_values, (first, other)), axis=1, join="inner")
        is_recoding = all(values.is_unique for _, values in pairs.drop_duplicates().items())
        if len(pairs) < len(other) or not is_recoding:
            raise DataError(
                f"Any of {format_names(table.name for table in tables)} could be the {role}s. "
                f"Name one with {setting}, or set it to false for none."
            )
        study.schema[other.name].set_defaults(role=IGNORED, reason=f"copy of the {role}s")
    study.schema[first.name].columns |= dict.fromkeys(columns[first], role)
    study.schema[first.name].set_defaults(role="labels" if role == "label" else "metadata")


def _choose_columns(study: Study, table: Table, setting: str) -> list[str]:
    """Return a table's one column of values, or all of them if they are one-hot."""
    entry = study.schema[table.name]
    columns = [c for c in study.get_value_columns(table) if c not in entry.columns]
    if table.is_matrix:
        return columns
    columns = [c for c in columns if not is_named(c, f"{INDEX_LIST}|{SAMPLE}|")] or columns
    if len(columns) == 1 or (columns and is_indicator(table.get_matrix(columns))):
        return columns
    named = [column for column in columns if has_word(column, LABEL) and not is_id_name(column)]
    if column := _find_named_column(table, entry) or (named[0] if len(named) == 1 else None):
        return [column]
    raise DataError(
        f"{table.source} has the columns {format_names(columns, limit=10) or 'none'} beside its "
        f"ids. Name one with {setting}."
    )


def _find_named_column(table: Table, schema: TableSchema) -> str | None:
    columns = [] if table.is_matrix else [c for c in table.columns if is_named(c, LABEL_COLUMN)]
    columns = [c for c in columns if c not in schema.columns and has_classes(table, c)]
    return min(columns, key=lambda column: not has_word(column, "label"), default=None)
