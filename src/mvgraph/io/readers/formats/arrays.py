"""MATLAB, NumPy and Matrix Market files."""

import io
import struct
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix
from mvgraph.errors import DataError
from mvgraph.io.readers.limits import check_file_size, check_hdf5_shapes, check_shape
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.names import LABEL, has_word, sort_names

ARRAY_SUFFIXES = (".mat", ".npz")
MAT_HEADER_BYTES = 128
MAT_VARIABLE_TAGS = (14, 15)  # a plain and a compressed variable
CSR_FIELDS = ("data", "indices", "indptr", "shape")

Variables = dict[str, Matrix]


def read_variables(path: Path, notes: list[str]) -> Variables:
    """Return the arrays of a .mat or .npz file, with cells and structs flattened."""
    content = _read_mat(path, notes) if path.suffix.lower() == ".mat" else _read_npz(path)
    while len(content) == 1 and isinstance(only := next(iter(content.values())), dict):
        content = only
    members = dict(_flatten_value("", content))
    variables = {name: value for name, value in members.items() if value is not None}
    if unreadable := sort_names(members.keys() - variables.keys()):
        cause = f"{format_names(unreadable)} cannot be read: pickles and objects are not opened."
        has_matrix = any(value.ndim > 1 for value in variables.values())
        if not has_matrix or any(has_word(name, LABEL) for name in unreadable):
            raise DataError(f"{cause} Only arrays of numbers or characters are.")
        notes.append(cause)
    return variables


def is_sparse_npz(path: Path) -> bool:
    """Tell whether `scipy.sparse.save_npz` wrote a file."""
    if path.suffix.lower() != ".npz" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        names = {name.removesuffix(".npy") for name in archive.namelist()}
    optional = {"indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}
    return names - optional == {"format", "shape", "data"}


def read_sparse_npz(path: Path) -> Matrix:
    _read_npz_members(path)  # checks the declared shapes
    return _to_csr(sp.load_npz(path))


def read_npy(path: Path) -> Matrix:
    with path.open("rb") as file:
        array = _read_array(file)
    if array is None:
        raise DataError(f"{path} holds a pickle, which is never opened.")
    return array


def read_matrix_market(path: Path) -> Matrix:
    from scipy.io import mminfo, mmread

    row_count, column_count, entry_count, *_ = mminfo(path)
    check_shape((row_count, column_count), entry_count)
    return sp.csr_array(mmread(path))


def _read_array(file: IO[bytes]) -> np.ndarray | None:
    """Return None for an array of pickled objects."""
    version = np.lib.format.read_magic(file)
    if version == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    check_shape(shape if len(shape) > 1 else (), None if len(shape) > 1 else sum(shape))
    file.seek(0)
    return None if dtype.hasobject else np.lib.format.read_array(file, allow_pickle=False)


def _read_npz_members(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        check_file_size(sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return {name.removesuffix(".npy"): _read_array(archive.open(name)) for name in names}


def _read_npz(path: Path) -> dict[str, Any]:
    if is_sparse_npz(path):
        return {"X": read_sparse_npz(path)}
    content = _read_npz_members(path)
    for prefix in [name.removesuffix("indptr") for name in content if name.endswith("indptr")]:
        *arrays, shape = (content.pop(prefix + field) for field in CSR_FIELDS)
        layout = sp.csc_array if content.pop(prefix + "format", None) == b"csc" else sp.csr_array
        content[prefix.rstrip("_.") or "X"] = layout(tuple(arrays), shape=tuple(shape))
    return content


def _read_mat(path: Path, notes: list[str]) -> dict[str, Any]:
    from pymatreader import read_mat

    check_hdf5_shapes(path)
    # It warns of each MATLAB object, and those are reported by name.
    with warnings.catch_warnings(action="ignore"):
        try:
            content = read_mat(path)
        except TypeError:
            content = read_mat(path, variable_names=_list_complete_variables(path))
            notes.append("Ignored stray bytes after the last variable.")
    return {name: value for name, value in content.items() if not name.startswith(("__", "#"))}


def _list_complete_variables(path: Path) -> list[str]:
    """SciPy fails on bytes that follow the last variable, unless it is told what to read."""
    from scipy.io import whosmat

    content, end = path.read_bytes(), MAT_HEADER_BYTES
    while end + 8 <= len(content):
        tag, size = struct.unpack_from("<II", content, end)
        if tag not in MAT_VARIABLE_TAGS:
            break
        end += 8 + size
    return [name for name, _, _ in whosmat(io.BytesIO(content[:end]))]


def _to_csr(matrix: Any) -> sp.csr_array:
    check_shape(matrix.shape, matrix.nnz)
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # SciPy's kernels do not check indices.
    return sp.csr_array(matrix)


def _flatten_value(name: str, value: Any) -> Iterator[tuple[str, Matrix | None]]:
    if isinstance(value, dict):
        for field, member in value.items():
            yield from _flatten_value(f"{name}.{field}" if name else field, member)
    elif isinstance(value, list) and all(map(_is_single_value, value)):
        yield name, np.array([np.ravel(v)[0] if np.size(v) else np.nan for v in value])
    elif isinstance(value, list):
        separator = "_" if name[-1].isdigit() else ""
        for number, member in enumerate(value, start=1):
            yield from _flatten_value(f"{name}{separator}{number}", member)
    elif sp.issparse(value):
        yield name, _to_csr(value).toarray() if 1 in value.shape else _to_csr(value)
    else:
        array = np.asarray(value)
        yield name, array if array.dtype.kind in "biufcSU" else None


def _is_single_value(value: Any) -> bool:
    return np.isscalar(value) or (isinstance(value, np.ndarray) and value.size <= 1)
