"""Checkpoints with a checksum, saved periodically and on SIGTERM."""

import signal
import time
from pathlib import Path
from typing import Any

from lightning_utilities import apply_to_collection
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.plugins.io import TorchCheckpointIO
from torch import Tensor

from mvgraph.callbacks.signals import set_sigterm_handler
from mvgraph.io.archives import write_checkpoint
from mvgraph.io.migration import read_and_migrate


class ChecksumCheckpointIO(TorchCheckpointIO):
    """Writes atomically, with tensors on the CPU and a checksum, and verifies on loading."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        write_checkpoint(apply_to_collection(checkpoint, Tensor, Tensor.cpu), Path(path))

    def load_checkpoint(self, path: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
        return read_and_migrate(Path(path))


class ResumeCheckpoint(Checkpoint):
    """Saves `path` between epochs, where resuming is exact: periodically, and after a SIGTERM.

    The signal is then passed on to the process's own handler.

    Attributes
    ----------
    extras : dict
        Entries that are added to every checkpoint of the Trainer.
    """

    def __init__(self, path: Path, interval_seconds: float, extras: dict[str, Any]) -> None:
        self.path, self.interval_seconds, self.extras = path, interval_seconds, extras
        self._has_signal = False
        self._optimizer_states: list[dict[str, Any]] = []

    def on_save_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint |= self.extras

    def on_load_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        self._optimizer_states = checkpoint["optimizer_states"]
        if "loops" not in checkpoint:  # format 1 stored only the number of epochs
            trainer.fit_loop.epoch_progress.increment_by(checkpoint["epoch"])

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # Format 1 stored the optimizer's moments without its parameter groups.
        for state, optimizer in zip(self._optimizer_states, trainer.optimizers, strict=False):
            state.setdefault("param_groups", optimizer.state_dict()["param_groups"])

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._saved_at, self._process_handler = time.monotonic(), signal.getsignal(signal.SIGTERM)
        set_sigterm_handler(self._defer_signal)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        is_due = time.monotonic() - self._saved_at >= self.interval_seconds
        if self._has_signal or (is_due and not trainer.should_stop):
            trainer.save_checkpoint(self.path)
            self._saved_at = time.monotonic()
            self._forward_signal()

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._forward_signal()
        set_sigterm_handler(self._process_handler)

    def _defer_signal(self, *details: object) -> None:
        self._has_signal = True

    def _forward_signal(self) -> None:
        if self._has_signal:
            self._has_signal = False
            set_sigterm_handler(self._process_handler)
            signal.raise_signal(signal.SIGTERM)
            set_sigterm_handler(self._defer_signal)
