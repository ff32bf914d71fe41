"""Atomic file writes, and escaping of text for spreadsheets."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TEMPORARY_PREFIX = ".draft-"


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"{TEMPORARY_PREFIX}{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_text_atomically(path: Path, text: str) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def remove_temporary_files(directory: Path) -> None:
    """Remove the partial writes of a killed process. The caller must hold the directory's lock."""
    for temporary_path in directory.glob(f"{TEMPORARY_PREFIX}*"):
        temporary_path.unlink()


def escape_cell(value: object) -> str:
    """Return `value` for a CSV cell, with a leading apostrophe if it would run as a formula."""
    text = str(value)
    is_number = re.fullmatch(r"[+-](\d+\.?\d*|\.\d+)", text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not is_number
    return f"'{text}" if is_formula else text
