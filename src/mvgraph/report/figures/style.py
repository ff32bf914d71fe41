"""What all figures share: fonts, colors, panels, labels and the range of a score's axis."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from mvgraph.report.tables import one_line

# Okabe and Ito's palette for color-blind readers without its faint yellow, then three of Tol's.
COLORS = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288"),
)
MARKERS = "os^DvPX<>"
MAX_NAMES = 25  # More are illegible on an axis or in a legend.
MAX_LABEL_LENGTH = 60
MAX_HORIZONTAL_TICK_CHARACTERS = 36
# In percentage points. On a narrower scale, a difference of a few samples looks large.
MIN_SCORE_RANGE = 10

apply_style = rc_context(
    {
        "font.size": 9,
        "figure.titlesize": 10,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "lines.linewidth": 1.3,
        "lines.markersize": 4,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "legend.title_fontsize": 8,
        "legend.columnspacing": 1.2,
        "text.usetex": False,
    }
)


def create_panels(
    count: int, width: float, height: float, title: str = ""
) -> tuple[Figure, list[Axes]]:
    """Create a row of `count` panels, each `width` by `height` inches, below `title`."""
    figure = Figure(figsize=(count * width, height), layout="constrained")
    set_title(figure, title)
    return figure, [figure.add_subplot(1, count, index + 1) for index in range(count)]


@apply_style
def set_title(figure: Figure, title: str) -> None:
    if title:
        figure.suptitle(escape_label(title))
        figure.set_figheight(figure.get_figheight() + 0.25)


def escape_label(name: object) -> str:
    """Return a label that matplotlib draws literally, where `$` would otherwise start a formula."""
    text = one_line(str(name))
    if len(text) > MAX_LABEL_LENGTH:
        text = text[: MAX_LABEL_LENGTH - 1] + "…"
    return text.replace("$", r"\$")


def get_group_name(group: int, names: Sequence[str]) -> str:
    return names[group] if group >= 0 else "unlabelled"


def rotate_crowded_ticks(axes: Axes) -> None:
    labels = axes.get_xticklabels()
    longest = max(len(label.get_text()) for label in labels)
    if len(labels) * longest > MAX_HORIZONTAL_TICK_CHARACTERS:
        for label in labels:
            label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def compute_score_range(percentages: ArrayLike) -> tuple[float, float]:
    """Return limits that contain `percentages` and are at least `MIN_SCORE_RANGE` apart.

    The added range is never above 100, nor below 0.
    """
    finite = np.asarray(percentages, dtype=float)
    finite = finite[np.isfinite(finite)]
    if not finite.size:
        return 0, 100
    low, high = finite.min(), finite.max()
    if high - low >= MIN_SCORE_RANGE:
        return low, high
    centered = (low + high - MIN_SCORE_RANGE) / 2
    start = np.clip(centered, min(low, 0), max(high, 100) - MIN_SCORE_RANGE)
    return start, start + MIN_SCORE_RANGE


def format_score_axis(axes: Axes, label: str) -> None:
    """Set the y axis of `axes`, once its scores are drawn."""
    low, high = compute_score_range(axes.dataLim.intervaly)
    margin = 0.04 * (high - low)
    axes.set(ylabel=label, ylim=(low - margin, high + margin))
    # Ticks that depend on the panel's height would change after the margins are set.
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=(1, 2, 5, 10)))
    axes.grid(alpha=0.25)
