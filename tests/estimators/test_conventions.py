"""scikit-learn's conventions, and saving and loading."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone, is_clusterer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mvgraph
from tests.samples import blobs, class_graph, few_labels

pytestmark = pytest.mark.filterwarnings("ignore::mvgraph.errors.ResultWarning")

VIEWS, LABELS = blobs([15, 15, 15])
FEW = few_labels(LABELS, 3)
ESTIMATORS = [
    mvgraph.MVSupGCN(epochs=10),
    mvgraph.GMVC(n_clusters=3, epochs=2, pretrain_epochs=20, lr=0.01, hidden_sizes=(16, 8)),
    mvgraph.ConsensusClassifier(),
    mvgraph.ConsensusClustering(n_clusters=3),
]
CLASSIFIER_FAILURES = {
    "check_classifiers_classes": "-1 marks an unlabelled sample. The check exempts scikit-learn's "
    "own semi-supervised classifiers for this reason, by name.",
}
CLUSTERER_FAILURES = dict.fromkeys(
    ["check_estimator_sparse_array", "check_estimator_sparse_matrix"],
    "Views may be sparse, and the check reads classifier tags wherever there is a predict_proba.",
)


@pytest.fixture(params=ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def estimator(request):
    return clone(request.param).set_params(random_state=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(estimator):
    expected = CLUSTERER_FAILURES if is_clusterer(estimator) else CLASSIFIER_FAILURES
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    failed = {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
    assert failed == {}


def test_pipelines_and_data_frame_output(estimator):
    frame = pd.DataFrame(np.hstack(VIEWS), index=[f"s{row}" for row in range(45)]).add_prefix("x")
    embedding = clone(estimator).set_output(transform="pandas").fit_transform(frame, FEW)
    assert embedding.index.equals(frame.index)
    assert embedding.columns[0] == f"{type(estimator).__name__.lower()}0"
    assert make_pipeline(StandardScaler(), estimator).fit(frame, FEW).predict(frame).shape == (45,)
    embedder = make_pipeline(estimator, LogisticRegression(C=100))
    assert embedder.fit(mvgraph.Views(VIEWS), LABELS).score(mvgraph.Views(VIEWS), LABELS) > 0.9


def test_fit_transform_uses_the_graphs(estimator):
    graphs = [class_graph(LABELS, within=0.6)]
    embedding = estimator.fit_transform([], FEW, graphs)
    np.testing.assert_array_equal(embedding, estimator.transform([], graphs))


def test_a_saved_model_loads_with_its_parameters_and_predictions(estimator, tmp_path):
    names = np.array(["elm", "fir", "oak", None], dtype=object)[FEW]
    for _ in range(2):  # a saved model may be replaced
        estimator.fit(VIEWS, names).save(tmp_path / "model")
    loaded = mvgraph.load_model(tmp_path / "model")
    assert type(loaded) is type(estimator)
    assert loaded.predict(VIEWS).tolist() == estimator.predict(VIEWS).tolist()
    np.testing.assert_array_equal(loaded.predict_proba(VIEWS), estimator.predict_proba(VIEWS))
    np.testing.assert_array_equal(clone(loaded).fit(VIEWS, names).embedding_, estimator.embedding_)


def test_save_does_not_replace_another_file(tmp_path):
    (tmp_path / "notes").write_text("owner: user")
    with pytest.raises(FileExistsError, match="not an intact mvgraph model"):
        mvgraph.ConsensusClassifier().fit(VIEWS, FEW).save(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "owner: user"


def test_a_zeroed_block_in_a_model_is_refused(estimator, tmp_path):
    estimator.fit(VIEWS, FEW).save(path := tmp_path / "model")
    content = path.read_bytes()
    for start in np.linspace(0, len(content) - 300, 12, dtype=int):
        path.write_bytes(content[:start] + bytes(300) + content[start + 300 :])
        try:
            loaded = mvgraph.load_model(path)
        except mvgraph.DataError as error:
            assert "is damaged" in str(error)  # noqa: PT017
        else:  # the block held only zeros or padding
            np.testing.assert_array_equal(
                loaded.predict_proba(VIEWS), estimator.predict_proba(VIEWS)
            )


def test_a_changed_weight_fails_the_checksum(tmp_path):
    mvgraph.MVSupGCN(epochs=1).fit(VIEWS, FEW).save(path := tmp_path / "model.ckpt")
    checkpoint = torch.load(path, weights_only=True)
    checkpoint["state_dict"]["network.branches.0.0.weight"][0, 0] += 1
    torch.save(checkpoint, path)
    with pytest.raises(mvgraph.DataError, match="is damaged"):
        mvgraph.load_model(path)


def test_a_model_with_no_gradients_needs_no_lightning(tmp_path):
    script = (
        "import sys, numpy, mvgraph;"
        "mvgraph.ConsensusClustering(n_clusters=2).fit(numpy.eye(9)).save('model');"
        "mvgraph.load_model('model').predict(numpy.eye(9));"
        "assert 'pytorch_lightning' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
