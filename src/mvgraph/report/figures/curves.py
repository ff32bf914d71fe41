"""Scores against the values of one setting."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mvgraph.report.figures.style import (
    COLORS,
    MARKERS,
    apply_style,
    create_panels,
    escape_label,
    format_score_axis,
    rotate_crowded_ticks,
)
from mvgraph.report.names import value_text
from mvgraph.report.results import Value, value_order
from mvgraph.report.tables import Number

MIN_LOG_RATIO = 100  # of the largest value to the smallest, for a logarithmic axis

Curve = Mapping[Value, Number]


@apply_style
def plot_sweep_curves(
    panels: Mapping[str, Mapping[str, Curve]], x_label: str, title: str = ""
) -> Figure:
    """Draw a panel for each score, with the same named curves and their error bands in each."""
    figure, all_axes = create_panels(len(panels), 3.5 if len(panels) == 1 else 2.4, 2.4, title)
    for axes, (score, curves) in zip(all_axes, panels.items(), strict=True):
        positions = _format_value_axis(axes, {v for curve in curves.values() for v in curve})
        for curve, color, marker in zip(curves.values(), cycle(COLORS), cycle(MARKERS)):
            points = sorted((positions[value], at.mean, at.std) for value, at in curve.items())
            x, mean, std = np.array(points).T
            axes.plot(x, mean, color=color, marker=marker)
            axes.fill_between(x, mean - std, mean + std, color=color, alpha=0.15, linewidth=0)
        axes.set_xlabel(escape_label(x_label))
        format_score_axis(axes, score)
    if any(curves):  # A single curve may have no name.
        labels = [escape_label(name) for name in curves]
        entry_width = 0.55 + 0.065 * max(map(len, labels))
        row_count = math.ceil(len(labels) / max(1, figure.get_figwidth() // entry_width))
        column_count = math.ceil(len(labels) / row_count)
        figure.legend(axes.lines, labels, loc="outside lower center", ncols=column_count)
        figure.set_figheight(figure.get_figheight() + 0.2 * row_count)
    return figure


def _format_value_axis(axes: Axes, values: set[Value]) -> dict[Value, float]:
    """Give a setting a linear, logarithmic or categorical x axis; return each value's position."""
    ordered = sorted(values, key=value_order)
    numbers = [v for v in ordered if isinstance(v, int | float) and not isinstance(v, bool)]
    positive = [number for number in numbers if number > 0]
    spans_decades = bool(positive) and positive[-1] >= MIN_LOG_RATIO * positive[0]
    if spans_decades and positive == ordered:
        axes.set_xscale("log")
        axes.minorticks_off()
    elif spans_decades or numbers != ordered:
        axes.set_xticks(range(len(ordered)), [escape_label(value_text(v)) for v in ordered])
        rotate_crowded_ticks(axes)
        return {value: position for position, value in enumerate(ordered)}
    elif all(isinstance(number, int) for number in numbers):
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=(1, 2, 5, 10)))
    return {number: number for number in numbers}
