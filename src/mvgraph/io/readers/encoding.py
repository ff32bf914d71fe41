"""From a table's feature columns to a view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mvgraph.data.labels import describe_merges, merge_spellings, normalize_label
from mvgraph.data.matrices import Matrix, as_view, dense, is_mostly_zero, join, present_rows
from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import CellKind
from mvgraph.io.readers.ids import ABSENT
from mvgraph.io.readers.limits import MAX_CATEGORIES
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.schema import FEATURE_ROLES, TableSchema
from mvgraph.io.readers.table import Table, format_cell

# Above these, a view stays sparse even if it has missing cells.
MAX_DENSE_CATEGORIES = 1000
MAX_DENSIFIED_CELLS = 100_000_000


def get_feature_columns(table: Table, schema: TableSchema) -> list[str]:
    columns = [c for c in table.columns if schema.columns.get(c, "feature") in FEATURE_ROLES]
    return [c for c in columns if c != schema.id_column or schema.orientation == "columns"]


def encode_features(
    table: Table, schema: TableSchema, notes: list[str]
) -> tuple[Matrix, list[str]]:
    """Return the feature columns as numbers, and their names. A category is 'column=value'."""
    table = scale_percentages(table, schema.get_columns("percent"))
    columns = get_feature_columns(table, schema)
    blocks, names, numeric = [], list[str](), list[str]()
    merged: dict[str, str] = {}
    missing: set[str] = set()
    markers = {format_cell(marker).casefold() for marker in schema.missing_values or []} | {""}
    for column in columns:
        if schema.columns.get(column) != "category":
            numeric.append(column)
            continue
        blocks += [get_numeric_block(table, numeric)] if numeric else []
        names, numeric = names + numeric, []
        codes, spellings = factorize_text(table, column)
        counts = dict(zip(spellings, np.bincount(codes), strict=True))
        category_of = merge_spellings(counts, markers)
        categories = sorted(set(category_of.values()), key=lambda name: (name.casefold(), name))
        if len(categories) > MAX_CATEGORIES:
            raise DataError(
                f"{table.source}, column '{column}' exceeds the limit of {MAX_CATEGORIES:,} "
                f"categories. Set {table.format_key(f'columns.{column}')} to 'ignored'."
            )
        cells = np.array([category_of.get(name, "") for name in spellings], dtype=object)[codes]
        blocks.append(encode_one_hot(cells, categories))
        names += [f"{column}={category}" for category in categories]
        merged |= {old: new for old, new in category_of.items() if old != new}
        missing |= set(spellings).difference(category_of, [""])
    blocks += [get_numeric_block(table, numeric)] if numeric else []
    if encoded := [column for column in columns if schema.columns.get(column) == "category"]:
        notes.append(f"'{table.name}': one-hot encoded the text in {format_names(encoded)}.")
    if merged:
        notes.append(f"'{table.name}': took {describe_merges(merged)}.")
    if missing:
        notes.append(
            f"'{table.name}': took the text {format_names(sorted(missing))} as missing. If it is "
            f"a category, leave it out of {table.format_key('missing_values')}."
        )
    return join(blocks), names + numeric


def scale_percentages(table: Table, columns: list[str]) -> Table:
    """Divide by 100 the cells of `columns` that have no percent sign."""
    if not columns:
        return table
    values = dense(table.values).astype(float)
    for column in columns:
        values[~table.get_mask(column, CellKind.PERCENT), table.column_index[column]] /= 100
    return replace(table, values=values)


def factorize_text(table: Table, column: str) -> tuple[np.ndarray, list[str]]:
    """Return each cell's index among a column's distinct spellings, and those."""
    codes, cells = pd.factorize(np.array(table.get_text(column), dtype=object))
    merged, spellings = pd.factorize(np.array([normalize_label(c) for c in cells], dtype=object))
    return merged[codes], spellings.tolist()


def encode_one_hot(cells: np.ndarray, categories: Sequence[str]) -> Matrix:
    """A blank cell is NaN in every column (0 if sparse), and an unknown category is 0."""
    if not categories:
        return np.empty((len(cells), 0))
    code_of = {category: code for code, category in enumerate(categories)}
    indicators = _compute_indicators(len(categories))[[code_of.get(cell, -1) for cell in cells]]
    if isinstance(indicators, np.ndarray):
        indicators[cells == ""] = np.nan
    return indicators


@lru_cache(maxsize=16)
def _compute_indicators(category_count: int) -> Matrix:
    """Return a row for each code, and one for an unknown code. Wide tables reuse it."""
    from sklearn.preprocessing import OneHotEncoder

    codes, is_sparse = np.arange(category_count + 1), category_count > MAX_DENSE_CATEGORIES
    encoder = OneHotEncoder(
        categories=[codes[:-1]], handle_unknown="ignore", sparse_output=is_sparse
    )
    indicators = encoder.fit_transform(codes[:, None])
    return sp.csr_array(indicators) if is_sparse else indicators


def get_numeric_block(table: Table, columns: list[str]) -> Matrix:
    """Return columns that must hold only finite numbers and missing values."""
    matrix = table.get_matrix(columns)
    if table.is_matrix:
        return matrix
    has_infinity = np.isinf(matrix).any(axis=0)
    for column, is_infinite in zip(columns, has_infinity, strict=True):
        if is_infinite or column in table.kinds:
            get_strict_numbers(table, column)
    return matrix


def get_strict_numbers(table: Table, column: str) -> np.ndarray:
    """Return a column's numbers, or refuse another cell and name the key that settles it."""
    numbers, role_key = table.get_numbers(column), table.format_key(f"columns.{column}")
    missing_key = table.format_key("missing_values")
    problems = {
        f"is not a number. Add it to {missing_key}, or set {role_key} to 'category' or "
        "'ignored'": table.get_mask(column),
        f"could have a decimal mark or grouped digits. Set {table.format_key('decimal')} to "
        "',' or '.'": table.get_mask(column, CellKind.AMBIGUOUS),
        "has another decimal mark than other cells of its column, so neither mark reads them "
        f"all. Set {role_key} to 'ignored'": table.get_mask(column, CellKind.OTHER_DECIMAL),
        f"is an infinity. Add it to {missing_key}": np.isinf(numbers),
    }
    for problem, mask in problems.items():
        if mask.any():
            row = int(mask.argmax())
            if row == 0 and mask.sum() == 1 and table.unit == "line" and table.get_mask(column)[0]:
                problem += f". If the line holds units, set units_row to {table.lines[0]}"
            raise DataError(
                f"{table.format_location(row, column)}: '{table.get_text(column)[row]}' {problem}."
            )
    return numbers


def store_view(matrix: Matrix, name: str, rows: np.ndarray) -> Matrix:
    """Return these `rows` of a view (NaN for `ABSENT`), as CSR if the view is mostly zero."""
    view = as_view(matrix, f"View '{name}'")
    is_large = sp.issparse(view) and np.prod(view.shape) > MAX_DENSIFIED_CELLS
    # The blank row goes last, which is where the index ABSENT points.
    blank = np.full((1, view.shape[1]), np.nan, dtype=view.dtype)
    if is_mostly_zero(view):
        present = present_rows(view)
        if is_large or np.isfinite(view[present].sum()):
            blank[0, 1:] = 0
            stacked = sp.vstack([sp.csr_array(view), sp.csr_array(blank)], format="csr")
            return stacked[np.where(present[rows], rows, ABSENT)]
    if np.array_equal(rows, np.arange(view.shape[0])):
        return np.ascontiguousarray(dense(view))
    return np.vstack([dense(view), blank])[rows]
