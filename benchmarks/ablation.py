"""Change one constant of the consensus models at a time, and print the change in score.

    python -m benchmarks.ablation stacking FILE... [--label-ratios 0.05 0.7] [--seeds 2]

A FILE is an .npz with `labels`, `view_<i>` and `edges_<i>`. The score is the mean of accuracy and
macro F1, or NMI for the stage `ensemble`.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.metrics import accuracy_score, f1_score, normalized_mutual_info_score

from mvgraph import ConsensusClassifier, ConsensusClustering, MultiViewData
from mvgraph.config.consensus import ConsensusConfig
from mvgraph.data.splits import replace_labels
from mvgraph.io.cache import Cache

# A neutral value for each constant or, where it has none, a distant one.
ALTERNATIVES = {
    "embedding": {
        "n_components": 48,
        "n_neighbors": 5,
        "damping_factors": (0.0, 0.0),
        "max_graph_weight": 0.0,
        "z_score_range": (-2e3, -1e3),
        "min_unscaled_gain": np.inf,
    },
    "self_training": {
        "teacher_selectivity": 0.0,
        "n_rounds": 1,
        "pseudo_label_fraction": 1.0,
        "max_student_weight": 0.0,
        "student_half_life": np.inf,
        "max_prior_weight": 0.0,
        "temperature": 2.0,
    },
    "stacking": {
        "n_components": 8,
        "n_trees": 10,
        "n_leading_components": 1,
        "prior_exponent": 0.0,
        "n_selected_columns": 128,
        "logistic_c": 1.0,
        "kernel_penalty": 2.0,
        "prior_half_life": 0.0,
        "prior_strength": 0.1,
    },
    "ensemble": {
        "n_refinements": 0,
        "refinement_penalty": 1.0,
        "penalty": 1.0,
        "graph_reliability_range": (-1.0, 0.0),
        "nmi_exponent": 0.0,
        "entropy_exponent": 0.0,
        "vote_temperature": 1.0,
        "small_cluster_size": 0.0,
        "max_density_cut": 0.0,
    },
}
LIST_FIELDS = {"self_training": "teachers", "stacking": "members", "ensemble": "candidates"}


def build_variants(stage):
    default = getattr(ConsensusConfig, f"{stage}_config")
    variants = {"default": default}
    for name, value in ALTERNATIVES[stage].items():
        variants[f"{name}={value}"] = replace(default, **{name: value})
    if field := LIST_FIELDS.get(stage):
        items = getattr(default, field)
        for item in items:
            remaining = tuple(other for other in items if other != item)
            name = item if isinstance(item, str) else tuple(item)
            variants[f"without {name}"] = replace(default, **{field: remaining})
    return variants


def load_dataset(path):
    arrays = np.load(path)
    labels = arrays["labels"]
    views = [arrays[key] for key in sorted(arrays) if key.startswith("view_")]
    edge_lists = [arrays[key] for key in sorted(arrays) if key.startswith("edges_")]
    shape = (len(labels), len(labels))
    graphs = [sp.csr_array((np.ones(len(edges)), edges.T), shape=shape) for edges in edge_lists]
    return MultiViewData(views, graphs, labels=labels)


def mask_labels(labels, ratio, seed):
    rng, masked = np.random.default_rng(seed), np.full(len(labels), -1)
    for label in np.unique(labels):
        indices = rng.permutation(np.flatnonzero(labels == label))
        masked[indices[: max(3, round(ratio * len(indices)))]] = label
    return masked


def score_variant(stage, config, data, ratio, seed, cache):
    is_clustering = stage == "ensemble"
    estimator = ConsensusClustering() if is_clustering else ConsensusClassifier()
    if stage in ("embedding", "self_training"):  # other members would compensate for the change
        estimator.stacking_config = replace(estimator.stacking_config, members=())
    setattr(estimator, f"{stage}_config", config)
    known = None if is_clustering else mask_labels(data.labels, ratio, seed)
    model = estimator.fit_data(replace_labels(data, known), seed, cache)
    predicted = model.output.probabilities.argmax(axis=1)
    if is_clustering:
        return 100 * normalized_mutual_info_score(data.labels, predicted)
    hidden = data.labels[known < 0], predicted[known < 0]
    return 50 * (accuracy_score(*hidden) + f1_score(*hidden, average="macro"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=ALTERNATIVES)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--label-ratios", nargs="+", type=float, default=[0.05])
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = []
    for path in options.files:
        data, cache = load_dataset(path), Cache()
        for name, config in build_variants(options.stage).items():
            for ratio in options.label_ratios:
                for seed in range(options.seeds):
                    score = score_variant(options.stage, config, data, ratio, seed, cache)
                    rows.append((name, f"{path.stem} {ratio}", score))
    scores = pd.DataFrame(rows, columns=["variant", "data", "score"])
    table = scores.pivot_table("score", "variant", "data", sort=False)
    changes = table.drop("default") - table.loc["default"]
    summary = {"mean": changes.mean(axis=1), "worst": changes.min(axis=1)}
    print(pd.DataFrame(summary).round(1).assign(on=changes.idxmin(axis=1)).to_string())


if __name__ == "__main__":
    main()
