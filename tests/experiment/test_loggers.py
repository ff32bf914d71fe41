"""The `logger` group: CSV, TensorBoard, a user's own class, and invalid keys."""

import inspect
import os
import pty
import subprocess
import sys
from typing import ClassVar

import pandas as pd
import pytest
import wandb
from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger, WandbLogger
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from mvgraph.experiment import loggers
from mvgraph.experiment.wandb_settings import WANDB_KEYS

MODULE = ["model.epochs=2", "data.label_ratio=0.2", "data.folds=0"]
ESTIMATOR = ["model=kmeans"]
each_model_type = pytest.mark.parametrize("model", [MODULE, ESTIMATOR], ids=["module", "estimator"])


class RecordingLogger(Logger):
    name, version = "recording", 0
    rows: ClassVar[list] = []

    def __init__(self, label):
        super().__init__()
        self.label = label

    def log_hyperparams(self, params):
        pass

    def log_metrics(self, metrics, step=None):
        self.rows.append(metrics | {"label": self.label})


class LabeledWandbLogger(WandbLogger):
    def __init__(self, label, **arguments):
        super().__init__(**arguments)
        RecordingLogger.rows.append(label)


@pytest.fixture(autouse=True)
def reset_state(monkeypatch):
    monkeypatch.setattr(RecordingLogger, "rows", [])
    yield
    wandb.teardown()


def read_last_value(logger, directory, name):
    if logger == "csv":
        return pd.read_csv(directory / "metrics.csv")[name].dropna().iloc[-1]
    return EventAccumulator(str(directory)).Reload().Scalars(name)[-1].value


@each_model_type
@pytest.mark.parametrize("logger", ["csv", "tensorboard"])
def test_arguments_select_the_log_directory(train, study, model, logger):
    keys = [f"logger={logger}", "logger.name=x", "+logger.version=v", "+logger.prefix=p"]
    job = train(*study, *model, *keys)
    value = read_last_value(logger, job.folder / "lightning_logs/x/v", "p-test/acc")
    assert value == pytest.approx(job.metrics["mean"]["acc"])


@each_model_type
def test_user_files_are_never_replaced(train, refusal, study, tmp_path, model):
    path = tmp_path / "job/lightning_logs/version_0/metrics.csv"
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    line = refusal(*study, *model, "logger=csv", "+logger.version=0", folder="job")
    assert "version_0 was not written by mvgraph" in line
    train(*study, *model, "logger=csv", folder="job")
    assert path.read_text() == "mine"
    assert read_last_value("csv", path.parent.with_name("version_1"), "test/acc") > 0


def test_model_with_no_gradients_logs_without_lightning_or_a_login_prompt(tmp_path):
    script = (
        "import sys; from mvgraph.cli.train import main; main();"
        "assert not {'pytorch_lightning', 'lightning_fabric'} & sys.modules.keys()"
    )
    overrides = ["-m", *ESTIMATOR, "logger=csv,tensorboard,wandb", "hydra.sweep.dir=sweep"]
    command = [sys.executable, "-c", script, *overrides]
    leader, follower = pty.openpty()
    output = subprocess.check_output(
        command, stdin=follower, stderr=follower, cwd=tmp_path, timeout=120
    )
    os.close(follower)
    os.close(leader)
    assert b"W&B is offline, as there is no API key" in output
    for index, logger in enumerate(["csv", "tensorboard"]):
        directory = tmp_path / f"sweep/{index}/lightning_logs/version_0"
        assert read_last_value(logger, directory, "test/nmi") > 0
    (path,) = tmp_path.glob("sweep/2/wandb/offline-run-*/*.wandb")
    assert b"test/nmi" in path.read_bytes()


@each_model_type
def test_custom_logger_receives_scores(train, study, model):
    target = f"logger._target_={__name__}.RecordingLogger"
    job = train(*study, *model, target, "+logger.label=x")
    assert RecordingLogger.rows[-1]["label"] == "x"
    assert RecordingLogger.rows[-1]["test/acc"] == pytest.approx(job.metrics["mean"]["acc"])


def test_wandb_subclass_keeps_own_data_offline(train, study, capsys):
    train(*study, *MODULE, f"logger._target_={__name__}.LabeledWandbLogger", "+logger.label=x")
    assert RecordingLogger.rows == ["x"]
    assert "W&B is offline, as this is your own data" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("logger=csv +logger.project=x", "logger.project has no effect on CSVLogger"),
        ("logger=csv +logger.flush_logs_every_n_steps=1", "has no effect on CSVLogger with model="),
        ("logger=tensorboard +logger.mode=online", "logger.mode has no effect"),
        ("+logger.projcet=x", "logger.projcet has no effect on WandbLogger"),
        ("+logger.log_model=all", "never uploads a checkpoint"),
        ("logger.mode=onlin", "logger.mode must be"),
        ("logger.mode=online +logger.offline=true", "conflicts"),
        ("logger.project=a/b", "Invalid project name"),
        (f"logger.tags=[{'x' * 65}]", "between 1 and 64 characters"),
        ("logger._target_=missing.Logger", "cannot be imported"),
        ("logger._target_=pathlib.Path", "must be a Lightning logger"),
        (f"logger._target_={__name__}.RecordingLogger", "missing a required argument: 'label'"),
    ],
)
def test_invalid_key_is_refused_before_any_output(refusal, study, tmp_path, overrides, message):
    defaults = [] if overrides.startswith("logger") else ["logger=wandb"]
    assert message in refusal(*study, *ESTIMATOR, *defaults, *overrides.split())
    assert [path.name for path in tmp_path.iterdir()] == ["study.npz"]


def test_invalid_wandb_variable_is_refused(refusal, study, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "onlin")
    assert "Invalid WANDB_* variable" in refusal(*study, *ESTIMATOR, "logger=wandb")


def test_missing_tensorboard_names_the_extra(refusal, study, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    assert "pip install '.[tensorboard]'" in refusal(*study, *ESTIMATOR, "logger=tensorboard")


@pytest.mark.parametrize(
    "targets", [[CSVLogger], [TensorBoardLogger, SummaryWriter], [WandbLogger, wandb.init]]
)
def test_accepted_keys_are_arguments_of_the_logger(targets):
    name = targets[0].__name__
    keys = loggers.FILE_KEYS.get(name, WANDB_KEYS) + loggers.TRAINING_KEYS.get(name, ())
    assert set(keys) <= {key for target in targets for key in inspect.signature(target).parameters}
