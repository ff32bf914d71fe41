"""Finding conf/, registering the defaults with Hydra, and checking what Hydra composes."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from mvgraph.config import base, baselines, consensus, gmvc, mvsupgcn, run
from mvgraph.errors import SettingError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package, and a checkout has it at its top.
CONFIG_DIRECTORY = (
    _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
)
TOP_LEVEL_KEYS = ("variant", "seed", "repeats", "resume", "save_model")


def register_defaults() -> None:
    """Store each config class under its name, for the YAML files' defaults lists."""
    OmegaConf.register_new_resolver("by_variant", _select_by_variant, replace=True)
    for module in (base, run, mvsupgcn, gmvc, consensus, baselines):
        for name, cls in vars(module).items():
            if isinstance(cls, type) and issubclass(cls, base.Config):
                ConfigStore.instance().store(name, _build_node(cls), package="_global_")


def _build_node(config_class: type[base.Config]) -> dict[str, Any]:
    node: dict[str, Any] = {}
    keys = config_class.get_keys()
    for entry in fields(config_class):
        value = entry.default
        if defaults := entry.metadata.get("defaults"):
            value = "${by_variant:" + ",".join(map(json.dumps, defaults.values())) + "}"
        group = keys[entry.name].rpartition(".")[0]
        (node.setdefault(group, {}) if group else node)[entry.name] = value
    return node


def _select_by_variant(paper: Any, enhanced: Any, *, _root_: DictConfig) -> Any:
    """`${by_variant:a,b}` is a under `variant=paper`, and b under `variant=enhanced`."""
    return paper if _root_.variant == "paper" else enhanced


register_defaults()


def resolve_config(config: DictConfig) -> dict[str, Any]:
    """Return plain containers, with the switches of the sweep's current row applied."""
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    source = OmegaConf.to_yaml(config)
    for key in [key for key in plain if f"${{{key}}}" in source and key not in TOP_LEVEL_KEYS]:
        if not isinstance(plain[key], dict):
            del plain[key]  # the user's own variable, which has had its effect
    for group in ("callbacks", "optimizer", "scheduler", "logger"):
        plain[group] = plain.get(group) or {}
    sweep = plain["sweep"]
    rows = sweep.pop("rows", None)
    if rows and sweep["row"] not in rows:
        raise SettingError(
            f"sweep.row={sweep['row']} does not exist. Choose from: {', '.join(rows)}."
        )
    if rows:
        plain["model"] |= rows[sweep["row"]]
    elif "row" in sweep:
        raise SettingError("sweep.row has no effect without an ablation, such as sweep=ablation.")
    return plain


def refuse_ignored_overrides(config: DictConfig, overrides: Iterable[str], is_sweep: bool) -> None:
    """Refuse the overrides that Hydra would accept with no effect."""
    keys = get_override_keys(overrides)
    used, unused = ("sweep", "run") if is_sweep else ("run", "sweep")
    if f"hydra.{unused}.dir" in keys and f"hydra.{used}.dir" not in keys:
        kind = "a sweep" if is_sweep else "a single job"
        raise SettingError(f"hydra.{unused}.dir has no effect on {kind}. Set hydra.{used}.dir.")
    for row in config.sweep.get("rows", {}).values():
        for name, value in row.items():
            # A number, unlike a switch, still applies in the rows that do not set it.
            if isinstance(value, bool) and f"model.{name}" in keys:
                raise SettingError(
                    f"sweep={config.sweep.name} sets model.{name} by row. Leave it out, and "
                    f"choose with sweep.row from: {', '.join(config.sweep.rows)}."
                )


def check_preset(overrides: Iterable[str], model: str, directories: list[Path]) -> None:
    """Presets are optional to Hydra, so it would ignore a mistyped one."""

    def list_options(group: str) -> list[str]:
        return sorted({path.stem for one in directories for path in one.glob(f"{group}/*.yaml")})

    for preset in (
        text.removeprefix("preset=") for text in overrides if text.startswith("preset=")
    ):
        if preset not in list_options("preset"):
            raise SettingError(
                f"preset={preset} does not exist. Choose from: {', '.join(list_options('preset'))}."
            )
        owner = preset.rpartition("_")[0]
        if owner != model and owner in list_options("model"):
            raise SettingError(
                f"preset={preset} is for model={owner}, not model={model}. Change one of them."
            )


def get_override_keys(overrides: Iterable[str]) -> tuple[str, ...]:
    return tuple(override.partition("=")[0].lstrip("+") for override in overrides)
