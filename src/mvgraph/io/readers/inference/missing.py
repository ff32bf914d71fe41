"""Missing values in other encodings: sentinel numbers, placeholder rows and masks."""

import re
from typing import Any

import numpy as np
import scipy.sparse as sp

from mvgraph.data.labels import is_indicator
from mvgraph.data.matrices import Matrix, dense, is_mostly_zero
from mvgraph.io.readers.conversion import MISSING_MARKERS
from mvgraph.io.readers.encoding import get_feature_columns
from mvgraph.io.readers.ids import find_indices
from mvgraph.io.readers.names import MASK, get_family, has_word, normalize_name, split_words
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table, get_entries

_NINES = [round(10.0**power - gap, 2) for power in range(2, 10) for gap in (1, 0.1, 0.01)]
SENTINELS = np.array([*_NINES, *np.negative(_NINES), -9, -888, -8888, -32768, -32767])
# In either sign: R's integer NA, and the fill values of CF, netCDF, float32 and float64.
FILL_VALUES = np.array([2.0**31, 1e20, 1e30, 9.96921e36, 3.4028235e38, np.finfo(float).max])
# A sentinel is this many times beyond the other values of its column. A small one, such as 99,
# needs the greater ratio and must repeat.
MIN_SENTINEL_RATIO, MIN_SMALL_SENTINEL_RATIO, MAX_SMALL_SENTINEL = 3, 10, 100
MIN_PLACEHOLDER_WIDTH = 3
MAX_PLACEHOLDER_CHANCE = 1e-3
BEYOND_LIMIT = re.compile(r"[<>≤≥].*|n\.?d\.?|b[dq]l|b?lo[dq]", re.IGNORECASE)
MASK_NAME = rf"{MASK}|ind|index|indice"
ABSENCE = r"missing(ness)?|miss|absent|na|nan|isnan?|unobserved"


def infer_missing_values(table: Table, schema: TableSchema) -> None:
    """Set missing_values, and column_missing_values for a number that is real elsewhere."""
    if schema.missing_values is not None or table.values.dtype.kind not in "iuf":
        return
    text_columns = [column for column in table.kinds if column != schema.id_column]
    cells = set[str]()
    for column in text_columns:
        is_blank = np.isnan(table.get_numbers(column)) & ~table.get_mask(column)
        text = table.get_text(column) if is_blank.any() else []
        cells.update(text[row] for row in np.flatnonzero(is_blank) if text[row])
    markers: list[str | float] = [c for c in sorted(cells) if c.casefold() in MISSING_MARKERS]
    markers += [c for c in _find_text_placeholders(table, text_columns) if c not in markers]
    is_sparse = sp.issparse(table.values)
    values = get_entries(table.values)[:, None] if is_sparse else table.values
    by_column: dict[str, list[float]] = {}
    for sentinel, indices in _find_sentinels(values).items():
        plain = int(sentinel) if sentinel.is_integer() and abs(sentinel) < 2**53 else sentinel
        columns = [table.columns[index] for index in indices]
        if is_sparse or len(indices) == (values == sentinel).any(axis=0).sum():
            markers += [] if columns == [schema.id_column] and not is_sparse else [plain]
        else:
            for column in set(columns) - {schema.id_column}:
                by_column.setdefault(column, []).append(plain)
    schema.set_defaults(
        missing_values=markers, column_missing_values=dict(sorted(by_column.items())) or None
    )


def inherit_missing_values(table: Table, schema: TableSchema, trained: dict[str, Any]) -> None:
    """A few rows cannot show that a number is a sentinel, so training's markers apply too."""
    schema.set_defaults(placeholder=trained.get("placeholder"))
    if schema.missing_values is None:
        infer_missing_values(table, schema)
        schema.missing_values = [*(schema.missing_values or []), *trained.get("missing_values", [])]
    by_column = trained.get("column_missing_values", {}) | (schema.column_missing_values or {})
    schema.column_missing_values = {c: v for c, v in by_column.items() if c in table.column_index}


def _find_text_placeholders(table: Table, columns: list[str]) -> list[str]:
    """Return text such as 'not measured' that fills whole rows of the numeric columns."""
    numeric = [column for column in columns if len(np.unique(table.get_numbers(column))) > 3]
    if len(numeric) < 2:
        return []
    table = table.select(numeric)
    table = table.take(np.flatnonzero(np.isnan(table.values).all(axis=1)))
    rows = zip(*map(table.get_text, numeric), strict=True)
    cells = {row[0] for row in rows if len(set(row)) == 1}
    return sorted(cell for cell in cells if cell and not BEYOND_LIMIT.fullmatch(cell))


def _find_sentinels(values: np.ndarray) -> dict[float, list[int]]:
    """Return each sentinel, and the columns in which it is far from all other values."""
    sentinels: dict[float, list[int]] = {}
    if not values.size:
        return sentinels
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)], dtype=float)
    distinct = np.unique(extremes[np.isfinite(extremes) & (np.abs(extremes) >= 9)])[:, None]
    is_fill = np.isclose(np.abs(distinct) / FILL_VALUES, 1, rtol=1e-6).any(axis=1)
    is_usual = (distinct == SENTINELS.astype(np.result_type(values.dtype, np.float32))).any(axis=1)
    for value, is_certain in np.c_[distinct, is_fill][is_fill | is_usual]:
        indices = np.flatnonzero((extremes == value).any(axis=0))
        if not is_certain:
            indices = indices[_is_isolated(values[:, indices], value)]
        # In counts and pixels, 99 is no more frequent than its neighbors.
        if len(indices) and (
            value < 0 or (np.abs(values - value) < 3).sum() < 2 * (values == value).sum()
        ):
            sentinels[float(value)] = indices.tolist()
    return sentinels


def _is_isolated(columns: np.ndarray, value: float) -> np.ndarray:
    is_repeated = (columns == value).sum(axis=0) > 1
    others = np.where(columns == value, np.nan, columns) * np.sign(value)
    nearest = np.fmax.reduce(others, initial=-np.inf)
    is_very_far = nearest < abs(value) / MIN_SMALL_SENTINEL_RATIO
    if abs(value) <= MAX_SMALL_SENTINEL:
        return is_repeated & is_very_far
    if value < 0:
        return nearest < -value / MIN_SENTINEL_RATIO
    is_far = nearest < value / MIN_SENTINEL_RATIO
    # One large count among zeros is a value.
    is_mostly_filled = (columns != 0).mean(axis=0) > 0.5
    return np.isfinite(nearest) & ((is_repeated & is_far) | (is_very_far & is_mostly_filled))


def infer_placeholders(study: Study) -> None:
    """Set the key placeholder of each view that has no mask, if there are other views."""
    masked = {view for entry in study.schema.tables.values() for view in entry.masked_views or []}
    views = study.get_tables("view")
    for view in views:
        entry = study.schema[view.name]
        if len(views) > 1 and view.name not in masked and entry.placeholder is None:
            entry.placeholder = _find_placeholder(view.get_matrix(get_feature_columns(view, entry)))


def _find_placeholder(matrix: Matrix) -> float | None:
    """Return a value, such as 0, that fills whole rows although it is rare in the others."""
    row_count, width = matrix.shape
    if sp.issparse(matrix) or width < MIN_PLACEHOLDER_WIDTH or matrix.dtype.kind not in "iuf":
        return None
    rows = matrix[(matrix[:, 0] == matrix[:, 1]) & (matrix[:, 0] == matrix[:, -1])]
    constants = rows[(rows == rows[:, :1]).all(axis=1), 0]
    for value, count in zip(*np.unique(constants, return_counts=True), strict=True):
        if (value > 0 and value not in SENTINELS) or count == row_count or is_mostly_zero(matrix):
            continue
        fraction = ((matrix == value).sum() - count * width + 1) / ((row_count - count) * width)
        if fraction < 0.5 and row_count * fraction**width < MAX_PLACEHOLDER_CHANCE:
            return float(value)
    return None


def infer_masks(study: Study) -> None:
    """Give the role 'mask' to 0/1 tables that say which samples or cells each view has."""
    for table in study.get_tables(None, "mask"):
        name, entry, columns = table.name, study.schema[table.name], study.get_value_columns(table)
        is_named_mask = entry.role == "mask" or has_word(name, MASK_NAME)
        is_wide = len(columns) > len(study.tables)
        if (is_wide and not is_named_mask) or has_word(name, "train|val|test|fold|split"):
            continue
        mask = table.get_matrix(columns, as_dense=True)
        if not mask.size or entry.get_columns("label") or not is_indicator(mask):
            continue
        others = [view for view in study.get_tables(None, "view") if view is not table]
        others = [view for view in others if len(view) == len(table) or (table.ids and view.ids)]
        views = {view.name: view for view in others if not has_word(view.name, MASK_NAME)}
        masked = entry.masked_views or _match_views(table, columns, list(views), is_named_mask)
        if not masked or not views.keys() >= set(masked):
            continue
        by_cell = len(columns) > len(masked)
        is_blank = np.hstack([_find_blank(views[v], table, by_cell, study) for v in masked])
        if is_blank.shape != mask.shape:
            continue
        # The masked entries are usually blank or zero, which tells the polarity.
        is_absent = {value: (mask == 1) != value for value in (1, 0)}
        fitting = [k for k, absent in is_absent.items() if absent.any() and is_blank[absent].all()]
        is_exact = len(masked) > 1 and any((is_blank == is_absent[k]).all() for k in fitting)
        # One of several masks of all views is a fold of some experiment.
        if not is_exact and not (is_named_mask and (get_family(name) == name or len(masked) == 1)):
            continue
        if len(fitting) == 1:
            present_value = fitting[0]
        elif has_word(name, ABSENCE):
            present_value = 0
        elif len(masked) > 1:  # Each sample has some view.
            present_value = int((mask == 1).any(axis=1).all())
        else:  # Most of a view is measured.
            present_value = int((mask == 1).mean() >= 0.5)
        entry.set_defaults(role="mask", masked_views=masked, present_value=present_value)


def _match_views(
    mask: Table, columns: list[str], views: list[str], is_named_mask: bool
) -> list[str]:
    """Match a mask to views by its header, by its name ('X1_mask', 'mask1'), or by its width."""
    by_name = {normalize_name(view): view for view in views}
    stripped = [re.sub(rf"^(has|is) | ({MASK})$", "", normalize_name(c)) for c in columns]
    if mask.has_header and by_name.keys() >= set(stripped):
        return [by_name[column] for column in stripped]
    words = tuple(word for word in split_words(mask.name) if not has_word(word, MASK_NAME))
    named = [view for view in views if words and split_words(view)[-len(words) :] == words]
    if is_named_mask and len(named) == 1:
        return named
    return views if len(views) == len(columns) > 1 or (is_named_mask and len(views) == 1) else []


def _find_blank(view: Table, mask: Table, by_cell: bool, study: Study) -> np.ndarray:
    """Return which rows, or cells, of a view are zero or NaN, in the mask's order of samples."""
    is_filled = abs(view.get_matrix(study.get_value_columns(view))) > 0
    is_blank = ~(dense(is_filled) if by_cell else is_filled.sum(axis=1)[:, None] > 0)
    if view.ids and mask.ids:
        return np.vstack([is_blank, np.ones_like(is_blank[:1])])[find_indices(mask.ids, view.ids)]
    return is_blank
