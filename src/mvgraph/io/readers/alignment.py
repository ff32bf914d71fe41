"""Matching the views and columns of new samples to a model's `InputSignature`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from mvgraph.data.container import NamedViews
from mvgraph.data.labels import get_category_key
from mvgraph.data.matrices import Matrix, join, present_rows
from mvgraph.errors import DataError
from mvgraph.io.readers.conversion import MISSING_MARKERS
from mvgraph.io.readers.encoding import (
    MAX_DENSIFIED_CELLS,
    encode_one_hot,
    factorize_text,
    get_numeric_block,
    store_view,
)
from mvgraph.io.readers.ids import ABSENT
from mvgraph.io.readers.messages import Caution, format_names
from mvgraph.io.readers.names import get_variables, normalize_name, resolve_names, split_part
from mvgraph.io.readers.signature import InputSignature
from mvgraph.io.readers.table import Table, take_columns, to_arrow

MIN_SHARED_FRACTION = 0.5


def find_origins(features: list[str], header: list[str]) -> list[tuple[str, str] | None]:
    """Return for each feature its column in `header` and its category ('' for a number)."""
    columns = {column: column for column in header}
    if not columns.keys() >= set(features):
        columns = {normalize_name(column): column for column in header} | columns

    def find_origin(feature: str) -> tuple[str, str] | None:
        # A column's own name may hold an '=', so every cut is tried.
        for cut in [len(feature), *(i for i, letter in enumerate(feature) if letter == "=")]:
            column = columns.get(feature[:cut], columns.get(normalize_name(feature[:cut])))
            if column is not None:
                return column, feature[cut + 1 :]
        return None

    return list(map(find_origin, features))


def compute_shared_fraction(features: list[str], header: list[str]) -> float:
    """Return the fraction of training's columns that `header` has. A text column counts once."""
    origins = find_origins(features, header + get_variables(header))
    return 1 - len(_find_absent(features, origins)) / len(get_variables(features))


def _find_absent(features: list[str], origins: list[tuple[str, str] | None]) -> list[str]:
    return get_variables(f for f, origin in zip(features, origins, strict=True) if not origin)


def match_views(
    headers: dict[str, list[str]], signature: InputSignature, notes: list[str]
) -> dict[str, str]:
    """Map the signature's names to those in `headers`: by name, or else by their columns."""
    matched = {}
    for name in signature.view_names + signature.graph_names:
        stem = normalize_name(split_part(name)[0])
        same = [other for other in headers if normalize_name(other) == normalize_name(name)]
        same = same or [other for other in headers if normalize_name(split_part(other)[0]) == stem]
        if same:
            matched[name] = name if name in same else same[0]
    rivals = defaultdict(list)
    for other in sorted(headers.keys() - matched.values()):
        fractions = {
            name: compute_shared_fraction(features, headers[other])
            for name, features in zip(signature.view_names, signature.columns, strict=True)
            if features and name not in matched
        }
        best = [name for name, value in fractions.items() if 0 < value == max(fractions.values())]
        if len(best) == 1:
            rivals[best[0]].append((fractions[best[0]], other))
    for name, others in rivals.items():
        (fraction, other), *rest = sorted(others, reverse=True)
        if not rest or rest[0][0] < fraction:
            matched[name] = other
            notes.append(f"Took '{other}' as the view '{name}', whose columns it has.")
    # A lone table is named after its file, which is seldom named as the training file was.
    if not matched and len(headers) == len(signature.view_names) == 1:
        matched = {signature.view_names[0]: next(iter(headers))}
    return matched


def pair_views(
    queries: list[str],
    tables: list[str],
    matched: dict[str, str],
    signature: InputSignature,
    notes: list[str],
) -> dict[str, str]:
    """Narrow `matched` to the views that the user named, as 'view', 'table' or 'view=table'."""
    view_of = {table: name for name, table in matched.items()}
    paired = {name: table for name, table in matched.items() if name in signature.graph_names}
    unpaired = []
    for query in queries:
        view, _, table = query.rpartition("=")
        table = table if view or table in tables else matched.get(table, table)
        for name in resolve_names([table], tables, "--views"):
            if view:
                paired[resolve_names([view], signature.view_names, "--views")[0]] = name
            elif name in view_of:
                paired[view_of[name]] = name
            else:
                unpaired.append(name)
    remaining = [name for name in signature.view_names if name not in paired]
    if unpaired and len(unpaired) != len(remaining):
        raise create_unmatched_error(unpaired, signature)
    for view, name in zip(remaining, unpaired, strict=False):
        paired[view] = name
        notes.append(f"Took '{name}' as the view '{view}', by its position in --views.")
    return paired


def create_unmatched_error(names: list[str], signature: InputSignature) -> DataError:
    expected = signature.view_names or signature.graph_names
    return DataError(
        f"It holds {format_names(names, limit=10)}, but the model was trained on "
        f"{format_names(expected, limit=10)}. Pair them with --views (in Python, views=), as in "
        f"{expected[0]}={next(iter(names), 'table')}."
    )


def align_columns(table: Table, features: list[str], notes: list[str]) -> Matrix:
    """Return the `features` of training, in their order. One that the table lacks is missing."""
    origins = find_origins(features, table.columns)
    count, absent = len(get_variables(features)), _find_absent(features, origins)
    summary = f"lacks {len(absent):,} of the {count:,} training columns ({format_names(absent)})"
    if len(absent) > (1 - MIN_SHARED_FRACTION) * count:
        raise DataError(
            f"{table.source} {summary}, and at least half are needed. Check "
            f"{table.format_key('orientation')}, or predict without this view, with --views."
        )
    if absent:
        notes.append(Caution(f"'{table.name}' {summary}, which count as missing."))
    categories: dict[str, list[str]] = defaultdict(list)
    for column, category in filter(None, origins):
        categories[column].append(category)
    if extra := [c for c in table.columns if c not in categories]:
        notes.append(f"'{table.name}': ignored {format_names(extra)}, which training did not use.")

    numeric = [column for column, values in categories.items() if values == [""]]
    blocks = [get_numeric_block(table, numeric)] if numeric else []
    keys: list[tuple[str, str] | None] = [(column, "") for column in numeric]
    for column, values in categories.items():
        if values != [""]:
            blocks.append(encode_one_hot(_respell_categories(table, column, values, notes), values))
            keys += [(column, value) for value in values]
    index = {key: position for position, key in enumerate(keys)}
    return take_columns(join(blocks), np.array([index.get(origin, ABSENT) for origin in origins]))


def _respell_categories(
    table: Table, column: str, known: list[str], notes: list[str]
) -> np.ndarray:
    """Spell a column's cells as the `known` categories, with '' for a missing one."""
    by_key = defaultdict(list)
    for category in known:
        by_key[get_category_key(category)].append(category)

    def respell_cell(cell: str) -> str:
        twins = by_key.get(get_category_key(cell), [])
        return twins[0] if len(twins) == 1 else "" if cell.casefold() in MISSING_MARKERS else cell

    codes, spellings = factorize_text(table, column)
    cells = np.array(list(map(respell_cell, spellings)), dtype=object)
    if unseen := sorted(set(cells).difference(known, [""])):
        notes.append(
            Caution(
                f"'{table.name}': training never saw {format_names(unseen)} in column '{column}', "
                "so it counts as none of the categories."
            )
        )
    return cells[codes]


def align_views(views: NamedViews, signature: InputSignature, notes: list[str]) -> list[Matrix]:
    """Match views that were loaded on their own to the signature, by their names and columns."""
    headers = {name: header or [] for name, header in zip(views.names, views.columns, strict=True)}
    has_columns = any(views.columns) and any(signature.columns)
    if not (has_columns or headers.keys() <= set(signature.view_names)):
        return views
    if not (matched := match_views(headers, signature, notes)):
        raise create_unmatched_error(views.names, signature)
    aligned = {}
    for name, features in zip(signature.view_names, signature.columns, strict=True):
        if name not in matched:
            continue
        aligned[name], header = views[views.names.index(matched[name])], headers[matched[name]]
        if features and set(features).isdisjoint(header) and set(features).issubset(views.ids):
            raise DataError(
                f"View '{name}' was loaded with its features, such as '{features[0]}', as "
                "samples. Pass its path instead, so that it is read as the model needs."
            )
        if header and features and header != features:
            table = _decode_categories(aligned[name], header, features, name)
            rows = np.where(present_rows(aligned[name]), np.arange(len(table)), ABSENT)
            aligned[name] = store_view(align_columns(table, features, notes), name, rows)
    return complete_views(aligned, views[0].shape[0], signature, notes)


def _decode_categories(matrix: Matrix, header: list[str], features: list[str], name: str) -> Table:
    """Turn one-hot columns back into text, where they are not the categories of training."""
    unmatched = get_variables(f for f in set(features) - set(header) if "=" in f)
    variables = set(map(normalize_name, unmatched))
    table = Table.from_matrix(matrix, name, f"View '{name}'", columns=header)
    cells: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(table), "", dtype=object))
    names = []
    for column in header:
        variable, _, category = column.partition("=")
        names.append(variable if category and normalize_name(variable) in variables else column)
        if names[-1] != column:
            cells[variable][table.get_numbers(column) == 1] = category
    table.columns, table.text = names, {column: to_arrow(text) for column, text in cells.items()}
    return replace(table)


def complete_views(
    views: dict[str, Matrix], row_count: int, signature: InputSignature, notes: list[str]
) -> list[Matrix]:
    """Put views in the signature's order, with NaN for those that are absent."""
    for name, width in zip(signature.view_names, signature.widths, strict=True):
        if name not in views:
            notes.append(
                Caution(f"The view '{name}' is absent, so it counts as missing for every sample.")
            )
            is_large = row_count * width > MAX_DENSIFIED_CELLS
            blank = np.full((row_count, 1 if is_large else width), np.nan)
            views[name] = join([blank, sp.csr_array((row_count, width - 1))]) if is_large else blank
    return [views[name] for name in signature.view_names]
