"""Callbacks for the boundary between a module's pre-training and its main phase."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import Checkpoint
from torch import Tensor


class PretrainingCheckpoint(Checkpoint):
    """Saves `path` after the last epoch of pre-training, then calls `on_saved`."""

    def __init__(self, path: Path, on_saved: Callable[[], None]) -> None:
        self.path, self.on_saved = path, on_saved

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        if pl_module.main_epoch == -1:
            trainer.save_checkpoint(self.path)
            self.on_saved()


class PretrainedEmbedding(Callback):
    """Keeps the embedding of some rows at the start of the main phase, for figures."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self.embedding: Tensor | None = None

    def state_dict(self) -> dict[str, Any]:
        return {"embedding": self.embedding}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.embedding = state_dict["embedding"]

    def on_train_epoch_start(self, trainer: Trainer, pl_module: Any) -> None:
        if pl_module.main_epoch == 0:
            output = pl_module.infer(pl_module.datamodule.get_inputs())
            self.embedding = output.embedding.float().cpu()[self.rows]
