"""Data frames, Parquet files and R objects."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mvgraph.errors import DataError
from mvgraph.io.readers.limits import check_shape
from mvgraph.io.readers.names import split_part
from mvgraph.io.readers.table import Table, deduplicate_names, take_columns


def convert_frame(frame: pd.DataFrame, name: str, source: str) -> Table:
    """Return a table whose first column is the index, unless that only counts the rows."""
    index, row_count = frame.index, len(frame)
    is_default = any(index.equals(pd.RangeIndex(start, start + row_count)) for start in (0, 1))
    if index.name is not None or not is_default:
        frame = frame.reset_index(names=[n or "" for n in index.names], allow_duplicates=True)
    return Table.from_frame(frame, name, source)


def read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    # pandas.read_parquet takes several times the memory on a wide table.
    with ParquetFile(path) as file:
        check_shape((), file.metadata.num_rows * file.metadata.num_columns)
        return convert_frame(file.read(use_threads=False).to_pandas(), "", str(path))


def read_r_file(path: Path) -> dict[str, Table]:
    """Return each data frame, matrix and vector, with lists flattened."""
    try:
        import rdata
    except ImportError as error:
        raise DataError(f"{path} needs an extra: pip install '.[r]'.") from error

    constructors = {**rdata.conversion.DEFAULT_CLASS_MAP, "dgCMatrix": _construct_sparse}
    read = rdata.read_rds if path.suffix.lower() == ".rds" else rdata.read_rda
    with warnings.catch_warnings(action="ignore"):  # of each class that it has no constructor for
        content = read(path, constructor_dict=constructors)
    while isinstance(content, dict) and len(content) == 1:
        (content,) = content.values()
    return dict(_flatten_object("", content, str(path), suffix=""))


def _construct_sparse(value: Any, _: Any) -> tuple[Any, ...]:
    check_shape(value.Dim, len(value.x))
    matrix = sp.csc_array((value.x, value.i, value.p), shape=tuple(value.Dim))
    matrix.check_format()
    return sp.csr_array(matrix), *value.Dimnames


def _flatten_object(name: str, value: Any, path: str, suffix: str) -> Iterator[tuple[str, Table]]:
    source = f"{path}, {name}{suffix}" if name else path
    if isinstance(value, list):
        for number, member in enumerate(value, start=1):
            yield from _flatten_object(f"{name or 'X'}{number}", member, path, suffix)
    elif isinstance(value, dict):
        for key, member in value.items():
            _, part = split_part(str(key))
            if part and isinstance(member, dict):  # data.train$mrna is named as mrna_train.csv is
                yield from _flatten_object(name, member, path, f"_{part}")
            else:
                yield from _flatten_object(f"{name}.{key}".lstrip("."), member, path, suffix)
    elif isinstance(value, pd.DataFrame):
        yield name + suffix, convert_frame(value, "", source)
    elif isinstance(value, tuple):
        yield name + suffix, _convert_matrix(source, *value)
    elif len(getattr(value, "shape", ())) in (1, 2) and value.size > 1:
        # rdata returns an array with names as an xarray.DataArray.
        coordinates, axes = getattr(value, "coords", {}), getattr(value, "dims", range(2))
        names = [np.asarray(coordinates[axis]) if axis in coordinates else None for axis in axes]
        array = value.data if hasattr(value, "coords") else value
        if value.ndim == 2:
            yield name + suffix, _convert_matrix(source, array, names[0], names[1])
        else:
            frame = pd.Series(array, names[0]).to_frame(name or "value")
            yield name + suffix, convert_frame(frame, "", source)


def _convert_matrix(source: str, matrix: Any, row_names: Any, column_names: Any) -> Table:
    """Row names become a first column, since they may name samples or features."""
    if matrix.dtype.kind in "OSU":
        return convert_frame(pd.DataFrame(matrix, row_names, column_names), "", source)
    table = Table.from_matrix(matrix, "", source, columns=column_names)
    if row_names is None:
        return table
    values = take_columns(table.values, np.arange(-1, len(table.columns)))
    names = Table.from_frame(pd.DataFrame({"": row_names}), "", source)
    columns = deduplicate_names(["", *table.columns])
    return replace(table, columns=columns, values=values, text=names.text, kinds=names.kinds)
