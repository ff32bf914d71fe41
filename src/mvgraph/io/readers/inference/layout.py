"""The layout of a text file or sheet: delimiter, header, decimal mark, and rows to skip."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import CellKind, parse_cells
from mvgraph.io.readers.formats.text import split_lines
from mvgraph.io.readers.grid import COMMENT_PREFIXES, Grid, get_header_lines
from mvgraph.io.readers.messages import format_key, format_names
from mvgraph.io.readers.names import FEATURE, SAMPLE, SUMMARY, count_summaries, is_named
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.table import Table

HEADER_COLUMN_COUNT = 100  # columns examined to tell a header from data
MIN_ROWS_FOR_RANGE = 5
DECIMAL_CELL_COUNT = 5000

_PROSE = re.compile(r"^[!#*]| ")
_SIMPLE_UNIT = (
    r"[kcdmunpf\N{GREEK SMALL LETTER MU}]?(g|m|l|s|mol|eq|i?u|hz|pa|v|w|j|cal)|°?[cfk]|[%‰$€£°]"
    r"|(year|yr|month|week|day|hour|hr|min|minute|sec|second|degree|lb|cell|count|point)s?"
    r"|[yhd]|in|ft|oz|mmhg|bpm|pp[mb]|db|percent|usd|eur|gbp|tpm|cpm|fpkm|rpkm"
)
# Such as 'kg', 'kg/m2' and '10^9/L', or anything in square brackets.
_UNIT = re.compile(rf"\(?([x*]?10[\^*e]\d+)?(/?({_SIMPLE_UNIT})(\^?[23²³])?(/|\)?$))+|\[.+\]")


def infer_delimiter(lines: list[str], name: str, allows_space: bool) -> str:
    """Return the delimiter that splits the most lines into equally many cells."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        return declared[1]
    lines = [line.replace('"', "") if line.count('"') % 2 else line for line in lines]
    lines = [line for line in lines if not line.startswith(COMMENT_PREFIXES)]

    def count_regular_lines(delimiter: str, strict: bool) -> int:
        rows = split_lines([line for line in lines if delimiter in line], delimiter, strict)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    candidates = "\t;|, " if allows_space else "\t;|,"
    # A wrong delimiter splits quoted cells. With `strict`, a stray quote rules out the right one.
    counts = {mark: count_regular_lines(mark, strict=True) for mark in candidates}
    if max(counts.values()) <= len(lines) / 2:
        counts = {mark: count_regular_lines(mark, strict=False) for mark in candidates}
    filled = [line for line in lines if line.strip()]
    if counts.get(" ", 0) <= len(filled) / 2:
        counts.pop(" ", None)  # The spaces are in a header or in some cells.
    text = "".join(lines)
    has_free_comma = re.search(r"(?<!\d),|,(?!\d)", text)
    if not has_free_comma and counts[","] > max(counts[mark] for mark in "\t;|"):
        # Every comma is between digits, so it may be a decimal mark.
        first = next(index for index, line in enumerate(lines) if "," in line)
        if " " in counts and re.search(r"\d,\d+(e\S+)? \S|\S -?\d+,\d", text):
            return " "
        if first and lines[first - 1].strip() and all(line.count(",") < 2 for line in lines):
            raise DataError(
                "Below a header of one cell, commas could be decimal marks or delimiters. "
                f"Set {format_key(name, 'delimiter')} to ';' or to ','."
            )
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


class _Head:
    """The first rows that have cells, without the left margin, and what their cells hold."""

    def __init__(self, grid: Grid) -> None:
        rows = {
            line: row
            for line, row in enumerate(grid.head, start=1)
            if any(row) and not (row[0].startswith(COMMENT_PREFIXES) or row[0][:4] == "sep=")
        }
        self.lines, self.rows = list(rows), list(rows.values())
        cells = np.array([grid.get_row(line) for line in rows], dtype=object)
        self.counts = (cells != "").sum(axis=1)
        self.margin = int((cells != "").any(axis=0).argmax())
        self.cells = cells[:, self.margin : self.margin + HEADER_COLUMN_COUNT]
        readings, kinds = parse_cells(pa.array(self.cells.ravel(), pa.string()))
        self.numbers = np.fmin(readings["."], readings[","]).reshape(self.cells.shape)
        self.is_text = (kinds == CellKind.TEXT).reshape(self.cells.shape)

    def find_numeric_columns(self, start: int) -> np.ndarray:
        """Return a mask of the columns that hold mostly numbers from row `start` on."""
        return np.isfinite(self.numbers[start:]).sum(axis=0) > self.is_text[start:].sum(axis=0)


def infer_header(grid: Grid, schema: TableSchema) -> None:
    """Set header_row, row_names and units_row, and skip_rows for titles above no header."""
    head = _Head(grid)
    if schema.header_row is None:
        first = _find_first_row(head)
        if (first and _lacks_corner(head, first - 1) and not head.is_text[first, 1:].all()) or (
            first and _lacks_last_name(head, first - 1) and not _is_header(head, first, grid)
        ):
            first -= 1
        if _lacks_corner(head, first) or _is_header(head, first, grid):
            lines = [head.lines[row] for row in _extend_header(head, first)]
            schema.header_row = lines if len(lines) > 1 else lines[0]
        else:
            schema.header_row = False
            if first:
                schema.set_defaults(skip_rows=head.lines[:first])
    lines = get_header_lines(schema)
    if lines and lines[-1] in head.lines:
        row = head.lines.index(lines[-1])
        if len(lines) == 1 and _lacks_corner(head, row):
            schema.set_defaults(row_names=True)
        if _has_units(head, row + 1):
            schema.set_defaults(units_row=head.lines[row + 1])


def _find_first_row(head: _Head) -> int:
    """Titles are narrower than the table, or a blank line parts them from its header."""
    first = next((row for row, cell in enumerate(head.cells[:, 0]) if cell[:1] != "#"), 0)
    if first and is_named(head.cells[first, 0], SAMPLE):
        return first  # cBioPortal describes the columns in '#' rows above the header.
    usual = max(np.sort(head.counts)[len(head.counts) // 2], min(2, head.counts.max()))
    first = int((head.counts + (head.cells[:, 0] == "") >= usual).argmax())
    for row in range(first + 1, min(first + 8, len(head.lines) - 1)):
        is_names = head.is_text[row].sum() == min(head.counts[row:].max(), head.cells.shape[1])
        is_title = head.counts[row - 1] <= 2 or row == first + 1
        is_new_block = head.lines[row] > head.lines[row - 1] + 1 and is_title
        if is_new_block and is_names and head.find_numeric_columns(row + 1).any():
            return first if head.rows[row] == head.rows[first] else row
    return first


def _lacks_corner(head: _Head, row: int) -> bool:
    """R's write.table writes row names, and a header with no cell above them."""
    header, below = head.rows[row], head.rows[row + 1 :]
    longer = [cells for cells in below if len(cells) == len(header) + 1]
    if not header[0] or len(longer) <= len(below) / 2 or not any(cells[-1] for cells in longer):
        return False
    if head.lines[row + 1] > head.lines[row] + 1:  # a title, above a blank line
        return False
    first_cells, second_cells = ({cells[index] for cells in longer} for index in (0, 1))
    is_below_id = len(second_cells) == len(longer) or all(map(str.isdecimal, first_cells))
    return len(first_cells) == len(longer) and (is_below_id or not is_named(header[0], SAMPLE))


def _lacks_last_name(head: _Head, row: int) -> bool:
    is_adjacent = head.lines[row + 1] == head.lines[row] + 1
    return is_adjacent and head.is_text[row].sum() == head.counts[row + 1] - 1 > 1


def _is_header(head: _Head, row: int, grid: Grid) -> bool:
    cells, below, numbers = head.cells[row], head.cells[row + 1 :], head.numbers[row]
    is_number = np.isfinite(numbers)
    values, values_below = numbers[is_number], head.numbers[row + 1 :, is_number]
    steps = np.diff(values)
    is_ordered, is_whole = (steps > 0).all() or (steps < 0).all(), (values % 1 == 0).all()
    if is_named(cells[0], f"{SAMPLE}|{FEATURE}"):
        return True
    if (head.is_text[row] & head.find_numeric_columns(row + 1)).any():
        return bool(is_whole or is_ordered or head.is_text[row].sum() > len(values))
    if not len(below):
        return not len(values)
    has_id = head.is_text[row, 0] and _get_shape(cells[0]) in map(_get_shape, below[:, 0])
    if not len(values):
        is_repeated = len(cells) > 1 and (below == cells).all(axis=1).any()
        is_category = (
            2 * (below == cells).any(axis=0)[head.is_text[row]].sum() >= head.is_text[row].sum()
        )
        return bool(head.is_text[row].any() and (is_repeated or not (has_id or is_category)))
    if has_id or len(set(values)) < len(values):
        return False
    if cells.tolist() == list(map(str, range(len(cells)))):
        # pandas numbers its columns so, but labels and edges may start with 0 and 1 too.
        return len(cells) > 2 or not all(map(str.isdecimal, below[:, 0]))
    if not cells[0]:
        first_column = head.numbers[row + 1 :, 0]
        is_ids = head.is_text[row + 1 :, 0].all() or is_whole or is_ordered
        return bool(is_ids) and not (first_column % 1 > 0).any()
    has_corner = bool(head.is_text[row, 0])
    shapes = set(map(_get_shape, below[:, 0]))
    if has_corner and len(shapes) == 1 < len(below) and "0" in shapes.pop():
        return True  # The ids below share a pattern, which the first cell does not have.
    if len(below) < MIN_ROWS_FOR_RANGE or len(values) < 2:
        return has_corner and is_whole and bool((values_below % 1 > 0).any(axis=0).all())

    # A header of numbers, such as years or wavelengths, differs from the values below it.
    low, high = np.fmin.reduce(values_below), np.fmax.reduce(values_below)
    is_outlier = (np.maximum(values - high, low - values) > high - low).all()
    is_rounder = is_whole and ((values_below % 1 > 0).mean(axis=0) > 0.8).all()
    is_sequence = is_whole and len(values) > 3 and len(set(steps)) == 1
    if (is_outlier and is_ordered) or (has_corner and (is_rounder or is_sequence)):
        return True
    is_unusual = is_rounder or is_outlier or (has_corner and is_ordered and len(values) > 3)
    if is_sequence or (is_whole and len(values) > 2 and is_unusual):
        raise DataError(
            f"{grid.source}, {grid.unit} {head.lines[row]} ({format_names(cells, 3)}) could be a "
            f"header or a sample. Set {format_key(grid.name, 'header_row')} to "
            f"{head.lines[row]} or to false."
        )
    return False


def _extend_header(head: _Head, row: int) -> list[int]:
    """Add the other levels of a header that pandas wrote from a MultiIndex."""

    def has_groups(index: int) -> bool:
        names = head.cells[index, 1:].tolist()
        return len(set(names)) < len(names)

    rows = [row]
    if row and has_groups(row) and 1 < head.counts[row - 1] < head.counts[row]:
        rows.insert(0, row - 1)
    while (below := rows[-1] + 1) < len(head.lines) - 1 and not _has_units(head, below):
        is_numeric = head.find_numeric_columns(below + 1) & (head.cells[below] != "")
        is_numeric[0] = False
        is_names = is_numeric.any() and head.is_text[below, is_numeric].all()
        is_corner_blank = not (head.cells[below, 0] or head.cells[row, 0])
        has_index = all(head.cells[below + 1 :, 0])
        is_distinct = len({*map(tuple, head.cells[[*rows, below]].T)}) == head.cells.shape[1]
        if not ((is_names and has_groups(row) and is_distinct) or (is_corner_blank and has_index)):
            break
        rows.append(below)
    below = rows[-1] + 1
    has_index_name = below < len(head.lines) and head.counts[below] == 1 and head.is_text[below, 0]
    return [*rows, below] if len(rows) > 1 and has_index_name else rows


def _has_units(head: _Head, row: int) -> bool:
    """Tell whether a row has no id and no number, and mostly units above the numbers."""
    if row >= len(head.lines) - 1 or np.isfinite(head.numbers[row]).any():
        return False
    cells = head.cells[row]
    is_unit = np.array([bool(_UNIT.fullmatch(cell.casefold().replace(" ", ""))) for cell in cells])
    is_category = (head.cells[row + 1 :] == cells).any(axis=0)
    above_numbers = head.is_text[row] & head.find_numeric_columns(row + 1) & ~is_category
    is_caption = cells[0] == head.cells[row - 1, 0] or is_named(cells[0], "unit")
    has_id = head.is_text[row, 0] and not (is_caption or is_unit[0])
    if set(cells) <= {"", "-"} and "-" not in head.cells[row + 1 :]:
        return True  # Dashes stand for no unit.
    return not has_id and (is_unit & above_numbers).sum() >= max(1, above_numbers.sum() / 2)


def _get_shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def infer_decimal(grid: Grid, schema: TableSchema) -> str | None:
    """Return the mark that cells such as '0,5' prove to be in use. None if both are plausible."""
    start = max(get_header_lines(schema), default=0)
    sampled = grid.columns[:: max(1, len(grid.columns) // HEADER_COLUMN_COUNT)]
    row_count = DECIMAL_CELL_COUNT // len(sampled)
    sampled = [column.slice(start, row_count) for column in sampled]
    # A comma may be rare, so all cells are searched for it.
    bodies = [column[start:] for column in grid.columns if _has_comma(column)]
    with_commas = [body.filter(pc.match_substring(body, ","))[:row_count] for body in bodies]
    if not any(map(len, with_commas)) and schema.delimiter != ";":
        return "."
    chunks = [chunk for column in sampled + with_commas for chunk in column.chunks]
    cells = pa.chunked_array(chunks, pa.string()).unique().drop_null()
    readings, _ = parse_cells(cells)
    is_point, is_comma = np.isfinite(readings["."]), np.isfinite(readings[","])
    has_point, has_comma = (is_point > is_comma).any(), (is_comma > is_point).any()
    if has_point or has_comma:
        return None if has_point and has_comma else "." if has_point else ","
    is_ambiguous = is_point & (readings["."] != readings[","])
    mark = "," if any("," in cell for cell in cells.filter(is_ambiguous).to_pylist()) else "."
    if schema.delimiter != ";" or not is_ambiguous.any():
        return None if mark == "," else mark

    def has_match(column: pa.ChunkedArray, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())

    # Semicolons suggest decimal commas, but '1,200' above '950' suggests grouped digits.
    is_mixed = any(has_match(c, r"\d[.,]\d{3}") and has_match(c, r"^\s*-?\d+\s*$") for c in sampled)
    return None if is_mixed else mark


def _has_comma(column: pa.ChunkedArray) -> bool:
    """Search the character buffers, which is far faster than matching each cell."""
    buffers = (chunk.buffers()[2] for chunk in column.chunks)
    return any(b"," in buffer.to_pybytes() for buffer in buffers if buffer)


def infer_skip_rows(table: Table) -> list[str | int]:
    """Return the summary rows and footnotes, by first cell where that identifies them."""
    if len(table.columns) < 2 or len(table) < 2:
        return []
    if table.get_mask(table.columns[0]).any() and (skipped := _find_named_summaries(table)):
        return list(skipped)
    last = table.values[-1]
    indices = np.flatnonzero(np.isfinite(last) & (last != 0))
    summed = table.values[:, indices[: HEADER_COLUMN_COUNT // 10]]
    is_sum = np.isclose(np.nansum(summed[:-1], axis=0), summed[-1], rtol=1e-4)
    is_sum &= np.count_nonzero(summed, axis=0) > MIN_ROWS_FOR_RANGE
    return [int(table.lines[-1])] if len(is_sum) > 1 and is_sum.all() else []


def _find_named_summaries(table: Table) -> list[str]:
    cells = table.get_text(table.columns[0])
    has_total = "otal" in " ".join(cells).lower()
    if not (has_total or _PROSE.search(cells[-1]) or count_summaries(cells)):
        return []
    counts, end = Counter(cells), len(cells)

    def is_footnote(row: int) -> bool:
        has_text = any(kinds[row] for c, kinds in table.kinds.items() if c != table.columns[0])
        is_prose = _PROSE.search(cells[row]) and _get_shape(cells[row]) != _get_shape(cells[0])
        return bool(is_prose) and not has_text and bool(np.isnan(table.values[row]).all())

    while end > 1 and counts[cells[end - 1]] == 1 and is_footnote(end - 1):
        end -= 1
    footer = cells[end - count_summaries(cells[:end]) :]
    # Among ids, 'Subtotal' is a summary anywhere. Among categories, 'total' is one of them.
    totals = [cell for cell in counts if "otal" in cell.lower() and is_named(cell, SUMMARY)]
    has_ids = len(counts) - len(totals) == len(cells) - sum(counts[cell] for cell in totals) > 2
    return list(dict.fromkeys([c for c in footer if counts[c] == 1] + (totals if has_ids else [])))
