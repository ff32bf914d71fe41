import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mvgraph.report import figures
from mvgraph.report.tables import Number


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_confusion_matrix_has_true_classes_down_the_side():
    labels, predicted = np.array([0, 0, 0, 1, -1]), np.array([0, 1, 1, 1, 0])
    axes = figures.confusion_matrix(labels, predicted, ["cat", "dog"]).axes[0]
    assert texts(axes.texts) == ["1", "2", "0", "1"]
    assert texts(axes.get_yticklabels()) == ["cat", "dog"]


def test_clusters_are_matched_to_classes():
    labels, predicted = np.array([0, 0, 0, 1]), np.array([2, 2, 1, 0])
    axes = figures.confusion_matrix(labels, predicted, ["cat", "dog"], clusters=True).axes[0]
    assert texts(axes.get_xticklabels()) == ["2", "0", "1"]
    assert texts(axes.texts) == ["2", "0", "1", "0", "1", "0"]


def test_similarity_graph_is_block_diagonal():
    embedding = np.array([[2.0, 0], [0, 1], [3, 0], [0, 5]])
    axes = figures.plot_similarity_graph(embedding, np.array([0, 1, 0, 1]), ["a", "b"]).axes[0]
    assert_allclose(axes.images[0].get_array(), np.kron(np.eye(2), np.ones((2, 2))))


@pytest.mark.parametrize("width", [1, 5])
def test_embedding_plot_names_every_group(width):
    embedding = np.random.default_rng(0).normal(size=(4, width))
    figure = figures.embedding_plot(embedding, np.array([1, -1, 0, 1]), ["_a", "b"])
    assert texts(figure.legends[0].texts) == ["unlabelled", "_a", "b"]
    assert [len(points.get_offsets()) for points in figure.axes[0].collections] == [1, 1, 2]


def test_collapsed_embedding_is_still_drawn():
    figure = figures.plot_tsne({"a": np.eye(3), "b": np.zeros((3, 4))}, np.arange(3), "abc")
    assert_allclose(figure.axes[1].collections[0].get_offsets(), [[0, 0]])


@pytest.mark.parametrize(
    ("values", "scale", "positions"),
    [
        ([1000, 0.001, 1], "log", [0.001, 1, 1000]),
        ([0, 8, 2], "linear", [0, 2, 8]),
        ([0, 0.001, 10], "linear", [0, 1, 2]),
    ],
)
def test_curve_has_a_fitting_axis_and_a_band(values, scale, positions):
    curve = dict.fromkeys(values, Number(80, 3))
    (axes,) = figures.plot_sweep_curves({"ACC": {"": curve}}, "setting").axes
    assert axes.get_xscale() == scale
    assert_allclose(axes.lines[0].get_xdata(), positions)
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {77, 83}


def test_learning_curves_bridge_empty_cells():
    losses = pd.DataFrame({"train/ggc": [None, 2, None, 1]})
    (axes,) = figures.plot_learning_curves(losses, pd.DataFrame()).axes
    assert_allclose(axes.lines[0].get_xydata(), [[1, 2], [3, 1]])


def test_curve_keeps_its_labels_inside_the_figure():
    means = {0.01: 68.7, 0.02: 68.7, 0.05: 69.7, 0.1: 72, 0.2: 78.9, 0.5: 83.3}
    curve = {ratio: Number(mean) for ratio, mean in means.items()}
    figure = figures.plot_sweep_curves({"ACC (%)": {"": curve}}, "Label ratio")
    figure.draw_without_rendering()
    assert figure.axes[0].yaxis.label.get_window_extent().x0 >= 0


def test_rank_axis_ends_at_the_number_of_methods():
    ranks = pd.Series({"a": 1.5, "b": 2, "c": 2.5})
    p_values = pd.DataFrame(1.0, ranks.index, ranks.index)
    (axes,) = figures.plot_critical_difference(ranks, p_values, 2.34).axes
    assert axes.get_xticks().tolist() == [1, 2, 3]
    assert axes.spines["top"].get_bounds() == (1, 3)


@pytest.mark.parametrize(
    ("means", "expected"),
    [([70, 71], (65.5, 75.5)), ([99, 100], (90, 100)), ([0, 1], (0, 10)), ([20, 80], (20, 80))],
)
def test_score_scales_span_at_least_ten_points(means, expected):
    curve = dict(enumerate(map(Number, means)))
    (axes,) = figures.plot_sweep_curves({"ACC": {"": curve}}, "x").axes
    assert axes.get_ylim() == pytest.approx(expected, abs=0.05 * np.ptp(expected))
    heat_map = figures.plot_heat_map(pd.DataFrame([means], dtype=float), "x", "y", "ACC")
    assert heat_map.axes[0].images[0].get_clim() == expected


def test_phase_boundary_splits_the_losses_and_marks_the_scores():
    table = pd.DataFrame({"a": [4.0, 3, 2, 1]}, index=[1, 2, 3, 4])
    first, second, scores = figures.plot_learning_curves(table, table, pretrain_epochs=3).axes
    assert [list(axes.lines[0].get_xdata()) for axes in (first, second)] == [[1, 2, 3], [4]]
    assert list(scores.lines[-1].get_xdata()) == [3, 3]
