"""The few lines that close a job."""

from pathlib import Path
from typing import Any

import numpy as np

from mvgraph.data.container import UNLABELLED

PERCENTAGES = {
    "acc": "ACC",
    "f1": "F1",
    "precision": "precision",
    "recall": "recall",
    "nmi": "NMI",
    "ari": "ARI",
    "val_acc": "validation ACC",
    "view_agreement": "agreement between views",
}


def format_closing_summary(
    metrics: dict[str, Any], labels: np.ndarray | None, directory: Path
) -> str:
    mean, std, runs = metrics["mean"], metrics["std"], metrics["runs"]
    is_repeated = len(runs) > 1
    scores = [
        f"{label} {100 * mean[key]:.2f}" + f" ± {100 * std[key]:.2f}" * is_repeated
        for key, label in PERCENTAGES.items()
        if key in mean
    ]
    took = f"{mean['seconds']:.1f} s"
    lines = [f"Finished {len(runs)} runs, {took} each." if is_repeated else f"Finished in {took}."]
    if metrics["variant"]:
        lines.append(f"  variant={metrics['variant']}")
    if len({run.get("source_hash") for run in runs}) > 1:
        lines.append("  The runs come from different versions of mvgraph's source.")
    if scores:
        lines.append("  " + ", ".join(scores) + " (%)")
    if metrics["task"] == "clustering" and labels is not None:
        n_labelled = np.count_nonzero(labels != UNLABELLED)
        if 0 < n_labelled < len(labels):
            lines.append(
                f"  ACC, NMI and ARI cover only the {n_labelled} labelled samples of {len(labels)}."
            )
    for run in runs:
        prefix = "  " + f"seed {run['seed']}: " * is_repeated
        if "cluster_sizes" in run:
            lines.append(
                f"{prefix}cluster sizes {run['cluster_sizes']}, silhouette {run['silhouette']:.2f}"
            )
        if "n_clusters_evidence" in run:
            ranked = sorted(run["n_clusters_evidence"], key=lambda row: -row["score"])[:3]
            best = ", ".join(f"{row['n_clusters']} ({row['score']:.2f})" for row in ranked)
            lines.append(f"{prefix}best numbers of clusters, with their scores: {best}")
        if not is_repeated:
            lines += [_format_view(view) for view in run.get("views", [])]
        if "estimate" in run:
            lines.append(prefix + _format_estimate(run["estimate"]))
    return "\n".join([*lines, f"Results are in {directory}"])


def _format_view(view: dict[str, Any]) -> str:
    parts = {
        "weight": view["weight"],
        "share of links": view["link_weight"],
        "score alone": view["score"],
    }
    known = [f"{name} {value:.0%}" for name, value in parts.items() if value is not None]
    return f"  {view['name']}: {', '.join(known)}"


def _format_estimate(estimate: dict[str, Any]) -> str:
    if "acc" not in estimate:
        return f"No estimate of accuracy, and confidence is not calibrated: {estimate['method']}."
    return (
        f"Estimated accuracy {estimate['acc']:.1%} "
        f"({estimate['low']:.1%} to {estimate['high']:.1%}) "
        f"on {estimate['n']} held-out labels: {estimate['method']}."
    )
