"""The critical-difference diagram of the Nemenyi test."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mvgraph.report.figures.style import COLORS, apply_style, create_panels


@apply_style
def plot_critical_difference(
    mean_ranks: pd.Series, p_values: pd.DataFrame, critical_difference: float
) -> Figure:
    import scikit_posthocs  # Slow to import, and often not needed.

    figure, (axes,) = create_panels(1, 7.0, 1.8 + 0.14 * len(mean_ranks))
    scikit_posthocs.critical_difference_diagram(
        mean_ranks,
        p_values,
        ax=axes,
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
        text_h_margin=0.3,
        color_palette=dict.fromkeys(mean_ranks.index, COLORS[0]),
        label_props={"parse_math": False},
        elbow_props={"linewidth": 1},
        crossbar_props={"linewidth": 2.5},
    )
    scale_bar = 1 + np.array([0, critical_difference])
    axes.plot(scale_bar, [2, 2], color="black", linewidth=1, marker="|")
    axes.text(scale_bar.mean(), 2.2, f"CD = {critical_difference:.2f}", ha="center", va="bottom")
    axes.set_xticks(range(1, len(mean_ranks) + 1))
    axes.spines["top"].set(visible=True, bounds=(1, len(mean_ranks)))
    axes.set_xlabel("Mean rank (1 is best)")
    return figure
