"""Matrices as grids of colored cells."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

from mvgraph.report.figures.style import (
    MAX_NAMES,
    apply_style,
    compute_score_range,
    create_panels,
    escape_label,
    get_group_name,
    rotate_crowded_ticks,
    set_title,
)

MAX_ANNOTATED = 14  # rows or columns


@apply_style
def confusion_matrix(
    labels: np.ndarray, predicted: np.ndarray, classes: Iterable[str], *, clusters: bool = False
) -> Figure:
    """Count true classes against predicted ones, or against `clusters` matched to the classes.

    `labels` and `predicted` are codes that index `classes`; samples labelled -1 are left out.
    """
    names = list(classes)
    known = labels >= 0
    counts = np.zeros((len(names), predicted.max() + 1 if clusters else len(names)), dtype=int)
    np.add.at(counts, (labels[known], predicted[known]), 1)
    table = pd.DataFrame(counts, index=names, columns=None if clusters else names)
    if clusters:
        matched = list(linear_sum_assignment(counts, maximize=True)[1])
        table = table[matched + [cluster for cluster in table if cluster not in matched]]
    percentages = 100 * table.div(table.sum(axis="columns").clip(lower=1), axis="index")
    figure, axes = _plot_grid(
        percentages, table.astype(str), "Share of true class (%)", "Blues", (0, 100)
    )
    axes.set(xlabel="Cluster" if clusters else "Predicted class", ylabel="True class")
    return figure


@apply_style
def plot_similarity_graph(
    embedding: np.ndarray, groups: np.ndarray, names: Sequence[str], title: str = ""
) -> Figure:
    """Show the cosine similarity of every pair of rows, ordered by group."""
    rows = embedding[np.argsort(groups, kind="stable")]
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-12)
    figure, (axes,) = create_panels(1, 3.9, 3.0, title)
    figure.colorbar(axes.imshow(rows @ rows.T, cmap="viridis"), label="Cosine similarity")
    present, sizes = np.unique(groups, return_counts=True)
    labels = [get_group_name(group, names) for group in present]
    _set_tick_labels(axes, labels, labels, centers=sizes.cumsum() - sizes / 2)
    axes.set(xlabel="Samples, by group", ylabel="Samples, by group")
    return figure


@apply_style
def plot_heat_map(
    means: pd.DataFrame, x_label: str, y_label: str, score: str, title: str = ""
) -> Figure:
    texts = means.map("{:.1f}".format)
    figure, axes = _plot_grid(means, texts, score, "viridis", compute_score_range(means))
    set_title(figure, title)
    axes.set(xlabel=escape_label(x_label), ylabel=escape_label(y_label))
    return figure


@apply_style
def plot_p_values(p_values: pd.DataFrame, alpha: float) -> Figure:
    pairs = p_values.mask(np.eye(len(p_values), dtype=bool))
    texts = pairs.map(lambda p: ("<.01" if p < 0.01 else f"{p:.2f}") + ("*" if p < alpha else ""))
    figure, axes = _plot_grid(pairs, texts, "Nemenyi p-value", "cividis", (0, 1))
    axes.set(xlabel="Method", ylabel="Method")
    return figure


def _plot_grid(
    values: pd.DataFrame,
    texts: pd.DataFrame,
    colorbar_label: str,
    color_map: str,
    limits: tuple[float, float],
) -> tuple[Figure, Axes]:
    """Color a cell for each value, and write its text in it where there is room."""
    n_rows, n_columns = np.clip(values.shape, 4, MAX_ANNOTATED)
    label_width = 0.05 * max(len(escape_label(name)) for name in values.index)
    width, height = 1.8 + 0.45 * n_columns + label_width, 1.0 + 0.36 * n_rows + label_width
    figure, (axes,) = create_panels(1, width, height)
    image = axes.imshow(values, cmap=color_map, clim=limits, aspect="auto", interpolation="nearest")
    figure.colorbar(image, label=colorbar_label)
    axes.spines[:].set_visible(False)
    _set_tick_labels(axes, list(values.columns), list(values.index))
    if max(values.shape) <= MAX_ANNOTATED:
        lightness = np.asarray(image.to_rgba(values.to_numpy()))[..., :3] @ (0.30, 0.59, 0.11)
        for row, column in np.argwhere(values.notna()):
            color = "black" if lightness[row, column] > 0.5 else "white"
            text = texts.iat[row, column]
            axes.text(
                column, row, text, color=color, ha="center", va="center", size=8, in_layout=False
            )
    return figure, axes


def _set_tick_labels(
    axes: Axes,
    x_labels: Sequence[object],
    y_labels: Sequence[object],
    centers: np.ndarray | None = None,
) -> None:
    for axis, names in ((axes.xaxis, x_labels), (axes.yaxis, y_labels)):
        step = math.ceil(len(names) / MAX_NAMES)
        positions = np.arange(len(names)) if centers is None else centers
        axis.set_ticks(positions[::step], [escape_label(name) for name in names[::step]])
    rotate_crowded_ticks(axes)
