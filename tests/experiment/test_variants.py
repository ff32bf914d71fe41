"""The papers' variants, and GMVC's shared pre-training."""

import numpy as np
import pytest

import mvgraph
from tests.jobs import compose_config

GMVC = ["model=gmvc", "variant=paper", "model.hidden_sizes=[8,4]", "model.batch_size=16"]
GMVC += ["model.pretrain_epochs=8", "model.epochs=3"]
TABLE_2 = {"3sources": (4, 70, 50, 0.1), "citeseer": (8, 400, 20, 0.5), "graz02": (4, 30, 100, 0.2)}
TABLE_2 |= {"mnist": (2, 20, 100, 0.2), "ngs": (16, 30, 100, 0.2), "outscene": (2, 100, 100, 0.2)}
# The release's learning rate, gamma, K, n and contrastive epochs.
RELEASE = {
    "ngs": (3e-4, 0.001, 30, 4, 50),
    "webkb": (3e-4, 0.1, 33, 4, 200),
    "acm": (1e-3, 0.001, 1, 6, 50),
    "imdb": (6e-4, 0.01, 1, 6, 50),
    "texas": (8e-4, 0.01, 24, 6, 5),
    "chameleon": (2e-4, 0.01, 25, 6, 50),
    "dha": (3e-4, 0.001, 13, 4, 200),
    "caltech": (4e-4, 0.1, 5, 4, 100),
}


@pytest.mark.parametrize("data", TABLE_2)
def test_mvsupgcns_presets_default_to_the_published_method(data):
    config = compose_config(f"data={data}")
    reduction, width, epochs, ratio = TABLE_2[data]
    expected = {"reduction": reduction, "hidden_sizes": [None, width], "epochs": epochs, "lr": 0.01}
    expected |= {"pseudo_ratio": ratio, "pseudo_min_fit": 0, "pseudo_per_class": False}
    expected |= {"soft_targets": True, "contrast_samples": None, "bias": False, "weight_decay": 0}
    assert expected.items() <= config["model"].items()
    assert (config["graph"]["beta"], config["graph"]["filter_semi"]) == (0.5, False)
    assert 5 <= (config["graph"]["k"] or 10) <= 40


@pytest.mark.parametrize("data", RELEASE)
def test_gmvcs_presets_default_to_the_release(data):
    config = compose_config("model=gmvc", f"data={data}")
    names = ("lr", "gamma", "order", "n_neighbors", "epochs")
    expected = dict(zip(names, RELEASE[data], strict=True))
    expected |= {"hidden_sizes": [500, 500, 2000, 512], "embedding_size": 128, "max_width": None}
    expected |= {"start": "random", "pretrain_epochs": 200, "pretrain_tolerance": 0}
    expected |= {"scaling": "minmax" if data == "caltech" else "none"}
    assert expected.items() <= (config["model"] | config["graph"]).items()


def test_outputs_name_the_variant_and_the_estimator_agrees(train, refusal, study, capsys):
    job = [*study, "model.epochs=3", "data.folds=0"]
    assert train(*job, folder="default").metrics["variant"] == "enhanced"
    assert "variant=enhanced, not paper" in refusal(*job, "variant=paper", folder="default")
    run = train(*job, "variant=paper")
    assert run.metrics["variant"] == mvgraph.load_model(run.folder).variant == "paper"
    assert "mvsupgcn (variant=paper) on custom" in capsys.readouterr().out
    estimator = mvgraph.MVSupGCN(variant="paper", epochs=3, random_state=0)
    embedding = estimator.fit(mvgraph.load("study.npz")).embedding_
    np.testing.assert_array_equal(embedding, np.load(run.folder / "embedding.npy"))


@pytest.mark.parametrize("start", ["random", "kmeans"])
def test_shared_pretraining_gives_the_results_of_unshared_runs(train, study, start, capsys):
    job = [*study, *GMVC, f"model.start={start}"]
    sweep = train(*job, "sweep=gmvc_ablation")
    assert capsys.readouterr().out.count("Reusing the cached pre-training") == 4
    for number, override in {2: "cgc=false", 3: "n_neighbors=0", 5: "cgc=true"}.items():
        shared, unshared = sweep / number, train(*job, f"model.{override}")
        assert shared.history.equals(unshared.history)
        assert shared.predictions.equals(unshared.predictions)
        arrays = [np.load(run.folder / "analysis.npz") for run in (shared, unshared)]
        np.testing.assert_array_equal(*(one["pretrained_embedding"] for one in arrays))


def test_pretraining_is_not_shared_across_its_own_settings_or_when_damaged(
    train, study, tmp_path, capsys
):
    job = [*study, *GMVC, "cache.dir=cache"]
    expected = train(*job).history
    for override in ("model.lr=0.01", "seed=1", "graph.order=1", "optimizer=sgd"):
        train(*job, override)
    for path in tmp_path.glob("cache/*.step"):
        path.write_bytes(path.read_bytes()[:-99])
    assert train(*job).history.equals(expected)
    assert "Reusing" not in capsys.readouterr().out
