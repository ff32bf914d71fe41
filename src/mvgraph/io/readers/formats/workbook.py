"""Excel workbooks, with one grid per visible sheet."""

import re
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from mvgraph.errors import DataError
from mvgraph.io.readers.grid import HEAD_ROW_COUNT, Grid
from mvgraph.io.readers.limits import check_file_size, check_shape
from mvgraph.io.readers.table import format_cell, to_arrow

_FORMULA_OR_MERGE = re.compile(rb"<(\w+:)?(f|mergeCell)[ >]")
_LIKE_GROUPED_DIGITS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_workbook(path: Path) -> dict[str, Callable[[], Grid]]:
    """Return a reader for each sheet that has cells, so that an unused sheet cannot fail."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_file_size(sum(member.file_size for member in archive.infolist()))
        sheet_files = [name for name in archive.namelist() if "worksheets/" in name]
        needs_layout = any(_FORMULA_OR_MERGE.search(archive.read(name)) for name in sheet_files)
    readers: dict[str, Callable[[], Grid]] = {}
    # openpyxl warns of each styling feature that it drops.
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        # The streaming mode reports neither merged cells nor formulas beside their values.
        layout = load_workbook(path) if needs_layout else None
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs record a wrong size.
            rows = list(map(list, sheet.values)) if sheet.sheet_state == "visible" else []
            if any(value is not None for row in rows for value in row):
                uncalculated = layout and _find_uncalculated(layout[sheet.title], sheet)
                if layout:
                    _fill_merged_cells(rows, layout[sheet.title])
                source = f"{path}, sheet '{sheet.title}'"
                readers[sheet.title.strip()] = partial(_build_grid, rows, source, uncalculated)
    return readers


def _find_uncalculated(layout: Any, sheet: Any) -> str | None:
    """Return the address of the first formula that has no stored result."""
    formulas = {cell.coordinate for row in layout.rows for cell in row if cell.data_type == "f"}
    cells = [c for row in sheet.rows for c in row if getattr(c, "coordinate", None) in formulas]
    # XlsxWriter stores 0 for every formula, and asks for a calculation on load.
    if cells and layout.parent.calculation.fullCalcOnLoad and all(c.value == 0 for c in cells):
        return cells[0].coordinate
    return next((c.coordinate for c in cells if c.value is None and c.data_type == "n"), None)


def _fill_merged_cells(rows: list[list[Any]], layout: Any) -> None:
    """Copy a merged value down its rows. Copied across, a title would look like a header."""
    for merged in layout.merged_cells.ranges:
        merged_rows, index = rows[merged.min_row - 1 : merged.max_row], merged.min_col - 1
        for row in merged_rows:
            row += [None] * (index + 1 - len(row))
            row[index] = merged_rows[0][index]


def _build_grid(rows: list[list[Any]], source: str, uncalculated: str | None) -> Grid:
    if uncalculated:
        raise DataError(
            f"{source}, cell {uncalculated} has a formula that was never calculated, so the file "
            "has no value for it. A spreadsheet program stores the values when it saves the file."
        )
    cells = [list(map(_format_value, row)) for row in rows]
    for row in cells:
        while row and not row[-1]:
            row.pop()
    while cells and not cells[-1]:
        cells.pop()
    check_shape((len(cells), max(map(len, cells))))
    columns = [to_arrow(column) for column in zip_longest(*cells)]
    return Grid("", source, columns, cells[:HEAD_ROW_COUNT], short_rows={}, unit="row")


def _format_value(value: Any) -> str:
    text = format_cell(value)
    # A typed 1.234 must not be read as 1234 where text cells have decimal commas.
    is_ambiguous = isinstance(value, float) and _LIKE_GROUPED_DIGITS.fullmatch(text)
    return f"{text}e0" if is_ambiguous else text
