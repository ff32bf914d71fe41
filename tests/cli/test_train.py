import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score

import mvgraph
from mvgraph import progress
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.cli.messages import report_warnings
from mvgraph.cli.train import main
from mvgraph.experiment.keys import flatten_config
from tests.conftest import Run
from tests.jobs import compose_config, get_method
from tests.samples import blobs

QUICK = {
    "mvsupgcn": ["model.epochs=3"],
    "gmvc": [
        "model=gmvc",
        "model.epochs=2",
        "model.pretrain_epochs=20",
        "model.hidden_sizes=[16,8]",
    ],
    "consensus": ["model=consensus"],
    "consensus_clustering": ["model=consensus_clustering"],
}


def options(group):
    return sorted(path.stem for path in CONFIG_DIRECTORY.glob(f"{group}/*.yaml"))


def composed(*overrides):
    return dict(flatten_config(compose_config(*overrides)))


def command(*arguments, cwd):
    script = [sys.executable, CONFIG_DIRECTORY.parent / "train.py", *arguments]
    return subprocess.run(script, cwd=cwd, capture_output=True, text=True, check=True)


def test_the_default_job_writes_everything(train, capsys):
    run = train("model.epochs=5")
    metrics, table, labels = (
        run.metrics,
        run.predictions,
        np.load(run.folder / "analysis.npz")["labels"],
    )
    assert [metrics[key] for key in ("task", "model", "data")] == [
        "classification",
        "mvsupgcn",
        "digits",
    ]
    assert table.columns.tolist() == ["id", "prediction", "confidence", "labelled"]
    assert table["id"].tolist() == [str(row) for row in range(1797)]
    hidden, predicted = table["labelled"] == "false", table["prediction"].astype(int)
    assert (~hidden).sum() == 90
    assert (predicted == labels)[~hidden].all()
    assert metrics["mean"]["acc"] == pytest.approx((predicted == labels)[hidden].mean())
    assert metrics["mean"]["f1"] == pytest.approx(
        f1_score(labels[hidden], predicted[hidden], average="macro")
    )
    assert metrics["mean"]["acc"] > 0.8
    assert np.load(run.folder / "embedding.npy").shape == (1797, 64)
    assert {"train/loss", "train/selfcon", "test/acc", "test/f1"} < set(run.history)
    assert torch.load(run.folder / "model.ckpt", weights_only=True)["format_version"] == 2
    assert f"Results are in {run.folder}" in capsys.readouterr().out


def test_repeats_report_every_seed_with_mean_and_deviation(train, study):
    job = [*study, "model.epochs=3", "data.label_ratio=0.1"]
    run = train(*job, "repeats=5")
    scores = [each["acc"] for each in run.metrics["runs"]]
    assert [each["seed"] for each in run.metrics["runs"]] == [0, 1, 2, 3, 4]
    assert (run.metrics["mean"]["acc"], run.metrics["std"]["acc"]) == pytest.approx(
        (np.mean(scores), np.std(scores))
    )
    assert len(set(scores)) > 1
    assert (run / "seed_3").predictions.equals(train(*job, "seed=3").predictions)


def test_a_new_process_and_the_saved_config_give_the_same_result(train, study, tmp_path):
    job = [*study, "seed=7", "data.label_ratio=0.2", "model.epochs=5", "logger=csv"]
    first = train(*job)
    output = command(*job, "hydra.run.dir=again", cwd=tmp_path)
    assert "warn" not in output.stderr.lower()
    rerun = train(
        f"--config-path={first.folder}", "logger._target_=pytorch_lightning.loggers.CSVLogger"
    )
    for other in (Run(tmp_path / "again"), rerun):
        assert other.predictions.equals(first.predictions)
        assert other.history.equals(first.history)
        assert other.metrics["data_hash"] == first.metrics["data_hash"]


@pytest.mark.parametrize("model", QUICK)
def test_hidden_labels_only_score(train, model, tmp_path):
    views, labels = blobs([15, 15, 15], spread=2.5)
    parts = np.array(["train"] * 9 + ["val"] * 9 + ["test"] * 27)
    pd.DataFrame({"id": range(45), "part": parts}).to_csv(tmp_path / "split.csv", index=False)
    variants = [
        {"y": labels},
        {"y": np.r_[labels[:9], np.random.default_rng(0).permutation(labels[9:])]},
    ]
    job = ["data.split=split.csv"]
    if get_method(model).task == "clustering":
        variants, job = [*variants, {}], ["model.n_clusters=3"]
    runs = []
    for variant in variants:
        np.savez(tmp_path / "data.npz", X1=views[0], X2=views[1], **variant)
        runs.append(train("data=custom", "data.path=data.npz", *QUICK[model], *job))
    assert all(run.predictions.equals(runs[0].predictions) for run in runs)
    assert runs[0].metrics["mean"]["acc"] > runs[1].metrics["mean"]["acc"]


def test_clustering_reports_its_structure_and_scores_epochs_when_asked(train, study):
    plain, scored = (
        train(*study, *QUICK["gmvc"], f"trainer.score_every={every}") for every in (0, 2)
    )
    (run,) = plain.metrics["runs"]
    assert {"acc", "nmi", "ari", "silhouette", "view_agreement"} < set(run)
    clusters = plain.predictions["prediction"].astype(int)
    assert run["cluster_sizes"] == np.bincount(clusters, minlength=3).tolist()
    assert plain.history.dropna(subset="test/acc")["epoch"].tolist() == [5, 10, 15, 20, 21, 22]
    assert scored.history["test/acc"].notna().tolist() == [False, True] * 11
    assert scored.predictions.equals(plain.predictions)


def test_pretraining_ends_when_its_loss_flattens(train, study):
    job = [*study, "model=gmvc", "model.epochs=2", "model.hidden_sizes=[32,16]"]
    early, full = (train(*job, f"model.pretrain_tolerance={value}").history for value in (0.2, 0))
    assert len(early) < len(full) == 202
    assert early["train/ggc"].notna().tolist()[-3:] == [False, True, True]


@pytest.mark.parametrize("model", QUICK)
def test_the_estimator_gives_what_the_command_line_does(train, study, model, tmp_path):
    run, data = train(*study, *QUICK[model]), mvgraph.load(tmp_path / "study.npz")
    estimator = {
        "mvsupgcn": mvgraph.MVSupGCN(epochs=3),
        "gmvc": mvgraph.GMVC(n_clusters=3, epochs=2, pretrain_epochs=20, hidden_sizes=[16, 8]),
        "consensus": mvgraph.ConsensusClassifier(),
        "consensus_clustering": mvgraph.ConsensusClustering(n_clusters=3),
    }[model].set_params(random_state=0)
    assert np.array_equal(
        estimator.fit(data.views, data.labels).embedding_, np.load(run.folder / "embedding.npy")
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("model.tau=0", "model.tau must be a float > 0, got 0."),
        ("model.tau=-1", "got -1"),
        ("model.tau=high", "got high"),
        ("model.pseudo_ratio=1.5", "in [0, 1]"),
        ("data.label_ratio=0", "data.label_ratio must be"),
        ("data.val_ratio=1", "data.val_ratio must be"),
        ("graph.k=45", "Set graph.k below 45."),
        ("graph.k=2.5", "an integer"),
        ("repeats=0", "repeats must be"),
        ("seed=-1", "seed must be"),
        ("data.folds=1", "data.folds must be"),
        ("data=cifar", "data=cifar does not exist. Choose from: 3sources, acm"),
        ("preset=best", "preset=best does not exist"),
        ("model.taw=1", "model.taw is not a setting"),
        ("model.gamma=1", "model.gamma is not a setting of model=mvsupgcn on data=custom"),
        ("model=kmeans graph.k=1", "graph.k is not a setting of model=kmeans"),
        ("preset=gmvc_ngs", "preset=gmvc_ngs is for model=gmvc, not model=mvsupgcn"),
        ("data.label_ratio=0.6 data.val_ratio=0.6", "add up to more than all of the labels"),
        ("sweep=ablation sweep.row=none,full model.supcon=false", "sets model.supcon by row"),
        ("sweep=gmvc_ablation model.agc=true,false", "sets model.agc by row"),
        ("+model.gamma=1", "model.gamma is not used by model=mvsupgcn"),
        ("model=gmvc data.label_ratio=0.1", "data.label_ratio is not used by model=gmvc"),
        ("model=gmvc model.n_clusters=46", "only 45 samples"),
        ("trainer.devices=2", "hydra/launcher=joblib"),
        ("model.hidden_sizes=[10000000,1000000]", "GB of memory"),
        ("trainer.memory_gb=1e-9", "model.hidden_sizes"),
        ("+data.label_ration=0.5", "data.label_ration is not used"),
        ("+cache.size=1", "cache.size is not used"),
        ("variant=published", "variant must be one of paper, enhanced"),
        ("model=consensus variant=paper", "variant is not used by model=consensus"),
        ("+datamodule.k=20", "datamodule.k is not used"),
        ("callbacks=null", "cannot be null"),
        ("+trainer.limit_predict_batches=0", "has no effect"),
        ("+epochs=1", "epochs is not used"),
        ("+model.k=3", "model.k is not used"),
        ("+trainer.max_epoch=1", "max_epoch"),
        ("trainer.benchmark=true", "write +trainer.benchmark"),
        ("+trainer.logger=false", "Use the group logger="),
        ("+optimizer.lr=1", "Set model.lr"),
        ("+optimizer.momentum=1", "Invalid optimizer.* setting"),
        ("+optimizer._target_=torch.optim.SGD", "without the +"),
        ("+scheduler.gamma=0.5", "scheduler.gamma is not used"),
        ("+scheduler._target_=nonexistent.Scheduler", "cannot be imported"),
        ("scheduler=cosine +scheduler.gamma=0.5", "Invalid scheduler.* setting"),
        ("+callbacks.progress.width=3", "Invalid callbacks.progress.* setting"),
        ("callbacks=early_stopping", "Set data.val_ratio"),
        ("callbacks=early_stopping callbacks.early_stopping.monitor=test/acc", "only score"),
        ("model._target_=torch.nn.Linear", "must subclass"),
        ("model=consensus optimizer=sgd", "is not used by model=consensus"),
        ("model=consensus trainer.max_epochs=3", "trainer.max_epochs is not used"),
        ("data.path=März", "two sets of quotes"),
        ("data=digits data.path=study", "need data=custom"),
        ("data.path=null", "needs data.path"),
        ("data.path=nowhere.mat", "nowhere.mat"),
    ],
)
def test_an_impossible_setting_gets_one_line_and_writes_nothing(
    refusal, study, overrides, message, tmp_path
):
    data = [] if overrides.startswith("data=") else study
    assert message in refusal(*data, *overrides.split())
    assert not (tmp_path / "run0").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep=k hydra.run.dir=x", "hydra.run.dir has no effect on a sweep"),
        ("-m graph.k=3,4 hydra.run.dir=x", "hydra.run.dir has no effect on a sweep"),
        ("hydra.sweep.dir=x", "hydra.sweep.dir has no effect on a single job"),
    ],
)
def test_a_folder_that_would_be_ignored_is_refused(
    arguments, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    monkeypatch.setattr(sys, "argv", ["mvgraph-train", *arguments.split()])
    with pytest.raises(SystemExit, match="1"):
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_clustering_says_how_few_samples_its_scores_cover(train, study, tmp_path, capsys):
    train(*study, "model=kmeans")
    assert "cover only" not in capsys.readouterr().out
    views, labels = blobs([15, 15, 15])
    np.savez(tmp_path / "part.npz", X1=views[0], y=np.where(np.arange(45) < 20, labels, -1))
    train("data=custom", "data.path=part.npz", "model=kmeans", "model.n_clusters=3")
    assert "cover only the 20 labelled samples of 45." in capsys.readouterr().out


def test_in_a_log_a_warning_has_a_line_of_its_own(capsys):
    with report_warnings(), progress.create_progress_bar("seed 0", total=2):
        warnings.warn("Look.", mvgraph.ResultWarning, stacklevel=1)
    log = capsys.readouterr().err
    assert log.split("\n")[1:] == ["warning: Look.", ""]
    assert "\r" not in log


def test_data_with_no_labels_says_what_each_model_needs(refusal, tmp_path):
    np.savez(tmp_path / "bare.npz", *blobs([9, 9])[0])
    assert "model=consensus_clustering" in refusal("data=custom", "data.path=bare.npz")
    assert "Set model.n_clusters" in refusal("data=custom", "data.path=bare.npz", "model=gmvc")


def test_a_loss_that_turns_nan_yields_no_predictions(train, study, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        train(*study, "model.lr=1e38")
    bar, error, end = capsys.readouterr().err.split("\n")
    assert bar.startswith("seed 0:")
    assert error.startswith("error: The loss became")
    assert not end
    assert {path.name for path in tmp_path.glob("run0/[!.]*.*")} == {"config.yaml", "schema.yaml"}


@pytest.mark.parametrize("model", options("model"))
def test_the_config_lists_exactly_the_keys_that_a_model_accepts(model):
    config = composed(f"model={model}")
    keys = {key for key in config if key.startswith(("model.", "graph."))}
    keys |= {"variant"} if config["variant"] else set()
    assert keys - {"model.name", "model._target_"} == get_method(model).get_accepted_keys()


@pytest.mark.parametrize(
    "preset", [name for name in options("preset") if name.rpartition("_")[0] in QUICK]
)
def test_a_preset_applies_by_itself_yields_to_the_command_line_and_runs(preset, train, study):
    model, data = preset.rsplit("_", 1)
    chosen = f"model={model}", f"data={data}"
    assert composed(*chosen)["variant"] == "paper"
    assert composed(*chosen, "preset=none")["variant"] == "enhanced"
    assert composed(*chosen, "variant=enhanced") != composed(*chosen)
    assert train(*study, *QUICK[model], f"preset={preset}").metrics["settings"]["model.epochs"] <= 3


def test_help_and_importing_the_package_do_not_load_torch(tmp_path):
    script = (
        "import atexit, sys, mvgraph.cli.train as command;"
        "atexit.register(lambda: print('torch' in sys.modules)); command.main()"
    )
    output = subprocess.run(
        [sys.executable, "-c", script, "--help"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "pseudo_ratio" in output
    assert output.endswith("False\n")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(["model.tau=0.5,1"], "To run each, add -m"), (["-m", "--cfg=job"], "Leave out -m")],
)
def test_a_list_of_values_in_the_wrong_mode_gets_a_remedy(refusal, arguments, remedy):
    assert remedy in refusal(*arguments)


@pytest.mark.parametrize("name", ["history.csv", "config.yaml", "predictions.csv"])
def test_training_never_replaces_a_file_that_it_did_not_write(refusal, study, tmp_path, name):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / name).write_text("owner: user\n")
    assert "was not written by mvgraph" in refusal(*study, "model=kmeans", folder="mine")
    assert (tmp_path / "mine" / name).read_text() == "owner: user\n"
