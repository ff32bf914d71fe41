"""SIGTERM handling. Lightning's own handler ends training with exit status 0."""

import signal
import threading
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer


def set_sigterm_handler(handler: Any) -> None:
    """Python allows this only in the main thread, which is also where Lightning does it."""
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


class PreserveSigtermHandler(Callback):
    """Puts the process's handler back in place of Lightning's. submitit's ignores the signal."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self._handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        set_sigterm_handler(self._handler)

    on_test_start = on_predict_start = on_train_start
