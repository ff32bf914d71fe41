"""Instantiating the class that `model._target_` names, and what it is trained with."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from mvgraph.data.container import MultiViewData
from mvgraph.errors import SettingError, UserError
from mvgraph.estimators.base import MultiViewEstimator

# The constructor arguments that the job supplies itself.
RESERVED_ARGUMENTS = {
    *("self", "optimizer", "scheduler", "random_state", "accelerator", "precision", "folds"),
    *("data", "seed", "cache", "parts", "label_ratio", "val_ratio", "stratify"),
}


@dataclass
class Method:
    """An estimator class, or a module class with its DataModule class.

    Each `model.*` and `graph.*` key goes to the constructors that accept it.
    """

    config: dict[str, Any]
    model_class: Any
    datamodule_class: Any  # None for an estimator

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        model_class = import_target("model", config["model"])
        if isinstance(model_class, type) and issubclass(model_class, MultiViewEstimator):
            return cls(config, model_class, None)
        from mvgraph.modules import BaseModule

        if not (isinstance(model_class, type) and issubclass(model_class, BaseModule)):
            raise SettingError(
                f"model._target_={config['model']['_target_']} must subclass mvgraph.modules."
                "ClassifierModule or ClusteringModule, or mvgraph.estimators.MultiViewClassifier "
                "or MultiViewClusterer."
            )
        if config["datamodule"]["_target_"]:
            return cls(config, model_class, import_target("datamodule", config["datamodule"]))
        return cls(config, model_class, model_class.datamodule_class)

    @property
    def name(self) -> str:
        return self.config["model"]["name"]

    @property
    def task(self) -> str:
        return self.model_class.task

    @property
    def has_gradients(self) -> bool:
        return self.datamodule_class is not None

    def get_accepted_keys(self) -> set[str]:
        classes = [self.model_class, *filter(None, [self.datamodule_class])]
        return {key for target in classes for key, _ in _list_keys(target)}

    def get_parameters(self) -> dict[str, Any]:
        """Every `model.*` and `graph.*` value, without its group."""
        return (
            self.config.get("graph", {})
            | self.config["model"]
            | {"variant": self.config["variant"]}
        )

    def build_estimator(self) -> MultiViewEstimator:
        estimator = self._build(self.model_class, self.config["model"]["_target_"])
        estimator.accelerator = self.config["trainer"]["accelerator"]
        estimator.validate()
        return estimator

    def build_module(self) -> Any:
        module = self._build(self.model_class, self.config["model"]["_target_"])
        module.optimizer_factory = build_factory("optimizer", self.config["optimizer"])
        if self.config["scheduler"].get("_target_"):
            module.scheduler_factory = build_factory("scheduler", self.config["scheduler"])
        return module

    def build_datamodule(self, data: MultiViewData, **arguments: Any) -> Any:
        node = self.config["datamodule"] | {"_target_": self.datamodule_class}
        node |= self._select_parameters(self.datamodule_class)
        datamodule = build_factory("datamodule", node)(data, **arguments)
        datamodule.uses_labels = self.task == "classification"
        return datamodule

    def _build(self, target: type, path: str) -> Any:
        return build_factory("model", {"_target_": path} | self._select_parameters(target))()

    def _select_parameters(self, target: type) -> dict[str, Any]:
        parameters = {}
        for key, name in _list_keys(target):
            group = self.config.get(key.partition(".")[0], {}) if "." in key else self.config
            if name in group and (key != "variant" or group[name]):
                parameters[name] = group[name]
        return parameters


class Factory(partial):
    """A config node as a callable. Arguments that its target rejects raise a `SettingError`."""

    group: str
    was_called = False

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        self.was_called = True
        try:
            return super().__call__(*arguments, **keywords)
        except UserError:
            raise
        except (TypeError, ValueError) as error:
            raise SettingError(f"Invalid {self.group}.* setting: {error}") from error


def build_factory(group: str, node: Mapping[str, Any]) -> Callable[..., Any]:
    """Bind a config node's arguments to its `_target_`."""
    if isinstance(node.get("_target_"), str | None):
        import_target(group, node)
    try:
        bound = instantiate({**node, "_partial_": True}, _convert_="all")
    except InstantiationException as error:
        raise SettingError(f"Invalid {group}.* setting: {error.__cause__ or error}") from error
    factory = Factory(bound.func, *bound.args, **bound.keywords)
    factory.group = group
    return factory


def import_target(group: str, node: Mapping[str, Any]) -> Any:
    path = node.get("_target_")
    if not isinstance(path, str):
        raise SettingError(f"{group}._target_ must be an import path, got {path}.")
    try:
        return get_object(path)
    except (ImportError, ValueError) as error:
        raise SettingError(
            f"{group}._target_={path} cannot be imported: {error.__cause__ or error}. "
            "Check its spelling, and that its package is installed or on PYTHONPATH."
        ) from error


def _list_keys(target: Any) -> Iterator[tuple[str, str]]:
    """The config keys that a class accepts, each with the name of its argument."""
    declared = getattr(target, "config_class", target).get_keys()
    yield from ((key, name) for name, key in declared.items())
    for base in target.__mro__:
        for name, argument in inspect.signature(base.__init__).parameters.items():
            is_named = argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
            if is_named and name not in RESERVED_ARGUMENTS and name not in declared:
                yield from ((f"{group}.{name}", name) for group in ("model", "graph"))
