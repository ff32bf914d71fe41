"""`Grid`: the cells of a text file or worksheet, and the `Table` that a schema makes of them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import parse_columns
from mvgraph.io.readers.messages import format_count
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.table import Table, deduplicate_names, generate_names

COMMENT_PREFIXES = ("# ", "```")
HEAD_ROW_COUNT = 100


@dataclass(eq=False)
class Grid:
    """All cells as text, titles and headers included. Row i is line i + 1.

    Attributes
    ----------
    columns : list of strings of shape (n_rows,)
    head : list of lists of str
        The first rows, each with as many cells as the source gives it.
    short_rows : dict from row index to cell count
        The rows of a text file that have fewer delimiters than the others.
    """

    name: str
    source: str
    columns: list[pa.ChunkedArray]
    head: list[list[str]]
    short_rows: dict[int, int]
    unit: str = "line"
    ends_with_newline: bool = True

    def get_row(self, line: int) -> list[str]:
        if line > len(self.columns[0]):
            raise DataError(f"{self.source} has no {self.unit} {line}, which the schema names.")
        if line > len(self.head):
            return [(column[line - 1].as_py() or "").strip() for column in self.columns]
        row = self.head[line - 1][: len(self.columns)]
        return row + [""] * (len(self.columns) - len(row))


def get_header_lines(schema: TableSchema) -> list[int]:
    rows = schema.header_row
    return rows if isinstance(rows, list) else [rows] if rows else []


def build_table(grid: Grid, schema: TableSchema, notes: list[str]) -> Table:
    """Apply the keys header_row, row_names, units_row, keep_blank_rows and decimal."""
    header_lines = get_header_lines(schema)
    header = _join_header([grid.get_row(line) for line in header_lines], bool(schema.row_names))
    start = max(header_lines, default=0)
    is_body = np.arange(len(grid.columns[0])) >= start
    # Margins: columns with no name and no cell.
    used = [
        index
        for index, column in enumerate(grid.columns)
        if (header and header[index]) or not _is_blank(column[start:])
    ] or [0]
    columns = [grid.columns[index] for index in used]

    first_cells = pc.utf8_trim_whitespace(columns[0]).fill_null("")
    is_comment = pc.match_substring_regex(first_cells, "^(" + "|".join(COMMENT_PREFIXES) + ")")
    is_blank = _find_rows(columns, [""] * len(used), is_body)
    skipped = {"comment": np.asarray(is_comment) & is_body}
    if header:
        cells = grid.get_row(start)
        skipped["repeated header"] = _find_rows(columns, [cells[i] for i in used], is_body)
    if schema.units_row:
        skipped["row of units"] = np.arange(1, len(is_body) + 1) == schema.units_row
    if not schema.keep_blank_rows:
        skipped["blank row"] = is_blank
    rows = np.flatnonzero(is_body & ~np.any(list(skipped.values()), axis=0))
    counts = {reason: int(mask.sum()) for reason, mask in skipped.items()}
    counts["title row"] = sum(map(any, grid.head[: min(header_lines, default=1) - 1]))
    if parts := [format_count(count, reason) for reason, count in counts.items() if count]:
        notes.append(f"'{grid.name}': skipped {', '.join(parts)}.")

    is_contiguous = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    columns = [c.slice(rows[0], len(rows)) if is_contiguous else c.take(rows) for c in columns]
    if header:
        names = deduplicate_names(header[index] for index in used)
    else:
        names = np.array(generate_names(len(grid.columns)))[np.subtract(used, used[0])].tolist()
    values, kinds = parse_columns(columns, len(rows), schema.decimal)
    return Table(
        grid.name,
        grid.source,
        names,
        values,
        lines=rows + 1,
        text=dict(zip(names, columns, strict=True)),
        kinds={names[index]: kind for index, kind in kinds.items()},
        unit=grid.unit,
        has_header=bool(header),
        blank_lines=[] if schema.keep_blank_rows else (np.flatnonzero(is_blank) + 1).tolist(),
    )


def check_row_lengths(grid: Grid, table: Table) -> None:
    """Refuse rows whose cells may be in the wrong columns."""
    remedy = f"Check {table.format_key('delimiter')}, or list the line in its skip_rows."
    last = table.columns[-1]
    if table.has_header and len(table.columns) > 1 and last in ("", " (2)"):
        is_filled = np.array(table.get_text(last)) != ""
        if 0 < is_filled.sum() <= len(table) / 2:
            line = table.lines[is_filled][0]
            raise DataError(
                f"{grid.source}, {grid.unit} {line} has more cells than the header. {remedy}"
            )
    if not grid.short_rows or not len(table):
        return
    width = len(grid.columns)
    counts = np.array([grid.short_rows.get(line - 1, width) for line in table.lines.tolist()])
    # Some programs omit trailing blank cells, which gives many short rows and not a lone one.
    padded = np.pad(counts, 1, mode="edge")
    is_short = (counts > 1) & (counts < padded[:-2]) & (counts < padded[2:])
    is_short &= (counts < counts.max()).sum() <= max(1, len(table) / 20)
    is_short[-1] = 1 < counts[-1] < padded[-3] and not grid.ends_with_newline
    if is_short.any():
        row = int(is_short.argmax())
        raise DataError(
            f"{grid.source}, line {table.lines[row]} has {counts[row]} cells, and the one above "
            f"has {counts[row - 1]}, so it may be truncated. {remedy}"
        )


def _join_header(rows: list[list[str]], has_row_names: bool) -> list[str]:
    """Name each column by its lowest header cell, and by all of them where that repeats."""
    if len(rows) < 2:
        return [] if not rows else ["", *rows[0][:-1]] if has_row_names else rows[0]
    names = [next(filter(None, cells[::-1]), "") for cells in zip(*rows, strict=True)]
    counts, group = Counter(names), ""
    for index, name in enumerate(names):
        group = rows[0][index] or group  # A merged cell names its first column only.
        if name and counts[name] > 1:
            names[index] = "_".join(filter(None, [group, *(row[index] for row in rows[1:])]))
    return names


def _is_blank(column: pa.ChunkedArray) -> bool:
    return not pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py()


def _find_rows(columns: list[pa.ChunkedArray], cells: list[str], mask: np.ndarray) -> np.ndarray:
    """Narrow `mask` to the rows that equal `cells`."""
    for column, cell in zip(columns, cells, strict=True):
        mask = mask & np.asarray(pc.equal(pc.utf8_trim_whitespace(column).fill_null(""), cell))
        if not mask.any():
            break
    return mask
