"""Delimited text, split by PyArrow."""

import csv
import gzip
import io
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from mvgraph.errors import DataError
from mvgraph.io.readers.grid import COMMENT_PREFIXES, HEAD_ROW_COUNT, Grid
from mvgraph.io.readers.limits import check_file_size
from mvgraph.io.readers.messages import format_key

BLOCK_BYTES = 2**22
MIN_ROWS_PER_BLOCK = 1000
HEAD_BYTES = 2**18
MIN_HEAD_ROW_COUNT = 12


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    content = io.BytesIO()
    with gzip.open(path) as file:
        while content.write(file.read(BLOCK_BYTES)):
            check_file_size(content.tell())
    return content.getvalue()


def decode_file(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """Return a file's content in UTF-8, and the encoding that it was in."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(
        read_bytes(path), [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"]
    )
    content = (decoded.unicode_markup or "").encode()
    if b"\0" in content:
        raise DataError(f"{path} is not text: it holds NUL bytes. Check the schema key encoding.")
    return content, decoded.original_encoding or "utf-8"


def get_head_lines(content: bytes) -> list[str]:
    """Return the first lines: fewer where they are long."""
    file = io.TextIOWrapper(io.BytesIO(content), "utf-8")
    return [*islice(file, MIN_HEAD_ROW_COUNT), *file.readlines(HEAD_BYTES)][:HEAD_ROW_COUNT]


def split_lines(lines: list[str], delimiter: str, strict: bool = False) -> list[list[str]]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        return [list(map(str.strip, row)) for row in rows]
    except csv.Error:  # With the wrong delimiter, a cell is oversized or its quotes are misplaced.
        return []


def read_grid(content: bytes, delimiter: str, name: str, source: str) -> Grid:
    if delimiter == " ":
        content = re.sub(
            rb" (?:(?<![^\r\n] )|(?![^\r\n]))", b"", re.sub(rb"[ \t]{2,}|\t", b" ", content)
        )
        content = re.sub(rb"(?<![^\r\n])# [^\r\n]*", b'"# comment"', content)  # stays one cell
    elif b'"' in content and f'{delimiter} "'.encode() in content:
        content = re.sub(rb"(?<=%b) +(?=\")" % re.escape(delimiter.encode()), b"", content)
    lines = get_head_lines(content)
    head = split_lines(lines, delimiter)
    lengths = [len(row) for row in head if any(row) and not row[0].startswith(COMMENT_PREFIXES)]
    if not lengths:
        raise DataError(f"{source} has no cells in its first {len(lines)} lines.")
    block_size = min(max(BLOCK_BYTES, MIN_ROWS_PER_BLOCK * max(map(len, lines))), 2**30)

    width = max(lengths)
    cells, irregular = _split_content(content, delimiter, width, block_size)
    row_count = len(cells) + len(irregular)
    short_rows, padded = {}, []
    for row in irregular:
        if row.text.count('"') % 2 and "\n" in row.text.strip():
            raise DataError(f"{source}, line {row.number} opens a quote that is never closed.")
        (split,) = csv.reader([row.text], delimiter=delimiter)
        if any(map(str.strip, split[width:])) and not split[0].startswith(COMMENT_PREFIXES):
            raise DataError(
                f"{source}, line {row.number} has more cells than the header. "
                f"Check {format_key(name, 'delimiter')}."
            )
        padded.append((split + [""] * width)[:width])
        short_rows[row.number - 1] = min(len(split), width)
    columns = cells.columns
    if padded:
        regular = np.setdiff1d(np.arange(row_count), list(short_rows), assume_unique=True)
        order = np.argsort(np.r_[regular, list(short_rows)])
        columns = [
            pa.chunked_array([*column.chunks, pa.array(extra, pa.string())]).take(order)
            for column, extra in zip(columns, zip(*padded, strict=True), strict=True)
        ]
    ends_with_newline = content.endswith((b"\n", b"\r"))
    if (columns[-1][-1].as_py() or "").count("\n") > 1 and not content.rstrip().endswith(b'"'):
        raise DataError(f"{source}, line {row_count} opens a quote that is never closed.")
    return Grid(name, source, columns, head, short_rows, ends_with_newline=ends_with_newline)


def _split_content(
    content: bytes, delimiter: str, width: int, block_size: int
) -> tuple[pa.Table, list[Any]]:
    """Return the rows that have `width` cells, and PyArrow's record of each other row."""
    irregular = []

    def collect_row(row: Any) -> str:
        irregular.append(row)
        return "skip"

    names = list(map(str, range(width)))
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=block_size, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=collect_row,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    return cells, irregular
