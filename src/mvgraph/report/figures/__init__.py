"""The drawings. Each function returns a matplotlib Figure, and needs no display."""

from mvgraph.report.figures.curves import plot_sweep_curves
from mvgraph.report.figures.grids import (
    confusion_matrix,
    plot_heat_map,
    plot_p_values,
    plot_similarity_graph,
)
from mvgraph.report.figures.ranks import plot_critical_difference
from mvgraph.report.figures.scatters import embedding_plot, plot_tsne
from mvgraph.report.figures.style import set_title
from mvgraph.report.figures.training import plot_learning_curves

__all__ = [
    "confusion_matrix",
    "embedding_plot",
    "plot_critical_difference",
    "plot_heat_map",
    "plot_learning_curves",
    "plot_p_values",
    "plot_similarity_graph",
    "plot_sweep_curves",
    "plot_tsne",
    "set_title",
]
