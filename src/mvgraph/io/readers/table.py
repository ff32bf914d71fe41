"""`Table`: the one in-memory form of every format."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix, dense, join
from mvgraph.io.readers.conversion import CellKind, parse_columns
from mvgraph.io.readers.messages import format_key


@dataclass(eq=False)
class Table:
    """Named columns as numbers, with their spelling in the source.

    Attributes
    ----------
    name : str
        Its key in the schema.
    source : str
        What messages call it.
    values : matrix of shape (n_rows, n_columns)
        NaN where a cell is no number.
    lines : array of shape (n_rows,)
        Each row's position in the source, as a 1-based number of `unit`s.
    text : dict from column name to strings
        The cells as written, where the source has them as text.
    kinds : dict from column name to array of shape (n_rows,)
        The `CellKind`s of each column that holds more than plain numbers.
    has_header : bool
        False if the column names are generated.
    is_matrix : bool
        True if the source is one array. It keeps its dtype, and all its columns are features.
    ids : list of str, or None
        The sample of each row, once it is known.
    blank_lines : list of int
        The blank rows below the header that are not in `values`.
    """

    name: str
    source: str
    columns: list[str]
    values: Matrix
    lines: np.ndarray
    text: dict[str, pa.ChunkedArray] = field(default_factory=dict)
    kinds: dict[str, np.ndarray] = field(default_factory=dict)
    unit: str = "row"
    has_header: bool = True
    is_matrix: bool = False
    ids: list[str] | None = None
    blank_lines: list[int] = field(default_factory=list)
    _decoded: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_matrix(
        cls, matrix: Any, name: str, source: str, ids: Any = None, columns: Any = None
    ) -> Self:
        matrix = fill_masked(matrix)
        values = sp.csr_array(matrix) if sp.issparse(matrix) else np.atleast_1d(matrix)
        if values.ndim != 2:
            values = values.reshape(len(values), int(np.prod(values.shape[1:])))
        has_header = columns is not None
        names = deduplicate_names(columns) if has_header else generate_names(values.shape[1])
        table = cls(name, source, names, values, np.arange(1, values.shape[0] + 1), is_matrix=True)
        return replace(table, has_header=has_header, ids=None if ids is None else format_cells(ids))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str, source: str) -> Self:
        columns = deduplicate_names(str(column).strip() for column in frame.columns)
        is_numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)
        values = np.empty(frame.shape, order="F")
        values[:, is_numeric] = frame.iloc[:, is_numeric].to_numpy(float, na_value=np.nan)
        # As floats, integers above 2**53 would lose their last digits.
        is_exact = np.fmax.reduce(np.abs(values[:1]), axis=0, initial=0) < 2**53
        indices = np.flatnonzero(~(is_numeric & is_exact))
        text = {columns[i]: to_arrow(format_cells(frame.iloc[:, i])) for i in indices}
        values[:, indices], kinds = parse_columns(list(text.values()), len(frame), ".")
        named_kinds = {columns[indices[index]]: kind for index, kind in kinds.items()}
        return cls(name, source, columns, values, np.arange(1, len(frame) + 1), text, named_kinds)

    def __len__(self) -> int:
        return self.values.shape[0]

    @cached_property
    def column_index(self) -> dict[str, int]:
        return {column: index for index, column in enumerate(self.columns)}

    def get_numbers(self, column: str) -> np.ndarray:
        if self.values.dtype.kind in "SU":
            return np.full(len(self), np.nan)
        return self.get_matrix([column], as_dense=True).ravel().astype(float)

    def get_matrix(self, columns: list[str], as_dense: bool = False) -> Any:
        """Return the values of `columns`, with no copy if they are adjacent."""
        indices = [self.column_index[column] for column in columns]
        is_adjacent = indices and indices == list(range(indices[0], indices[0] + len(indices)))
        index = slice(indices[0], indices[-1] + 1) if is_adjacent else indices
        matrix = self.values if index == slice(0, len(self.columns)) else self.values[:, index]
        return dense(matrix) if as_dense else matrix

    def get_text(self, column: str) -> list[str]:
        """Return a column's cells as text, with '' for a blank. Callers must not change them."""
        if column in self.text:
            if column not in self._decoded:
                cells = pc.utf8_trim_whitespace(self.text[column]).fill_null("")
                self._decoded[column] = cells.to_numpy().tolist()
            return self._decoded[column]
        return format_cells(self.get_matrix([column], as_dense=True).ravel())

    def get_mask(self, column: str, kind: CellKind = CellKind.TEXT) -> np.ndarray:
        """Return a mask of the rows whose cell in `column` is of this kind."""
        if column in self.kinds:
            return self.kinds[column] == kind
        return np.full(len(self), kind == CellKind.TEXT and self.values.dtype.kind in "SU")

    def is_text(self, column: str) -> bool:
        """Tell whether a column has more text cells than numbers."""
        if column not in self.kinds:
            return self.values.dtype.kind in "SU"
        is_text = self.get_mask(column)
        return bool(is_text.sum() > np.isfinite(self.get_numbers(column)[~is_text]).sum())

    def is_integer(self, column: str) -> bool:
        """Tell whether a column holds only whole numbers and blanks."""
        return not self.get_mask(column).any() and is_whole(self.get_numbers(column))

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            values=self.values[rows],
            lines=self.lines[rows],
            text={column: cells.take(rows) for column, cells in self.text.items()},
            kinds={column: k[rows] for column, k in self.kinds.items() if k[rows].any()},
            ids=None if self.ids is None else [self.ids[row] for row in rows],
        )

    def select(self, columns: list[str]) -> Self:
        return replace(
            self,
            columns=columns,
            values=self.get_matrix(columns),
            text={column: self.text[column] for column in columns if column in self.text},
            kinds={column: self.kinds[column] for column in columns if column in self.kinds},
        )

    def format_location(self, row: int, column: str) -> str:
        sample = f" (sample '{self.ids[row]}')" if self.ids else ""
        return f"{self.source}, {self.unit} {self.lines[row]}{sample}, column '{column}'"

    def format_key(self, key: str) -> str:
        return format_key(self.name, key)


def format_cell(value: object) -> str:
    """Spell a typed cell as a person would have typed it: the id 7, and not 7.0."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if pd.isna(value) is True:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def format_cells(values: Any) -> list[str]:
    return list(map(format_cell, values.tolist() if hasattr(values, "tolist") else values))


def to_arrow(cells: Iterable[str]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(cells, pa.string())])


def fill_masked(matrix: Any) -> Any:
    """Replace the masked entries of a NumPy masked array by NaN, and return others unchanged."""
    if not np.ma.isMaskedArray(matrix):
        return matrix
    return np.ma.filled(matrix.astype(np.result_type(matrix.dtype, np.float32)), np.nan)


def generate_names(count: int) -> list[str]:
    return [f"column {index + 1}" for index in range(count)]


def deduplicate_names(names: Iterable[Any]) -> list[str]:
    """Number the repeats of a name: 'a', 'a (2)'."""
    counts: Counter[str] = Counter()
    distinct = []
    for name in map(str, names):
        counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return distinct


def get_entries(matrix: Matrix) -> np.ndarray:
    """Return a dense matrix, or the stored values of a sparse one, with no copy."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def take_columns(matrix: Matrix, indices: np.ndarray) -> Matrix:
    """Return these columns, where the index -1 gives a missing one: NaN, or 0 if sparse."""
    if -1 in indices:
        blank = np.full((matrix.shape[0], 1), 0 if sp.issparse(matrix) else np.nan, np.float32)
        matrix = join([matrix, blank])
    return matrix[:, indices]


def is_whole(matrix: Matrix) -> bool:
    values = get_entries(matrix)
    return values.dtype.kind in "biu" or (
        values.dtype.kind == "f" and np.array_equal(values, values.round(), equal_nan=True)
    )
