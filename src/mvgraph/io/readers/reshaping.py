"""Bringing a table to one row per sample, as its schema says."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mvgraph.data.matrices import dense, join
from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import parse_cells
from mvgraph.io.readers.ids import check_ids, find_indices, is_row_numbering
from mvgraph.io.readers.limits import check_shape
from mvgraph.io.readers.messages import Caution, format_count, format_names
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.table import (
    Table,
    deduplicate_names,
    format_cells,
    get_entries,
    take_columns,
    to_arrow,
)


def check_columns(table: Table, columns: list[str | None], key: str) -> None:
    if unknown := [c for c in columns if isinstance(c, str) and c not in table.column_index]:
        raise DataError(
            f"{table.source} has no column {format_names(unknown)}, which {table.format_key(key)} "
            f"names. It has {format_names(table.columns, 10)}. A key that you omit is inferred."
        )


def skip_rows(table: Table, schema: TableSchema, notes: list[str]) -> Table:
    if not schema.skip_rows:
        return table
    first_cells = np.array(table.get_text(table.columns[0]), dtype=object)
    is_skipped = np.isin(table.lines, [row for row in schema.skip_rows if isinstance(row, int)])
    is_skipped |= pd.Index(first_cells).isin([r for r in schema.skip_rows if isinstance(r, str)])
    known = {*table.lines[is_skipped].tolist(), *first_cells[is_skipped]}
    if unknown := [row for row in schema.skip_rows if row not in known]:
        problem = f"lists {format_names(unknown)}, which is no row's line number or first cell"
        notes.append(Caution(f"'{table.name}': {table.format_key('skip_rows')} {problem}."))
    if is_skipped.any():
        notes.append(
            f"'{table.name}': skipped {format_count(is_skipped.sum(), 'row')} "
            f"({format_names(first_cells[is_skipped])}), as {table.format_key('skip_rows')} says."
        )
    return table.take(np.flatnonzero(~is_skipped))


def orient_table(table: Table, schema: TableSchema, notes: list[str]) -> Table:
    """Apply the keys orientation, id_column, skip_columns and duplicate_ids."""
    check_columns(table, [schema.id_column], "id_column")
    if schema.orientation == "columns":
        table = _transpose_table(table, schema, notes)
    elif isinstance(schema.id_column, str):
        table = replace(table, ids=table.get_text(schema.id_column))
    elif schema.id_column is False:
        table = replace(table, ids=None)
    if table.ids and schema.duplicate_ids:
        is_repeat = pd.Index(table.ids).duplicated()
        notes.append(f"'{table.name}': skipped {format_count(is_repeat.sum(), 'duplicate id')}.")
        table = table.take(np.flatnonzero(~is_repeat))
    check_ids(table, table.ids or [])
    return table


def _transpose_table(table: Table, schema: TableSchema, notes: list[str]) -> Table:
    check_columns(table, list(schema.skip_columns or []), "skip_columns")
    excluded = {schema.id_column, *(schema.skip_columns or [])}
    samples = [column for column in table.columns if column not in excluded]
    notes.append(f"'{table.name}' has its samples in columns, and was transposed.")
    if schema.skip_columns:
        notes.append(f"'{table.name}': ignored {format_names(schema.skip_columns)}: not samples.")
    names = [f"row {index + 1}" for index in range(len(table))]
    if has_names := isinstance(schema.id_column, str):
        names = table.get_text(schema.id_column)
    result = Table.from_matrix(table.get_matrix(samples).T, table.name, table.source, None, names)
    result.lines = np.array([table.column_index[sample] + 1 for sample in samples])
    result.unit, result.is_matrix = "column", table.is_matrix
    result.has_header = has_names or not table.is_matrix
    if table.has_header:  # `deduplicate_names` has numbered any repeated id.
        repeats = {f"{column} (2)": column for column in table.columns}
        result.ids = [repeats.get(sample, sample) for sample in samples]
    if not table.kinds.keys().isdisjoint(samples):
        plain = np.zeros(len(table), np.int8)
        kinds = np.array([table.kinds.get(sample, plain) for sample in samples])
        rows = np.flatnonzero(kinds.any(axis=0))
        subset = table.take(rows)
        for row, cells in zip(rows, zip(*map(subset.get_text, samples), strict=True), strict=True):
            result.text[result.columns[row]] = to_arrow(cells)
            result.kinds[result.columns[row]] = kinds[:, row]
    return result


def pivot_table(table: Table, schema: TableSchema, notes: list[str]) -> dict[str, Table]:
    """Return the views of a long table, and its other columns with one row per sample."""
    keys = {key: getattr(schema, key) for key in ("id_column", "feature_column", "value_column")}
    for key, column in {**keys, "view_column": schema.view_column}.items():
        if key in keys and not isinstance(column, str):
            raise DataError(f"{table.source} is in long format. Set {table.format_key(key)}.")
        check_columns(table, [column], key)
    id_column, feature_column, value_column = keys.values()
    rows, ids = pd.factorize(np.array(table.get_text(id_column), dtype=object))
    features = np.array(table.get_text(feature_column), dtype=object)
    views = table.get_text(schema.view_column) if schema.view_column else [table.name] * len(table)
    tables = {}
    for name, records in pd.Series(views).groupby(views).indices.items():
        cells = table.select([value_column]).take(records)
        tables[name] = _pivot_view(cells, rows[records], ids, features[records], name, schema)
    notes.append(f"'{table.name}' is in long format, and was pivoted to {format_names(tables)}.")

    _, first_rows = np.unique(rows, return_index=True)
    others = [c for c in table.columns if c not in (*keys.values(), schema.view_column)]
    texts = {column: np.array(table.get_text(column), dtype=object) for column in others}
    constant = [c for c, cells in texts.items() if (cells == cells[first_rows][rows]).all()]
    if varying := [column for column in others if column not in constant]:
        notes.append(f"'{table.name}': ignored {format_names(varying)}: varies within a sample.")
    if constant:
        samples = table.select(constant).take(first_rows)
        name = f"{table.name}.metadata"
        tables[name] = replace(samples, name=name, ids=ids.tolist())
    return tables


def _pivot_view(
    cells: Table,
    rows: np.ndarray,
    ids: np.ndarray,
    features: np.ndarray,
    name: str,
    schema: TableSchema,
) -> Table:
    (rows, samples), (columns, names) = pd.factorize(rows), pd.factorize(features)
    check_shape((len(samples), len(names)))
    is_repeat = pd.Index(rows * len(names) + columns).duplicated()
    if is_repeat.any() and not schema.duplicate_ids:
        first = int(is_repeat.argmax())
        raise DataError(
            f"{cells.source}, {cells.unit} {cells.lines[first]} repeats '{features[first]}' for "
            f"'{ids[samples[rows[first]]]}'. Set {cells.format_key('view_column')}, or its "
            "duplicate_ids to 'first'."
        )
    records = np.full((len(samples), len(names)), len(cells))  # indexes an appended blank cell
    records[rows[~is_repeat], columns[~is_repeat]] = np.flatnonzero(~is_repeat)
    values = np.append(cells.values, np.nan)[records]
    view = Table.from_matrix(values, name, cells.source, ids[samples], names)
    view.is_matrix, view.unit = False, "sample"
    for column, kinds in cells.kinds.items():
        text, kinds = np.array([*cells.get_text(column), ""], dtype=object), np.append(kinds, 0)
        for index in np.flatnonzero(kinds[records].any(axis=0)):
            view.text[view.columns[index]] = to_arrow(text[records[:, index]])
            view.kinds[view.columns[index]] = kinds[records[:, index]]
    return view


def concatenate_parts(name: str, parts: dict[str, Table], row_counts: dict[str, int]) -> Table:
    """Stack the parts of a table. One with no ids gets blank rows for each part that it lacks."""
    first, *others = parts.values()
    for table in others:
        is_alike = (table.has_header, table.ids is None) == (first.has_header, first.ids is None)
        shared_count = len(table.column_index.keys() & first.columns)
        is_alike &= first.has_header or {*table.columns} == {*first.columns}
        if not is_alike or shared_count < len(first.columns) / 2:
            raise DataError(
                f"{table.source} and {first.source} differ in their columns or ids, so they cannot "
                f"be joined. Check {table.format_key('header_row')}, or set its role."
            )
    if first.ids is None:
        blanks = {part: pd.DataFrame(index=range(count)) for part, count in row_counts.items()}
        parts = {part: Table.from_frame(blank, "", "") for part, blank in blanks.items()} | parts
    tables = list(parts.values())
    ids = [sample for table in tables for sample in table.ids or []]
    if len(set(ids)) < len(ids) and all(is_row_numbering(table.ids or []) for table in tables):
        ids = [f"{part}:{sample}" for part, table in parts.items() for sample in table.ids or []]
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))
    text, kinds = {}, {}
    for column in columns:
        if any(column in table.text for table in tables):
            chunks = [chunk for table in tables for chunk in _get_cells(table, column).chunks]
            text[column] = pa.chunked_array(chunks)
        if any(column in table.kinds for table in tables):
            kinds[column] = np.concatenate([t.kinds.get(column, np.zeros(len(t))) for t in tables])
    values = join(
        [take_columns(t.values, find_indices(columns, t.columns)) for t in tables], axis=0
    )
    lines = np.concatenate([table.lines for table in tables])
    source = " + ".join(table.source for table in (first, *others))
    result = replace(first, name=name, source=source, columns=columns, values=values, lines=lines)
    check_ids(result, ids)
    return replace(result, text=text, kinds=kinds, ids=ids or None)


def _get_cells(table: Table, column: str) -> pa.ChunkedArray:
    if column in table.text:
        return table.text[column]
    return to_arrow(table.get_text(column) if column in table.column_index else [""] * len(table))


def rename_columns(table: Table, names_table: Table) -> Table:
    """Name a table's columns by the last text column of a feature-name file."""
    column = [c for c in names_table.columns if names_table.is_text(c)] or names_table.columns
    names = [column[-1]] * names_table.has_header + names_table.get_text(column[-1])
    if not 0 <= len(names) - len(table.columns) <= names_table.has_header:
        raise DataError(
            f"{names_table.source} has {len(names_table):,} names, but {table.source} has "
            f"{len(table.columns):,} columns. Check {table.format_key('feature_names')}."
        )
    renamed = dict(zip(table.columns, deduplicate_names(names[-len(table.columns) :]), strict=True))
    return replace(
        table,
        columns=list(renamed.values()),
        text={renamed[column]: cells for column, cells in table.text.items()},
        kinds={renamed[column]: kinds for column, kinds in table.kinds.items()},
        has_header=True,
    )


def mask_missing_values(table: Table, schema: TableSchema, notes: list[str]) -> Table:
    """Apply the keys missing_values and column_missing_values to the cells of numeric columns."""
    markers = format_cells(schema.missing_values or [])
    by_column = schema.column_missing_values or {}
    by_column = {str(column): format_cells(np.ravel(own)) for column, own in by_column.items()}
    check_columns(table, list(by_column), "column_missing_values")
    kinds = dict(table.kinds)
    for column in kinds if markers or by_column else []:
        cells = pd.Index(table.get_text(column), dtype=object)
        kinds[column] = np.where(cells.isin(markers + by_column.get(column, [])), 0, kinds[column])
    table = replace(table, kinds={column: own for column, own in kinds.items() if own.any()})

    dtype = np.result_type(table.values.dtype, np.float32)

    def to_numbers(cells: list[str]) -> np.ndarray:
        numbers = parse_cells(pa.array(cells, pa.string()))[0]["."]
        return numbers[~np.isnan(numbers)].astype(dtype)

    if dtype.kind != "f" or not (by_column or (markers and len(to_numbers(markers)))):
        return table
    values = (dense(table.values) if by_column else table.values).astype(dtype)
    entries = get_entries(values)
    is_missing = np.isin(entries, to_numbers(markers))
    for column, own in by_column.items():
        index = table.column_index[column]
        is_missing[:, index] |= np.isin(entries[:, index], to_numbers(own))
    if is_missing.any():
        found = format_names(format_cells(np.unique(entries[is_missing])))
        count = format_count(is_missing.sum(), "cell")
        remedy = f"To keep such values, set {table.format_key('missing_values')} to []."
        notes.append(Caution(f"'{table.name}': took {found} as missing in {count}. {remedy}"))
    entries[is_missing] = np.nan
    return replace(table, values=values)
