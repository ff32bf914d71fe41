"""Comparing and joining sample ids."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import replace

import numpy as np
import pandas as pd

from mvgraph.errors import DataError
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.table import Table

ABSENT = -1
# The least fraction of the smaller of two sets of ids that the other must hold too.
MIN_OVERLAP = 0.25

_LOOSE_REWRITES = [
    (re.compile(r"\.0(?=\0)"), ""),
    (re.compile(r"[^\w\0]+|_"), " "),
    (re.compile(r" (?!\d)| (?<!\d )"), ""),
    (re.compile(r"\0x(?=\d)"), "\0"),
    (re.compile(r"0(?<!\d0)0*(?=\d)"), ""),
]


def loosen_ids(ids: Iterable[str]) -> list[str]:
    """Return what 'P-01' and 'p.1' share, or 7, 007, 7.0 and R's X7."""
    text = "\0".join(["", *ids, ""]).casefold()
    for pattern, replacement in _LOOSE_REWRITES:
        text = pattern.sub(replacement, text)
    return text.split("\0")[1:-1]


def has_overlap(first: Set[str], second: Set[str], fraction: float = MIN_OVERLAP) -> bool:
    return len(first & second) >= max(1, fraction * min(len(first), len(second)))


def is_row_numbering(ids: Sequence[str]) -> bool:
    """Tell whether ids only count the rows, from 0 or 1, in any order."""
    if not ids or not all(map(str.isdecimal, ids)):
        return False
    numbers = set(map(int, ids))
    return len(numbers) == len(ids) and min(numbers) <= 1 and max(numbers) - min(numbers) < len(ids)


def find_indices(queries: Sequence[str], ids: Sequence[str]) -> np.ndarray:
    """Return the index of each query among `ids`, or `ABSENT`."""
    if queries == ids:
        return np.arange(len(ids))
    return pd.Index(ids, dtype=object).get_indexer(pd.Index(queries, dtype=object))


def respell_ids(
    ids: list[str], known: Collection[str], source: str, matching: str | None
) -> list[str]:
    """Spell ids as `known` does where they differ in case, or with `matching='loose'`."""
    if matching == "exact" or not known or ids == known:
        return ids
    known = set(known)
    if not (unknown := sorted(set(ids) - known)):
        return ids
    unmatched = sorted(known.difference(ids))
    spellings = dict(zip(loosen_ids(unmatched), unmatched, strict=True))
    pairs = zip(unknown, loosen_ids(unknown), strict=True)
    twins = {name: spellings[key] for name, key in pairs if key in spellings}
    misses = [f"'{a}' against '{b}'" for a, b in twins.items() if a.casefold() != b.casefold()]
    if misses and matching != "loose":
        raise DataError(
            f"{source} spells {len(misses):,} ids otherwise than the other tables: "
            f"{', '.join(misses[:3])}. Set the schema key id_matching to 'loose' if they are the "
            "same samples, or to 'exact' if not."
        )
    return [twins.get(name, name) for name in ids]


def check_overlap(table: Table, ids: Set[str], known: Set[str]) -> None:
    if ids and known and not has_overlap(ids, known):
        raise DataError(
            f"{table.source} has ids that barely overlap those of the other tables: only "
            f"{len(ids & known):,} of {len(ids):,} match. It has "
            f"{format_names(sorted(ids - known), 3)}, and they have "
            f"{format_names(sorted(known - ids), 3)}. Set {table.format_key('id_column')} or its "
            "orientation, or name the tables to use with data.views and data.graphs."
        )


def check_ids(table: Table, ids: list[str]) -> None:
    """Refuse blank and repeated ids."""
    if "" in ids:
        line = table.lines[ids.index("")]
        raise DataError(
            f"{table.source}, {table.unit} {line} has no id. Add {line} to "
            f"{table.format_key('skip_rows')} if it is no sample, or set another id_column."
        )
    if len(set(ids)) < len(ids):
        name = next(name for name, count in Counter(ids).items() if count > 1)
        lines = table.lines[[other == name for other in ids]]
        raise DataError(
            f"{table.source} has the duplicate id '{name}' in {table.unit}s {lines[0]} and "
            f"{lines[1]}. If the column names subjects, pass it as data.groups. Otherwise set "
            f"{table.format_key('id_column')} to another column or false, or its duplicate_ids "
            "to 'first'."
        )


def join_ids(
    views: list[Table], matching: str | None, notes: list[str]
) -> tuple[list[Table], list[str]]:
    """Return the views with their ids spelled alike, and every id in order of appearance."""
    if not any(view.ids for view in views):
        for view in views:
            check_row_count(view, len(views[0]), views[0].source)
        if len(views) > 1 and not all(view.is_matrix for view in views):
            notes.append("The tables have no ids, so their rows were matched by position.")
        return views, list(map(str, range(len(views[0])))) if views else []
    ids: list[str] = []
    joined = []
    for view in views:
        if view.ids is None:
            raise create_no_ids_error(view, next(other for other in views if other.ids))
        own = respell_ids(view.ids, ids, view.source, matching)
        joined.append(replace(view, ids=own))
        ids = list(dict.fromkeys(ids + own)) if ids and ids != own else own
    return joined, ids


def check_row_count(table: Table, expected: int, reference: str) -> None:
    if len(table) != expected:
        raise DataError(
            f"{table.source} has {len(table):,} rows, but {reference} has {expected:,}, and there "
            f"are no ids to match them by. Check {table.format_key('header_row')}, and its "
            "id_column and orientation."
        )


def create_no_ids_error(table: Table, other: Table) -> DataError:
    return DataError(
        f"{table.source} has no id column, so its rows cannot be matched to those of "
        f"{other.source}. Set {table.format_key('id_column')}, or its ids_from to '{other.name}' "
        "if the rows are in the same order."
    )
