"""`Selection`: the tables and columns that the user names, in place of a full schema."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from mvgraph.errors import DataError
from mvgraph.io.readers.names import match_name, resolve_names, split_part
from mvgraph.io.readers.schema import ANNOTATION_ROLES, IGNORED, StudySchema

SETTING_OF_ROLE = {"label": "data.labels", "group": "data.groups", "batch": "data.batch"}


@dataclass(frozen=True)
class Selection:
    """None leaves a choice to the schema or to inference. `labels=False` means no labels."""

    views: list[str] | None = None
    graphs: list[str] | None = None
    labels: str | Literal[False] | None = None
    groups: str | None = None
    batch: str | None = None

    def __post_init__(self) -> None:
        for setting, value in {
            "labels": self.labels,
            "groups": self.groups,
            "batch": self.batch,
        }.items():
            if isinstance(value, Iterable) and not isinstance(value, str):
                raise DataError(
                    f"{setting} must name a table or column, got {type(value).__name__}."
                )

    def get_column_queries(self) -> dict[str, str]:
        """Return the name that was given for each of the roles label, group and batch."""
        queries = zip(ANNOTATION_ROLES, (self.labels, self.groups, self.batch), strict=True)
        return {role: str(name) for role, name in queries if name is not None and name is not False}

    def get_queries(self) -> list[str]:
        return [*(self.views or []), *(self.graphs or []), *self.get_column_queries().values()]

    def clear_overridden(self, schema: StudySchema) -> None:
        """Remove from `schema` the column roles that this selection gives anew."""
        roles = {*self.get_column_queries(), "label" if self.labels is False else ""}
        for entry in schema.tables.values():
            entry.columns = {c: role for c, role in entry.columns.items() if role not in roles}
            if entry.role == "labels" and "label" in roles:
                entry.role = None

    def assign_roles(self, names: list[str], schema: StudySchema) -> None:
        """Give the named tables their roles and their order."""
        views = resolve_names(self.views or [], names, "data.views")
        graphs = resolve_names(self.graphs or [], names, "data.graphs")
        for name in views + graphs:
            schema[name].role, schema[name].reason = "view" if name in views else "graph", None
        schema.order = views + graphs or schema.order

    def ignore_unselected(self, schema: StudySchema) -> None:
        for name, entry in schema.tables.items():
            queries = {"view": self.views, "graph": self.graphs}.get(entry.role or "")
            if queries is not None and not (queries and name in (schema.order or [])):
                entry.reason = f"not in data.{entry.role}s"
                entry.role = "metadata" if entry.get_columns(*ANNOTATION_ROLES) else IGNORED


def match_tables(queries: Iterable[str] | None, names: Iterable[str]) -> set[str]:
    """Return the tables that any query names, as a whole or as a part."""
    stems = {name: split_part(name)[0] for name in names}
    available = [*stems, *stems.values()]
    matches = {match for query in queries or [] for match in match_name(query, available)}
    return {name for name, stem in stems.items() if name in matches or stem in matches}


def as_names(names: Any) -> list[str] | None:
    if names is None:
        return None
    is_list = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names if is_list else [names]))
