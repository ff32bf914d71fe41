"""AnnData, MuData and Cell Ranger output."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvgraph.errors import DataError
from mvgraph.io.readers.formats.arrays import read_matrix_market
from mvgraph.io.readers.limits import check_hdf5_shapes
from mvgraph.io.readers.schema import IGNORED
from mvgraph.io.readers.table import Table, format_cells

_CELL_RANGER_FILE = re.compile(r"(.*?)(matrix\.mtx|barcodes\.tsv|(?:features|genes)\.tsv)(\.gz)?")


def is_annotated(value: Any) -> bool:
    """Recognize AnnData and MuData without importing either."""
    return hasattr(value, "obs_names") and hasattr(value, "obsm")


def read_annotated(path: Path) -> Any:
    try:
        from anndata import read_h5ad
        from mudata import read_h5mu
    except ImportError as error:
        raise DataError(f"{path} needs an extra: pip install '.[omics]'.") from error

    check_hdf5_shapes(path)
    # They warn of repeated names, which are handled here, and of their own future defaults.
    with warnings.catch_warnings(action="ignore"):
        return read_h5mu(path) if path.suffix.lower() == ".h5mu" else read_h5ad(path)


def convert_annotated(data: Any, source: str) -> dict[str, tuple[Table, str]]:
    """Return each table with its default role. Layers and embeddings are derived from X."""
    tables: dict[str, tuple[Table, str]] = {}

    def add_matrix(name: str, owner: Any, matrix: Any, columns: Any, role: str) -> None:
        if matrix is not None and name not in tables:
            matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
            table = Table.from_matrix(matrix, name, f"{source}, {name}", owner.obs_names, columns)
            tables[name] = table, role

    modalities = getattr(data, "mod", {})
    for name, modality in (modalities or {"X": data}).items():
        add_matrix(name, modality, modality.X, modality.var_names, "view")
    for prefix, owner in {"": data, **{f"{k}.": mod for k, mod in modalities.items()}}.items():
        if owner is not data or not modalities:
            for name, layer in owner.layers.items():
                role = "view" if owner.X is None else IGNORED
                add_matrix(f"{prefix}{name}", owner, layer, owner.var_names, role)
        for name, matrix in {**owner.obsm, **owner.obsp}.items():
            add_matrix(prefix + name, owner, matrix, getattr(matrix, "columns", None), IGNORED)
        obs = Table.from_frame(owner.obs, f"{prefix}obs", f"{source}, {prefix}obs")
        tables[obs.name] = replace(obs, ids=format_cells(owner.obs_names)), "metadata"
    return tables


def find_cell_ranger_files(files: list[Path]) -> dict[str, list[Path]]:
    """Return the barcodes, features and matrix files that share each prefix."""
    groups: dict[str, dict[str, Path]] = {}
    for file in files:
        if match := _CELL_RANGER_FILE.fullmatch(file.name):
            groups.setdefault(match[1], {})[match[2].replace("genes", "features")] = file
    return {k: [g[kind] for kind in sorted(g)] for k, g in groups.items() if len(g) == 3}


def read_cell_ranger(barcodes_path: Path, features_path: Path, path: Path) -> dict[str, Table]:
    """Return one table per feature type."""
    barcodes, features = (
        pd.read_csv(file, sep="\t", header=None, dtype=str, keep_default_na=False)
        for file in (barcodes_path, features_path)
    )
    counts = read_matrix_market(path)
    if counts.shape != (len(features), len(barcodes)):
        raise DataError(
            f"{path} has shape {counts.shape}, but {features_path.name} has {len(features):,} "
            f"rows and {barcodes_path.name} has {len(barcodes):,}."
        )
    types = np.asarray(features.get(2, ["Gene Expression"] * len(features)))
    names = np.asarray(features.get(1, features[0]))
    return {
        kind: Table.from_matrix(
            counts[types == kind].T, kind, f"{path}, {kind}", barcodes[0], names[types == kind]
        )
        for kind in pd.unique(types)
    }
