"""The figures of one run: learning curves, confusion matrix, t-SNE and similarity graph."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mvgraph.errors import DataError
from mvgraph.report import figures
from mvgraph.report.analysis import Analysis, read_analysis
from mvgraph.report.blocks import Plot
from mvgraph.report.names import SCORES, curve_name
from mvgraph.report.reading import reading
from mvgraph.report.results import Result, Run

MAX_POINTS = 1000  # t-SNE takes most of a report's time, and more points only overlap.
# F1, precision and recall follow ACC so closely that their curves would hide it.
OMITTED_CURVES = ("/f1", "/precision", "/recall")


def build_history_plot(result: Result, run: Run) -> Iterator[Plot]:
    path = run.folder / "history.csv"
    with reading(path):
        if not path.exists() or not path.read_bytes().strip():  # A solver has no epochs.
            return
        history = pd.read_csv(path, dtype=float).set_index("epoch").dropna(axis=1, how="all")
    history = history.loc[:, ~history.columns.str.endswith(OMITTED_CURVES)]
    if history.empty:
        return
    # The training objective and its terms come first in the legend.
    history = history[sorted(history, key=lambda name: not name.startswith("train/"))]
    is_score = history.columns.str.endswith(tuple(f"/{score}" for score in SCORES))
    history = history.rename(columns=lambda column: curve_name(column, result.task))
    pretrain_epochs = _read_pretrain_epochs(run)
    caption = "Loss terms and scores by epoch. Test scores do not affect training."
    if pretrain_epochs:
        caption += f" Pre-training ends after epoch {pretrain_epochs}."
    figure = figures.plot_learning_curves(
        history.loc[:, ~is_score],
        100 * history.loc[:, is_score],
        pretrain_epochs,
        main_phase="Contrastive training" if result.model == "gmvc" else "Training",
        title=result.title,
    )
    yield Plot(f"{result.title}: training", caption, figure)


def build_prediction_plots(result: Result, run: Run) -> Iterator[Plot]:
    analysis_path, embedding_path = run.folder / "analysis.npz", run.folder / "embedding.npy"
    is_clustering = result.task == "clustering"
    with reading(analysis_path):
        analysis = read_analysis(analysis_path)
        count = min(len(analysis.sample), MAX_POINTS)
        indices = np.random.default_rng(0).choice(len(analysis.sample), count, replace=False)
        rows = analysis.sample[indices]
        group_kind, names, codes = _select_groups(analysis, is_clustering)
        groups = codes[rows]
        stored_panels, final_panel = _select_tsne_panels(result.model, analysis)
        panels = {name: _validate_points(points[indices]) for name, points in stored_panels.items()}
        yield from _build_confusion_plot(result, analysis)
    with reading(embedding_path):
        embedding = _validate_points(np.load(embedding_path, mmap_mode="r")[rows])
    if final_panel:
        panels[final_panel] = embedding
    legend_title = "" if group_kind == "cluster" else group_kind.capitalize()
    yield Plot(
        f"{result.title}: t-SNE",
        f"{count:,} samples, colored by {group_kind}. Each panel is a separate projection.",
        figures.plot_tsne(panels, groups, names, result.title, legend_title),
    )
    if is_clustering:
        yield Plot(
            f"{result.title}: similarity graph",
            f"The embeddings of {count:,} samples, ordered by {group_kind}. A well separated "
            "group is a block on the diagonal.",
            figures.plot_similarity_graph(embedding, groups, names, result.title),
        )


def _read_pretrain_epochs(run: Run) -> int:
    path = run.folder / "analysis.npz"
    try:
        with reading(path):
            return read_analysis(path).pretrain_epochs
    except DataError:  # `build_prediction_plots` reports it, and the curves do not need it.
        return 0


def _build_confusion_plot(result: Result, analysis: Analysis) -> Iterator[Plot]:
    scored = analysis.scored.astype(bool) & (analysis.labels >= 0)
    if not scored.any():
        return
    figure = figures.confusion_matrix(
        analysis.labels[scored],
        analysis.predicted[scored],
        analysis.classes,
        clusters=result.task == "clustering",
    )
    figures.set_title(figure, result.title)
    yield Plot(
        f"{result.title}: confusion matrix",
        f"The {scored.sum():,} scored samples. Color is the percentage of each true class.",
        figure,
    )


def _select_tsne_panels(model: str, analysis: Analysis) -> tuple[dict[str, np.ndarray], str | None]:
    """Return the panels from `analysis`, and the title of embedding.npy's panel if it has one."""
    if model == "mvsupgcn" and analysis.probabilities is not None:
        return {"Input features X": analysis.inputs, "Output Z": analysis.probabilities}, None
    panels = {"Input features": analysis.inputs}
    if model == "gmvc" and analysis.pretrained_embedding is not None:
        panels["Before contrastive training"] = analysis.pretrained_embedding
        return panels, "After contrastive training"
    return panels, "Learnt embedding"


def _select_groups(analysis: Analysis, is_clustering: bool) -> tuple[str, list[str], np.ndarray]:
    """Return what to color samples by, the groups' names, and each sample's group."""
    if (analysis.labels >= 0).mean() > 0.5:
        kind, names, codes = "true class", analysis.classes.tolist(), analysis.labels
    elif is_clustering:
        kind, codes = "cluster", analysis.predicted
        names = [f"Cluster {cluster}" for cluster in range(codes.max() + 1)]
    else:
        kind, names, codes = "predicted class", analysis.classes.tolist(), analysis.predicted
    if codes.max() >= len(names):
        raise ValueError(f"it has code {codes.max()}, but only {len(names)} classes")
    return kind, names, codes


def _validate_points(points: np.ndarray) -> np.ndarray:
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise ValueError("it does not hold a table of finite numbers")
    return points.astype(float)
