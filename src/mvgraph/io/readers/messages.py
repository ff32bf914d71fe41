"""Notes and error messages for the user."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from mvgraph.errors import DataError


class Caution(str):
    """A note on something that may spoil the result. In Python it becomes a warning."""


def format_names(names: Iterable[Any], limit: int = 5) -> str:
    """Quote the first `limit` names, and count the rest."""
    names = list(names)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(f"'{name}'" for name in islice(names, limit)) + more


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_key(table_name: str, key: str) -> str:
    """Return the path of a table's schema key, for a remedy."""
    return f"the schema key tables.{table_name}.{key}"


@contextmanager
def report_failures(source: object) -> Iterator[None]:
    """Convert any failure into one `DataError` that names `source`."""
    try:
        yield
    except DataError as error:
        if str(error).startswith(str(source)):
            raise
        raise DataError(f"{source}: {error}") from error
    except Exception as error:  # Parsers raise nearly every type of exception on a damaged file.
        cause = " ".join(str(error).split())[:200]
        raise DataError(
            f"{source} cannot be read ({type(error).__name__}: {cause}). It may be truncated, "
            "damaged or of another format than its name says. Save or download it again."
        ) from error
