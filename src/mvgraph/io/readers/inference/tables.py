"""From sources to tables with one row per sample. Each step infers its keys, then applies them."""

from collections.abc import Set
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from mvgraph.errors import DataError
from mvgraph.io.readers import reshaping
from mvgraph.io.readers.formats.text import decode_file, get_head_lines, read_grid
from mvgraph.io.readers.grid import build_table, check_row_lengths
from mvgraph.io.readers.ids import check_row_count, has_overlap
from mvgraph.io.readers.inference import layout, parts
from mvgraph.io.readers.inference.graphs import is_graph, is_pairs
from mvgraph.io.readers.inference.ids import infer_ids, infer_long_format, lists_features
from mvgraph.io.readers.inference.labels import may_hold_labels
from mvgraph.io.readers.messages import format_names, report_failures
from mvgraph.io.readers.names import FEATURE, has_digit, has_word, normalize_name, sort_names
from mvgraph.io.readers.schema import IGNORED, TableSchema
from mvgraph.io.readers.selection import Selection, match_tables
from mvgraph.io.readers.sources import R_SUFFIXES, Source, check_path, get_suffix, list_sources
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table

FEATURE_TABLE = rf"{FEATURE}|annotation|taxonomy|var"
OWN_OUTPUT_HEADER = ["id", "prediction", "confidence"]


def read_table(name: str, source: Source, schema: TableSchema, notes: list[str]) -> Table:
    """Read one source by its layout keys, inferring those that are unset."""
    path = source.path
    with report_failures(path) if path else nullcontext():
        if path:
            check_path(path)
        if source.content is not None:
            content = source.content() if callable(source.content) else source.content
        elif path:
            text, schema.encoding = decode_file(path, schema.encoding)
            if schema.delimiter is None:
                # In a CSV of one column, spaces are part of the cells.
                allows_space = get_suffix(path) not in (".csv", ".tsv")
                schema.delimiter = layout.infer_delimiter(get_head_lines(text), name, allows_space)
            content = read_grid(text, schema.delimiter, name, str(path))
        content.name = name
        if isinstance(content, Table):
            return reshaping.skip_rows(content, schema, notes)
        layout.infer_header(content, schema)
        schema.decimal = schema.decimal or layout.infer_decimal(content, schema)
        table = build_table(content, schema, notes)
        schema.set_defaults(skip_rows=layout.infer_skip_rows(table) or None)
        table = reshaping.skip_rows(table, schema, notes)
        check_row_lengths(content, table)
        return table


def read_tables(study: Study, data: Any, queries: list[str]) -> dict[str, Source]:
    """Read each source that is not ignored, or that one of `queries` names. Return the sources."""
    sources = list_sources(data, study.notes)
    selected = match_tables(queries, sources)
    for name, source in sources.items():
        entry = study.schema[name]
        entry.file = source.path.name if source.path else None
        if name in selected and IGNORED in (entry.role, source.role):
            entry.role = entry.reason = None
        elif entry.role is None:
            entry.role, entry.reason = source.role, source.reason
        if entry.role == IGNORED:
            continue
        if source.twin and not (queries or entry.role or study.schema[source.twin].role):
            raise DataError(
                f"'{source.twin}' and '{name}' may be one table twice. Name the tables to use "
                f"with data.views, or set the schema key role of one to '{IGNORED}'."
            )
        table = read_table(name, source, entry, study.notes)
        if table.columns[:3] == OWN_OUTPUT_HEADER and not entry.role and name not in selected:
            entry.role, entry.reason = IGNORED, "written by mvgraph"
        elif len(table):
            study.tables[name] = table
        elif study.is_cohort and len(sources) > 1:
            entry.role, entry.reason = IGNORED, "no rows"
        else:
            raise DataError(f"{table.source} has a header and no rows.")
    for entry in study.schema.tables.values() if study.is_cohort else []:
        entry.parts = [name for name in entry.parts or [] if name in sources] or None
        entry.feature_names = entry.feature_names if entry.feature_names in sources else None
    parts.infer_feature_names(study)
    return sources


def infer_structure(study: Study, selection: Selection) -> None:
    """Find the graphs, pivot the long tables, and drop those that the selection cannot need."""
    views, graphs = (match_tables(q, study.tables) for q in (selection.views, selection.graphs))
    selected = match_tables(selection.get_queries(), study.tables)
    columns = set(map(normalize_name, selection.get_column_queries().values()))
    tables = study.get_sample_tables()
    for table in tables:
        name, entry = table.name, study.schema[table.name]
        others = [other for other in tables if other is not table]
        if name in graphs or (not entry.role and name not in views and is_graph(table, others)):
            entry.role = "graph"
            continue
        if not (entry.role or name in selected) and _annotates_features(table, others):
            entry.role, entry.reason = IGNORED, "describes features, not samples"
            del study.tables[name]
            continue
        infer_long_format(table, entry)
        if entry.orientation == "long":
            pivoted = reshaping.pivot_table(study.tables.pop(name), entry, study.notes)
            if clashes := pivoted.keys() & study.tables.keys():
                raise DataError(
                    f"{table.source} has the view {format_names(clashes)}, and so has another "
                    f"file. Set the schema key role of one to '{IGNORED}'."
                )
            study.tables |= pivoted
        elif selection.views is not None and not (entry.role or entry.columns or name in selected):
            is_needed = len(table.columns) <= 2 or may_hold_labels(table, entry, None)
            if not is_needed and columns.isdisjoint(map(normalize_name, table.columns)):
                entry.role, entry.reason = IGNORED, "not in data.views"
                del study.tables[name]


def _annotates_features(table: Table, others: list[Table]) -> bool:
    """Recognize a table such as genes.csv, with a row for each feature of another table."""
    if not has_word(table.name, FEATURE_TABLE) or not lists_features(table):
        return False
    if any(map(has_digit, table.columns)) or not table.kinds.keys() - {table.columns[0]}:
        return False
    names = set(table.get_text(table.columns[0]))
    axes = ({*t.columns, *t.get_text(t.columns[0])} for t in others if t.columns)
    return any(has_overlap(names, axis, 0.9) for axis in axes)


def identify_samples(
    study: Study, sources: dict[str, Source], selection: Selection, features: Set[str] = frozenset()
) -> None:
    """Give each table its ids and one row per sample, and join tables that are stored in parts.

    `features` holds the normalized names of the columns that are known to be features.
    """
    schema, queries = study.schema, selection.get_column_queries()
    excluded = {*features, *map(normalize_name, queries.values())}
    part_of = parts.infer_parts(study)
    tables = [*study.get_sample_tables(), *study.get_tables("part")]
    for part in dict.fromkeys(part_of.get(table.name) for table in tables):
        members = [table for table in tables if part_of.get(table.name) == part]
        query = queries.get("label")
        labelled = {t.name for t in members if may_hold_labels(t, schema[t.name], query)}
        infer_ids(members, schema, study.notes, labelled, excluded)
        reread = _infer_blank_rows(members, study)
        for table in members:
            name, entry = table.name, schema[table.name]
            if name in reread:
                study.notes.append(f"'{name}': kept the blank rows after all, as samples.")
                table = read_table(name, sources[name], entry, notes=[])
            if entry.orientation != "long":
                table = reshaping.orient_table(table, entry, study.notes)
            if entry.feature_names is not None:
                names = study.get_referenced_table(entry.feature_names, name, "feature_names")
                table = reshaping.rename_columns(table, names)
            study.tables[name] = table
        _infer_ids_from([t.name for t in members if t.name in sources], sources, study)
    for graph in filter(lambda table: table.is_matrix, study.get_tables("graph")):
        if is_pairs(graph.values) and len(graph.columns) > 2:
            schema[graph.name].set_defaults(orientation="columns")
        if schema[graph.name].orientation == "columns":
            study.tables[graph.name] = Table.from_matrix(graph.values.T, graph.name, graph.source)
    for name, table in study.tables.items():
        if (other_name := schema[name].ids_from) is not None:
            other = study.get_referenced_table(other_name, name, "ids_from")
            check_row_count(table, len(other), other.source)
            study.tables[name] = replace(table, ids=other.ids)
    parts.join_parts(study, part_of)
    study.tables = {name: study.tables[name] for name in sort_names(study.tables)}
    study.check_described(sources)


def _infer_blank_rows(tables: list[Table], study: Study) -> list[str]:
    """Keep blank rows as samples where tables that go by position line up only with them."""
    if any(table.ids or isinstance(study.schema[table.name].id_column, str) for table in tables):
        return []
    names = [table.name for table in tables if table.blank_lines]
    names = [name for name in names if study.schema[name].keep_blank_rows is None]
    if not names or len({len(table) + len(table.blank_lines) for table in tables}) > 1:
        return []
    if len({tuple(t.lines - min([t.lines[0], *t.blank_lines])) for t in tables}) == 1:
        return []
    for name in names:
        study.schema[name].keep_blank_rows = True
    return names


def _infer_ids_from(names: list[str], sources: dict[str, Source], study: Study) -> None:
    """In an R list or a dict, a vector follows the rows of the tables beside it."""
    tables = [study.tables[name] for name in names]
    for table in tables:
        path = sources[table.name].path
        if table.ids is None and (path is None or get_suffix(path) in R_SUFFIXES):
            siblings = [t for t in tables if sources[t.name].path == path and t.ids]
            siblings = [sibling for sibling in siblings if len(sibling) == len(table)]
            if siblings and all(sibling.ids == siblings[0].ids for sibling in siblings):
                study.schema[table.name].set_defaults(ids_from=siblings[0].name)
