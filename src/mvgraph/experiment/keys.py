"""Which config keys have an effect on a job, and which of them determine its result."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from mvgraph.config.run import SplitConfig, TrainerConfig
from mvgraph.errors import SettingError
from mvgraph.experiment.method import RESERVED_ARGUMENTS, Method
from mvgraph.experiment.sources import get_source_keys

LABEL_KEYS = (*SplitConfig.get_keys().values(), "data.split", "data.folds")
COMMON_KEYS = {
    *("seed", "repeats", "resume", "save_model", "cache.dir", "cache.max_gb"),
    *("model.name", "model._target_", "data.name"),
    *("sweep.name", "sweep.row", "sweep.skip_unavailable"),
    *LABEL_KEYS,
    *TrainerConfig.get_keys().values(),
}
# Their targets validate the keys of these groups. Only a model with gradients uses them.
LIGHTNING_GROUPS = ("trainer", "callbacks", "optimizer", "scheduler", "datamodule")
DEFAULT_TARGETS = {
    "optimizer._target_": "torch.optim.Adam",
    "callbacks.progress._target_": "mvgraph.callbacks.EpochProgress",
}
DISPLAY_KEYS = (
    *("trainer.profiler", "trainer.log_every_n_steps", "trainer.default_root_dir"),
    *("trainer.enable_progress_bar", "trainer.enable_model_summary"),
)


def flatten_config(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flatten_config(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def refuse_unused_keys(method: Method, overridden: Collection[str]) -> None:
    config = method.config
    accepted = COMMON_KEYS | method.get_accepted_keys() | get_source_keys(config["data"])
    unused = [
        key
        for key, value in flatten_config(config)
        if key.partition(".")[0] not in (*LIGHTNING_GROUPS, "logger")
        and (key, value) != ("variant", None)
        and ".".join(key.split(".")[:2]) not in accepted
    ]
    lightning_keys = list(_select_lightning_settings(config))
    if not method.has_gradients:
        unused += lightning_keys + ["resume"] * (config["resume"] is not None)
    if not config["scheduler"].get("_target_"):
        unused += [key for key in lightning_keys if key.startswith("scheduler.")]
    # A DataModule gets these arguments from model.*, graph.* and data.*.
    supplied = {*RESERVED_ARGUMENTS, *method.get_parameters()} - {"_target_"}
    unused += [f"datamodule.{name}" for name in config["datamodule"] if name in supplied]
    if method.task == "clustering":
        unused += [key for key in overridden if key in LABEL_KEYS]
    if unused:
        raise SettingError(
            f"{unused[0]} is not used by model={method.name} on data={config['data']['name']}. "
            "Check its spelling, or leave it out."
        )
    for name in {"lr", "weight_decay"} & config["optimizer"].keys() & config["model"].keys():
        raise SettingError(f"optimizer.{name} has no effect. Set model.{name}.")


def select_settings(method: Method) -> dict[str, Any]:
    """Every key that affects the result, except the seed and the data."""
    label_keys = LABEL_KEYS if method.task == "classification" else ()
    settings = {
        key: value
        for key, value in flatten_config(method.config)
        if key.startswith(("model.", "graph.")) or key in ("trainer.precision", *label_keys)
    }
    if method.config["variant"]:
        settings["variant"] = method.config["variant"]
    del settings["model.name"]
    if settings["model._target_"].startswith("mvgraph."):
        del settings["model._target_"]  # so that moving a class does not change a run's identity
    lightning = _select_lightning_settings(method.config)
    return settings | {key: lightning[key] for key in lightning if not key.startswith(DISPLAY_KEYS)}


def _select_lightning_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of `LIGHTNING_GROUPS` that differ from their defaults."""
    return {
        key: value
        for key, value in flatten_config(config)
        if key.partition(".")[0] in LIGHTNING_GROUPS
        and key not in COMMON_KEYS
        and value not in (None, DEFAULT_TARGETS.get(key))
    }
