"""One progress bar over a run's epochs. Lightning's has one per epoch, over its batches."""

from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from mvgraph.progress import create_progress_bar


class EpochProgress(Callback):
    def __init__(self) -> None:
        self._bar: Any = None

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        if self._bar is None:
            stage = f"seed {pl_module.info.seed}"
            self._bar = create_progress_bar(stage, unit="epoch", total=pl_module.total_epochs)
        self._bar.total = pl_module.total_epochs  # it decreases if pre-training ends early
        if (loss := trainer.callback_metrics.get("train/loss")) is not None:
            self._bar.set_postfix(loss=loss.item(), refresh=False)
        self._bar.update(trainer.current_epoch + 1 - self._bar.n)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._bar is not None:
            self._bar.close()

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self.on_train_end(trainer, pl_module)
