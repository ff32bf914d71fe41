import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from omegaconf import OmegaConf

from mvgraph.callbacks import HistoryRecorder
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.experiment.directory import lock_directory
from mvgraph.experiment.job import Job, Launch
from mvgraph.experiment.run import run_job
from mvgraph.report.comparison import comparison_blocks
from mvgraph.report.reading import read_results
from mvgraph.report.tables import Table
from tests.conftest import Run
from tests.jobs import get_method

SMALL = ["model.hidden_sizes=[8,4]"]
SWEEP_SIZES = {
    "ablation": 9,
    "gmvc_ablation": 6,
    "gmvc_gamma": 7,
    "gmvc_neighbors": 5,
    "k": 8,
    "label_ratio": 6,
    "lambdas": 25,
    "pseudo_ratio": 6,
    "tau": 6,
}


SWEEPS = sorted(path.stem for path in CONFIG_DIRECTORY.glob("sweep/*.yaml"))


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """No benchmark is at hand, and each attempt to fetch one is noted here and fails."""
    attempts = []

    def refuse(url, *details):
        attempts.append(url)
        raise ConnectionError

    monkeypatch.setenv("MVGRAPH_DATA_DIR", str(tmp_path))
    monkeypatch.setattr("pooch.retrieve", refuse)
    return attempts


@pytest.mark.parametrize(
    ("sweep", "models"), [("mvsupgcn_paper", "dsrl,ssgc_fusion"), ("gmvc_paper", "kmeans,mvagc")]
)
def test_a_paper_sweep_skips_missing_data_resumes_and_is_compared(
    train, downloads, sweep, models, capsys
):
    job = [f"sweep={sweep}", f"model={models}", "data=ngs,digits,dha", "repeats=1"]
    run = train(*job, folder="paper")
    summary = capsys.readouterr().out.rpartition("Seconds")[2]
    assert "Skipped dha: DHA.mat has no public download" in summary
    assert "Skipped ngs: Could not download" in summary
    assert len(downloads) == 1
    finished = {path: path.stat().st_mtime_ns for path in run.folder.glob("[!.]*/*")}
    assert {path.parent.name for path in finished} == {f"{m}_digits" for m in models.split(",")}

    train(*job, folder="paper")
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert len(downloads) == 2
    blocks = comparison_blocks(read_results([run.folder])[0])
    table = next(block for block in blocks if isinstance(block, Table))
    assert (table.header[:2], len(table.rows)) == (["Method", "ACC (%)"], 2)


@pytest.mark.parametrize(("sweep", "n_data_sets"), [("mvsupgcn_paper", 7), ("gmvc_paper", 8)])
def test_a_paper_sweep_with_no_data_says_so(train, downloads, sweep, n_data_sets, capsys):
    params = OmegaConf.load(CONFIG_DIRECTORY / f"sweep/{sweep}.yaml").hydra.sweeper.params
    models = params.model.split(",")
    assert len({get_method(model).task for model in models}) == 1
    with pytest.raises(SystemExit, match="1"):
        train(f"sweep={sweep}", f"model={models[0]}")
    error = capsys.readouterr().err
    assert "No data set is available" in error
    assert error.count("Skipped ") == n_data_sets


def test_other_sweeps_fail_on_missing_data(train, downloads, capsys):
    with pytest.raises(SystemExit, match="1"):
        train("-m", "model=kmeans", "data=dha")
    assert "1 job(s) failed" in capsys.readouterr().err


@pytest.mark.parametrize("sweep", [name for name in SWEEPS if not name.endswith("_paper")])
def test_each_sweep_runs_distinct_jobs(train, study, sweep, capsys):
    job = ["model.pretrain_epochs=1"] if sweep.startswith("gmvc") else ["data.folds=0"]
    run = train("-m", *study, *SMALL, *job, "model.epochs=1", f"sweep={sweep}")
    jobs = [Run(path.parent).metrics for path in run.folder.glob("*/metrics.json")]
    assert len({job["fingerprint"] for job in jobs}) == len(jobs) == SWEEP_SIZES[sweep]
    assert {job["sweep"] for job in jobs} == {sweep}
    assert f"mvgraph-report {run.folder}" in capsys.readouterr().out


@pytest.mark.parametrize("val_ratio", [0, 0.2])
def test_only_a_validation_score_is_returned_or_called_best(train, study, val_ratio, capsys):
    job = [*study, "model.epochs=2", "data.label_ratio=0.2", f"data.val_ratio={val_ratio}"]
    run = train("-m", *job, "model.tau=0.5,1") / 0
    assert ("best" in capsys.readouterr().out.lower().replace(str(run.folder.parent), "")) == bool(
        val_ratio
    )
    config = OmegaConf.to_object(OmegaConf.load(run.folder / "config.yaml"))
    assert run_job(Job.from_config(config, Launch(run.folder))) == run.metrics["mean"].get(
        "val_acc"
    )


@pytest.mark.parametrize("launcher", ["basic", "joblib"])
def test_a_failed_job_is_listed_and_the_others_finish(train, study, tmp_path, capsys, launcher):
    with pytest.raises(SystemExit, match="1"):
        train("-m", *study, "model.epochs=2", "graph.k=99,3,98,4", f"hydra/launcher={launcher}")
    assert sorted(path.parent.name for path in tmp_path.glob("run0/*/metrics.json")) == ["1", "3"]
    error = capsys.readouterr().err
    assert "2 job(s) failed" in error
    assert "Error executing job" not in error
    assert (
        error.index("#0")
        < error.index("graph.k=99,")
        < error.index("#2")
        < error.index("graph.k=98,")
    )


def test_a_finished_run_is_skipped_and_never_overwritten(train, refusal, study, tmp_path):
    job = [*study, "model.epochs=2"]
    run = train(*job, folder="kept")
    files = {path: path.stat().st_mtime_ns for path in run.folder.iterdir()}
    train(*job, folder="kept")
    for change, named in {
        "model.epochs=1": "model.epochs=2, not 1",
        "seed=1": "seed=0, not 1",
        "model=dsrl": "model=mvsupgcn, not dsrl",
        "data.views=[view_0]": "data.views=null, not ['view_0']",
    }.items():
        assert f"holds a finished run with {named}." in refusal(*job, change, folder="kept")
    assert {path: path.stat().st_mtime_ns for path in run.folder.iterdir()} == files


def test_more_repeats_keep_the_finished_seeds(train, refusal, study):
    job = [*study, *SMALL, "model.epochs=2", "data.label_ratio=0.2", "data.folds=0"]
    one = train(*job, folder="grown").metrics["runs"]
    two = train(*job, "repeats=2", folder="grown").metrics["runs"]
    grown, direct = train(*job, "repeats=3", folder="grown"), train(*job, "repeats=3")
    assert grown.metrics["runs"][:2] == two == [*one, two[1]]  # even in their seconds
    assert grown.metrics["fingerprint"] == direct.metrics["fingerprint"]
    files = [{path.relative_to(r.folder) for path in r.folder.rglob("*")} for r in (grown, direct)]
    assert files[0] == files[1]
    for seed in ("seed_0", "seed_1", "seed_2"):
        assert (grown / seed).predictions.equals((direct / seed).predictions)
    assert "with repeats=3, not 2." in refusal(*job, "repeats=2", folder="grown")


def test_a_job_waits_for_its_folder_and_skips_what_was_finished_meanwhile(
    train, study, tmp_path, capsys
):
    finished, folder = train(*study, "model=kmeans").folder, tmp_path / "busy"
    config = OmegaConf.to_object(OmegaConf.load(finished / "config.yaml"))
    with ThreadPoolExecutor() as pool, lock_directory(folder):
        waiting = pool.submit(run_job, Job.from_config(config, Launch(folder)))
        while not waiting.done() and "Waiting for another" not in capsys.readouterr().out:
            time.sleep(0.01)
        (finished / "metrics.json").replace(folder / "metrics.json")
    waiting.result()
    assert "if the code has changed, delete that directory" in capsys.readouterr().out
    assert [path.name for path in folder.glob("[!.]*")] == ["metrics.json"]


def test_a_killed_sweep_loses_no_job_and_repeats_none(train, study, tmp_path):
    job = [
        "-m",
        *study,
        "data.label_ratio=0.2",
        "model.epochs=20",
        "repeats=2",
        "model.tau=0.5,1,2",
        "logger=csv",
    ]
    script = [sys.executable, CONFIG_DIRECTORY.parent / "train.py", *job, "hydra.sweep.dir=killed"]
    with subprocess.Popen(
        script, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not (tmp_path / "killed/1/seed_0/run.json").exists():
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("killed/*/*/run.json")}
    assert 3 <= len(finished) < 6

    resumed, unbroken = train(*job, folder="killed"), train(*job)
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    for run in [f"{number}/seed_{seed}" for number in range(3) for seed in range(2)]:
        assert (resumed / run).predictions.equals((unbroken / run).predictions)


@pytest.mark.parametrize(("model", "killed_in"), [("mvsupgcn", 4), ("gmvc", 2), ("gmvc", 6)])
def test_an_interrupted_run_resumes_to_the_same_result(
    train, study, model, killed_in, monkeypatch, capsys
):
    job = [*study, *SMALL, f"model={model}", "model.epochs=6", "trainer.checkpoint_seconds=0"]
    job += (
        ["model.pretrain_epochs=3", "model.batch_size=16"] if model == "gmvc" else ["data.folds=0"]
    )
    unbroken = train(*job)

    start_epoch = HistoryRecorder.on_train_epoch_start

    def interrupt(recorder, trainer, module):
        if trainer.current_epoch + 1 == killed_in:
            raise KeyboardInterrupt
        start_epoch(recorder, trainer, module)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):  # noqa: PT012
        patch.setattr(HistoryRecorder, "on_train_epoch_start", interrupt)
        train(*job, folder="broken")
    (unbroken.folder.with_name("broken") / ".draft-0.ckpt").touch()
    resumed = train(*job, folder="broken")
    assert not list(resumed.folder.glob(".draft-*"))
    assert f"after epoch {killed_in - 1}" in capsys.readouterr().out
    assert resumed.history.equals(unbroken.history)
    assert resumed.predictions.equals(unbroken.predictions)
    assert not (resumed.folder / "resume.ckpt").exists()


def test_a_finished_run_trains_on_from_its_checkpoint(train, refusal, study):
    job = [*study, *SMALL, "data.label_ratio=0.2"]
    short = train(*job, "model.epochs=2")
    saved = torch.load(short.folder / "model.ckpt", weights_only=True)
    assert saved["hyper_parameters"]["hidden_sizes"] == [8, 4]
    longer, unbroken = (
        train(*job, "model.epochs=4", f"resume={short.folder}"),
        train(*job, "model.epochs=4"),
    )
    assert longer.history.equals(unbroken.history)
    assert longer.predictions.equals(unbroken.predictions)
    assert "other settings" in refusal(*job, "model.tau=1", f"resume={short.folder}")
    assert "Raise it" in refusal(*job, "model.epochs=1", f"resume={short.folder}")
