"""Checks that refuse a fit before any work is done."""

import numpy as np
import psutil

from mvgraph.config.rules import FOLDS, SEED, validate_value
from mvgraph.data.container import UNLABELLED, MultiViewData
from mvgraph.errors import DataError, SettingError

MIN_SAMPLES = 3


def validate_fit(data: MultiViewData, task: str, seed: int, folds: int) -> None:
    """`data` holds only the training labels."""
    validate_value("seed", seed, SEED)
    validate_value("data.folds", folds, FOLDS)
    if len(data) < MIN_SAMPLES:
        raise DataError(f"There are only {len(data)} sample(s). Give at least {MIN_SAMPLES}.")
    if task == "clustering":
        return
    if data.labels is None or not len(data.classes):
        raise DataError(
            "The data has no labels, and the model is a classifier. Add a labels table, "
            "name the labels with data.labels, or cluster instead with model=consensus_clustering."
        )
    if (n_classes := len(set(np.unique(data.labels)) - {UNLABELLED})) < 2:
        raise DataError(
            f"The training labels cover {n_classes} class(es), and a classifier needs two. "
            "Label samples of another class, or check data.label_ratio and data.split."
        )


def check_memory(
    data: MultiViewData, scaling: str, method_bytes: float, limit_gb: float | None = None
) -> None:
    """Refuse a fit whose estimated peak exceeds `limit_gb`, by default the available memory."""
    is_densified = scaling in ("standard", "minmax")
    sizes = [np.prod(one.shape) if is_densified else one.size for one in data.views or data.graphs]
    # The scaled views in float32, and a few float64 copies of the one that is being scaled.
    required_gb = (method_bytes + 8 * sum(sizes) + 28 * max(sizes)) / 1e9
    limit_gb = limit_gb or psutil.virtual_memory().available / 1e9
    if required_gb > limit_gb:
        raise SettingError(
            f"This job needs about {required_gb:.1f} GB of memory, and {limit_gb:.1f} GB is "
            "available. Use narrower layers (model.hidden_sizes), fewer views or columns, or fewer "
            "samples; trainer.memory_gb sets the limit."
        )


def get_device_type(accelerator: str) -> str:
    """Resolve `accelerator` to "cpu" or "cuda"."""
    import torch

    if accelerator != "cpu" and torch.cuda.is_available():
        return "cuda"
    if accelerator not in ("cpu", "auto"):
        raise SettingError(
            f"trainer.accelerator={accelerator}, but torch finds no CUDA device. Use cpu or auto."
        )
    return "cpu"
