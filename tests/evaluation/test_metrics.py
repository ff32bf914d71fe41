import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mvgraph.evaluation.metrics import (
    compute_calibration_error,
    compute_classification_scores,
    compute_clustering_scores,
)
from mvgraph.modules import GMVCModule, MVSupGCNModule

PAIRS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=30)


@given(PAIRS)
def test_logged_metrics_match_the_final_scores_where_classes_are_absent(pairs):
    predicted, labels = np.array(pairs).T.copy()
    for module, compute_scores in [
        (MVSupGCNModule(), compute_classification_scores),
        (GMVCModule(), compute_clustering_scores),
    ]:
        logged = module.compute_metrics(torch.eye(6)[predicted], torch.from_numpy(labels))
        expected = compute_scores(predicted, labels)
        if module.task == "clustering" and len(set(labels)) == len(set(predicted)) == 1:
            del expected["nmi"]  # 0 / 0, which the two libraries define differently
        assert {name: float(logged[name]) for name in expected} == pytest.approx(expected, abs=1e-5)


def test_clustering_accuracy_matches_one_to_one_and_skips_the_unlabelled():
    assert (
        compute_clustering_scores(np.array([2, 2, 1, 0, 0, 0]), np.array([0, 0, 0, 1, 1, -1]))[
            "acc"
        ]
        == 0.8
    )


def test_calibration_error():
    confidence, correct = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, False, True, True])
    assert compute_calibration_error(confidence, correct) == pytest.approx(0.45)
