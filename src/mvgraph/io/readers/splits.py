"""A table that says which samples are for training, validation and testing."""

from collections.abc import Iterable
from os import PathLike

import numpy as np

from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import MISSING_MARKERS
from mvgraph.io.readers.ids import check_ids, respell_ids
from mvgraph.io.readers.inference.ids import find_counters
from mvgraph.io.readers.inference.tables import read_table
from mvgraph.io.readers.loading import open_data
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.names import PART_OF, SAMPLE, is_named, split_words
from mvgraph.io.readers.schema import TableSchema
from mvgraph.io.readers.sources import list_sources


def read_parts(path: str | PathLike[str], ids: Iterable[str]) -> np.ndarray:
    """Return 'train', 'val' or 'test' for each of `ids`, or '' for one that is not listed."""
    ids = list(map(str, ids))
    with open_data(path) as file:
        name, source = next(iter(list_sources(file, notes=[]).items()))
        table = read_table(name, source, TableSchema(), notes=[])
        parts = {column: list(map(_parse_part, table.get_text(column))) for column in table.columns}
        part_column = max(parts, key=lambda column: sum(map(bool, parts[column])))
        if not (others := [column for column in table.columns if column != part_column]):
            raise DataError("It needs two columns: each sample's id, and its part.")
        counters = find_counters(table)
        id_column = min(
            others, key=lambda column: (not is_named(column, SAMPLE), column in counters)
        )
        check_ids(table, table.get_text(id_column))
        listed = respell_ids(table.get_text(id_column), ids, table.source, None)
        if unknown_ids := sorted(set(listed) - set(ids)):
            raise DataError(
                f"It names {format_names(unknown_ids)}, which the data does not have. "
                f"Use the data's ids, such as {format_names(ids[:3])}."
            )
        for row, cell in enumerate(table.get_text(part_column)):
            if not parts[part_column][row] and cell.casefold() not in MISSING_MARKERS:
                location = table.format_location(row, part_column)
                raise DataError(f"{location}: '{cell}' is no part. Use train, val or test.")
    part_of = dict(zip(listed, parts[part_column], strict=True))
    return np.array([part_of.get(name, "") for name in ids], dtype=str)


def _parse_part(cell: str) -> str:
    return PART_OF.get("".join(split_words(cell)).removesuffix("set"), "")
