"""Jobs built from the shipped configs, on generated data."""

import re
from functools import cache
from pathlib import Path
from unittest.mock import patch

from hydra import compose, initialize_config_dir

from mvgraph.cli.configuration import CONFIG_DIRECTORY, resolve_config
from mvgraph.experiment.job import Job, Launch
from mvgraph.experiment.method import Method

MODELS = sorted(path.stem for path in CONFIG_DIRECTORY.glob("model/*.yaml"))


def compose_config(*overrides):
    with initialize_config_dir(str(CONFIG_DIRECTORY), version_base="1.3"):
        return resolve_config(compose("config", list(overrides)))


@cache
def get_method(model):
    return Method.from_config(compose_config(f"model={model}"))


def select_overrides(model, parameters):
    """The overrides for those of `parameters` that the model has."""
    keys = sorted(get_method(model).get_accepted_keys())
    pairs = [
        (key, parameters[name]) for key in keys if (name := key.partition(".")[2]) in parameters
    ]
    return [re.sub(r"\s", "", f"{key}={value}") for key, value in pairs]


def build_job(model, data, parameters, *overrides, directory=Path()):
    overrides = [f"model={model}", "logger=csv", *select_overrides(model, parameters), *overrides]
    with patch("mvgraph.experiment.job.load_source", return_value=data):
        return Job.from_config(compose_config(*overrides), Launch(directory))
