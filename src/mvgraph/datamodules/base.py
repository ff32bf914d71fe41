"""The base DataModule: the split, the loaders, and the batches that they yield."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from mvgraph.config.base import ScalingConfig
from mvgraph.config.rules import SEED, validate_value
from mvgraph.data.container import UNLABELLED, MultiViewData
from mvgraph.data.matrices import Matrix
from mvgraph.data.splits import Split, SplitRule
from mvgraph.errors import DataError
from mvgraph.graphs.features import Features
from mvgraph.graphs.preparation import PreparedData, get_source_widths
from mvgraph.io.cache import Cache

CPU = torch.device("cpu")
TRUE_PRECISIONS = {"64-true": torch.float64, "bf16-true": torch.bfloat16, "16-true": torch.float16}


@dataclass
class DataInfo:
    """The sizes that a module needs to build its layers. It is stored in checkpoints."""

    n_samples: int
    n_classes: int
    widths: list[int]  # of each input: a view, a branch or a channel
    batch_size: int
    seed: int
    n_graphs: int = 0
    n_edges: int = 0
    branch_kinds: list[str] = field(default_factory=list)
    is_centered: bool = False  # whether any view has zero mean

    @property
    def steps_per_epoch(self) -> int:
        return self.n_samples // self.batch_size


class Batch:
    """The inputs of some samples, and the labels that this stage may use.

    It is not a dataclass, since Lightning would copy one at every step.

    Attributes
    ----------
    inputs
        What the DataModule's `build_inputs` returns, or some rows of it.
    labels : Tensor of shape (n_rows,)
        Class codes, with -1 for every sample outside this stage's part of the split.
    rows : Tensor of shape (n_rows,)
        The samples' indices in the data.
    """

    def __init__(self, inputs: Any, labels: Tensor, rows: Tensor) -> None:
        self.inputs, self.labels, self.rows = inputs, labels, rows

    @cached_property
    def labeled(self) -> Tensor:
        """The indices, within the batch, of the rows that have a label."""
        return (self.labels != UNLABELLED).nonzero()[:, 0]

    @cached_property
    def unlabeled(self) -> Tensor:
        return (self.labels == UNLABELLED).nonzero()[:, 0]

    @cached_property
    def targets(self) -> Tensor:
        """The labels of the rows in `labeled`."""
        return self.labels[self.labeled]


class NewSampleTransform(Protocol):
    """Builds a module's inputs for new samples, which are the last rows of those inputs."""

    def __call__(self, features: Features, views: list[Matrix], links: list[Matrix | None]) -> Any:
        """`views` are scaled, and `links` are edges to the training samples in each graph."""


class MultiViewDataModule(LightningDataModule):
    """Base class of the DataModules. A subclass defines `prepare_inputs` and `build_inputs`.

    Learning is transductive: every loader yields all samples, and only the labels differ.

    Parameters
    ----------
    data : MultiViewData
    label_ratio, val_ratio, stratify
        How the labels are split. By default all of them are used for training.
    parts : array of str, of shape (n_samples,), optional
        Each sample's part ("train", "val" or "test"), in place of a random split.
    seed : int
        Seeds the split, and any k-means in the module.
    cache : Cache, optional
        Shares scaled views and graphs between DataModules.
    **parameters
        The fields of `config_class`.
    """

    config_class: ClassVar[type[ScalingConfig]] = ScalingConfig
    uses_labels = True  # False moves the training labels to the test part, for clustering

    def __init__(
        self,
        data: MultiViewData,
        *,
        label_ratio: float | None = SplitRule.label_ratio,
        val_ratio: float = SplitRule.val_ratio,
        stratify: bool = SplitRule.stratify,
        parts: np.ndarray | None = None,
        seed: int = 0,
        cache: Cache | None = None,
        **parameters: Any,
    ) -> None:
        super().__init__()
        if not isinstance(data, MultiViewData):
            raise DataError(
                f"data must be a MultiViewData, got {type(data).__name__}. Use mvgraph.load(path) "
                "or mvgraph.MultiViewData(views, labels=labels)."
            )
        validate_value("seed", seed, SEED)
        self.data, self.seed, self.cache = data, int(seed), cache or Cache()
        self.config = self.config_class.from_parameters(**parameters)
        self.config.validate_against(data)
        self.split_rule = SplitRule.from_parameters(
            label_ratio=label_ratio, val_ratio=val_ratio, stratify=stratify, parts=parts
        )
        plain = (
            self.split_rule.get_parameters() | self.config.get_parameters() | {"seed": self.seed}
        )
        self.save_hyperparameters(plain, ignore=["data", "parts", "cache"], logger=False)
        self._inputs: dict[tuple[torch.device, torch.dtype], Any] = {}

    def prepare_inputs(self) -> None:
        """Compute the graphs and arrays from `self.prepared`, and update `self.info`."""

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> Any:
        """Return the module's inputs for all samples, as tensors."""
        raise NotImplementedError

    def build_new_sample_transform(self) -> NewSampleTransform:
        """Needed only by a module that is inductive."""
        raise NotImplementedError

    def estimate_info(self) -> DataInfo:
        """Approximate `info` without building anything, to estimate memory."""
        data = self.data
        batch_size = int(min(getattr(self.config, "batch_size", len(data)), len(data)))
        return DataInfo(
            len(data), len(data.classes), get_source_widths(data), batch_size, self.seed
        )

    def estimate_peak_memory(self) -> float:
        """The bytes of the graphs and inputs, besides the data and its scaled views."""
        return 0

    @cached_property
    def split(self) -> Split:
        split = self.split_rule(self.data, self.seed)
        if self.uses_labels:
            return split
        return Split(np.zeros_like(split.train), split.val, split.train | split.test)

    @property
    def train_labels(self) -> np.ndarray:
        """The only labels that graphs and training may use, with -1 for every other sample."""
        return self.split.mask_labels(self.data)

    def setup(self, stage: str | None = None) -> None:
        if hasattr(self, "info"):
            return
        device_type = "cuda" if self._get_device().type == "cuda" else "cpu"
        self.prepared = PreparedData(self.data, self.config.scaling, self.cache, device_type)
        self.info = self.estimate_info()
        self.info.is_centered = any(scaler.is_centered for scaler in self.prepared.features.scalers)
        self.prepare_inputs()

    def get_inputs(self) -> Any:
        """The inputs of all samples, moved to the trainer's device once."""
        precision = self.trainer.precision if self.trainer else ""
        key = self._get_device(), TRUE_PRECISIONS.get(precision, torch.float32)
        if key not in self._inputs:
            with torch.inference_mode(False):  # a later fit needs tensors that autograd can save
                self._inputs = {key: self.build_inputs(*key)}
        return self._inputs[key]

    def build_batch(self, part: str) -> Batch:
        """All samples, with the labels of `part`: "train", "val" or "test"."""
        labels = torch.as_tensor(self.split.mask_labels(self.data, part), device=self._get_device())
        return Batch(self.get_inputs(), labels, torch.arange(len(labels), device=labels.device))

    def train_dataloader(self) -> Iterable[Batch]:
        return _build_loader([self.build_batch("train")])

    def val_dataloader(self) -> DataLoader:
        return _build_loader([self.build_batch("val")] if self.split.val.any() else [])

    def test_dataloader(self) -> DataLoader:
        return _build_loader([self.build_batch("test")] if self.split.test.any() else [])

    def predict_dataloader(self) -> DataLoader:
        return _build_loader([self.build_batch("train")])

    def _get_device(self) -> torch.device:
        return self.trainer.strategy.root_device if self.trainer else CPU


class MiniBatchLoader:
    """Shuffled batches of equal size, sliced from a batch whose inputs are dense views.

    The last partial batch is dropped.
    """

    def __init__(self, batch: Batch, batch_size: int) -> None:
        self.batch, self.batch_size = batch, batch_size

    def __len__(self) -> int:
        return len(self.batch.rows) // self.batch_size

    def __iter__(self) -> Iterator[Batch]:
        order = torch.randperm(len(self.batch.rows)).to(self.batch.rows.device)
        for rows in order.split(self.batch_size)[: len(self)]:
            yield Batch([view[rows] for view in self.batch.inputs], self.batch.labels[rows], rows)


def _build_loader(batches: Any) -> DataLoader:
    # Without a generator of its own, a loader would draw from the one that dropout uses.
    return DataLoader(batches, batch_size=None, generator=torch.Generator())
