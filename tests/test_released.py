"""What a released version wrote still opens. Never rewrite those files: add a folder a format."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

from mvgraph.cli import predict, report
from tests.conftest import Run

FORMATS = sorted(Path(__file__).with_name("released").iterdir())
MODELS = ["mvsupgcn", "gmvc", "consensus", "consensus_clustering", "gcn_fusion"]
STORED_JOB = [
    *("model=mvsupgcn", "model.hidden_sizes=[4,3]"),
    *("data=custom", "data.path=study", "data.folds=0"),
]


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("model", MODELS)
def test_a_stored_model_predicts_as_it_did(stored, model):
    predict.main([str(stored / model), str(stored / "new"), "--out", str(stored / "now.csv")])
    now, then = (pd.read_csv(stored / name) for name in ("now.csv", f"new-by-{model}.csv"))
    pd.testing.assert_frame_equal(now[then.columns], then, atol=2e-4)


def test_a_stored_job_counts_as_finished_and_can_be_trained_on(stored, train):
    metrics = (stored / "mvsupgcn/metrics.json").read_bytes()
    train(*STORED_JOB, "model.epochs=5", folder="mvsupgcn")
    assert (stored / "mvsupgcn/metrics.json").read_bytes() == metrics

    longer = train(*STORED_JOB, "model.epochs=7", "resume=mvsupgcn")
    assert len(longer.history) == 7
    pd.testing.assert_frame_equal(longer.history[:5], pd.read_csv(stored / "mvsupgcn/history.csv"))


def test_stored_runs_make_a_report(stored, capsys):
    report.main([str(stored), "--out", str(stored / "report"), "--inspect", "1"])
    assert "warning" not in capsys.readouterr().err
    page = (stored / "report/index.html").read_text()
    assert all(name in page for name in ("MV-SupGCN", "GMVC", "GCN-fusion"))


def test_an_unfinished_stored_run_resumes_and_accepts_more_repeats(stored, train, capsys):
    directory = stored / "mvsupgcn"
    expected = pd.read_csv(directory / "predictions.csv", dtype=str)
    # Format 1 wrote the same snapshot to resume.ckpt, under the job's fingerprint.
    snapshot = torch.load(directory / "model.ckpt", weights_only=True)["training"]["snapshot"]
    fingerprint = json.loads((directory / "run.json").read_text())["fingerprint"]
    torch.save({"fingerprint": fingerprint, "snapshot": snapshot}, directory / "resume.ckpt")
    for name in ("metrics.json", "run.json", "model.ckpt"):
        (directory / name).unlink()
    run = train(*STORED_JOB, "model.epochs=5", folder="mvsupgcn")
    assert "Resuming seed 0 after epoch 5" in capsys.readouterr().out
    assert run.predictions["prediction"].equals(expected["prediction"])

    job = ["model=consensus_clustering", "data=custom", "data.path=study"]
    stored_runs = Run(stored / "consensus_clustering").metrics["runs"]
    assert (
        train(*job, "repeats=2", folder="consensus_clustering").metrics["runs"][:1] == stored_runs
    )
