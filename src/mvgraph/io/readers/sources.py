"""The tables that a path or an in-memory object offers, by name."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mvgraph.errors import DataError
from mvgraph.io.readers.formats import arrays, frames, omics, workbook
from mvgraph.io.readers.grid import Grid
from mvgraph.io.readers.limits import check_file_size
from mvgraph.io.readers.messages import format_names, report_failures
from mvgraph.io.readers.names import PART_OF, has_word, is_named, sort_names
from mvgraph.io.readers.schema import IGNORED
from mvgraph.io.readers.table import Table

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".edges", ".edgelist")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
OMICS_SUFFIXES = (".h5ad", ".h5mu")
R_SUFFIXES = (".rds", ".rda", ".rdata")
MATRIX_READERS = {
    ".npy": arrays.read_npy,
    ".mtx": arrays.read_matrix_market,
    ".npz": arrays.read_sparse_npz,
}
SUFFIXES = (
    *(*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".parquet"),
    *(*MATRIX_READERS, *OMICS_SUFFIXES, *R_SUFFIXES),
)
IGNORED_FILE_PATTERN = (
    r"readme|note|licen[cs]e|about|info|cover|description|split|codebook|(data)?dictionary"
    r"|crossvalidation|featureimportance|labelsuggestion"
)
LFS_SIGNATURE = b"version https://git-lfs"


@dataclass
class Source:
    """A table, or how to read it.

    Attributes
    ----------
    content : Table, callable, or None for delimited text, which is read as its schema says
    role : str or None
        The role that the format or the name implies.
    twin : str or None
        An earlier file of the same name, in another format.
    """

    path: Path | None
    content: Table | Callable[[], Table | Grid] | None
    role: str | None = None
    reason: str | None = None
    twin: str | None = None


def check_path(path: Path) -> None:
    if not path.exists():
        raise DataError(f"{path} does not exist. Check the path.")
    if path.is_file():
        check_file_size(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(len(LFS_SIGNATURE))
        if not start:
            raise DataError(f"{path} is empty. Save or download it again.")
        if start == LFS_SIGNATURE:
            raise DataError(f"{path} is a Git LFS pointer. Fetch the data with 'git lfs pull'.")


def get_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def list_files(directory: Path) -> list[Path]:
    """Return a study's files: those in `directory`, and in the subdirectories that are read."""
    entries = sorted(p for p in directory.iterdir() if not p.name.startswith((".", "~$")))
    files = [entry for entry in entries if entry.is_file()]
    reads_parts = not _has_tables(files)
    for entry in filter(Path.is_dir, entries):
        is_cell_ranger = entry.name == "filtered_feature_bc_matrix"
        if is_cell_ranger or (reads_parts and entry.name.lower() in PART_OF):
            files += list_files(entry)
    return files


def find_array_file(path: Path) -> Path | None:
    """Return the .mat or .npz file that holds the whole study, if there is one."""
    files = list_files(path) if path.is_dir() else [path]
    matches = [file for file in files if file.suffix.lower() in arrays.ARRAY_SUFFIXES]
    return matches[0] if len(matches) == 1 and not (path.is_dir() and _has_tables(files)) else None


def _has_tables(files: list[Path]) -> bool:
    return any(_is_table(file) and not _is_documentation(_get_stem(file)) for file in files)


def list_sources(data: Any, notes: list[str]) -> dict[str, Source]:
    """Return the tables of a path, an AnnData or MuData object, or a mapping, in name order."""
    if omics.is_annotated(data):
        sources = _list_annotated(data, type(data).__name__, None)
    elif isinstance(data, Mapping):
        sources = {}
        for key, value in data.items():
            sources |= {} if value is None else _list_value(value, str(key))
    elif data.is_dir():
        sources = _list_directory(data, notes)
    elif _is_table(data):
        sources = _list_file(data)
    else:
        raise DataError(f"{data} is of an unknown format. Use .mat, {', '.join(SUFFIXES)}.")
    if not sources:
        raise DataError(f"It holds no table. Give a .mat file, or tables ({', '.join(SUFFIXES)}).")
    for name, source in sources.items():
        stem = _get_stem(source.path) if source.path and source.path is not data else ""
        if _is_documentation(stem) or (
            len(sources) > 1 and not source.role and _is_documentation(name)
        ):
            source.role, source.reason = IGNORED, "named like documentation or results"
    return {name: sources[name] for name in sort_names(sources)}


def _is_documentation(name: str) -> bool:
    return is_named(name, IGNORED_FILE_PATTERN) or has_word(name, "prediction|readme")


def _is_table(path: Path) -> bool:
    return get_suffix(path) in SUFFIXES and (
        get_suffix(path) != ".npz" or arrays.is_sparse_npz(path)
    )


def _get_stem(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem.strip()


def _list_directory(directory: Path, notes: list[str]) -> dict[str, Source]:
    files = list_files(directory)
    named: list[tuple[str, Source]] = []
    groups = omics.find_cell_ranger_files(files)
    for prefix, group in groups.items():
        with report_failures(group[-1]):
            for name, table in omics.read_cell_ranger(*group).items():
                name = prefix + name if len(groups) > 1 else name
                named.append((name, Source(group[-1], table, "view")))
        files = [file for file in files if file not in group]
    if unknown := [file.name for file in files if not _is_table(file)]:
        notes.append(f"Ignored {format_names(unknown, limit=10)}: not in a table format.")
    files = [file for file in files if _is_table(file)]
    has_several_omics = sum(get_suffix(file) in OMICS_SUFFIXES for file in files) > 1
    for file in files:
        stem, part = _get_stem(file), file.parent.name.lower()
        is_part = file.parent != directory and part in PART_OF and not has_word(stem, part)
        for name, source in _list_file(file).items():
            if has_several_omics and get_suffix(file) in OMICS_SUFFIXES:
                name = _qualify_name(name, stem)
            named.append((f"{name}_{part}" if is_part else name, source))
    # Tables of one name are told apart by their files: 'rna.csv' and 'rna.tsv', or 'a.Sheet1'.
    counts, sources, twins = Counter(name for name, _ in named), {}, dict[str, str]()
    for name, source in named:
        if counts[name] > 1 and source.path and name == _get_stem(source.path):
            source.twin, twins[name] = twins.get(name), source.path.name
            name = source.path.name
        elif counts[name] > 1 and source.path:
            name = f"{_get_stem(source.path)}.{name}"
        sources[name] = source
    return sources


def _list_file(path: Path) -> dict[str, Source]:
    suffix, stem = get_suffix(path), _get_stem(path)
    if suffix in TEXT_SUFFIXES:
        return {stem: Source(path, None)}
    if suffix == ".parquet":
        return {stem: Source(path, partial(frames.read_parquet, path))}
    if suffix in MATRIX_READERS:
        read = MATRIX_READERS[suffix]
        return {stem: Source(path, lambda: Table.from_matrix(read(path), stem, str(path)))}
    with report_failures(path):
        check_path(path)
        if suffix in OMICS_SUFFIXES:
            return _list_annotated(omics.read_annotated(path), str(path), path)
        read_file = frames.read_r_file if suffix in R_SUFFIXES else workbook.read_workbook
        members = read_file(path)
    # A workbook's only sheet is called 'Sheet1', so the file's name says more.
    used = [name for name in members if not _is_documentation(name)] or list(members)
    return {stem if used == [k] else k: Source(path, member) for k, member in members.items()}


def _list_annotated(data: Any, source: str, path: Path | None) -> dict[str, Source]:
    return {
        name: Source(path, table, role, "used only if named" if role == IGNORED else None)
        for name, (table, role) in omics.convert_annotated(data, source).items()
    }


def _qualify_name(name: str, owner: str) -> str:
    """Name the tables of one of several AnnData objects: 'rna' for X, and 'rna.obs'."""
    return owner if name == "X" else f"{owner}.{name}"


def _list_value(value: Any, name: str) -> dict[str, Source]:
    source = f"View '{name}'"
    if omics.is_annotated(value):
        return {_qualify_name(k, name): s for k, s in _list_annotated(value, source, None).items()}
    if not np.ndim(value):
        raise DataError(f"{source} must be a data frame or matrix, got {type(value).__name__}.")
    if isinstance(value, pd.DataFrame | pd.Series) or (
        not sp.issparse(value) and np.asarray(value).dtype == object
    ):
        return {name: Source(None, frames.convert_frame(pd.DataFrame(value), name, source))}
    return {name: Source(None, Table.from_matrix(value, name, source))}
