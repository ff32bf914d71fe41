"""Reading the `logger` group, without importing Lightning for one of its own loggers."""

from collections.abc import Collection
from typing import Any

from mvgraph.errors import SettingError
from mvgraph.experiment.method import import_target

WANDB, CSV, TENSORBOARD, CUSTOM = "WandbLogger", "CSVLogger", "TensorBoardLogger", "custom"


def get_logger_type(config: dict[str, Any]) -> str | None:
    """Return one of the constants above, or None if the group is empty."""
    if not (node := config.get("logger")):
        return None
    name = str(node.get("_target_")).rpartition(".")[2]
    if is_lightning_target(node) and name in (WANDB, CSV, TENSORBOARD):
        return name
    # A subclass of WandbLogger needs the same privacy settings and offline fallback.
    bases = getattr(import_target("logger", node), "__mro__", ())
    return WANDB if any(base.__name__ == WANDB for base in bases) else CUSTOM


def is_lightning_target(node: dict[str, Any]) -> bool:
    return str(node.get("_target_")).startswith("pytorch_lightning.loggers.")


def get_logger_arguments(config: dict[str, Any]) -> dict[str, Any]:
    """The `logger.*` keys that are set."""
    node = config["logger"]
    return {key: node[key] for key in node if key != "_target_" and node[key] is not None}


def refuse_other_keys(config: dict[str, Any], accepted: Collection[str]) -> None:
    for key in get_logger_arguments(config):
        if key not in accepted:
            raise SettingError(
                f"logger.{key} has no effect on {config['logger']['_target_'].rpartition('.')[2]} "
                f"with model={config['model']['name']}. Choose from: {', '.join(sorted(accepted))}."
            )
