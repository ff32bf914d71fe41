"""The `logger` group: Lightning's loggers, and their equivalents for a model with no gradients."""

import inspect
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mvgraph.config.rules import integer, optional, validate_value
from mvgraph.errors import SettingError
from mvgraph.experiment import log_files
from mvgraph.experiment.job import Job
from mvgraph.experiment.logger_config import (
    CSV,
    CUSTOM,
    TENSORBOARD,
    WANDB,
    get_logger_arguments,
    get_logger_type,
    is_lightning_target,
    refuse_other_keys,
)
from mvgraph.experiment.manifest import check_replaceable, register_output
from mvgraph.experiment.method import build_factory, import_target
from mvgraph.experiment.metric_names import add_prefix, convert_to_metrics
from mvgraph.experiment.wandb_runs import WandbRun
from mvgraph.experiment.wandb_settings import WANDB_KEYS, validate_wandb

LOCATION_KEYS = ("save_dir", "name", "version", "prefix")
FILE_KEYS = {CSV: LOCATION_KEYS, TENSORBOARD: (*LOCATION_KEYS, "sub_dir")}
# These have an effect only under a Trainer.
TRAINING_KEYS = {
    CSV: ("flush_logs_every_n_steps",),
    TENSORBOARD: (
        *("log_graph", "default_hp_metric"),
        *("purge_step", "max_queue", "flush_secs", "filename_suffix"),
    ),
}


def validate_logger(job: Job) -> None:
    """Raise a `SettingError` for a logger that cannot be built, or a key with no effect."""
    config, logger_type = job.config, get_logger_type(job.config)
    if logger_type == WANDB:
        refuse_other_keys(config, {*WANDB_KEYS, *_list_subclass_keys(config)})
        validate_wandb(config, is_sweep=job.launch.sweep_directory is not None)
    elif logger_type == CUSTOM:
        _validate_custom_logger(config, job.launch.directory)
    elif logger_type:
        _validate_file_logger(job, logger_type)


def build_logger(config: dict[str, Any], directory: Path, wandb_run: WandbRun | None) -> Any:
    """Return the Trainer's `logger` argument for the run in `directory`."""
    logger_type, supplied = get_logger_type(config), {}
    if wandb_run:
        arguments = get_logger_arguments(config)
        arguments = {key: arguments[key] for key in arguments if key not in WANDB_KEYS}
        run = wandb_run.experiment
        supplied = {"experiment": run, "prefix": wandb_run.prefix, "save_dir": directory}
        # WandbLogger defines the x-axis only for a run that it creates.
        run.define_metric("trainer/global_step")
        run.define_metric("*", step_metric="trainer/global_step")
    elif logger_type == CUSTOM:
        arguments = _get_custom_arguments(config, directory)
    elif logger_type in FILE_KEYS:
        arguments = get_logger_arguments(config)
        supplied = _register_location(config, directory)
    else:
        return False
    node = arguments | {"_target_": config["logger"]["_target_"]}
    return build_factory("logger", node)(**supplied)


def log_scores(config: dict[str, Any], directory: Path, scores: dict[str, Any]) -> None:
    """Log the scores of a model with no gradients to any logger but W&B, which has `WandbRun`."""
    logger_type, metrics = get_logger_type(config), convert_to_metrics(scores)
    if logger_type == CUSTOM:
        logger = build_logger(config, directory, None)
        logger.log_metrics(metrics, 0)
        logger.finalize("success")
    elif logger_type in FILE_KEYS:
        arguments = get_logger_arguments(config)
        path = log_files.get_log_directory(**_register_location(config, directory))
        metrics = add_prefix(metrics, arguments.get("prefix", ""))
        if logger_type == CSV:
            log_files.write_csv_metrics(path, metrics)
        else:
            log_files.write_tensorboard_metrics(path / str(arguments.get("sub_dir", "")), metrics)


def _validate_file_logger(job: Job, logger_type: str) -> None:
    training_keys = TRAINING_KEYS[logger_type] if job.method.has_gradients else ()
    refuse_other_keys(job.config, FILE_KEYS[logger_type] + training_keys)
    arguments = get_logger_arguments(job.config)
    for key in ("flush_logs_every_n_steps", "max_queue", "flush_secs"):
        validate_value(f"logger.{key}", arguments.get(key), optional(integer(1)))
    if logger_type == TENSORBOARD and not find_spec("tensorboard"):
        raise SettingError(
            "logger=tensorboard needs the tensorboard package. In mvgraph's directory, run: "
            "pip install '.[tensorboard]'"
        )
    for seed in job.seeds:
        location = log_files.resolve_location(arguments, job.get_run_directory(seed))
        check_replaceable(log_files.get_log_directory(**location))


def _register_location(config: dict[str, Any], directory: Path) -> dict[str, Any]:
    arguments = get_logger_arguments(config)
    location = log_files.resolve_location(arguments, directory)
    if "version" in arguments:  # a resumed run then replaces its earlier log
        register_output(log_files.get_log_directory(**location))
    return location


def _validate_custom_logger(config: dict[str, Any], directory: Path) -> None:
    """Check the signature only, since a constructor may write files or open connections."""
    path, target = config["logger"]["_target_"], import_target("logger", config["logger"])
    if not callable(target) or (isinstance(target, type) and not hasattr(target, "log_metrics")):
        raise SettingError(f"logger._target_={path} must be a Lightning logger.")
    try:
        inspect.signature(target).bind(**_get_custom_arguments(config, directory))
    except TypeError as error:
        raise SettingError(f"Invalid logger.* setting for {path}: {error}.") from error


def _get_custom_arguments(config: dict[str, Any], directory: Path) -> dict[str, Any]:
    parameters = inspect.signature(import_target("logger", config["logger"])).parameters
    defaults = {"save_dir": str(directory)} if "save_dir" in parameters else {}
    return defaults | get_logger_arguments(config)


def _list_subclass_keys(config: dict[str, Any]) -> list[str]:
    """The arguments that a subclass of WandbLogger adds."""
    if is_lightning_target(config["logger"]):
        return []
    bases = import_target("logger", config["logger"]).__mro__
    parent = next(base for base in bases if base.__name__ == WANDB)
    inherited = inspect.signature(parent).parameters
    return [name for name in inspect.signature(bases[0]).parameters if name not in inherited]
