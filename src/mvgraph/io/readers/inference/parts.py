"""Tables that are stored as several files: train and test parts, and feature-name files."""

from collections import defaultdict
from collections.abc import Iterable

from mvgraph.io.readers.ids import check_row_count
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.names import PARTS, is_named, split_part, split_words
from mvgraph.io.readers.reshaping import concatenate_parts
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table

FEATURE_NAMES_WORD = r"(feat|feature|col|column|var|variable)(name)?|gene|name"


def group_parts(names: Iterable[str]) -> dict[str, list[str]]:
    """Return the parts of each stem that has a training part, in the order train, val, test."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        stem, part = split_part(name)
        if part:
            groups[stem or "data"][part] = name
    return {k: [g[part] for part in PARTS if part in g] for k, g in groups.items() if "train" in g}


def infer_feature_names(study: Study) -> None:
    """Pair each file such as 1_featname.csv with the tables that have its length and no header."""
    for names in study.get_tables(None):
        words = split_words(names.name)
        stem = tuple(word for word in words if not is_named(word, FEATURE_NAMES_WORD))
        if stem == words or len(names.columns) > 2 or not names.is_text(names.columns[-1]):
            continue
        for table in study.tables.values():
            fits = 0 <= len(table.columns) - len(names) <= names.has_header
            is_paired = stem in ((), split_words(split_part(table.name)[0]))
            if fits and is_paired and not table.has_header and table is not names:
                study.schema[table.name].set_defaults(feature_names=names.name)
                if len(table.columns) > len(names):  # What looked like a header is a name too.
                    study.schema[names.name].header_row = False
    for name in {entry.feature_names for entry in study.schema.tables.values()} & {*study.tables}:
        study.schema[str(name)].role = "feature_names"


def infer_parts(study: Study) -> dict[str, str]:
    """Set the key parts, and return the part that each member table is."""
    groups = group_parts(table.name for table in study.get_tables(None, "part"))
    groups = {stem: names for stem, names in groups.items() if stem not in study.tables}
    if any(len(names) > 1 for names in groups.values()):
        for stem, names in groups.items():
            study.schema[stem].set_defaults(parts=names)
    part_of = {}
    for stem, entry in study.schema.tables.items():
        for index, name in enumerate(entry.parts or [], start=1):
            study.get_referenced_table(name, stem, "parts")
            part_of[name] = split_part(name)[1] or f"part {index}"
    return part_of


def join_parts(study: Study, part_of: dict[str, str]) -> None:
    """Replace the members of each table that has the key parts by their concatenation."""
    groups = {stem: entry.parts for stem, entry in study.schema.tables.items() if entry.parts}
    references: dict[str, Table] = {}
    for names in sorted(groups.values(), key=len, reverse=True):
        for table in map(study.tables.__getitem__, names):
            reference = references.setdefault(part_of[table.name], table)
            if table.ids is None and reference.ids is None:
                check_row_count(table, len(reference), reference.source)
    row_counts = {part: len(table) for part, table in references.items()}
    for stem, names in groups.items():
        members = {}
        for name in names:
            table = study.tables.pop(name)
            members[part_of[name]] = table.select(study.get_value_columns(table))
            study.schema[name].role = "part"
        study.tables[stem] = concatenate_parts(stem, members, row_counts)
    if groups:
        sizes = ", ".join(f"{part} ({count:,})" for part, count in row_counts.items())
        study.notes.append(f"Joined the parts of {format_names(groups)}: {sizes}.")
