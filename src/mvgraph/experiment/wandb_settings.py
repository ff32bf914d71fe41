"""W&B's settings. A `logger.*` key overrides W&B's own setting, which overrides our default."""

import importlib
import os
from pathlib import Path
from typing import Any

from mvgraph.config.rules import BOOLEAN, one_of, optional, validate_value
from mvgraph.errors import SettingError
from mvgraph.experiment import run_names
from mvgraph.experiment.logger_config import WANDB, get_logger_arguments, get_logger_type

DEFAULT_PROJECT = "mvgraph"
# In seconds. W&B's own defaults are 90 and unlimited.
INIT_TIMEOUT = FINISH_TIMEOUT = 10.0
# The arguments of WandbLogger that correspond to a field of `wandb.Settings`.
SETTING_NAMES = {
    "project": "project",
    "entity": "entity",
    "group": "run_group",
    "name": "run_name",
    "notes": "run_notes",
    "job_type": "run_job_type",
    "id": "run_id",
    "version": "run_id",
    "dir": "root_dir",
    "save_dir": "root_dir",
    "resume": "resume",
}
WANDB_KEYS = (*SETTING_NAMES, "tags", "mode", "offline", "prefix", "log_model")
PRIVACY_SETTINGS = {
    "console": "off",
    "save_code": False,
    "disable_git": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
    # The host name and the script's path are sent despite `x_disable_meta`.
    "host": "",
    "program": "mvgraph-train",
}


def import_wandb() -> Any:
    """Import wandb, which is slow, and stop it reporting errors: offline means no traffic."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ.setdefault("WANDB_SILENT", "true")  # `wandb_runs` reports upload errors
    return importlib.import_module("wandb")


def read_user_settings() -> Any:
    """Return the `wandb.Settings` from W&B's environment variables and settings files."""
    wandb = import_wandb()
    try:
        return wandb.setup().settings
    except (ValueError, wandb.Error) as error:
        raise SettingError(f"Invalid WANDB_* variable: {format_error(error)}") from error


def validate_wandb(config: dict[str, Any], is_sweep: bool) -> None:
    arguments, wandb = get_logger_arguments(config), import_wandb()
    modes = one_of("online", "offline", "disabled")
    validate_value("logger.mode", arguments.get("mode"), optional(modes))
    validate_value("logger.offline", arguments.get("offline"), optional(BOOLEAN))
    if arguments.get("offline") and arguments.get("mode") == "online":
        raise SettingError("logger.offline=true conflicts with logger.mode=online. Set only one.")
    if arguments.get("log_model"):
        raise SettingError("logger.log_model must be false: mvgraph never uploads a checkpoint.")
    if is_sweep and get_setting(config, "run_id"):
        raise SettingError(
            "logger.id or WANDB_RUN_ID names one W&B run, but a sweep has one per job. "
            "Unset it, or leave out -m and sweep=."
        )
    try:
        wandb.Settings(**build_settings(config, Path(), Path(), "name", "train"))
    except SettingError:
        raise
    except (ValueError, wandb.Error) as error:
        raise SettingError(f"Invalid logger.* setting: {format_error(error)}") from error


def get_setting(config: dict[str, Any], name: str) -> Any:
    """Return the user's value for a field of `wandb.Settings`, or None."""
    for key, value in get_logger_arguments(config).items():
        if SETTING_NAMES.get(key) == name and value != "":
            return value if isinstance(value, bool) and name == "resume" else str(value)
    settings = read_user_settings()
    return getattr(settings, name) if name in settings.model_fields_set else None


def build_settings(
    config: dict[str, Any], directory: Path, group_directory: Path, name: str, job_type: str
) -> dict[str, Any]:
    """The fields of `wandb.Settings` for one run, except its mode."""
    defaults = {
        "project": DEFAULT_PROJECT,
        "run_group": run_names.build_group_name(group_directory),
        "run_job_type": job_type,
        "root_dir": str(directory),
        "init_timeout": INIT_TIMEOUT,
        "finish_timeout": FINISH_TIMEOUT,
    }
    settings = {
        key: defaults.get(key) if (value := get_setting(config, key)) is None else value
        for key in (*SETTING_NAMES.values(), *defaults)
    }
    tags = get_logger_arguments(config).get("tags", read_user_settings().run_tags or [])
    tags = tags if isinstance(tags, list | tuple) else [tags]
    overrides = {
        "run_name": name,
        "run_group": run_names.truncate(str(settings["run_group"]), run_names.MAX_GROUP_LENGTH),
        "run_tags": tuple(dict.fromkeys([*run_names.build_tags(config), *map(str, tags)])),
        "finish_timeout_raises": True,
    }
    return settings | overrides | PRIVACY_SETTINGS


def resolve_mode(config: dict[str, Any]) -> tuple[str, str | None]:
    """Return W&B's mode and, unless it is online or W&B is not the logger, the reason for it."""
    if get_logger_type(config) != WANDB:
        return "disabled", None
    arguments = get_logger_arguments(config)
    if "mode" in arguments:
        mode, source = arguments["mode"], f"logger.mode={arguments['mode']}"
    elif arguments.get("offline"):
        mode, source = "offline", "logger.offline=true"
    else:
        mode = read_user_settings().mode
        source = f"WANDB_MODE={mode}" if "WANDB_MODE" in os.environ else f"`wandb {mode}`"
    if mode in ("offline", "dryrun", "disabled"):
        return mode.replace("dryrun", "offline"), f"as set by {source}"
    if is_own_data(config["data"]) and "mode" not in arguments:
        return "offline", "as this is your own data (logger.mode=online sends scores and settings)"
    try:
        if not has_api_key():
            return "offline", "as there is no API key (`wandb login` sets one)"
    except import_wandb().Error as error:
        return "offline", f"as its login failed ({format_error(error)})"
    return mode, None


def is_own_data(data_config: dict[str, Any]) -> bool:
    return "path" in data_config or "_target_" in data_config


def has_api_key() -> bool:
    """Neither prompts nor contacts the server."""
    settings = read_user_settings()
    user_mode, settings.mode = settings.mode, "online"  # in other modes, `login` finds no key
    try:
        return import_wandb().login(prompt=False, verify=False)
    finally:
        settings.mode = user_mode


def format_error(error: Exception) -> str:
    """One line, without the advice that W&B and pydantic append for callers of their API."""
    message = str(error).split("\nConsider ")[0].split(" [type=")[0]
    return " ".join(message.split()).rstrip(".")
