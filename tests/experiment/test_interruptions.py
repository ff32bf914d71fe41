"""Signals, lost workers, damaged checkpoints and a console that is not UTF-8."""

import errno
import io
import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout

import numpy as np
import pytest
from hydra.core.plugins import Plugins
from pytorch_lightning import Callback

from mvgraph import MultiViewData
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.experiment.seed import create_run
from tests.jobs import build_job
from tests.samples import blobs

SCRIPT = [sys.executable, CONFIG_DIRECTORY.parent / "train.py"]


class SendSignal(Callback):
    """Sends a signal to its own process during the third epoch of a run with this tau."""

    def __init__(self, number=signal.SIGTERM, tau=0.5):
        self.number, self.tau = number, tau

    def on_train_batch_end(self, trainer, module, *details):
        if trainer.current_epoch == 2 and module.hparams.tau == self.tau:
            os.kill(os.getpid(), self.number)


def test_sigterm_saves_a_checkpoint_and_exits_with_143(train, study, monkeypatch, capsys):
    job = [*study, "model=gmvc", "model.epochs=3", "model.pretrain_epochs=2", "model.batch_size=8"]
    with monkeypatch.context() as patch:
        patch.setattr(
            "mvgraph.callbacks.EpochProgress.on_train_batch_end", SendSignal().on_train_batch_end
        )
        with pytest.raises(SystemExit, match="143"):
            train(*job, folder="terminated")
    resumed, uninterrupted = train(*job, folder="terminated"), train(*job)
    assert "after epoch 3" in capsys.readouterr().out
    assert resumed.history.equals(uninterrupted.history)


def test_sigterm_is_left_to_a_process_that_handles_it(tmp_path, monkeypatch):
    """submitit's workers log the signal, and wait for the one that requeues them."""
    views, labels = blobs([10, 10])
    job = build_job(
        "mvsupgcn", MultiViewData(views, labels=labels), {"epochs": 6}, directory=tmp_path
    )
    run, received = create_run(job, seed=0), []
    monkeypatch.setattr(run, "_build_callbacks", lambda: [SendSignal()])
    previous_handler = signal.signal(signal.SIGTERM, lambda *details: received.append(details[0]))
    try:
        run.fit()
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    assert (received, len(run.history)) == ([signal.SIGTERM], 6)
    assert (tmp_path / "resume.ckpt").exists()


def test_submitit_requeues_a_job_that_times_out(train, study, monkeypatch):
    requeue_limits = []

    def launch(launcher, *arguments, **options):
        requeue_limits.append(launcher.params["max_num_timeout"])
        return []

    Plugins.instance()  # discovering plugins replaces their modules
    module = sys.modules["hydra_plugins.hydra_submitit_launcher.submitit_launcher"]
    monkeypatch.setattr(module.BaseSubmititLauncher, "launch", launch)
    for overrides in ([], ["hydra.launcher.max_num_timeout=0"]):
        train("-m", *study, "hydra/launcher=submitit_slurm", *overrides)
    assert requeue_limits == [3, 0]


def test_a_killed_worker_ends_the_sweep_with_its_table_and_the_unfinished_job(study, tmp_path):
    callback = (
        f"+callbacks.kill={{_target_:{__name__}.SendSignal,number:{int(signal.SIGKILL)},tau:3}}"
    )
    job = [*study, "model.epochs=4", "data.folds=0", "model.tau=0.5,1,3", callback]
    launcher = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=sweep"]
    result = subprocess.run(
        [*SCRIPT, "-m", "logger=csv", *job, *launcher],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "Seconds" in result.stdout
    assert "model.tau=3" in result.stderr
    assert "its process ended before the job did" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_truncated_resume_checkpoint_restarts_the_run(train, study, capsys):
    job = [*study, "model.epochs=3", "data.folds=0"]
    run = train(*job, folder="damaged")
    expected = run.history
    (run.folder / "resume.ckpt").write_bytes((run.folder / "model.ckpt").read_bytes()[:999])
    for name in ("run.json", "metrics.json"):
        (run.folder / name).unlink()
    assert train(*job, folder="damaged").history.equals(expected)
    assert "resume.ckpt is damaged, so the run restarts" in capsys.readouterr().err


def test_a_full_disk_gives_one_line_and_the_job_can_be_repeated(train, study, monkeypatch, capsys):
    def fail(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fail)
        with pytest.raises(SystemExit, match="1"):
            train(*study, "model=kmeans", folder="full")
    assert capsys.readouterr().err == "error: [Errno 28] No space left on device\n"
    assert train(*study, "model=kmeans", folder="full").metrics["mean"]["acc"] > 0.5


def test_a_class_name_outside_the_consoles_code_page_is_kept(train, tmp_path):
    views, labels = blobs([9, 9])
    names = np.array(["CD4", "CD8\N{GREEK SMALL LETTER ALPHA}"])
    np.savez(tmp_path / "cells.npz", X1=views[0], y=names[labels])
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")):
        run = train("data=custom", "data.path=cells.npz", "model=consensus")
    assert set(run.predictions["prediction"]) == set(names)


def test_changed_column_names_invalidate_a_finished_run(train, refusal, tmp_path):
    rows = "".join(f"s{row},{row % 2 + row / 50},{row / 7}\n" for row in range(12))
    job = ["data=custom", "data.path=a.csv", "model=kmeans", "model.n_clusters=2"]
    (tmp_path / "a.csv").write_text(f"id,height,weight\n{rows}")
    train(*job, folder="named")
    (tmp_path / "a.csv").write_text(f"id,weight,height\n{rows}")
    assert "other settings or data" in refusal(*job, folder="named")
