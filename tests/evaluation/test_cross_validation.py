import numpy as np
from sklearn.model_selection import cross_val_score

from mvgraph import ConsensusClassifier, LabelledKFold, MVSupGCN, Views
from mvgraph.evaluation import cross_validation
from tests.samples import blobs, few_labels


def fit_classifier(views, labels):
    return MVSupGCN(epochs=15, folds=5, random_state=0).fit(views, labels)


def test_random_labels_estimate_chance_and_get_low_confidence():
    views, _ = blobs([150], widths=(40, 60))
    labels = few_labels(np.arange(150) % 3, 30)
    model = fit_classifier(views, labels)
    assert model.estimate_["n"] == 90
    assert model.estimate_["low"] < 1 / 3 < model.estimate_["high"]
    assert model.label_distributions_[labels < 0].max(axis=1).mean() < 0.45
    assert (model.transduction_ == labels)[labels >= 0].all()


def test_easy_labels_get_high_confidence_but_not_certainty():
    views, labels = blobs([30, 30, 1])
    few = few_labels(labels, 10)
    model = fit_classifier(views, few)
    assert (model.estimate_["acc"], model.estimate_["n"]) == (1, 20)
    assert "leaving out 1 class" in model.estimate_["method"]
    assert 0.9 < np.median(model.label_distributions_[few < 0].max(axis=1)) < 0.99


def test_too_few_labels_give_no_estimate_and_say_so():
    views, labels = blobs([10, 10, 10])
    assert fit_classifier(views, few_labels(labels, 1)).estimate_.keys() == {"method"}


def test_large_data_stops_once_enough_labels_are_held_out(monkeypatch):
    monkeypatch.setattr(cross_validation, "MAX_SIZE_FOR_ALL_FOLDS", 0)
    monkeypatch.setattr(cross_validation, "SUFFICIENT_HELD_OUT", 15)
    estimate = fit_classifier(*blobs([25, 25])).estimate_
    assert estimate["n"] == 20
    assert estimate["method"].startswith("2 of the folds of a stratified 5-fold")


def test_labelled_folds_make_any_scorer_valid_on_partly_labelled_data():
    views, labels = blobs([20, 20])
    targets, folds = few_labels(labels, 6), LabelledKFold(3)
    for train, test in folds.split(targets, targets):
        assert (targets[test] >= 0).all()
        assert set(np.flatnonzero(targets < 0)) <= set(train)
    model = ConsensusClassifier(random_state=0)
    scores = cross_val_score(model, Views(views), targets, cv=folds, scoring="accuracy")
    assert scores.tolist() == [1, 1, 1]
