"""Views as they are passed in Python: arrays, sparse matrices and data frames."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mvgraph.errors import DataError
from mvgraph.io.readers.formats.omics import is_annotated
from mvgraph.io.readers.frames import find_frame_ids, is_default_index, to_id_index
from mvgraph.io.readers.ids import is_row_numbering
from mvgraph.io.readers.messages import Caution
from mvgraph.io.readers.table import fill_masked


class Views:
    """Several views as one sequence of samples, which scikit-learn's splitters can index.

    >>> cross_val_score(MVSupGCN(), Views([text, images]), y)

    Data frames that have an id column or an index of their own are joined on it, in the order of
    the first. The ids of `y` help to find that column, and none of `features` is taken for it.
    """

    matrices: list[Any]
    names: list[str] | None  # the keys of a dict
    # The first frame's index and its ids, which differ if the ids are a column.
    index: pd.Index | None
    ids: pd.Index | None

    def __init__(
        self, views: Any, y: Any = None, features: Sequence[list[str] | None] = ()
    ) -> None:
        if is_annotated(views):
            views = getattr(views, "mod", {"X": views})
        self.names = (
            list(map(str, views)) if isinstance(views, Mapping) else getattr(views, "names", None)
        )
        self.notes: list[str] = []
        given = views.matrices if isinstance(views, Views) else as_list(views)
        given = [view.to_df() if is_annotated(view) else fill_masked(view) for view in given]
        found = find_frame_ids([*given, y], self.notes, features)[:-1]
        self.id_columns = [columns for _, columns in found]
        named = [
            (view.index, ids)
            for view, (ids, _) in zip(given, found, strict=True)
            if ids is not None
        ]
        named += [(view.index, to_id_index(view.index)) for view in given if _has_own_index(view)]
        self.index, self.ids = named[0] if named else (None, None)
        self.matrices = [
            self._reorder(view, ids) for view, (ids, _) in zip(given, found, strict=True)
        ]

    @property
    def shape(self) -> tuple[int]:
        return (np.shape(next((view for view in self.matrices if view is not None), []))[0],)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Any) -> "Views":
        rows = rows[0] if isinstance(rows, tuple) else rows  # scikit-learn asks for [rows, ...]
        taken = copy(self)
        taken.matrices = [_take(view, rows) for view in self.matrices]
        if self.ids is not None:
            # A splitter takes the same rows of y, whatever its row numbers.
            taken.index, taken.ids = None, self.ids[rows]
        return taken

    def in_order(self, y: Any) -> Any:
        """Put labels that have ids in the order of the samples. One that they lack is NaN."""
        if self.ids is None:
            is_subset = isinstance(y, pd.Series) and len(y) < len(self) and y.index.is_unique
            has_frames = any(isinstance(view, pd.DataFrame) for view in self.matrices)
            is_numbered = is_subset and has_frames and y.index.isin(range(len(self))).all()
            return y.reindex(range(len(self))) if is_numbered else y
        _, (ids, columns) = find_frame_ids([pd.Series(index=self.ids, dtype=float), y], self.notes)
        return self._reorder(y.drop(columns=columns) if columns else y, ids)

    def _has_shuffled_row_numbers(self) -> bool:
        if self.index is None or not is_default_index(self.index):
            return False
        return not self.index.is_monotonic_increasing and is_row_numbering([*map(str, self.index)])

    def _reorder(self, table: Any, ids: pd.Index | None) -> Any:
        if self.ids is None or not isinstance(table, pd.DataFrame | pd.Series):
            return table
        # In pandas 3, a mask that keeps the first rows leaves a default index too.
        if ids is None and not _has_own_index(table) and len(table) == len(self.ids):
            if self._has_shuffled_row_numbers():
                self.notes.append(
                    Caution(
                        "One table's row numbers are reordered and another's are not, so rows were "
                        "matched by position. To match on the index, name it: rename_axis('id')."
                    )
                )
            return table
        if ids is not None:
            return _reindex(table, ids, self.ids)
        # Whole numbers with no name are either the ids or the first frame's row numbers.
        ids = to_id_index(table.index)
        rows = self.ids if self.index is None else to_id_index(self.index)
        fitting = [order for order in (rows, self.ids) if ids.isin(order).all()]
        if ids.equals(rows) or (self.index is None and not fitting and len(ids) == len(self)):
            return table
        if len(fitting) == 2 and not rows.equals(self.ids):
            raise DataError(
                "A table's index could be ids or row numbers. Name it if it is the ids, with "
                "rename_axis('id'), or pass an array to match by position."
            )
        return _reindex(table, ids, fitting[0] if fitting else self.ids)


def as_list(matrices: Any) -> list[Any]:
    """Accept a lone matrix where a list of them is expected, and None for no matrices."""
    if matrices is None:
        return []
    is_lone = getattr(matrices, "ndim", None) == 2 or not isinstance(matrices, Iterable)
    return (
        [matrices]
        if is_lone
        else list(matrices.values() if isinstance(matrices, Mapping) else matrices)
    )


def _has_own_index(table: Any) -> bool:
    """In pandas 3, a sort or a mask can leave a `RangeIndex` that does not count 0, 1, 2."""
    if not isinstance(table, pd.DataFrame | pd.Series):
        return False
    index = table.index
    return not (isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index))))


def _reindex(table: Any, ids: pd.Index, order: pd.Index) -> Any:
    if ids.equals(order):
        return table
    if not (ids.is_unique and order.is_unique):
        raise DataError("The tables' indexes differ and hold duplicates. Give each sample one id.")
    if len(unknown := ids.difference(order, sort=False)):
        raise DataError(
            f"The first table lacks {len(unknown)} ids of another, such as {unknown[0]!r}. "
            "Reindex it to all the samples, or pass arrays to match by position."
        )
    return table.set_axis(ids).reindex(order)


def _take(view: Any, rows: Any) -> Any:
    if view is None:
        return None
    if isinstance(view, pd.DataFrame):
        return view.iloc[rows]
    return (sp.csr_array(view) if sp.issparse(view) else np.asarray(view))[rows]
