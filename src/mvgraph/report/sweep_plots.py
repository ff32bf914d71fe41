"""The figures of a sweep: a heat map for each grid, and curves with the data sets overlaid."""

from collections.abc import Iterator, Sequence
from itertools import combinations, zip_longest

import pandas as pd

from mvgraph.report import figures
from mvgraph.report.blocks import Block, Downloads, Plot
from mvgraph.report.names import (
    data_name,
    format_axis_label,
    format_legend_label,
    overrides,
    score_name,
    value_text,
)
from mvgraph.report.results import Result, headline_scores, seeds_caption, value_order
from mvgraph.report.sweep_results import Sweep, format_shared_title
from mvgraph.report.tables import number

MAX_CURVES = 8  # A sweep on more data sets still has one curve for each.


def build_sweep_plots(sweeps: Sequence[Sweep]) -> Iterator[Block]:
    """Plot one method's `sweeps`, which differ in their data set."""
    sweeps_by_key: dict[str, list[Sweep]] = {}
    for sweep in (sweep for sweep in sweeps if headline_scores(sweep.results)):
        grid_keys: set[str] = set()
        for x_key, y_key in combinations(sweep.keys, 2):
            grid = sweep.slices(x_key, y_key)[0]
            n_columns, n_rows = (len({r.settings.get(k) for r in grid}) for k in (x_key, y_key))
            # Two separate sweeps of one key each fill only a cross, which makes better curves.
            if len(grid) >= n_columns + n_rows:
                grid_keys |= {x_key, y_key}
                yield _build_heat_map(sweep, grid, x_key, y_key)
        for key in sweep.others(*grid_keys):
            if len(sweep.slices(key)[0]) > 1:
                sweeps_by_key.setdefault(key, []).append(sweep)
    for key, overlaid in sweeps_by_key.items():
        yield _build_curves(overlaid, key)
        if len(overlaid) > 1:
            yield Downloads(
                {data_name(s.results[0].data): _build_curves([s], key) for s in overlaid}
            )


def _build_heat_map(sweep: Sweep, grid: list[Result], x_key: str, y_key: str) -> Plot:
    score = headline_scores(sweep.results)[0]
    columns, rows = (
        [*map(value_text, sorted({r.settings.get(key) for r in grid}, key=value_order))]
        for key in (x_key, y_key)
    )
    means = pd.DataFrame(index=rows[::-1], columns=columns, dtype=float)
    for result in grid:
        row, column = map(value_text, result.pick([y_key, x_key]).values())
        means.loc[row, column] = number(result, score).mean
    fixed = overrides(grid[0].pick(sweep.others(x_key, y_key)))
    x_label, y_label = map(format_axis_label, (x_key, y_key))
    return Plot(
        f"{sweep.title}: {x_key} by {y_key}",
        f"With {fixed}. " * bool(fixed) + seeds_caption(grid, spread=""),
        figures.plot_heat_map(means, x_label, y_label, score_name(score), grid[0].title),
    )


def _build_curves(sweeps: Sequence[Sweep], key: str) -> Plot:
    """Draw a curve for each data set and each combination of its other swept settings."""
    is_overlay = len(sweeps) > 1
    by_data_set = [_label_curves(sweep, key, is_overlay) for sweep in sweeps]
    # Interleaved, so that the limit omits no data set.
    candidates = [curve for curves in zip_longest(*by_data_set) for curve in curves if curve]
    curves = dict(candidates[: max(MAX_CURVES, len(sweeps))])
    results = [result for curve in curves.values() for result in curve]
    caption = seeds_caption(results, spread=", with a band of one standard deviation,")
    if len(curves) < len(candidates):
        caption += f" {len(curves)} of {len(candidates)} curves are drawn; the tables have all."
    panels = {
        score_name(score): {
            label: {result.settings.get(key): number(result, score) for result in curve}
            for label, curve in curves.items()
        }
        for score in headline_scores(results)
    }
    title = results[0].method.name if is_overlay else results[0].title
    figure = figures.plot_sweep_curves(panels, format_axis_label(key), title)
    return Plot(f"{format_shared_title(sweeps)}: {key}", caption, figure)


def _label_curves(sweep: Sweep, key: str, with_data_name: bool) -> list[tuple[str, list[Result]]]:
    prefix = data_name(sweep.results[0].data) if with_data_name else ""
    return [
        (
            ", ".join(
                filter(None, [prefix, format_legend_label(curve[0].pick(sweep.others(key)))])
            ),
            curve,
        )
        for curve in sweep.slices(key)
        if len(curve) > 1
    ]
