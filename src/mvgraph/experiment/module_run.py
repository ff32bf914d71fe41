"""One seed's training of a LightningModule, with the configured callbacks and logger."""

import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import LambdaCallback

from mvgraph.callbacks import (
    HistoryRecorder,
    PeriodicScoring,
    PretrainedEmbedding,
    PretrainingCheckpoint,
    ResumeCheckpoint,
)
from mvgraph.config.run import TrainerConfig
from mvgraph.data.container import MultiViewData
from mvgraph.errors import DamagedFileError, ResultWarning, SettingError
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.model_files import encode_for_checkpoint, find_model_file
from mvgraph.estimators.training import ModuleTraining
from mvgraph.estimators.validation import check_memory, get_device_type, validate_fit
from mvgraph.experiment.job import Job
from mvgraph.experiment.loggers import build_logger
from mvgraph.experiment.manifest import register_output
from mvgraph.experiment.method import build_factory
from mvgraph.experiment.outputs import select_plotted_rows
from mvgraph.io.migration import read_and_migrate


class ModuleRun:
    def __init__(self, job: Job, seed: int) -> None:
        self.job, self.seed, self.directory = job, seed, job.get_run_directory(seed)
        self.module = job.method.build_module()
        self.datamodule = job.method.build_datamodule(
            job.data, seed=seed, cache=job.cache, **vars(job.get_split_rule())
        )
        self.recorder = HistoryRecorder()
        self.pretrained = PretrainedEmbedding(job.input_order[select_plotted_rows(len(job.data))])
        self.checkpoint = ResumeCheckpoint(
            self.directory / "resume.ckpt",
            job.trainer.checkpoint_seconds,
            extras={
                "fingerprint": job.identity.fingerprint,
                "fingerprint_without_epochs": job.identity.fingerprints_without_epochs[-1][0],
            },
        )

    @property
    def history(self) -> list[dict[str, float]]:
        return self.recorder.rows

    def validate(self) -> None:
        job, module, datamodule = self.job, self.module, self.datamodule
        validate_fit(job.get_training_data(self.seed), job.method.task, self.seed, job.folds)
        module.config.validate_against(job.data)
        required = datamodule.estimate_peak_memory()
        required += module.estimate_peak_memory(datamodule.estimate_info())
        check_memory(job.data, datamodule.config.scaling, required, job.trainer.memory_gb)

        callbacks = self._build_callbacks()
        for monitor in (getattr(callback, "monitor", None) or "" for callback in callbacks):
            if monitor.startswith("test/"):
                raise SettingError(f"A callback monitors {monitor}, but test labels only score.")
            if monitor.startswith("val/") and not datamodule.split.val.any():
                remedy = "Set data.val_ratio" if datamodule.uses_labels else "Monitor train/loss"
                raise SettingError(
                    f"A callback monitors {monitor}, but there are no validation labels. {remedy}."
                )
        self._build_training(module, datamodule, callbacks)
        module = job.method.build_module()
        optimizer = module.optimizer_factory([torch.nn.Parameter(torch.zeros(1, 1))], lr=0.1)
        module.build_scheduler(optimizer, total_epochs=1)
        self._find_finished_checkpoint()

    def fit(self, wandb_run: Any = None) -> FittedModel:
        job = self.job
        checkpoint_path = self._find_own_checkpoint() or self._find_finished_checkpoint()
        register_output(self.checkpoint.path)
        callbacks = [PeriodicScoring(job.trainer.score_every), self.recorder]
        callbacks += [*self._build_callbacks(), self.checkpoint]
        callbacks.append(LambdaCallback(on_fit_start=self._check_factories_were_used))
        if self.module.main_phase_parameters:
            callbacks.append(self.pretrained)
        with ExitStack() as cache_lock:
            if checkpoint_path is None and (key := self._get_pretraining_key()):
                path = cache_lock.enter_context(job.cache.lock_entry(key))
                try:
                    read_and_migrate(path)
                except DamagedFileError:  # or absent: other jobs wait while this one pre-trains
                    callbacks.append(PretrainingCheckpoint(path, on_saved=cache_lock.close))
                else:
                    print(f"Reusing the cached pre-training of seed {self.seed}.")
                    checkpoint_path = path
                    cache_lock.close()
            logger = build_logger(job.config, self.directory, wandb_run)
            self.training = self._build_training(
                self.module, self.datamodule, callbacks, logger=logger
            )
            model = self.training.fit(checkpoint_path)
        if self._has_stopped_early():
            print(f"Seed {self.seed} stopped early, after epoch {len(self.history)}.")
        elif job.folds and job.method.task == "classification":
            self._save_checkpoint(self.checkpoint.path)  # the folds save none
        self.training.test()
        return model

    def fit_fold(self, data: MultiViewData) -> FittedModel:
        """Train on all of the labels in `data`, for as many epochs as the main run."""
        job = self.job
        datamodule = job.method.build_datamodule(data, seed=self.seed, cache=job.cache)
        limit = {"max_epochs": len(self.history)} if self._has_stopped_early() else {}
        return self._build_training(
            job.method.build_module(), datamodule, [], **limit, profiler=None
        ).fit()

    def save(self, model: FittedModel) -> None:
        self.checkpoint.extras |= encode_for_checkpoint(model)
        self._save_checkpoint(register_output(self.directory / "model.ckpt"))

    def get_figure_arrays(self) -> dict[str, Any]:
        """The entries of analysis.npz that describe the end of pre-training."""
        arrays = {"pretrain_epochs": getattr(self.module, "n_pretrain_epochs", 0)}
        if self.pretrained.embedding is not None:
            arrays["pretrained_embedding"] = self.pretrained.embedding.numpy()
        return arrays

    def _save_checkpoint(self, path: Path) -> None:
        with self.training.isolate():
            self.training.trainer.save_checkpoint(path)

    def _get_pretraining_key(self) -> tuple | None:
        """The cache key of all that pre-training depends on, if other jobs can share it."""
        job, ignored = self.job, {f"model.{name}" for name in self.module.main_phase_parameters}
        settings = {key: value for key, value in job.settings.items() if key not in ignored}
        # A user's class may change without notice, and a scheduler or a callback may depend on
        # the later phase.
        is_standard = "model._target_" not in settings and not any(
            key.startswith(
                ("scheduler.", "callbacks.", "datamodule.", "trainer.max_", "trainer.fast_")
            )
            for key in settings
        )
        if not (
            ignored and is_standard and job.cache.directory and self.module.config.pretrain_epochs
        ):
            return None
        device = get_device_type(job.trainer.accelerator)
        return (
            "pre-training",
            job.identity.named_data_hash,
            settings,
            self.seed,
            device,
            job.trainer.score_every,
        )

    def _check_factories_were_used(self, *details: object) -> None:
        for group in ("optimizer", "scheduler"):
            is_set = any(key.startswith(f"{group}.") for key in self.job.settings)
            if is_set and not getattr(self.module, f"{group}_factory").was_called:
                raise SettingError(
                    f"{group}= has no effect, since {type(self.module).__name__}."
                    f"configure_optimizers does not call self.build_{group}."
                )

    def _has_stopped_early(self) -> bool:
        return len(self.history) < self.module.total_epochs

    def _build_callbacks(self) -> list[Callback]:
        nodes = self.job.config["callbacks"] or {}
        callbacks = []
        for name, node in nodes.items():
            if node is not None and not isinstance(node, dict):
                raise SettingError(
                    f"callbacks.{name} must be a mapping with a _target_, got {node}."
                )
            if node:
                callbacks.append(build_factory(f"callbacks.{name}", node)())
        return callbacks

    def _build_training(
        self, module: Any, datamodule: Any, callbacks: list[Callback], **overrides: Any
    ) -> ModuleTraining:
        arguments = {"default_root_dir": self.directory}
        for name, value in self.job.config["trainer"].items():
            if name in ("callbacks", "logger"):
                raise SettingError(f"trainer.{name} has no effect. Use the group {name}=.")
            if name in ("limit_test_batches", "limit_predict_batches"):
                raise SettingError(f"trainer.{name} has no effect, since there is one such batch.")
            if name not in TrainerConfig.get_keys() and value is not None:
                is_node = isinstance(value, dict) and "_target_" in value
                arguments[name] = build_factory(f"trainer.{name}", value)() if is_node else value
        return ModuleTraining(
            module, datamodule, self.job.trainer, callbacks, **arguments | overrides
        )

    def _find_own_checkpoint(self) -> Path | None:
        """The checkpoint of this run, if it was interrupted."""
        path = self.checkpoint.path
        if not path.exists():
            return None
        try:
            checkpoint = read_and_migrate(path)
        except DamagedFileError:
            warnings.warn(f"{path} is damaged, so the run restarts.", ResultWarning, stacklevel=1)
            return None
        if "state_dict" not in checkpoint or not self.job.identity.includes(
            checkpoint["fingerprint"]
        ):
            return None
        n_epochs = len(checkpoint["callbacks"][self.recorder.state_key]["rows"])
        print(f"Resuming seed {self.seed} after epoch {n_epochs}.")
        return path

    def _find_finished_checkpoint(self) -> Path | None:
        """The checkpoint that `resume=` names."""
        job, resume = self.job, self.job.config["resume"]
        if resume is None:
            return None
        subdirectory = self.directory.relative_to(job.launch.directory)
        path = find_model_file(Path(resume).expanduser() / subdirectory)
        checkpoint = read_and_migrate(path)
        if not job.identity.can_continue(checkpoint.get("fingerprint_without_epochs")):
            raise SettingError(
                f"resume={resume} had other settings, seeds or data. Repeat its command, and "
                "change only model.epochs. A run with a scheduler cannot be extended."
            )
        return path if "state_dict" in checkpoint else None
