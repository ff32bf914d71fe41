"""`Study`: the state that inference and reading share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mvgraph.errors import DataError
from mvgraph.io.readers.messages import format_key, format_names
from mvgraph.io.readers.schema import StudySchema, TableSchema
from mvgraph.io.readers.table import Table


@dataclass
class Study:
    """A schema, the tables that have been read by it, and notes for the user.

    New samples (`is_cohort`) may lack tables that the schema describes, as training's schema does.
    """

    schema: StudySchema
    tables: dict[str, Table] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_cohort: bool = False

    def get_tables(self, *roles: str | None) -> list[Table]:
        """Return the tables with one of `roles`, where None means that it is not inferred yet."""
        names = dict.fromkeys([*map(str, self.schema.order or []), *self.tables])
        return [self.tables[n] for n in names if n in self.tables and self.schema[n].role in roles]

    def get_sample_tables(self) -> list[Table]:
        return self.get_tables(None, "view", "labels", "metadata", "mask", "ids")

    def get_value_columns(self, table: Table) -> list[str]:
        return [column for column in table.columns if column != self.schema[table.name].id_column]

    def get_referenced_table(self, name: str, owner: str, key: str) -> Table:
        if name not in self.tables:
            raise DataError(f"There is no table '{name}', which {format_key(owner, key)} names.")
        return self.tables[name]

    def has_column_role(self, role: str) -> bool:
        return any(entry.get_columns(role) for entry in self.schema.tables.values())

    def check_described(self, available: Iterable[str]) -> None:
        """Refuse a schema that describes a table which the data does not have."""
        names = dict.fromkeys([*available, *self.tables])
        described = [name for name, entry in self.schema.tables.items() if entry != TableSchema()]
        unknown = [name for name in described if name not in names]
        if unknown and self.is_cohort:
            self.notes.append(f"The schema describes {format_names(unknown)}, which is not there.")
            self.schema.tables = {k: v for k, v in self.schema.tables.items() if k not in unknown}
        elif unknown:
            raise DataError(
                f"The schema describes {format_names(unknown)}, which is not there. "
                f"Choose from {format_names(names, limit=30)}."
            )
