import json
import logging
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from mvgraph.cli import train as train_command
from tests.samples import blobs

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    """No test may find the developer's W&B key, reach W&B, or write to the real cache."""
    for name in [name for name in os.environ if name.startswith(("WANDB_", "XDG_", "NETRC"))]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.getbasetemp() / "home"
    home.mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")


@pytest.fixture(autouse=True)
def isolated_logging():
    """Hydra leaves a handler on the root logger, whose stream a later test finds closed."""
    level, handlers = logging.root.level, list(logging.root.handlers)
    yield
    logging.root.setLevel(level)
    logging.root.handlers[:] = handlers


@pytest.fixture
def benchmark_files():
    if "MVGRAPH_DATA_DIR" not in os.environ:
        pytest.skip("MVGRAPH_DATA_DIR, the folder of benchmark files, is not set")


@pytest.fixture
def study(tmp_path):
    """The overrides for a small, fully labelled data set with overlapping classes."""
    views, labels = blobs([15, 15, 15], spread=2.5)
    np.savez(tmp_path / "study.npz", view_0=views[0], view_1=views[1], labels=labels)
    return ["data=custom", f"data.path={tmp_path / 'study.npz'}"]


class Run:
    def __init__(self, folder):
        self.folder = Path(folder)

    @property
    def metrics(self):
        return json.loads((self.folder / "metrics.json").read_text())

    @property
    def predictions(self):
        return pd.read_csv(self.folder / "predictions.csv", dtype=str, keep_default_na=False)

    @property
    def history(self):
        return pd.read_csv(self.folder / "history.csv")

    def __truediv__(self, name):
        return Run(self.folder / str(name))


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Run the command line in this process, into a new folder unless `folder` names one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    started = []

    def run(*arguments, folder=None):
        started.append(tmp_path / (folder or f"run{len(started)}"))
        places = [f"hydra.run.dir={started[-1]}", f"hydra.sweep.dir={started[-1]}"]
        flags = [argument for argument in arguments if argument.startswith("-")]
        overrides = [argument for argument in arguments if argument not in flags]
        logger = [] if any(key.startswith("logger") for key in overrides) else ["logger=csv"]
        monkeypatch.setattr(sys, "argv", ["mvgraph-train", *flags, *logger, *places, *overrides])
        train_command.main()
        return Run(started[-1])

    return run


@pytest.fixture
def refusal(train, capsys):
    """Run a command that must fail, and return the one line that it says."""

    def run(*arguments, **options):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            train(*arguments, **options)
        assert exit.value.code == 1
        (line,) = [line for line in capsys.readouterr().err.split("\n") if line.strip()]
        return line

    return run
