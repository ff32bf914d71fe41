"""The base LightningModule: lazy layers, logged loss terms, evaluation and optimizers."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from typing import Any, ClassVar

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.optim import Adam, AdamW, Optimizer

from mvgraph.config.base import Config, TrainingConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo, MultiViewDataModule
from mvgraph.errors import SettingError, TrainingError


class BaseModule(LightningModule):
    """A subclass defines `build_network`, `compute_losses` and `compute_output`.

    Layers are built in `setup`, from the sizes in the DataModule or in a checkpoint. A module
    trains for the Trainer's `max_epochs` or, if that is -1, for its own `planned_epochs`.

    Parameters
    ----------
    optimizer : callable, default Adam
        Called with the parameters, `lr` and, if the config has one, `weight_decay`.
    scheduler : callable, optional
        Called with the optimizer, and stepped once per epoch.
    **parameters
        The fields of `config_class`.

    Attributes
    ----------
    matmul_dtype : torch.dtype or None
        The dtype of the largest products in a module that `manages_precision`.
    returns_embedding : bool
        Whether `predict_step` returns an `Output` in place of the probabilities.
    """

    task: ClassVar[str]
    config_class: ClassVar[type[Config]] = TrainingConfig
    datamodule_class: ClassVar[type[MultiViewDataModule]]  # the command line's default
    is_inductive: ClassVar[bool] = False  # True if it runs on the DataModule's new samples
    manages_precision: ClassVar[bool] = False  # True if only selected products may be autocast
    # The parameters that pre-training ignores. Jobs that differ only in them share that phase.
    main_phase_parameters: ClassVar[tuple[str, ...]] = ()

    config: Any
    info: DataInfo

    def __init__(
        self,
        *,
        optimizer: Callable[..., Optimizer] = Adam,
        scheduler: Callable[..., Any] | None = None,
        **parameters: Any,
    ) -> None:
        super().__init__()
        self.config = self.config_class.from_parameters(**parameters)
        self.save_hyperparameters(self.config.get_parameters())
        self.optimizer_factory, self.scheduler_factory = optimizer, scheduler
        self.matmul_dtype: torch.dtype | None = None
        self.returns_embedding = False

    def build_network(self, info: DataInfo) -> None:
        """Create the layers and buffers."""
        raise NotImplementedError

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        """Return the weighted terms of the loss. Each is logged as `train/<name>`."""
        raise NotImplementedError

    def compute_output(self, inputs: Any) -> Output:
        """Return the probabilities and the embedding of every row of `inputs`."""
        raise NotImplementedError

    def compute_metrics(self, probabilities: Tensor, targets: Tensor) -> dict[str, Any]:
        raise NotImplementedError

    def compute_diagnostics(self, inputs: Any) -> dict[str, Any]:
        """Label-free statistics of the trained model, for metrics.json."""
        return {}

    def estimate_peak_memory(self, info: DataInfo) -> float:
        """The bytes of the weights, optimizer state and activations."""
        return 0

    @property
    def planned_epochs(self) -> int:
        """The length of the method's own schedule, over all phases."""
        return self.config.epochs

    @property
    def total_epochs(self) -> int:
        """The number of epochs that the attached Trainer will run, unless it stops early."""
        max_epochs = self.trainer.max_epochs or -1
        return self.planned_epochs if max_epochs == -1 else max_epochs

    @property
    def datamodule(self) -> Any:
        datamodule = getattr(self.trainer, "datamodule", None)
        if not isinstance(datamodule, MultiViewDataModule):
            raise SettingError(
                f"{type(self).__name__} reads its input sizes from an mvgraph DataModule. Pass "
                f"datamodule={self.datamodule_class.__name__}(data) to the Trainer."
            )
        return datamodule

    def setup(self, stage: str) -> None:
        self._check_trainer()
        if "mixed" in self.trainer.precision:
            self.matmul_dtype = torch.bfloat16
        if not hasattr(self, "info"):
            self.config.validate_against(self.datamodule.data)
            variants = {getattr(one.config, "variant", None) for one in (self, self.datamodule)}
            if variants == {"paper", "enhanced"}:
                raise SettingError("Pass the same variant to the module and to its DataModule.")
            self.info = self.datamodule.info
            self.build_network(self.info)

    def _check_trainer(self) -> None:
        if self.trainer.world_size > 1:
            raise SettingError(
                f"devices must be 1, got {self.trainer.world_size}: each device would repeat the "
                "full batch. Run parallel jobs instead, with hydra/launcher=joblib."
            )
        if self.trainer.precision == "16-true":
            raise SettingError("precision=16-true overflows the losses. Use bf16-mixed.")
        is_shipped = type(self).__module__.startswith("mvgraph.")
        if is_shipped and not isinstance(self.datamodule, self.datamodule_class):
            raise SettingError(f"{type(self).__name__} needs a {self.datamodule_class.__name__}.")
        if hasattr(self, "info") and self.info.widths != self.datamodule.info.widths:
            raise SettingError(
                f"The module was built for inputs of widths {self.info.widths}, and the DataModule "
                f"has {self.datamodule.info.widths}."
            )

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["data_info"] = asdict(self.info)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if not hasattr(self, "info"):
            self.info = DataInfo(**checkpoint["data_info"])
            with torch.random.fork_rng(devices=[]):
                self.build_network(self.info)

    def on_train_start(self) -> None:
        if self.current_epoch > self.total_epochs:
            raise SettingError(
                "The run to resume has trained for longer than model.epochs. Raise it."
            )
        if self.current_epoch == self.total_epochs:
            self.trainer.should_stop = True

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor | None:
        with self.disable_autocast() if self.manages_precision else nullcontext():
            terms = self.compute_losses(batch)
        return self.log_losses(terms)

    def log_losses(self, terms: dict[str, Tensor]) -> Tensor:
        """Log the terms and their sum, and return the sum."""
        if not isinstance(terms, dict):
            raise TypeError(f"compute_losses must return a dict of tensors, got {type(terms)}.")
        loss = torch.stack(list(terms.values())).sum()
        for name, value in ({"loss": loss} | terms).items():
            self.log(
                f"train/{name}",
                value,
                on_step=False,
                on_epoch=True,
                prog_bar=name == "loss",
                batch_size=1,
            )
        return loss

    def on_train_epoch_end(self) -> None:
        loss = self.trainer.callback_metrics.get("train/loss")
        if loss is not None and not loss.isfinite():
            raise TrainingError(
                f"The loss became {loss} in epoch {self.current_epoch + 1}, so there are no "
                "predictions. Lower model.lr, or use model.scaling=auto."
            )
        if self.current_epoch + 1 >= self.total_epochs and self.trainer.max_epochs == -1:
            self.trainer.should_stop = True

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self.log_metrics("val", self.infer(batch.inputs).probabilities, batch)

    def test_step(self, batch: Batch, batch_idx: int) -> None:
        self.log_metrics("test", self.infer(batch.inputs).probabilities, batch)

    def predict_step(self, batch: Batch, batch_idx: int) -> Tensor | Output:
        output = self.infer(batch.inputs)
        return output if self.returns_embedding else output.probabilities

    def log_metrics(self, part: str, probabilities: Tensor, batch: Batch) -> None:
        metrics = self.compute_metrics(probabilities[batch.labeled], batch.targets)
        if part == "train":
            metrics = {"acc": metrics["acc"]}  # `train/loss` is the objective
        self.log_dict({f"{part}/{name}": value for name, value in metrics.items()}, batch_size=1)

    @torch.no_grad()
    def infer(self, inputs: Any) -> Output:
        """Run `compute_output` in evaluation mode, without gradients or autocast."""
        was_training = self.training
        with self.disable_autocast():
            output = self.eval().compute_output(inputs)
        self.train(was_training)
        return output

    def disable_autocast(self) -> AbstractContextManager:
        return torch.autocast(self.device.type, enabled=False)

    def autocast_matmuls(self) -> AbstractContextManager:
        """Run the block's products in `matmul_dtype`, in training only."""
        is_enabled = self.training and self.matmul_dtype is not None
        return torch.autocast(self.device.type, torch.bfloat16, enabled=is_enabled)

    def configure_optimizers(self) -> Any:
        optimizer = self.build_optimizer(self.parameters())
        return self.attach_scheduler(optimizer)

    def build_optimizer(self, parameters: Any, **defaults: Any) -> Optimizer:
        """`defaults` apply only where the optimizer accepts them and has no value bound."""
        # Lightning cannot clip a fused optimizer's gradients under mixed precision, and fused SGD
        # fails on parameters that get their first gradient in a later phase.
        if getattr(self.optimizer_factory, "func", self.optimizer_factory) in (Adam, AdamW):
            defaults.setdefault("fused", not self.trainer.gradient_clip_val)
        if "lr" in getattr(self.optimizer_factory, "keywords", {}):
            raise SettingError("The optimizer's own lr has no effect. Pass lr to the module.")
        arguments = {"lr": self.hparams.get("lr", self.config.lr)}  # which Lightning's Tuner sets
        if weight_decay := getattr(self.config, "weight_decay", None):
            arguments["weight_decay"] = weight_decay
        elif weight_decay == 0:
            defaults["weight_decay"] = 0
        defaults = _select_unbound(self.optimizer_factory, defaults)
        return self.optimizer_factory(parameters, **defaults, **arguments)

    def build_scheduler(self, optimizer: Optimizer, total_epochs: int) -> Any:
        if self.scheduler_factory is None:
            return None
        defaults = _select_unbound(self.scheduler_factory, {"T_max": total_epochs})
        return self.scheduler_factory(optimizer, **defaults)

    def attach_scheduler(self, optimizer: Optimizer) -> Any:
        if (scheduler := self.build_scheduler(optimizer, self.total_epochs)) is None:
            return optimizer
        config = {"scheduler": scheduler, "monitor": "train/loss"}
        return {"optimizer": optimizer, "lr_scheduler": config}


def _select_unbound(factory: Callable, defaults: dict[str, Any]) -> dict[str, Any]:
    unbound = set(inspect.signature(getattr(factory, "func", factory)).parameters)
    unbound -= getattr(factory, "keywords", {}).keys()  # those of a partial
    return {name: value for name, value in defaults.items() if name in unbound}
