"""Conversion of the arguments of `fit` and `predict` to validated matrices."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from mvgraph.data.container import UNLABELLED, MultiViewData, NamedViews
from mvgraph.data.labels import encode_labels
from mvgraph.data.matrices import as_view
from mvgraph.errors import DataError, ResultWarning
from mvgraph.io.readers import Caution, InputSignature, NewSamples, align_views, load, load_new
from mvgraph.io.readers.alignment import complete_views
from mvgraph.io.readers.formats.omics import is_annotated
from mvgraph.io.readers.frames import align_frame, convert_graph, encode_frame
from mvgraph.io.readers.graphs import convert_distances
from mvgraph.io.readers.ids import ABSENT, find_indices
from mvgraph.io.readers.messages import format_names
from mvgraph.io.readers.schema import StudySchema
from mvgraph.io.views import Views, as_list


def align_new_samples(
    views: Any, graphs: Any, signature: InputSignature, notes: list[str]
) -> tuple[list[Any], list[Any]]:
    """Return the new samples' views, in the order of `signature`, and their edges."""
    links = _order_by_key(as_list(graphs), _get_keys(graphs), signature.graph_names, "graph")
    if graphs is not getattr(views, "graphs", None):  # Loaded graphs are similarities already.
        for index, (name, link) in enumerate(zip(signature.graph_names, links, strict=False)):
            if link is not None and (scale := signature.distance_scales.get(name)):
                links[index] = convert_distances(as_view(link, f"Graph '{name}'"), scale)
    if isinstance(views, str | PathLike) or is_annotated(views):
        new = load_new(views, signature)
        notes += new.notes
        rows = _find_obs_rows(views, new.ids)
        views = replace(new, views=[view[rows] for view in new.views])
    if isinstance(views, MultiViewData):
        if views.graphs and signature.graph_names and not links:
            warn_notes(["Predicting ignores the edges of loaded data. To use them, pass its path."])
        views = views.views
    if isinstance(views, NewSamples):
        return views.views, links or views.links
    if isinstance(views, NamedViews) and views.is_intact():
        return align_views(views, signature, notes), links

    joined = views if isinstance(views, Views) else Views(views, features=signature.columns)
    notes += joined.notes
    matrices = _order_by_key(joined.matrices, joined.names, signature.view_names, "view")
    if len(matrices) != len(signature.view_names) or not matrices:
        return matrices, links  # The model reports a wrong count.
    given = {}
    for name, view, columns in zip(signature.view_names, matrices, signature.columns, strict=True):
        if isinstance(view, pd.DataFrame):
            id_columns = next(
                c for v, c in zip(joined.matrices, joined.id_columns, strict=True) if v is view
            )
            trained = signature.missing_values.get(name, {})
            view = align_frame(view.drop(columns=id_columns), columns, name, trained, notes)
        if view is not None:
            given[name] = view
    return complete_views(given, len(joined), signature, notes), links


def join_views(
    views: Any, y: Any = None, signature: InputSignature | None = None, needs_labels: bool = True
) -> Views | MultiViewData:
    """Return views with their rows in one order."""
    if isinstance(views, str | PathLike):
        return load(views)
    if is_annotated(views):
        data = load(views, labels=None if y is None and needs_labels else False)
        return data.take(_find_obs_rows(views, data.ids))
    if isinstance(views, NamedViews) and views.is_intact():
        return MultiViewData(views, ids=views.ids, view_names=views.names, columns=views.columns)
    if isinstance(views, Views | MultiViewData):
        return views
    return Views(views, y, signature.columns if signature else ())


def build_data(
    views: Views | MultiViewData, graphs: Any, labels: np.ndarray | None = None
) -> MultiViewData:
    """Return what there is to fit, without labels. `labels` only finds columns that copy them."""
    schema, notes = StudySchema(), list[str]()
    graph_names = _get_keys(graphs) or [f"graph{i + 1}" for i in range(len(as_list(graphs)))]
    matrices = [
        convert_graph(graph, name, schema[name], notes)
        for name, graph in zip(graph_names, as_list(graphs), strict=True)
    ]
    if isinstance(views, MultiViewData):
        data = replace(views, labels=None, classes=views.classes[:0])
        if graphs is not None:
            tables = views.schema.get("tables", {}) | schema.to_dict().get("tables", {})
            data = replace(
                data,
                graphs=matrices,
                graph_names=graph_names,
                schema=views.schema | {"tables": tables},
            )
    else:
        names = views.names or [f"view{index + 1}" for index in range(len(views.matrices))]
        encoded = [
            encode_frame(view.drop(columns=id_columns), name, schema[name], labels, notes)
            if isinstance(view, pd.DataFrame)
            else (view, None)
            for name, view, id_columns in zip(names, views.matrices, views.id_columns, strict=True)
        ]
        notes += views.notes
        data = MultiViewData(
            views=[view for view, _ in encoded],
            graphs=matrices,
            view_names=names,
            graph_names=graph_names,
            columns=[columns for _, columns in encoded],
            schema=schema.to_dict(),
        )
    warn_cautions(notes)
    return data


def _get_keys(matrices: Any) -> list[str] | None:
    return list(map(str, matrices)) if isinstance(matrices, Mapping) else None


def _order_by_key(
    values: list[Any], keys: list[str] | None, expected: list[str], kind: str
) -> list[Any]:
    """Put a dict's values in the training order, with None for a key that it lacks."""
    has_default_names = expected == [f"{kind}{index + 1}" for index in range(len(expected))]
    if not keys or (has_default_names and not set(keys) <= set(expected)):
        return values
    if unknown := [key for key in keys if key not in expected]:
        raise DataError(
            f"The model has no {kind} {format_names(unknown)}. "
            f"Use the keys of training: {format_names(expected, limit=30)}."
        )
    return list(map(dict(zip(keys, values, strict=True)).get, expected))


def _find_obs_rows(source: Any, ids: np.ndarray) -> np.ndarray:
    """Return the rows of `ids` in the order of an AnnData's or MuData's `obs_names`."""
    if not is_annotated(source):
        return np.arange(len(ids))
    names = [str(name).strip() for name in source.obs_names]
    if (is_empty := (rows := find_indices(names, ids.tolist())) == ABSENT).any():
        raise DataError(f"{describe_empty_rows(np.flatnonzero(is_empty))} Leave it out.")
    return rows


def encode_targets(views: Views | MultiViewData, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the samples' codes, and the classes."""
    if isinstance(views, MultiViewData):
        if y is None and views.labels is not None:
            return views.labels, views.classes
        views = Views([pd.Series(index=views.ids, dtype=float)])
    if y is None:
        raise DataError("y is None, so there are no labels. Give a label or -1 a sample.")
    encoded = encode_labels(views.in_order(y), UNLABELLED, notes := list[str]())
    warn_notes(notes)
    return encoded


def describe_empty_rows(rows: np.ndarray) -> str:
    others = f", as do {len(rows) - 1:,} more" * (len(rows) > 1)
    return f"The sample in row {rows[0]} (counting from 0) lacks every view and edge{others}."


def warn_cautions(notes: list[str]) -> None:
    warn_notes([note for note in notes if isinstance(note, Caution)])


def warn_notes(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, ResultWarning, stacklevel=4)
