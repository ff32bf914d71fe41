"""The names, groups and tags of W&B runs, within W&B's length limits."""

import hashlib
import re
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig

MAX_NAME_LENGTH = MAX_GROUP_LENGTH = 128
MAX_TAG_LENGTH = 64
HASH_LENGTH = 6
# Overrides that the name shows in another form, or that do not affect the result.
OMITTED_OVERRIDE = re.compile(
    r"((model|data)(\.name)?|variant|seed|repeats|sweep|save_model|(logger|cache)(\..*?)?)="
)
GROUP_PREFIX = re.compile(r"^(model|graph|data|trainer|sweep)\.")


def describe_job(config: dict[str, Any]) -> str:
    """The model, variant, data and overrides. Only Hydra knows the choices of config groups."""
    overrides = HydraConfig.get().overrides.task if HydraConfig.initialized() else []
    stripped = [override.lstrip("+") for override in overrides]
    shown = [GROUP_PREFIX.sub("", text) for text in stripped if not OMITTED_OVERRIDE.match(text)]
    shown.sort(key=lambda text: "/" in text)  # truncation then removes paths first
    words = [config["model"]["name"], config.get("variant"), config["data"]["name"], *shown]
    return " ".join(filter(None, words))


def build_run_name(description: str, suffix: str) -> str:
    return f"{truncate(description, MAX_NAME_LENGTH - len(suffix) - 1)} {suffix}"


def build_group_name(directory: Path) -> str:
    return f"{directory.name}-{_compute_hash(str(directory.resolve()))}"


def build_tags(config: dict[str, Any]) -> list[str]:
    names = [config[group]["name"] for group in ("model", "data", "sweep")]
    return [truncate(str(tag), MAX_TAG_LENGTH) for tag in (*names, config.get("variant")) if tag]


def truncate(text: str, max_length: int) -> str:
    """End a text that is too long with its hash, so that distinct texts stay distinct."""
    if len(text) <= max_length:
        return text
    return f"{text[: max_length - HASH_LENGTH - 1]}-{_compute_hash(text)}"


def _compute_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:HASH_LENGTH]
