"""Hydra's errors, reworded as one line that names the key and the remedy."""

import re

from hydra.errors import MissingConfigException, OverrideParseException
from omegaconf import OmegaConf


def describe_hydra_error(error: Exception) -> str:
    text = str(error)
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return f"{group}={name} does not exist. Choose from: {', '.join(error.options)}."
    if isinstance(error, OverrideParseException) or "Unknown function" in text:
        override = getattr(error, "override", None) or "an override"
        return (
            f"Could not parse {override}. Write key=value. A value with brackets, commas or "
            "accents needs two sets of quotes: \"data.path='März (2)'\"."
        )
    if match := re.match(r"Ambiguous value for argument '(.+?)'", text):
        return (
            f"{match[1]} is a list of values. To run each, add -m; --help and --cfg take one. "
            "A single value with a comma needs two sets of quotes: \"data.path='a,b'\"."
        )
    if re.match(r"Could not override 'data\.(path|views|graphs|labels|unlabelled)'", text):
        return "Your own files need data=custom. Add it to the command."
    pattern = r"Could not override '((trainer|optimizer|scheduler|callbacks|logger)\..+?)'"
    if match := re.match(pattern, text):
        return f"{match[1]} is not in the config. If its class accepts it, write +{match[1]}=..."
    if match := re.match(r"Could not append to config. An item is already at '(.+?)'", text):
        return f"{match[1]} is already in the config. Set it without the +."
    if match := re.match(r"Could not override '(.+?)'", text):
        return (
            f"{match[1]} is not a setting of {_describe_choices(error)}. "
            "Add --help to the command to list those that are."
        )
    return " ".join(text.split("\n\n")[0].split())


def _describe_choices(error: Exception) -> str:
    """Name the model and data of the config that an override did not fit."""
    node = getattr(error.__cause__, "parent_node", None)
    root = OmegaConf.create() if node is None else node._get_root()
    model, data = (OmegaConf.select(root, f"{group}.name") for group in ("model", "data"))
    return f"model={model} on data={data}" if model and data else "the chosen model and data"
