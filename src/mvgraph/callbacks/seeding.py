"""Per-epoch seeding, so that a resumed run draws what an uninterrupted one would."""

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule, Trainer


class EpochSeeding(Callback):
    """Seeds torch before the weights are initialized, and again at the start of each epoch."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self._seed_torch(trainer, epoch=0)

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._seed_torch(trainer, trainer.current_epoch + 1)

    def _seed_torch(self, trainer: Trainer, epoch: int) -> None:
        seed = int(np.random.SeedSequence([self.seed, epoch]).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if trainer.strategy.root_device.type == "cuda":
            torch.cuda.manual_seed(seed)
