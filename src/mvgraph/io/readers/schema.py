"""The schema: a plain description of how a study is read. docs/file-formats.md lists its keys."""

import codecs
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import yaml

from mvgraph.errors import DataError
from mvgraph.io.readers.messages import format_key, format_names

TABLE_ROLES = ("view", "graph", "labels", "metadata", "ids", "mask", "feature_names", "part")
FEATURE_ROLES = ("feature", "category", "percent")
ANNOTATION_ROLES = ("label", "group", "batch")
COLUMN_ROLES = (*FEATURE_ROLES, *ANNOTATION_ROLES, "id", "source", "target", "weight")
IGNORED = "ignored"

SchemaSource = Mapping[str, Any] | str | PathLike[str] | None


def _define_key(expected: str, is_valid: Callable[[Any], Any]) -> Any:
    return field(default=None, metadata={"expected": expected, "is_valid": is_valid})


def _define_choice(*choices: Any) -> Any:
    return _define_key(f"one of {format_names(choices, 20)}", lambda value: value in choices)


def _define_typed(expected: str, *types: type) -> Any:
    return _define_key(expected, lambda value: isinstance(value, types))


def _is_header_row(value: Any) -> bool:
    lines = value if isinstance(value, list) else [value]
    return value is False or (bool(lines) and all(type(n) is int and n > 0 for n in lines))


# ruff: noqa: RUF009 (the calls below return dataclass fields)
@dataclass
class TableSchema:
    """How one table or variable is read. None is inferred, and False means 'there is none'."""

    file: str | None = _define_typed("a file name", str)
    role: str | None = _define_choice(*TABLE_ROLES, IGNORED)
    reason: str | None = _define_typed("text", str)
    encoding: str | None = _define_key("the name of an encoding", codecs.lookup)
    delimiter: str | None = _define_key(
        'one character ("\\t" in double quotes for a tab)', lambda v: len(v.encode()) == 1
    )
    decimal: str | None = _define_choice(".", ",")
    header_row: Any = _define_key("a line number from 1, a list of them, or false", _is_header_row)
    row_names: bool | None = _define_choice(True, False)
    units_row: int | None = _define_typed("a line number or false", int)
    skip_rows: list[Any] | None = _define_typed("a list of line numbers or first cells", list)
    keep_blank_rows: bool | None = _define_choice(True, False)
    orientation: str | None = _define_choice("rows", "columns", "long")
    sample_axis: int | None = _define_choice(*range(8))
    id_column: Any = _define_key("a column name or false", lambda v: v is False or v == str(v))
    ids_from: str | None = _define_typed("a table name", str)
    duplicate_ids: str | None = _define_choice("first")
    skip_columns: list[str] | None = _define_typed("a list of column names", list)
    feature_column: str | None = _define_typed("a column name", str)
    value_column: str | None = _define_typed("a column name", str)
    view_column: str | None = _define_typed("a column name", str)
    parts: list[str] | None = _define_typed("a list of table names", list)
    feature_names: str | None = _define_typed("a table name", str)
    missing_values: list[Any] | None = _define_typed("a list of values", list)
    column_missing_values: dict[str, list[Any]] | None = _define_typed("a mapping to lists", dict)
    placeholder: float | Literal[False] | None = _define_typed("a number or false", int, float)
    masked_views: list[str] | None = _define_typed("a list of view names", list)
    present_value: int | None = _define_choice(0, 1)
    graph_format: str | None = _define_choice("edges", "matrix")
    first_index: int | None = _define_choice(0, 1)
    entries: str | None = _define_choice("similarity", "distance")
    distance_scale: float | None = _define_key("a number > 0", lambda value: value > 0)
    # A role, or 'ignored: <reason>'. In a view, a column that is not listed is a feature.
    columns: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, name: str, entry: Any) -> Self:
        entry = _parse_keys(cls, entry, f"tables.{name}.")
        columns = _as_mapping(entry.pop("columns", None), f"tables.{name}.columns")
        for column, role in columns.items():
            if role not in COLUMN_ROLES and str(role).partition(":")[0] != IGNORED:
                raise DataError(
                    f"Set {format_key(name, f'columns.{column}')} to one of "
                    f"{format_names([*COLUMN_ROLES, IGNORED], 20)}, got {role!r}."
                )
        schema = cls(**entry, columns=columns)
        schema.set_defaults(id_column=next(iter(schema.get_columns("id")), None))
        return schema

    def set_defaults(self, **values: Any) -> None:
        """Set each key that is still unset."""
        for key, value in values.items():
            if getattr(self, key) is None:
                setattr(self, key, value)

    def get_columns(self, *roles: str) -> list[str]:
        return [column for column, role in self.columns.items() if role in roles]


@dataclass
class StudySchema:
    """The schemas of a study's tables, and the keys that apply to all of them."""

    tables: dict[str, TableSchema] = field(default_factory=dict)
    order: list[str] | None = _define_typed("a list of table names", list)
    unlabelled: Any = None
    id_matching: str | None = _define_choice("exact", "loose")

    def __getitem__(self, name: str) -> TableSchema:
        return self.tables.setdefault(name, TableSchema())

    @classmethod
    def parse(cls, source: SchemaSource, unlabelled: Any = None) -> Self:
        """Validate a mapping, or the YAML file at a path. `unlabelled` overrides that key."""
        content: Any = source
        if isinstance(source, str | PathLike):
            try:
                content = yaml.safe_load(Path(source).expanduser().read_bytes())
            except (OSError, yaml.YAMLError) as error:
                cause = " ".join(str(error).split())
                raise DataError(f"The schema {source} cannot be read: {cause}") from error
        content = _parse_keys(cls, content, "")
        tables = _as_mapping(content.pop("tables", None), "tables")
        schema = cls({k: TableSchema.from_dict(k, entry) for k, entry in tables.items()}, **content)
        if unlabelled is not None:
            schema.unlabelled = unlabelled.item() if hasattr(unlabelled, "item") else unlabelled
        return schema

    def to_dict(self) -> dict[str, Any]:
        tables = {name: _drop_unset(vars(table)) for name, table in self.tables.items()}
        return _drop_unset(vars(self) | {"tables": {k: v for k, v in tables.items() if v}})


def dump_schema(schema: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(schema), sort_keys=False, allow_unicode=True)


def _drop_unset(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None and value != {}}


def _as_mapping(entry: Any, location: str) -> dict[str, Any]:
    if not isinstance(entry, Mapping | None):
        raise DataError(f"In the schema, {location} must be a mapping, got {entry!r}.")
    return {str(key): value for key, value in (entry or {}).items() if value is not None}


def _parse_keys(cls: type, entry: Any, prefix: str) -> dict[str, Any]:
    """Validate a mapping against the fields of `cls`. `prefix` is its path in the schema."""
    keys = {key.name: key.metadata for key in fields(cls)}
    values = _as_mapping(entry, location := prefix[:-1] or "the top level")
    for key, value in values.items():
        if key not in keys:
            raise DataError(
                f"The schema has the unknown key '{key}' in {location}. "
                f"Choose from {format_names(keys, 40)}."
            )
        with suppress(TypeError, LookupError, AttributeError):
            if not keys[key] or keys[key]["is_valid"](value):
                continue
        expected = keys[key]["expected"]
        raise DataError(f"Set the schema key {prefix}{key} to {expected}, got {value!r}.")
    return values
