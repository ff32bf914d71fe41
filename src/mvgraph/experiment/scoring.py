"""The scores that a job reports."""

from typing import Any

from mvgraph.data.container import MultiViewData
from mvgraph.data.splits import Split
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.evaluation.metrics import (
    compute_calibration_error,
    compute_classification_scores,
    compute_clustering_scores,
    describe_clusters,
)


def score_run(model: FittedModel, data: MultiViewData, split: Split) -> dict[str, Any]:
    probabilities, embedding = model.get_transduction()
    predicted, test_labels = probabilities.argmax(axis=1), split.mask_labels(data, "test")
    if model.task == "clustering":
        structure = describe_clusters(predicted, embedding, len(model.classes))
        return compute_clustering_scores(predicted, test_labels) | model.diagnostics | structure

    scores: dict[str, Any] = compute_classification_scores(predicted, test_labels)
    validation = compute_classification_scores(predicted, split.mask_labels(data, "val"))
    if validation:
        scores["val_acc"] = validation["acc"]
    if split.test.any():
        scores["ece"] = compute_calibration_error(
            probabilities[split.test].max(axis=1), (predicted == test_labels)[split.test]
        )
    if model.estimate:
        scores["estimate"] = model.estimate
    return scores | model.diagnostics
