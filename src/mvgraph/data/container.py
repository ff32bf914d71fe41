"""`MultiViewData`: several views and graphs over the same samples."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from mvgraph.data.matrices import Matrix, as_graph, as_view, present_rows, rows_with_data
from mvgraph.errors import DataError

UNLABELLED = -1


class NamedViews(list[Matrix]):
    """A list of views that knows their names, columns and ids, for estimators to match."""

    names: list[str]
    columns: list[list[str] | None]
    ids: np.ndarray
    shapes: list[tuple[int, ...]]

    def is_intact(self) -> bool:
        """Tell whether there are views, and the names still describe them."""
        return bool(self) and self.shapes == [getattr(view, "shape", ()) for view in self]


@dataclass(eq=False, repr=False)
class MultiViewData:
    """Views and graphs over the same samples, checked once, as they enter.

    Attributes
    ----------
    views : list of matrices of shape (n_samples, n_features)
        Dense or CSR. NaN is a missing cell, and a row of NaN a sample that lacks the view.
    graphs : list of matrices of shape (n_samples, n_samples)
        Adjacency matrices (CSR) and precomputed kernels (dense).
    labels : array of shape (n_samples,), or None
        Codes that index `classes`, with -1 for an unlabelled sample.
    classes : array of shape (n_classes,)
        The labels as the user spelled them.
    ids : array of str, of shape (n_samples,)
        Row numbers from 0, unless the source names its samples.
    view_names, graph_names : list of str
    columns : list with, for each view, its column names or None
    notes : list of str
        What the reader did that the user should know of.
    groups, batch : array of shape (n_samples,), or None
        Each sample's subject, and its batch or site.
    schema : dict
        The schema that the data was read by, as `mvgraph.infer_schema` returns it.
    """

    views: list[Matrix] = field(default_factory=list)
    graphs: list[Matrix] = field(default_factory=list)
    labels: np.ndarray | None = None
    classes: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    ids: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=str))
    view_names: list[str] = field(default_factory=list)
    graph_names: list[str] = field(default_factory=list)
    columns: list[list[str] | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    groups: np.ndarray | None = None
    batch: np.ndarray | None = None
    schema: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.views and not self.graphs:
            raise DataError("There are no views and no graphs. Give at least one of either.")
        self.view_names = self.view_names or [f"view{i + 1}" for i in range(len(self.views))]
        self.graph_names = self.graph_names or [f"graph{i + 1}" for i in range(len(self.graphs))]
        self.columns = self.columns or [None] * len(self.views)
        self.views = views = NamedViews(
            as_view(view, f"View '{name}'")
            for view, name in zip(self.views, self.view_names, strict=True)
        )
        self.graphs = [
            as_graph(graph, f"Graph '{name}'")
            for graph, name in zip(self.graphs, self.graph_names, strict=True)
        ]
        self.ids = np.asarray(self.ids if len(self.ids) else np.arange(len(self)), dtype=str)
        views.names, views.columns, views.ids = self.view_names, self.columns, self.ids
        views.shapes = [view.shape for view in views]
        self.classes = np.asarray(self.classes)
        if self.labels is not None:
            self.labels = np.asarray(self.labels, dtype=np.int64)
            if not len(self.classes):
                self.classes = np.arange(self.labels.max(initial=UNLABELLED) + 1)
        self.groups = None if self.groups is None else np.asarray(self.groups)
        self.batch = None if self.batch is None else np.asarray(self.batch)
        self._check_sizes()

    def __len__(self) -> int:
        return (self.views or self.graphs)[0].shape[0]

    def __repr__(self) -> str:
        return f"MultiViewData({self.describe()})"

    def _check_sizes(self) -> None:
        first = (self.view_names or self.graph_names)[0]
        sizes = {
            f"View '{name}'": view.shape[0]
            for name, view in zip(self.view_names, self.views, strict=True)
        }
        sizes["The list of ids"] = len(self.ids)
        for name, values in {
            "labels": self.labels,
            "groups": self.groups,
            "batches": self.batch,
        }.items():
            if values is not None:
                sizes[f"The list of {name}"] = len(values)
        for name, size in sizes.items():
            if size != len(self):
                raise DataError(
                    f"{name} has {size} rows, but '{first}' has {len(self)}. "
                    "Give one row for each sample, in the same order."
                )
        for name, graph in zip(self.graph_names, self.graphs, strict=True):
            if graph.shape != (len(self), len(self)):
                raise DataError(
                    f"Graph '{name}' has shape {graph.shape}, but there are {len(self)} samples. "
                    "Give one row and one column for each sample."
                )

    def take(self, rows: np.ndarray) -> Self:
        """Return these samples, in this order."""
        return replace(
            self,
            views=[view[rows] for view in self.views],
            graphs=[graph[rows][:, rows] for graph in self.graphs],
            labels=None if self.labels is None else self.labels[rows],
            ids=self.ids[rows],
            groups=None if self.groups is None else self.groups[rows],
            batch=None if self.batch is None else self.batch[rows],
        )

    def has_data(self) -> np.ndarray:
        """Return a mask of the samples that have a value in some view, or an edge."""
        return rows_with_data(self.views, [*self.graphs, *(graph.T for graph in self.graphs)])

    @cached_property
    def content_hash(self) -> str:
        """SHA-256 of the views and graphs. Labels are no part of it."""
        digest = hashlib.sha256(f"{len(self.views)} views".encode())
        for matrix in [*self.views, *self.graphs]:
            parts = (
                [matrix]
                if isinstance(matrix, np.ndarray)
                else [matrix.data, matrix.indices, matrix.indptr]
            )
            for part in parts:
                digest.update(f"{matrix.shape} {part.shape} {part.dtype}".encode())
                digest.update(np.ascontiguousarray(part).data)
        return digest.hexdigest()

    def describe(self) -> str:
        """Say what the data holds, a line for each part."""
        lines = [f"{len(self):,} samples"]
        for name, view in zip(self.view_names, self.views, strict=True):
            n_present = present_rows(view).sum()
            lines.append(
                f"  view {name}: {view.shape[1]:,} columns, {n_present:,} of {len(self):,} samples"
            )
        for name, graph in zip(self.graph_names, self.graphs, strict=True):
            kind = "a kernel" if isinstance(graph, np.ndarray) else f"{graph.nnz:,} entries"
            lines.append(f"  graph {name}: {kind}")
        if self.labels is None:
            lines.append("  no labels")
        else:
            names = ", ".join(map(str, self.classes[:10])) + ", ..." * (len(self.classes) > 10)
            n_labelled = (self.labels != UNLABELLED).sum()
            lines.append(
                f"  {len(self.classes)} classes ({names}), {n_labelled:,} samples labelled"
            )
        for name, values in {"groups": self.groups, "batches": self.batch}.items():
            if values is not None:
                lines.append(f"  {len(set(values.tolist())):,} {name}")
        for name, table in self.schema.get("tables", {}).items():
            if "header_row" in table or "id_column" in table:
                lines.append(f"  table {name}: {_describe_table(table)}")
        return "\n".join(lines + [f"  note: {note}" for note in self.notes])


def _describe_table(table: dict[str, Any]) -> str:
    """Summarize a table's schema in one line."""
    keys = [
        "role",
        "delimiter",
        "decimal",
        "header_row",
        "orientation",
        "id_column",
        "missing_values",
    ]
    if table.get("encoding", "utf-8").lower() not in ("utf-8", "utf8", "ascii"):
        keys.insert(1, "encoding")
    entries = {key: table[key] for key in keys if table.get(key, []) != []}
    for column, role in table.get("columns", {}).items():
        if role in ("label", "group", "batch"):
            entries.setdefault(role, column)
    return ", ".join(f"{key}={value!r}" for key, value in entries.items())
