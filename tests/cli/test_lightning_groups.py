"""The groups trainer, callbacks, optimizer, scheduler and experiment, and a user's classes."""

import logging
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import mvgraph
from mvgraph.data.output import Output
from mvgraph.estimators import FittedModel, MultiViewClassifier
from mvgraph.modules import MVSupGCNModule
from tests.samples import blobs


@pytest.fixture
def job(study):
    return [*study, "data.label_ratio=0.2", "data.folds=0", "model.epochs=4"]


def read_checkpoint(run):
    return torch.load(run.folder / "model.ckpt", weights_only=True)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (["optimizer=sgd"], {"momentum": 0.9, "lr": 0.01}),
        (["optimizer=adamw", "model.weight_decay=0.5"], {"weight_decay": 0.5}),
        (["optimizer._target_=torch.optim.RMSprop", "+optimizer.alpha=0.5"], {"alpha": 0.5}),
        (["scheduler=cosine", "scheduler.eta_min=0.001"], {"lr": pytest.approx(0.001)}),
        (["scheduler._target_=torch.optim.lr_scheduler.ReduceLROnPlateau"], {"lr": 0.01}),
    ],
    ids=str,
)
def test_the_configured_optimizer_and_scheduler_train_the_model(train, job, overrides, expected):
    run = train(*job, *overrides)
    (group,) = read_checkpoint(run)["optimizer_states"][0]["param_groups"]
    assert {name: group[name] for name in expected} == expected
    assert any(key.startswith(("optimizer.", "scheduler.")) for key in run.metrics["settings"])


@pytest.mark.parametrize(
    ("override", "n_epochs", "changes_result"),
    [
        ("trainer.max_epochs=6", 6, True),
        ("trainer.fast_dev_run=true", 1, True),
        ("trainer.gradient_clip_val=1e-9", 4, True),
        ("trainer.precision=bf16-mixed", 4, True),
        ("trainer.profiler=simple", 4, False),
        ("+trainer.benchmark=false", 4, False),
    ],
)
def test_trainer_arguments_reach_lightning(train, job, override, n_epochs, changes_result):
    plain = train(*job, "trainer.precision=float32")
    run = train(*job, "trainer.precision=float32", override)
    assert len(run.history) == n_epochs
    assert run.history.equals(plain.history) != changes_result


def test_scores_are_logged_about_ten_times_and_validation_every_epoch(train, job):
    run = train(*job, "model.epochs=25", "data.val_ratio=0.2")
    history = run.history.set_index("epoch")
    assert history["test/acc"].dropna().index.tolist() == [*range(3, 25, 3), 25]
    assert history["val/acc"].notna().all()
    last, mean = history.iloc[-1], run.metrics["mean"]
    assert (last["test/acc"], last["val/acc"]) == pytest.approx((mean["acc"], mean["val_acc"]))
    assert "val/acc" not in train(*job).history


def test_the_example_experiment_stops_early(train, study):
    run = train(*study, "experiment=example", "repeats=1", "data.label_ratio=0.2", "data.folds=2")
    assert len(run.history) < 50
    assert run.history["test/acc"].iloc[-1] == pytest.approx(run.metrics["mean"]["acc"])


def test_a_runs_model_is_a_lightning_checkpoint(train, job):
    run = train(*job, "model.tau=0.7")
    assert MVSupGCNModule.load_from_checkpoint(run.folder / "model.ckpt").hparams.tau == 0.7
    assert {"version", "source_hash"} < run.metrics.keys()


def test_a_users_checkpoint_callback_and_variable_work(train, job):
    callback = (
        "+callbacks.best={_target_:pytorch_lightning.callbacks.ModelCheckpoint,filename:best}"
    )
    run = train(*job, callback, "+width=7", "model.hidden_sizes=[${width},${width}]")
    (path,) = run.folder.rglob("best.ckpt")
    assert MVSupGCNModule.load_from_checkpoint(path).hparams.hidden_sizes == [7, 7]


def test_loading_imports_a_users_class_only_if_it_is_trusted(train, job, monkeypatch, tmp_path):
    Path("own_module.py").write_text(
        "from mvgraph.modules import MVSupGCNModule\nclass Own(MVSupGCNModule): pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    run = train(*job, "model._target_=own_module.Own")
    assert run.metrics["model"] == "Own"
    del sys.modules["own_module"]
    with pytest.raises(mvgraph.DataError, match=r"--trust own_module\.Own"):
        mvgraph.load_model(run.folder)
    assert "own_module" not in sys.modules
    model = mvgraph.load_model(run.folder, trusted_classes=["own_module.Own"])
    assert model.predict(blobs([2, 2])[0]).shape == (4,)


class OwnOptimizer(MVSupGCNModule):
    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


class DropsLabels(MultiViewClassifier):
    def fit_prepared(self, prepared, labels, seed):
        return FittedModel.from_output(prepared, Output(np.eye(3)[labels], prepared.views[0]))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (f"model._target_={__name__}.OwnOptimizer optimizer=sgd", "optimizer= has no effect"),
        ("trainer.max_epochs=0", "allow no training step"),
        (
            "callbacks=early_stopping data.val_ratio=0.2 ~callbacks.progress "
            "callbacks.early_stopping.monitor=val/x",
            "val/x",
        ),
    ],
)
def test_a_job_that_cannot_do_what_was_asked_does_not_finish(refusal, job, overrides, message):
    assert message in refusal(*job, *overrides.split())
    assert not Path("run0/metrics.json").exists()


def test_a_users_classifier_cannot_become_a_clustering():
    with pytest.raises(mvgraph.SettingError, match="must pass its `labels`"):
        DropsLabels().fit(*blobs([5, 5, 5]))


def test_the_profilers_report_is_shown(train, job, caplog):
    logger = logging.getLogger("pytorch_lightning.profilers")
    logger.addHandler(caplog.handler)
    train(*job, "trainer.profiler=simple")
    logger.removeHandler(caplog.handler)
    assert "FIT Profiler Report" in caplog.text
