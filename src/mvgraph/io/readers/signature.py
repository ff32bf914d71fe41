"""`InputSignature`: what a model was trained on, and what new samples must match."""

from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix, present_rows, row_blocks
from mvgraph.io.readers.ids import ABSENT, find_indices, is_row_numbering
from mvgraph.io.readers.messages import Caution, format_names
from mvgraph.io.readers.names import get_variables
from mvgraph.io.readers.schema import ANNOTATION_ROLES

# Values this many times beyond the training range are likelier another unit than a finding.
UNIT_FACTOR = 30
# Equal rows identify a sample only in a view whose rows nearly all differ.
MIN_DISTINCT_FRACTION = 0.99
MISSING_KEYS = ("missing_values", "column_missing_values", "placeholder")


@dataclass
class InputSignature:
    """It holds only plain values, so that a model file can store it.

    Attributes
    ----------
    ranges : dict from view name to [minima, maxima]
        For the dense views that name their columns.
    row_hashes : dict from view name to list of int
        One per training sample, for the views whose rows identify the samples.
    annotations : dict from 'label', 'group' and 'batch' to the column or table that held it
    distance_scales : dict from graph name to the scale that turned its distances into weights
    missing_values : dict from view name to the markers that training took as missing
    percent_columns : dict from view name to the columns with the role 'percent'
    """

    view_names: list[str]
    widths: list[int]
    columns: list[list[str] | None]
    graph_names: list[str]
    ids: list[str]
    ranges: dict[str, list[list[float]]] = field(default_factory=dict)
    row_hashes: dict[str, list[int]] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    distance_scales: dict[str, float] = field(default_factory=dict)
    missing_values: dict[str, dict] = field(default_factory=dict)
    percent_columns: dict[str, list[str]] = field(default_factory=dict)
    unlabelled: str | None = None

    @classmethod
    def from_data(cls, data: MultiViewData) -> Self:
        columns = [None if names is None else list(map(str, names)) for names in data.columns]
        widths = [int(view.shape[1]) for view in data.views]
        signature = cls([*data.view_names], widths, columns, [*data.graph_names], data.ids.tolist())
        for name, view, names in zip(data.view_names, data.views, columns, strict=True):
            if names and isinstance(view, np.ndarray):
                signature.ranges[name] = [f.reduce(view).tolist() for f in (np.fmin, np.fmax)]
            hashes = compute_row_hashes(view)
            filled = hashes[hashes != 0]
            if len(np.unique(filled)) >= MIN_DISTINCT_FRACTION * len(filled):
                signature.row_hashes[name] = hashes.tolist()
        for name, table in data.schema.get("tables", {}).items():
            for column, role in table.get("columns", {}).items():
                if role == "percent":
                    signature.percent_columns.setdefault(name, []).append(column)
                elif role in ANNOTATION_ROLES:
                    is_one_hot = list(table["columns"].values()).count(role) > 1
                    is_whole_table = is_one_hot or column.startswith("column ")
                    signature.annotations.setdefault(role, name if is_whole_table else column)
            if table.get("entries") == "distance":
                signature.distance_scales[name] = table["distance_scale"]
            if name in data.view_names:
                signature.missing_values[name] = {k: table[k] for k in MISSING_KEYS if k in table}
        if (unlabelled := data.schema.get("unlabelled")) is not None:
            signature.unlabelled = str(unlabelled)
        return signature

    def list_variables(self) -> list[str]:
        return get_variables(feature for own in self.columns for feature in own or [])

    def find_training_rows(self, ids: list[str], views: list[Matrix]) -> np.ndarray:
        """Return the training sample that has each new sample's id or else its values, or -1."""
        by_values, is_different = np.full(len(ids), ABSENT), np.zeros(len(ids), dtype=bool)
        for name, view in zip(self.view_names, views, strict=True):
            if name in self.row_hashes:
                row_of = {value: row for row, value in enumerate(self.row_hashes[name]) if value}
                rows = np.array([row_of.get(v, ABSENT) for v in compute_row_hashes(view).tolist()])
                by_values = np.maximum(by_values, rows)
                is_different |= (rows == ABSENT) & present_rows(view)
        by_values[is_different] = ABSENT
        if is_row_numbering(ids) or is_row_numbering(self.ids):
            return by_values
        by_id = find_indices(ids, self.ids)
        return np.where(by_id == ABSENT, by_values, by_id)

    def note_units(self, views: list[Matrix], notes: list[str]) -> None:
        """Name the columns in which most new values are out of all proportion to training's."""
        for name, view, columns in zip(self.view_names, views, self.columns, strict=True):
            if not (columns and name in self.ranges and isinstance(view, np.ndarray)):
                continue
            low, high = np.array(self.ranges[name], dtype=float)
            size, ceiling = np.abs(view), UNIT_FACTOR * np.maximum(-low, high)
            is_far = (size > 0) & (ceiling > 0) & ((size > ceiling) | (size < low / UNIT_FACTOR))
            if far := list(compress(columns, is_far.sum(axis=0) > (size > 0).sum(axis=0) / 2)):
                problem = "is far outside the range seen in training. Check its units."
                notes.append(Caution(f"'{name}': {format_names(far)} {problem}"))


def compute_row_hashes(view: Matrix) -> np.ndarray:
    """Hash each row's float32 values, alike in dense and sparse storage. A blank row gives 0."""
    multipliers = np.arange(1, view.shape[1] + 1, dtype=np.int64) ** 3 * 0x5851F42D4C957F2D | 1
    hashes = []
    for rows in row_blocks(view.shape[0]):
        block: Any = view[rows]
        with np.errstate(over="ignore"):
            values = (block.data if sp.issparse(block) else block).astype(np.float32)
        bits = np.nan_to_num(values + 0).view(np.int32).astype(np.int64)
        bits = bits * bits + bits
        matrix = (
            sp.csr_array((bits, block.indices, block.indptr), block.shape)
            if sp.issparse(block)
            else bits
        )
        hashes.append(matrix @ multipliers)
    return np.concatenate(hashes)
