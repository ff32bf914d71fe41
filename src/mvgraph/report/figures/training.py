"""Losses and scores against the epoch."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mvgraph.report.figures.style import (
    COLORS,
    apply_style,
    create_panels,
    escape_label,
    format_score_axis,
)
from mvgraph.report.names import LOSSES

LINE_STYLES = ("-", "--", "-.", ":")
MAX_MARKED_POINTS = 20  # A sparser curve marks the epochs at which it was measured.
TOTAL = LOSSES["loss"]

LineStyles = Mapping[str, tuple[str, str]]


@apply_style
def plot_learning_curves(
    losses: pd.DataFrame,
    scores: pd.DataFrame,
    pretrain_epochs: int = 0,
    main_phase: str = "Training",
    title: str = "",
) -> Figure:
    """Plot each column against the index of epochs, which starts at 1, bridging empty cells.

    With `pretrain_epochs`, each phase has a panel of losses, because their objectives differ in
    scale, and a vertical line marks the boundary on the panel of scores.
    """
    is_pretraining = losses.index <= pretrain_epochs
    phases = {"": losses}
    if pretrain_epochs:
        phases = {"Pre-training": losses[is_pretraining], main_phase: losses[~is_pretraining]}
    phases = {name: _select_loss_terms(table) for name, table in phases.items()}
    phases = {name: table for name, table in phases.items() if not table.empty}

    panel_count = len(phases) + (not scores.empty)
    figure, all_axes = create_panels(panel_count, 2.4 if panel_count > 2 else 3.5, 3.0, title)
    loss_styles = _assign_line_styles(losses)
    for axes, (name, table) in zip(all_axes, phases.items(), strict=False):
        _plot_columns(axes, table, loss_styles)
        axes.set(title=name, ylabel="Loss")
        axes.grid(alpha=0.25)
    if not scores.empty:
        axes = all_axes[-1]
        _plot_columns(axes, scores, _assign_line_styles(scores))
        format_score_axis(axes, "Score (%)")
        axes.set_xlim(left=0)
        if 0 < pretrain_epochs < scores.index.max():
            _mark_phase_boundary(axes, pretrain_epochs)
    return figure


def _select_loss_terms(losses: pd.DataFrame) -> pd.DataFrame:
    """Drop the empty columns, and the total if it is the same curve as one term."""
    losses = losses.dropna(axis="columns", how="all")
    terms = losses.drop(columns=TOTAL, errors="ignore")
    is_redundant = TOTAL in losses and any(losses[TOTAL].equals(term) for _, term in terms.items())
    return terms if is_redundant else losses


def _assign_line_styles(table: pd.DataFrame) -> LineStyles:
    names = [name for name in table if name != TOTAL]
    colors = cycle(color for color in COLORS if color != "#000000")
    styles = zip(colors, cycle(LINE_STYLES))
    return {TOTAL: ("#000000", "-")} | dict(zip(names, styles, strict=False))


def _plot_columns(axes: Axes, table: pd.DataFrame, styles: LineStyles) -> None:
    for name, column in table.items():
        points, (color, line_style) = column.dropna(), styles[name]
        is_sparse = len(points) < len(column) and len(points) <= MAX_MARKED_POINTS
        marker = "o" if is_sparse or len(points) == 1 else ""
        axes.plot(points.index, points, color=color, linestyle=line_style, marker=marker, ms=2.5)
    axes.set_xlabel("Epoch")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=(1, 2, 5, 10)))
    # The offset is in font sizes, so the legend clears the axis label at any panel height.
    axes.legend(
        axes.lines,
        map(escape_label, table),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4,
        ncols=2,
        handlelength=1.8,
    )


def _mark_phase_boundary(axes: Axes, pretrain_epochs: int) -> None:
    axes.axvspan(0, pretrain_epochs, color="0.94", linewidth=0, zorder=0)
    axes.axvline(pretrain_epochs, color="0.35", linestyle="--", linewidth=0.9)
    transform = axes.get_xaxis_transform()
    axes.text(
        pretrain_epochs,
        1.02,
        "End of pre-training",
        transform=transform,
        ha="center",
        va="bottom",
        size=8,
    )
