"""The list of files that mvgraph wrote in a directory. No other file is ever replaced."""

import os
from collections.abc import Iterable
from pathlib import Path

from mvgraph.errors import SettingError

MANIFEST_NAME = ".mvgraph-files"


def is_registered(path: Path) -> bool:
    manifest = path.with_name(MANIFEST_NAME)
    return manifest.exists() and path.name in manifest.read_text(encoding="utf-8").splitlines()


def check_replaceable(path: Path) -> None:
    """Raise a `SettingError` if `path` exists and mvgraph did not write it."""
    if os.path.lexists(path) and not is_registered(path):
        raise SettingError(
            f"{path} was not written by mvgraph, and the job would overwrite it. "
            "Set hydra.run.dir (in a sweep, hydra.sweep.dir) to another directory."
        )


def register_output(path: Path) -> Path:
    """Record `path` as mvgraph's before it is written, and return it."""
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _append_entry(path)
    return path


def adopt_outputs(directory: Path, names: Iterable[str]) -> None:
    """Record the existing files of a run that kept no manifest."""
    for path in filter(Path.exists, (directory / name for name in names)):
        _append_entry(path)


def _append_entry(path: Path) -> None:
    if not is_registered(path):
        with path.with_name(MANIFEST_NAME).open("a", encoding="utf-8") as manifest:
            manifest.write(f"{path.name}\n")
