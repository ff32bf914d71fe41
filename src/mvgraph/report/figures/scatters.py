"""Samples as points in two dimensions."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.figure import Figure

from mvgraph.report.figures.style import (
    COLORS,
    MARKERS,
    MAX_NAMES,
    apply_style,
    create_panels,
    escape_label,
    get_group_name,
)

MAX_LEGEND_ROWS = 13


@apply_style
def embedding_plot(embedding: np.ndarray, groups: np.ndarray, names: Iterable[str]) -> Figure:
    """Scatter the first two principal components. `groups` index `names`; -1 is unlabelled."""
    centered = embedding - embedding.mean(axis=0)
    directions = np.linalg.svd(centered, full_matrices=False)[2][:2]
    panels = {"Embedding": centered @ directions.T}
    return _plot_scatters(panels, "Principal component", groups, names)


@apply_style
def plot_tsne(
    panels: Mapping[str, np.ndarray],
    groups: np.ndarray,
    names: Iterable[str],
    title: str = "",
    legend_title: str = "",
) -> Figure:
    """Draw a panel for each named representation of the same samples."""
    projections = {name: _compute_tsne(points) for name, points in panels.items()}
    return _plot_scatters(projections, "t-SNE", groups, names, title, legend_title)


def _compute_tsne(points: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE  # Slow to import, and often not needed.

    # t-SNE needs two dimensions to reduce, and nonzero variance: it divides by the deviation.
    if min(points.shape) < 2 or not np.ptp(points, axis=0).any():
        return points[:, :2]
    perplexity = min(30, (len(points) - 1) / 3)
    return TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(points)


def _plot_scatters(
    panels: Mapping[str, np.ndarray],
    axis_name: str,
    groups: np.ndarray,
    names: Iterable[str],
    title: str = "",
    legend_title: str = "",
) -> Figure:
    present = np.unique(groups)
    side = 2.2 if len(panels) > 2 else 3.0
    figure, all_axes = create_panels(len(panels), side, side + 0.1, title)
    size = np.clip(1500 * side / len(groups), 2, 24)
    for axes, (name, points) in zip(all_axes, panels.items(), strict=True):
        x, y = np.pad(points, ((0, 0), (0, 2 - points.shape[1]))).T
        for group in present:
            color = COLORS[group % len(COLORS)] if group >= 0 else "#BBBBBB"
            marker, members = MARKERS[group % len(MARKERS)], groups == group
            axes.scatter(x[members], y[members], size, color, marker=marker, linewidths=0)
        axes.set(title=name, xlabel=f"{axis_name} 1", ylabel=f"{axis_name} 2", xticks=[], yticks=[])
    if len(present) <= MAX_NAMES:
        all_names = list(names)
        labels = [escape_label(get_group_name(group, all_names)) for group in present]
        column_count = 1 if len(labels) <= MAX_LEGEND_ROWS else 2
        figure.legend(
            axes.collections,
            labels,
            loc="outside right center",
            ncols=column_count,
            markerscale=np.sqrt(30 / size),
            handletextpad=0.2,
            title=legend_title,
        )
        legend_width = column_count * (0.5 + 0.065 * max(map(len, [*labels, legend_title])))
        figure.set_figwidth(figure.get_figwidth() + legend_width)
    return figure
