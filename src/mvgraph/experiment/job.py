"""A job: one validated configuration, with its data."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from mvgraph.config.base import Config
from mvgraph.config.rules import BOOLEAN, POSITIVE, STRING, integer, optional, validate_value
from mvgraph.config.run import TrainerConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.splits import Split, SplitRule, replace_labels
from mvgraph.experiment.identity import JobIdentity
from mvgraph.experiment.keys import flatten_config, refuse_unused_keys, select_settings
from mvgraph.experiment.method import Method
from mvgraph.experiment.sources import load_source
from mvgraph.io.cache import Cache
from mvgraph.io.readers import read_parts

ConfigType = TypeVar("ConfigType", bound=Config)
SCHEMA_FILE = "schema.yaml"
RULES = {
    "repeats": integer(1),
    "seed": integer(0),
    "save_model": BOOLEAN,
    "cache.max_gb": POSITIVE,
    **dict.fromkeys(("cache.dir", "data.split", "resume"), optional(STRING)),
}


@dataclass(frozen=True)
class Launch:
    """How the command line started a job."""

    directory: Path
    overridden: tuple[str, ...] = ()  # the keys that the user or the sweep set
    sweep_directory: Path | None = None


@dataclass
class Job:
    """Its `data` is sorted by id, so that the order of a file's rows cannot affect the result."""

    config: dict[str, Any]
    launch: Launch
    method: Method
    trainer: TrainerConfig
    split_rule: SplitRule
    cache: Cache
    data: MultiViewData
    input_order: np.ndarray  # indexes `data` back into the order of the input

    @classmethod
    def from_config(cls, config: dict[str, Any], launch: Launch) -> Self:
        keys, method = dict(flatten_config(config)), Method.from_config(config)
        for key, rule in RULES.items():
            validate_value(key, keys[key], rule)
        refuse_unused_keys(method, launch.overridden)
        trainer, split_rule = _build_config(TrainerConfig, keys), _build_config(SplitRule, keys)

        directory = keys["cache.dir"] or (
            launch.sweep_directory and launch.sweep_directory / ".cache"
        )
        cache = Cache(directory and Path(directory).expanduser(), keys["cache.max_gb"] * 1e9)
        data = load_source(config["data"], cache)
        order = np.lexsort((data.ids, np.char.str_len(data.ids)))  # "9" comes before "10"
        if (np.diff(order) < 0).any():
            data = data.take(order)
        if keys["data.split"]:
            split_rule.parts = read_parts(Path(keys["data.split"]).expanduser(), data.ids)
        return cls(config, launch, method, trainer, split_rule, cache, data, np.argsort(order))

    @property
    def seeds(self) -> range:
        return range(self.config["seed"], self.config["seed"] + self.config["repeats"])

    @property
    def folds(self) -> int:
        return self.config["data"]["folds"]

    @property
    def has_schema(self) -> bool:
        """Whether the data is the user's own files, whose schema the job saves."""
        return "path" in self.config["data"] and bool(self.data.schema)

    @cached_property
    def settings(self) -> dict[str, Any]:
        return select_settings(self.method)

    @cached_property
    def identity(self) -> JobIdentity:
        parts = self.split_rule.parts
        return JobIdentity(self.method.name, self.settings, self.data, parts, self.seeds)

    def get_run_directory(self, seed: int) -> Path:
        directory = self.launch.directory
        return directory / f"seed_{seed}" if len(self.seeds) > 1 else directory

    def get_split_rule(self) -> SplitRule:
        """A clustering uses no label, so all of them are in the test part."""
        if self.method.task == "classification":
            return self.split_rule
        return SplitRule(parts=np.full(len(self.data), "test"))

    def draw_split(self, seed: int) -> Split:
        return self.get_split_rule()(self.data, seed)

    def get_training_data(self, seed: int) -> MultiViewData:
        """The data with only the labels that a method may use."""
        is_classification = self.method.task == "classification"
        labels = self.draw_split(seed).mask_labels(self.data) if is_classification else None
        return replace_labels(self.data, labels)


def _build_config(config_class: type[ConfigType], keys: dict[str, Any]) -> ConfigType:
    names = config_class.get_keys()
    return config_class.from_parameters(**{name: keys[key] for name, key in names.items()})
