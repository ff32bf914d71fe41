"""Model files: a Lightning checkpoint for a method with gradients, and `.npz` for any other."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from mvgraph.errors import DataError
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.io.archives import read_archive, report_damage, write_checkpoint, write_npz
from mvgraph.io.migration import MODEL_KEY, read_and_migrate
from mvgraph.io.serialization import decode, encode

MODEL_FILES = ("model.ckpt", "model.npz")


def encode_for_checkpoint(model: FittedModel) -> dict[str, Any]:
    """The entry that adds `model` to a Lightning checkpoint."""
    import torch

    return {MODEL_KEY: encode(model, torch.from_numpy)}


def write_model(model: FittedModel, path: Path) -> None:
    if get_checkpoint := getattr(model.predictor, "get_checkpoint", None):
        write_checkpoint(get_checkpoint() | encode_for_checkpoint(model), path)
    else:
        write_npz({MODEL_KEY: encode(model)}, path)


def get_save_path(model: FittedModel, path: Path) -> Path:
    """Resolve a directory to a file in it, and refuse to replace anything but a saved model."""
    if path.is_dir():
        path = path / MODEL_FILES[not hasattr(model.predictor, "get_checkpoint")]
    if path.name in MODEL_FILES and path.with_name("run.json").exists():
        raise FileExistsError(f"{path.parent} holds a finished run. Choose another path.")
    if path.exists() and path.stat().st_size:
        try:
            read_archive(path)
        except DataError as error:
            message = f"{path} exists and is not an intact mvgraph model. Choose another path."
            raise FileExistsError(message) from error
    return path


def read_model(path: Path, trusted_classes: Collection[str] = ()) -> FittedModel:
    """Open a model file, or the one in a run's directory, without running code from it."""
    file = find_model_file(path)
    tree = read_and_migrate(file)
    if MODEL_KEY not in tree:
        raise DataError(f"{file} is a training checkpoint with no fitted model. Use model.ckpt.")
    with report_damage(file):
        return decode(tree[MODEL_KEY], trusted_classes)


def find_model_file(path: Path) -> Path:
    for file in (path, *(path / name for name in MODEL_FILES)):
        if file.is_file():
            return file
    runs = sorted(file.parent for name in MODEL_FILES for file in path.glob(f"seed_*/{name}"))
    remedy = f"one of its runs, such as {runs[0]}" if runs else "the directory of a finished run"
    raise DataError(f"There is no saved model at {path}. Name {remedy}.")
