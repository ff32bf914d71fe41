"""The rows of history.csv, and the periodic scores in them."""

import math
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

SCORINGS_PER_RUN = 10
SCORINGS_PER_PHASE = 4, 8  # in pre-training and after it, where there are both


class PeriodicScoring(Callback):
    """Logs the training and test metrics in evaluation mode, which costs a forward pass.

    Parameters
    ----------
    interval : int
        Epochs between scorings. 0 gives about ten per run.
    """

    def __init__(self, interval: int = 0) -> None:
        self.interval = interval

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        if not self._is_due(trainer.current_epoch + 1, pl_module):
            return
        datamodule = pl_module.datamodule
        parts = [part for part in ("train", "test") if getattr(datamodule.split, part).any()]
        if parts:
            probabilities = pl_module.infer(datamodule.get_inputs()).probabilities
            for part in parts:
                pl_module.log_metrics(part, probabilities, datamodule.build_batch(part))

    def _is_due(self, n_completed: int, module: Any) -> bool:
        n_total, n_pretrain = module.total_epochs, getattr(module, "n_pretrain_epochs", 0)
        if n_completed == n_total:
            return True
        if self.interval or not n_pretrain:
            return n_completed % (self.interval or math.ceil(n_total / SCORINGS_PER_RUN)) == 0
        if n_completed <= n_pretrain:  # independent of `n_total`, since jobs share this phase
            return n_completed % math.ceil(n_pretrain / SCORINGS_PER_PHASE[0]) == 0
        interval = math.ceil((n_total - n_pretrain) / SCORINGS_PER_PHASE[1])
        return (n_completed - n_pretrain) % interval == 0


class HistoryRecorder(Callback):
    """Collects each epoch's logged metrics. The rows are part of the Trainer's checkpoints."""

    def __init__(self) -> None:
        self.rows: list[dict[str, float]] = []
        self._previous: dict[str, Any] = {}

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rows = state_dict["rows"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Send a resumed run's earlier epochs to its new logger."""
        steps_per_epoch = trainer.global_step / max(len(self.rows), 1)
        for epoch, row in enumerate(self.rows):
            for logger in trainer.loggers:
                logger.log_metrics(row | {"epoch": epoch}, int(epoch * steps_per_epoch))

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._previous = dict(trainer.callback_metrics)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # `callback_metrics` retains the tensors of earlier epochs for terms that have ended.
        row = {
            name: value.item()
            for name, value in trainer.callback_metrics.items()
            if "/" in name and value is not self._previous.get(name)
        }
        self.rows.append({"epoch": trainer.current_epoch + 1} | row)

    def on_test_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.rows:
            self.rows[-1] |= {
                name: value.item() for name, value in trainer.callback_metrics.items()
            }
