"""Where each table keeps its sample ids: in a column, in its header, or in long format."""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from mvgraph.errors import DataError
from mvgraph.io.readers.ids import has_overlap, is_row_numbering, loosen_ids
from mvgraph.io.readers.messages import Caution
from mvgraph.io.readers.names import (
    FEATURE,
    SAMPLE,
    count_summaries,
    has_digit,
    has_word,
    is_id_name,
    is_index_name,
    is_named,
    normalize_name,
)
from mvgraph.io.readers.schema import StudySchema, TableSchema
from mvgraph.io.readers.table import Table

MIN_UNIQUE_FRACTION = 0.8  # below 1, so that a repeated id is reported and not made a category
# Unnamed integers are ids if they look like serial numbers, and other tables hold nearly all.
MIN_SERIAL_NUMBER = 1000
MIN_SERIAL_OVERLAP = 0.9
ANNOTATION = (
    rf"{FEATURE}|id|entrez|symbol|chr|chrom|chromosome|start|end|stop|strand|position|length"
    r"|width|gc|mz|rt|mass|coverage"
)
LONG_FEATURE = rf"{FEATURE}|measure(ment)?|marker|parameter|attribute|item|key|test|species|name"
LONG_VALUE = (
    r"value|count|expr(ession)?|abundance|intensity|measurement|result|level|concentration"
    r"|[tc]pm|[fr]pkm"
)
LONG_VIEW = r"view|modality|assay|omic|layer|block|datatype"
# Ensembl genes, transcripts and proteins, methylation and array probes, and microRNAs.
_ACCESSION = re.compile(
    r"ENS[A-Z]*[GTP]\d{11}.*|cg\d{8}|ILMN_\d+|\d+(_[a-z])?_at|[a-z]{3}-(mi[Rr]|let)-.+"
)


@dataclass(eq=False)
class _Candidate:
    """A column, or the header, that may hold a table's ids."""

    column: str
    cells: list[str]
    is_evident: bool  # It holds ids whether or not another table agrees.
    is_header: bool = False

    @cached_property
    def distinct_fraction(self) -> float:
        return len(set(self.cells)) / max(len(self.cells), 1)

    @property
    def is_nearly_distinct(self) -> bool:
        return self.distinct_fraction > MIN_UNIQUE_FRACTION

    @cached_property
    def ids(self) -> set[str]:
        return set(loosen_ids(self.cells))


def infer_long_format(table: Table, schema: TableSchema) -> None:
    """Recognize a table of sample, feature and value, in which the samples repeat."""
    if schema.orientation not in (None, "long") or table.is_matrix or len(table.columns) > 20:
        return
    columns = drop_counters(table)
    numeric = [column for column in columns if not table.is_text(column)]

    def find_column(pattern: str, candidates: list[str]) -> str | None:
        return next((column for column in candidates if is_named(column, pattern)), None)

    sample = schema.id_column or find_column(f"{SAMPLE}|cell", columns)
    others = [column for column in columns if column != sample]
    text = [column for column in others if column not in numeric]
    feature = schema.feature_column or find_column(LONG_FEATURE, text)
    value = schema.value_column or find_column(LONG_VALUE, [c for c in others if c != feature])
    if len(others) == 2 and len(text) == 1 and (feature or value):
        feature, value = text[0], next(column for column in others if column not in text)
    keys = [column for column in columns if column != value]
    if not sample and value and _is_cross_product(table, keys) and (feature or keys == text):
        # Without a named feature column, pivoting asks for id_column.
        sample = next(key for key in keys if key != feature) if feature else None
    elif not schema.orientation:
        if not (sample in table.column_index and feature and value):
            return
        if len(set(table.get_text(sample))) > MIN_UNIQUE_FRACTION * len(table):
            return
    schema.set_defaults(
        orientation="long",
        id_column=sample,
        feature_column=feature,
        value_column=value,
        view_column=find_column(LONG_VIEW, others),
    )


def _is_cross_product(table: Table, keys: list[str]) -> bool:
    """Tell whether two columns list most pairs of their values, and each pair once."""
    if len(keys) != 2:
        return False
    first, second = map(table.get_text, keys)
    counts = len(set(first)), len(set(second))
    is_distinct = len(set(zip(first, second, strict=True))) == len(table)
    return is_distinct and len(table) > max(*counts, counts[0] * counts[1] / 2)


def infer_ids(
    tables: list[Table],
    schema: StudySchema,
    notes: list[str],
    label_tables: Set[str] = frozenset(),
    excluded: Set[str] = frozenset(),
    in_memory: bool = False,
) -> None:
    """Set orientation and id_column to the column or header that agrees best with other tables.

    Parameters
    ----------
    label_tables : set of str
        The tables that hold labels. Their rows are samples, which outweighs other evidence.
    excluded : set of str
        The normalized names of columns that are known not to be ids.
    in_memory : bool
        True for data frames, which have a sample in each row and an index for row numbers.
    """
    is_open = all(schema[table.name].id_column is None for table in tables)
    keys = _find_shared_keys(tables, excluded, in_memory, notes) if is_open else []
    candidates = {}
    for table in tables:
        entry, has_labels = schema[table.name], table.name in label_tables
        own = _list_columns(table, entry, keys, excluded, has_labels, in_memory)
        if entry.orientation == "columns" or not (entry.orientation or has_labels or in_memory):
            own = _add_header(table, entry, own)
        candidates[table] = own

    def count_support(candidate: _Candidate) -> int:
        return sum(
            len(tables) if table.name in label_tables else 1
            for table, own in candidates.items()
            if any(other is candidate or has_overlap(other.ids, candidate.ids) for other in own)
        )

    reference = _choose_reference(candidates, count_support) if len(tables) > 1 else set()
    agreeing = {table: _sort_agreeing(own, reference) for table, own in candidates.items()}
    if sum(map(bool, agreeing.values())) < 2:
        agreeing = {table: [] for table in tables}
    samples = {name for own in agreeing.values() for c in own if not c.is_header for name in c.ids}
    all_named = all(any(is_named(c.column, SAMPLE) for c in own) for own in candidates.values())

    for table, own in candidates.items():
        entry, counters = schema[table.name], find_counters(table)
        # If one table has only row numbers, the others can be joined to it only on theirs.
        uses_counter = counters and len(tables) > 1 and not (all_named or lists_features(table))
        evident = [candidate for candidate in own if candidate.is_evident and not uses_counter]
        best = next(iter(agreeing[table] + evident), None)
        if table.ids is not None:
            continue
        if entry.orientation == "columns" or (best and best.is_header):
            _describe_transposed(table, entry, samples, reference)
            continue
        if best and best.column == table.columns[0] and own[0].is_header:
            is_open = len(tables) == 1 or count_support(own[0]) >= count_support(best)
            if is_open if is_index_name(best.column) else lists_features(table):
                notes.append(
                    f"'{table.name}': took each row, such as '{best.cells[0]}', as a sample. If "
                    f"the samples are its columns, set {table.format_key('orientation')} to "
                    "'columns'."
                )
        elif not best and counters and {"0", "1"} & set(table.get_text(counters[0])):
            notes.append(f"'{table.name}' has no ids but its row numbers, so they were used.")
        column = best.column if best else counters[0] if counters else False
        entry.set_defaults(orientation="rows", id_column=column)


def _choose_reference(
    candidates: dict[Table, list[_Candidate]], count_support: Callable[[_Candidate], int]
) -> set[str]:
    """Return the ids that the most tables agree with."""
    ranks = {}
    for table, own in candidates.items():
        # Feature names agree between tables too, so a header leads only beside a column that
        # could name the features, and wins a tie only if that column is known to.
        may_list_features = len(own) > 1 and not is_named(table.columns[0], SAMPLE)
        for candidate in own:
            if not candidate.is_header or candidate.is_evident or may_list_features:
                is_expected = candidate.is_header == lists_features(table)
                ranks[candidate] = count_support(candidate), is_expected, len(candidate.ids)
    return max(ranks, key=ranks.__getitem__).ids if ranks else set()


def _sort_agreeing(candidates: list[_Candidate], reference: set[str]) -> list[_Candidate]:
    """Return those that overlap `reference`: distinct ones first, then by Jaccard index."""

    def get_rank(candidate: _Candidate) -> tuple[bool, float]:
        ids = candidate.ids
        return candidate.distinct_fraction < 1, -len(ids & reference) / len(ids | reference)

    return sorted(
        (c for c in candidates if reference and has_overlap(c.ids, reference)), key=get_rank
    )


def _list_columns(
    table: Table,
    schema: TableSchema,
    keys: list[str],
    excluded: Set[str],
    has_labels: bool,
    in_memory: bool,
) -> list[_Candidate]:
    """Return the columns that could hold ids, the likeliest first. Row numbers are left out."""
    if table.ids is not None:
        return [_Candidate("", table.ids, is_evident=True)]
    if schema.id_column in table.column_index:
        return [_Candidate(schema.id_column, table.get_text(schema.id_column), is_evident=True)]
    columns = drop_counters(table)
    if schema.id_column is not None or len(table.columns) < 2 or not columns:
        return []
    named = [] if table.is_matrix else [c for c in columns if is_named(c, SAMPLE) or is_id_name(c)]
    named.sort(key=lambda column: (not is_named(column, SAMPLE), not is_id_name(column)))
    candidates: list[_Candidate] = []
    for column in dict.fromkeys([*named, columns[0], *filter(table.is_text, table.kinds), *keys]):
        is_text = table.is_text(column)
        if normalize_name(column) in excluded or schema.columns.get(column, "id") != "id":
            continue
        if not (is_text or column in named or (table.is_integer(column) and not table.is_matrix)):
            continue
        candidate = _Candidate(column, table.get_text(column), is_named(column, SAMPLE))
        is_key = candidate.distinct_fraction == 1 and "" not in candidate.cells
        is_unique_text = is_text and candidate.is_nearly_distinct
        if column == columns[0]:
            candidate.is_evident |= is_index_name(column) or is_id_name(column)
            candidate.is_evident |= is_unique_text and (is_key or columns == table.columns)
            candidate.is_evident |= is_key and has_labels and len(columns) == 2
        elif column in named and is_key and candidates and not candidates[0].is_nearly_distinct:
            candidate.is_evident = True  # 'slide_id', beside a 'patient' column that repeats
        is_key = is_key and (not in_memory or column in named or column in keys)
        if candidate.is_evident or is_key or is_unique_text:
            candidates.append(candidate)
    return sorted(candidates, key=lambda candidate: not candidate.is_nearly_distinct)


def _add_header(table: Table, schema: TableSchema, columns: list[_Candidate]) -> list[_Candidate]:
    names = drop_counters(table)
    is_transposed = schema.orientation == "columns"
    if table.ids or not table.has_header or len(names) < 2:
        return [] if is_transposed else columns
    header = _Candidate("", names[1:], is_transposed or lists_features(table), is_header=True)
    if is_transposed or (header.is_evident and is_named(names[0], "feature")):
        return [header]
    is_numbering = not columns and all(map(str.isdecimal, header.cells))
    return columns if is_numbering or schema.id_column is not None else [header, *columns]


def _find_shared_keys(
    tables: list[Table], excluded: Set[str], in_memory: bool, notes: list[str]
) -> list[str]:
    """Return the one column of serial numbers that all tables have, wherever it stands."""
    if len(tables) < 2 or not all(table.has_header and not table.is_matrix for table in tables):
        return []
    shared = set.intersection(*(set(table.columns) for table in tables))
    if all(len(table.columns) == len(shared) > 1 for table in tables):
        return []  # the same features, measured twice
    keys = {}
    for column in shared.difference(*map(find_counters, tables)):
        if normalize_name(column) not in excluded and all(t.is_integer(column) for t in tables):
            cells = [table.get_text(column) for table in tables]
            agree = all(has_overlap({*own}, {*cells[0]}, MIN_SERIAL_OVERLAP) for own in cells)
            if agree and all(len(set(own)) == len(own) for own in cells):
                keys[column] = cells
    if len(keys) != 1:
        return []
    ((column, cells),) = keys.items()
    is_serial = is_id_name(column) or np.nanmin(tables[0].get_numbers(column)) >= MIN_SERIAL_NUMBER
    if is_serial or len(set(map(len, cells))) > 1 or not (in_memory or is_row_numbering(cells[0])):
        return [column]
    # A rank is a permutation of the row numbers too, and agrees between any two tables.
    first_columns = [(table, table.columns[0]) for table in tables]
    has_other_ids = any(is_named(c, SAMPLE) or t.is_text(c) for t, c in first_columns)
    if has_other_ids or all(own == cells[0] for own in cells):
        return []
    if in_memory:
        notes.append(
            Caution(
                f"Took the column '{column}' as a feature, and matched the rows by position. "
                "If it holds ids, make it the index."
            )
        )
    elif any(first != column for _, first in first_columns):
        raise DataError(
            f"Every table has the column '{column}', which could hold ids or ranks. In each "
            f"table, set the schema key id_column to '{column}' or to false."
        )
    return []


def _describe_transposed(
    table: Table, schema: TableSchema, samples: Set[str], reference: Set[str]
) -> None:
    """Set the column that names the features, and the other columns that are no samples."""
    counters = find_counters(table)
    if counters == table.columns or not table.is_text(table.columns[len(counters)]):
        counters = []
    columns = table.columns[len(counters) :]
    loose = dict(zip(columns, loosen_ids(columns), strict=True))
    is_sample = loose[columns[0]] in reference - {""}
    has_names = not is_sample if table.has_header else table.is_text(columns[0])
    schema.set_defaults(orientation="columns", id_column=columns[0] if has_names else False)
    columns = [column for column in columns if column != schema.id_column]
    skipped = {
        c for c in columns if not has_digit(c) and (has_word(c, ANNOTATION) or table.is_text(c))
    }
    skipped.update(takewhile(table.is_text, columns))
    kept = [column for column in columns if column not in skipped] or columns
    sample_columns = set(kept[: len(kept) - count_summaries(kept)])
    names = counters + [c for c in columns if c not in sample_columns and loose[c] not in samples]
    schema.set_defaults(skip_columns=names or None)


def find_counters(table: Table) -> list[str]:
    """Return the leading unnamed columns of integers, as pandas and R write row numbers."""

    def is_counter(column: str) -> bool:
        if not (is_index_name(column) and table.is_integer(column)):
            return False
        return all(cell.isdecimal() and cell == str(int(cell)) for cell in table.get_text(column))

    return list(takewhile(is_counter, table.columns))


def drop_counters(table: Table) -> list[str]:
    return table.columns[len(find_counters(table)) :]


def lists_features(table: Table) -> bool:
    """Tell whether the first column names genes or the like. 'protein' may be an amount too."""
    columns = drop_counters(table)
    if not (columns and table.has_header) or table.ids is not None:
        return False
    if not (is_index_name(corner := columns[0]) or is_named(corner, FEATURE)):
        return False
    cells = table.get_text(corner)[:1000]
    if is_index_name(corner):
        has_features = sum(map(bool, map(_ACCESSION.fullmatch, cells))) > len(cells) / 2
    else:
        is_unique = table.is_text(corner) and len(set(cells)) > MIN_UNIQUE_FRACTION * len(cells)
        has_features = is_unique or has_word(corner, "id|gene|geneid")
    return has_features and not any(is_named(column, SAMPLE) for column in columns)
