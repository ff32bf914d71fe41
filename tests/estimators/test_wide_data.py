import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from mvgraph import ConsensusClassifier, MVSupGCN


@pytest.mark.parametrize("model", [MVSupGCN, ConsensusClassifier])
def test_a_wide_study_is_classified_at_least_as_well_as_by_logistic_regression(model):
    rng, labels, views = np.random.default_rng(0), np.arange(400) % 4, []
    for width, n_telling in [(6000, 200), (2000, 60), (200, 20)]:
        effects = 0.5 * rng.normal(size=(4, width)) * (np.arange(width) < n_telling)
        views.append(
            (effects[labels] + rng.normal(size=(400, width))) * 10 ** rng.uniform(-2, 3, width)
        )
    joined = scale(np.hstack(views))
    peer = LogisticRegression().fit(joined[:40], labels[:40]).score(joined[40:], labels[40:])
    fitted = model(random_state=0).fit(views, np.where(np.arange(400) < 40, labels, -1))
    assert (fitted.transduction_ == labels)[40:].mean() >= peer > 0.5
