"""Text columns to numbers. PyArrow converts them, once currency signs and grouping are removed."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvgraph.data.labels import MISSING_WORDS

MISSING_MARKERS = MISSING_WORDS | {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}

_MARKER_SPELLINGS = pa.array(
    sorted({case(m) for m in MISSING_MARKERS for case in (str, str.upper)})
)
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = (
    r"^[+-]?((\d+|[1-9]\d{{0,2}}([{0} '’]\d{{2,3}})*[{0} '’]\d{{3}})([{1}]\d*)?|[{1}]\d+)"  # noqa: RUF001
    r"(e[+-]?\d+)?$|^[+-]?inf(inity)?$"
)
_REWRITES = {
    r"\s*[$€£¥%]\s*": "",
    "\N{MINUS SIGN}": "-",
    r"^\((.*)\)$": r"-\1",  # a negative amount in accounting format
    "^true$": "1",
    "^false$": "0",
}


class CellKind(IntEnum):
    """What a cell holds. `PLAIN` is a number with no unit, or a missing value."""

    PLAIN = 0
    TEXT = 1
    AMBIGUOUS = 2  # '1,234' with no known decimal mark
    OTHER_DECIMAL = 3  # '1,5' in a column that also holds '2.5'
    PERCENT = 4
    DOLLAR = 5
    EURO = 6
    POUND = 7


_UNITS = {"%": CellKind.PERCENT, "$": CellKind.DOLLAR, "€": CellKind.EURO, "£": CellKind.POUND}


def parse_cells(cells: pa.Array) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return each cell's number under each decimal mark (NaN for none), and its `CellKind`."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells.fill_null(""), "NFKC")))
    is_missing = np.asarray(pc.is_in(text, _MARKER_SPELLINGS))
    kinds = np.zeros(len(text), np.int8)
    for symbol, kind in _UNITS.items():
        kinds[np.asarray(pc.match_substring(text, symbol))] = kind
    for pattern, replacement in _REWRITES.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    numbers = {}
    for mark, grouping in _OTHER_MARK.items():
        digits = pc.if_else(
            pc.match_substring_regex(text, _NUMBER.format(grouping, mark)), text, None
        )
        digits = pc.replace_substring_regex(digits, f"[^\\w{mark}+-]", "")
        numbers[mark] = np.asarray(pc.replace_substring(digits, mark, ".").cast(pa.float64()))
        numbers[mark] = numbers[mark] / np.where(kinds == CellKind.PERCENT, 100, 1)
    kinds[np.isnan(numbers["."]) & np.isnan(numbers[","]) & ~is_missing] = CellKind.TEXT
    return numbers, kinds


def parse_columns(
    columns: Sequence[pa.ChunkedArray], row_count: int, decimal: str | None
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Convert text columns to a float matrix, with NaN for each cell that is no number.

    Returns
    -------
    values : array of shape (row_count, len(columns))
    kinds : dict from column index to array of shape (row_count,)
        The `CellKind`s of each column that has a cell other than `PLAIN`.
    """
    values = np.empty((row_count, len(columns)), order="F")
    remaining = []
    for index, column in enumerate(columns):
        numbers = _cast_column(column, decimal)
        if numbers is None:
            trimmed = pc.ascii_trim_whitespace(column)
            is_marker = pc.is_in(trimmed, _MARKER_SPELLINGS)
            numbers = _cast_column(pc.if_else(is_marker, None, trimmed), decimal)
        if numbers is None:
            remaining.append(index)
        else:
            values[:, index] = numbers
    if not remaining or not row_count:
        return values, {}

    # One pass over the distinct cells, since each regular expression is compiled per call.
    cells = pa.chunked_array([chunk for index in remaining for chunk in columns[index].chunks])
    # Ids such as 's12' are all distinct, and need not be parsed one by one.
    is_name = pc.match_substring_regex(cells, r"^[A-Za-z].*\d")
    cells = pc.if_else(is_name, "text", cells).fill_null("")
    encoded = cells.dictionary_encode().combine_chunks()
    readings, distinct_kinds = parse_cells(encoded.dictionary)
    all_codes, kinds = np.asarray(encoded.indices).reshape(-1, row_count), {}
    for index, codes in zip(remaining, all_codes, strict=True):
        cell_kinds = distinct_kinds[codes]
        point, comma = readings["."][codes], readings[","][codes]
        values[:, index] = _choose_reading(point, comma, cell_kinds, decimal)
        if cell_kinds.any():
            kinds[index] = cell_kinds
    return values, kinds


def _cast_column(column: pa.ChunkedArray, decimal: str | None) -> np.ndarray | None:
    if decimal != ".":
        if pc.any(pc.match_substring(column, ".")).as_py():
            return None
        column = pc.replace_substring(column, ",", ".") if decimal else column
    try:
        column[:16].cast(pa.float64())  # A failing cast still visits every cell.
        return column.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _choose_reading(
    point: np.ndarray, comma: np.ndarray, kinds: np.ndarray, decimal: str | None
) -> np.ndarray:
    """Use the only mark that reads the whole column, or else `decimal`. Flag doubts in `kinds`."""
    needs_point, needs_comma = np.isnan(comma) > np.isnan(point), np.isnan(point) > np.isnan(comma)
    if needs_point.any() and needs_comma.any():
        kinds[min(needs_point, needs_comma, key=np.sum)] = CellKind.OTHER_DECIMAL
    elif needs_point.any() or needs_comma.any():
        decimal = "." if needs_point.any() else ","
    elif decimal is None:
        kinds[(point != comma) & ~np.isnan(point)] = CellKind.AMBIGUOUS
    return comma if decimal == "," else point
