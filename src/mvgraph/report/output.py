"""The report's folder, in which only a report's own files are ever replaced or removed."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from mvgraph.errors import UserError
from mvgraph.io.files import write_atomically

MANIFEST = ".mvgraph-report"  # Lists, one a line, the files that reports have written here.


def replace_report(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, named relative to `folder`, in place of the last report's."""
    previous = _previous_files(folder)
    for name in files:
        if name not in previous and os.path.lexists(folder / name):
            raise UserError(
                f"{folder / name} is not from an earlier report, and would be overwritten. "
                "Move it, or choose another folder with --out."
            )
    # Claim the new files first, so that an interrupted report can be run again.
    _write_manifest(folder, previous | set(files))
    for name, content in files.items():
        _write(folder / name, content)
    for name in previous - set(files):
        (folder / name).unlink()
    _write_manifest(folder, files)


def _previous_files(folder: Path) -> set[str]:
    if not (folder / MANIFEST).exists():
        return set()
    listed = (folder / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    # Whatever the manifest says, only the places where a report writes are considered.
    present = [*folder.glob("index.html"), *folder.glob("figures/*"), *folder.glob("tables/*")]
    return {path.relative_to(folder).as_posix() for path in present} & set(listed)


def _write_manifest(folder: Path, names: Iterable[str]) -> None:
    _write(folder / MANIFEST, "\n".join(sorted(names)).encode())


def _write(path: Path, content: bytes) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
