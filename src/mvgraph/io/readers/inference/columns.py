"""Which columns of a view are features, and which tables are metadata."""

import re

import numpy as np
from scipy.special import entr

from mvgraph.data.labels import get_category_key
from mvgraph.data.matrices import sample_rows
from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import MISSING_MARKERS, CellKind
from mvgraph.io.readers.encoding import factorize_text
from mvgraph.io.readers.inference.labels import has_classes
from mvgraph.io.readers.inference.missing import BEYOND_LIMIT
from mvgraph.io.readers.messages import Caution, format_names
from mvgraph.io.readers.names import (
    LABEL,
    SAMPLE,
    TECHNICAL,
    has_word,
    is_id_name,
    is_index_name,
    is_named,
    normalize_name,
    split_words,
)
from mvgraph.io.readers.schema import FEATURE_ROLES, IGNORED, TableSchema
from mvgraph.io.readers.table import Table, is_whole

# Text with more values than this, most of them unique, is names or comments and not categories.
MAX_RARE_CATEGORY_COUNT = 10
# Integers up to this may be codes, as chromosomes are, however seldom they repeat.
MAX_CODE = 30
MIN_UNNAMED_COUNTER_LENGTH = 10
# A column is derived from the label if chance would match them with less than this probability.
MAX_LEAK_CHANCE = 1e-6
MAX_SUSPECT_LEAK_CHANCE = 0.3
LEAK_SCREEN_ROW_COUNT = 200
# Genotypes, mutation calls and copy numbers: many columns that share a few values.
MIN_PANEL_COLUMN_COUNT, MAX_PANEL_VALUE_COUNT = 20, 5

METADATA_TABLE = r".*(metadata|samplesheet|sampleinfo|sampleannotation|manifest|coldata|pdata).*"
POSSIBLE_METADATA_TABLE = r"annotation|pheno(type)?|sample|design|obs|info"
COUNTER = (
    r"(s|sl|sr|serial|row|record|obs|sample|case|patient|subject)?(no|nr|num|number|idx|index)"
    r"|row|serial"
)
OUTCOME = rf"{LABEL}|outcome|diagnosis|dx|status|response|group|(sub)?type|code|is|has"
FREE_TEXT = f"{IGNORED}: text that seldom repeats"
DERIVED_FROM_LABEL = f"{IGNORED}: copy or recoding of the label"
DATE = f"{IGNORED}: date"
IDENTIFIER = f"{IGNORED}: row counter or id"
METADATA = f"{IGNORED}: metadata"

_SHORT_CODE = re.compile(r"\w{1,2}\+?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([ T].*)?",
    re.IGNORECASE,
)


def is_metadata(table: Table, schema: TableSchema) -> bool:
    """Tell a sample sheet from measurements, by its name or its dates, operators and remarks."""
    excluded = {schema.id_column, *schema.get_columns("label")}
    columns = [column for column in table.columns if column not in excluded]
    if is_named(table.name, METADATA_TABLE) or has_word(table.name, "meta"):
        return True
    if table.is_matrix or len(table.kinds) < len(columns) / 4:
        return len(columns) == 1 and has_word(f"{table.name} {columns[0]}", TECHNICAL)
    roles = {column: _classify_column(table, column) for column in columns}
    technical = {c for c in columns if roles[c] in (FREE_TEXT, DATE) or has_word(c, TECHNICAL)}
    if sum(roles[c] == "feature" for c in roles.keys() - technical) > len(columns) / 2:
        return False
    if not schema.get_columns("label"):
        return len(technical) > len(columns) / 2
    is_technical = len(technical) >= min(len(columns) / 2, max(2, len(columns) / 4))
    return is_technical or is_named(table.name, POSSIBLE_METADATA_TABLE)


def infer_column_roles(
    table: Table, schema: TableSchema, labels: np.ndarray | None, label_name: str, notes: list[str]
) -> None:
    """Set the role of each column of a view.

    Parameters
    ----------
    labels : array of shape (n_rows,), or None
        The class code of each row of `table`, or -1.
    """
    if schema.id_column in table.column_index and schema.orientation == "rows":
        schema.columns.setdefault(schema.id_column, "id")
    if table.is_matrix:
        return
    for column in schema.get_columns("feature"):
        if table.is_text(column) and np.isnan(table.get_numbers(column)).all():
            schema.columns[column] = "category"
    unset = [column for column in table.columns if column not in schema.columns]
    for column in filter(table.kinds.__contains__, unset):
        _check_units(table, column)
    roles = {column: _classify_column(table, column) for column in unset}
    if labels is not None:
        derived = _find_derived_columns(table, roles, labels, label_name, notes)
        roles |= dict.fromkeys(derived, DERIVED_FROM_LABEL)
    if set(roles.values()) == {IDENTIFIER} and not schema.get_columns(*FEATURE_ROLES):
        # A view's only column is a feature even if it counts the rows, unless it is named so.
        named = {c for c in roles if is_id_name(c) or is_index_name(c) or is_named(c, COUNTER)}
        roles |= dict.fromkeys(roles.keys() - named, "feature")
    roles |= schema.columns
    schema.columns = {column: roles[column] for column in table.columns}


def _classify_column(table: Table, column: str) -> str:
    is_first = column in table.columns[:2]
    if table.has_header and is_named(column, "split|fold"):
        return f"{IGNORED}: names the split"
    is_second_id = is_named(column, SAMPLE) and is_id_name(column)
    if table.ids is not None and (is_second_id or (is_first and is_index_name(column))):
        return IDENTIFIER
    if column not in table.kinds or not table.get_mask(column).any():
        return _classify_numbers(table, column, is_first)
    codes, spellings = factorize_text(table, column)
    is_text = table.get_mask(column)
    text = [spellings[code] for code in np.unique(codes[is_text])]
    if all(map(_DATE.fullmatch, text[:20])):
        return DATE
    if not _holds_categories(table.get_numbers(column), text, int(is_text.sum())):
        return "feature"  # Reading refuses the first cell that is no number.
    keys = {get_category_key(spelling) for spelling in spellings} - MISSING_MARKERS
    filled_count = is_text.sum() + np.isfinite(table.get_numbers(column)).sum()
    return FREE_TEXT if len(keys) > max(MAX_RARE_CATEGORY_COUNT, filled_count / 2) else "category"


def _classify_numbers(table: Table, column: str, is_first: bool) -> str:
    values = table.values[:, table.column_index[column]]
    if not len(values) or not is_whole(values[[0, -1]]):
        return "feature"
    if is_id_name(column) and table.is_integer(column):
        return IDENTIFIER
    if has_word(column, "date") and table.is_integer(column) and np.fmin.reduce(values) > 10_000:
        return DATE  # a spreadsheet's serial number, or 20240131
    is_named_counter = column == "#" or is_named(column, COUNTER)
    may_count_rows = is_first or abs(values[-1] - values[0]) == len(values) - 1
    if is_named_counter or (may_count_rows and len(values) >= MIN_UNNAMED_COUNTER_LENGTH):
        is_key = table.is_integer(column) and len(np.unique(values)) == len(values)
        # Rows may have been filtered since they were numbered.
        is_ascending = (np.diff(values) > 0).all() and values[-1] - values[0] < 2 * len(values)
        if is_key and (is_named_counter or is_ascending or (np.diff(values) == -1).all()):
            return IDENTIFIER
    return "feature"


def _check_units(table: Table, column: str) -> None:
    numbers, kinds = table.get_numbers(column), table.kinds[column]
    if table.get_mask(column).any():
        return
    is_counted = (np.abs(numbers) > 0) & ((kinds == CellKind.PLAIN) | (kinds >= CellKind.PERCENT))
    units, first_rows = np.unique(kinds[is_counted], return_index=True)
    # A currency sign on only some amounts is common, and changes no value.
    if len(units) > 1 and (CellKind.PERCENT in units or np.count_nonzero(units) > 1):
        cells = np.array(table.get_text(column), dtype=object)[is_counted][first_rows]
        raise DataError(
            f"{table.source}, column '{column}' mixes units, as in '{cells[-1]}' and "
            f"'{cells[-2]}'. Set {table.format_key(f'columns.{column}')} to 'percent' if all are "
            "percentages, to 'feature' to read each cell as written, or to 'ignored'."
        )


def _holds_categories(values: np.ndarray, text: list[str], text_count: int) -> bool:
    """Tell categories, of which some may be numbers, from measurements with text among them."""
    numbers = values[~np.isnan(values)]
    distinct = np.unique(numbers)
    are_few = len(distinct) <= min(MAX_RARE_CATEGORY_COUNT, len(numbers) / 2)
    are_codes = np.isin(distinct, range(MAX_CODE + 1)).all() and all(
        _SHORT_CODE.fullmatch(cell) and not BEYOND_LIMIT.fullmatch(cell) for cell in text
    )
    if text_count > len(numbers):
        return bool(are_few or are_codes or len(text) >= len(distinct))
    return bool(are_few or are_codes) and len(text) < text_count  # A typo does not repeat.


def _find_derived_columns(
    table: Table, roles: dict[str, str], labels: np.ndarray, label_name: str, notes: list[str]
) -> list[str]:
    """Return the columns that are a function of the label, and text that determines the label."""
    key, label_words = normalize_name(label_name), set(split_words(label_name))
    copies = [c for c in roles if table.has_header and key and normalize_name(c) == key]
    derived = [column for column in copies if has_classes(table, column)]
    # A first pass over a few rows rules out nearly all measurements at once.
    rows = np.flatnonzero(labels >= 0)
    rows = rows[sample_rows(len(rows), LEAK_SCREEN_ROW_COUNT)]
    values = table.values[rows]
    may_be_derived = _is_varying(values)
    for code in np.unique(labels[rows]):
        may_be_derived &= ~_is_varying(values[labels[rows] == code])

    is_determined = dict(zip(table.columns, may_be_derived, strict=True))
    candidates = [
        c
        for c, role in roles.items()
        if role == "category" or (role == "feature" and is_determined[c])
    ]
    others = [
        table.column_index[c]
        for c, role in roles.items()
        if role == "feature" and not is_determined[c]
    ]
    panel_values = _find_panel_values(values[:, others if candidates else []])
    measured: list[str] = []
    for column in candidates:
        codes, spellings = factorize_text(table, column)
        is_filled = np.array([cell.casefold() not in MISSING_MARKERS for cell in spellings])[codes]
        is_known = is_filled & (labels >= 0)
        log_chance = _compute_log_chance(
            codes[is_known], labels[is_known], roles[column] == "category"
        )
        # With few labels, any dependence is suspect in a column named or filled in like them.
        is_related = has_word(column, LABEL) or set() < label_words <= {*split_words(column)}
        is_suspect = is_related or (not is_filled.all() and (is_filled == (labels >= 0)).all())
        limit = MAX_SUSPECT_LEAK_CHANCE if is_suspect else MAX_LEAK_CHANCE / len(roles)
        if log_chance < np.log(limit):
            is_in_panel = np.isin(table.get_numbers(column)[is_filled], panel_values).all()
            is_measured = is_in_panel and not (is_suspect or has_word(column, OUTCOME))
            (measured if is_measured else derived).append(column)
    if measured:
        notes.append(
            Caution(
                f"'{table.name}': the label determines {format_names(measured)}, kept as measured "
                "like the other columns. If one is derived from the label, set it to 'ignored' in "
                f"{table.format_key('columns')}."
            )
        )
    return derived


def _find_panel_values(values: np.ndarray) -> np.ndarray:
    """Return the few values that many columns share, or none if they are not such a panel."""
    distinct = np.unique(values[~np.isnan(values)])
    is_panel = values.shape[1] >= MIN_PANEL_COLUMN_COUNT and len(distinct) <= MAX_PANEL_VALUE_COUNT
    return distinct if is_panel else np.empty(0)


def _is_varying(values: np.ndarray) -> np.ndarray:
    return np.fmin.reduce(values, initial=np.inf) < np.fmax.reduce(values, initial=-np.inf)


def _compute_log_chance(codes: np.ndarray, labels: np.ndarray, may_be_finer: bool) -> float:
    """Return the log-probability that one of two independent columns is a function of the other."""
    pair_count = len(np.unique(codes * (labels.max(initial=0) + 1) + labels))
    code_counts, label_counts = (np.unique(v, return_counts=True)[1] for v in (codes, labels))
    if pair_count == len(label_counts):
        counts = code_counts
    elif pair_count == len(code_counts) and may_be_finer:
        counts = label_counts
    else:
        return 0
    return -(len(codes) - pair_count) * entr(counts / max(len(codes), 1)).sum()
