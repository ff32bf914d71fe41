"""Running a module under a Lightning Trainer, for the estimators and the command line alike."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import Checkpoint, ModelSummary, ProgressBar
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from mvgraph.callbacks import ChecksumCheckpointIO, EpochSeeding, PreserveSigtermHandler
from mvgraph.config.run import MATMUL_PRECISIONS, TrainerConfig
from mvgraph.data.output import Output
from mvgraph.datamodules import MultiViewDataModule
from mvgraph.errors import SettingError
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.module_predictor import ModulePredictor
from mvgraph.estimators.validation import get_device_type
from mvgraph.modules import BaseModule

LOG_LEVELS = {
    "pytorch_lightning": logging.ERROR,
    "lightning_fabric": logging.ERROR,
    # These print only what the user asked for.
    "pytorch_lightning.profilers": logging.INFO,
    "pytorch_lightning.callbacks.model_summary": logging.INFO,
}


class ModuleTraining:
    """A module and its DataModule, with a Trainer that is seeded, quiet and writes nothing.

    `trainer_arguments` override the defaults of that Trainer.
    """

    def __init__(
        self,
        module: BaseModule,
        datamodule: MultiViewDataModule,
        config: TrainerConfig,
        callbacks: Sequence[Callback] = (),
        **trainer_arguments: Any,
    ) -> None:
        self.module, self.datamodule = module, datamodule
        self.device_type = get_device_type(config.accelerator)
        if _uses_bfloat16(config.precision, self.device_type):
            module.matmul_dtype = torch.bfloat16

        def has_callback(kind: type) -> bool:
            return any(isinstance(callback, kind) for callback in callbacks)

        defaults: dict[str, Any] = {
            "accelerator": self.device_type,
            "devices": 1,
            "precision": None if config.precision in MATMUL_PRECISIONS else config.precision,
            "max_epochs": -1,  # the module ends its own schedule
            "callbacks": [PreserveSigtermHandler(), EpochSeeding(datamodule.seed), *callbacks],
            # Inside a SLURM job, Lightning would otherwise take over signals and ranks.
            "plugins": [LightningEnvironment(), ChecksumCheckpointIO()],
            "logger": False,
            "log_every_n_steps": 1,
            "num_sanity_val_steps": 0,
            "limit_val_batches": None if datamodule.split.val.any() else 0,
            "enable_checkpointing": has_callback(Checkpoint),
            "enable_progress_bar": has_callback(ProgressBar),
            "enable_model_summary": has_callback(ModelSummary),
        }
        with self.isolate():
            try:
                self.trainer = Trainer(**defaults | trainer_arguments)
            except (TypeError, ValueError) as error:
                raise SettingError(f"Invalid trainer.* setting: {error}") from error

    def fit(self, checkpoint_path: Path | None = None) -> FittedModel:
        """Train, optionally from a checkpoint, and predict the training samples."""
        module, datamodule = self.module, self.datamodule
        module.returns_embedding = True
        _retain_freed_memory()
        with self.isolate():
            self.trainer.fit(module, datamodule=datamodule, ckpt_path=checkpoint_path)
            if not self.trainer.current_epoch and not self.trainer.global_step:
                raise SettingError(
                    "The trainer.* settings allow no training step. Raise the limit."
                )
            predictions: Any = self.trainer.predict(module, datamodule=datamodule)
            module.to(self.trainer.strategy.root_device)
            diagnostics = module.compute_diagnostics(datamodule.get_inputs())
        module.cpu()
        return FittedModel.from_output(
            datamodule.prepared,
            Output(*(values.float().numpy() for values in predictions[0])),
            datamodule.train_labels if module.task == "classification" else None,
            ModulePredictor.from_module(module, datamodule) if module.is_inductive else None,
            diagnostics,
        )

    def test(self) -> None:
        if self.datamodule.split.test.any():
            with self.isolate():
                self.trainer.test(self.module, datamodule=self.datamodule, verbose=False)

    @contextmanager
    def isolate(self) -> Iterator[None]:
        """Silence Lightning, and restore torch's global state after the block."""
        is_cuda = self.device_type == "cuda"
        with (
            torch.random.fork_rng([0] * is_cuda),
            _enforce_determinism(is_cuda),
            _silence_lightning(),
        ):
            try:
                yield
            except MisconfigurationException as error:
                raise SettingError(" ".join(str(error).split())) from error
            except RuntimeError as error:
                if not str(error).startswith("Early stopping conditioned on"):
                    raise
                raise SettingError(f"{str(error).partition('. ')[0]}. Monitor val/acc.") from error
            except SystemExit as exit:
                # Lightning turns Ctrl-C into an exit, which would end a notebook's kernel.
                if isinstance(exit.__context__, KeyboardInterrupt):
                    raise exit.__context__ from None
                raise


def _uses_bfloat16(precision: str, device_type: str) -> bool:
    """`auto` requires hardware support, since emulated bfloat16 is slower than float32."""
    if precision != "auto":
        return precision == "bfloat16"
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def _retain_freed_memory() -> None:
    """Avoid the page faults of memory that the previous step returned to the system.

    glibc retains twice the largest block that it has freed, counting blocks of up to 32 MiB.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


@contextmanager
def _enforce_determinism(is_enabled: bool) -> Iterator[None]:
    """On CUDA, scatter_add_, index_add_ and index_select's gradient use atomics by default."""
    was_enabled = torch.are_deterministic_algorithms_enabled()
    if not is_enabled or was_enabled:
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


@contextmanager
def _silence_lightning() -> Iterator[None]:
    """Lightning's notices concern arguments that mvgraph chose, not the user."""
    loggers = [logging.getLogger(name) for name in LOG_LEVELS]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(LOG_LEVELS[logger.name])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
