"""Base modules for the two tasks, with their metrics."""

import math
import warnings
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor
from torchmetrics.functional import classification, clustering
from torchmetrics.functional.clustering.utils import calculate_contingency_matrix

from mvgraph.config.base import ClusteringTrainingConfig, Config
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, MultiViewDataModule
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.datamodules.views import MiniBatchViewsDataModule
from mvgraph.errors import DataError, ResultWarning
from mvgraph.evaluation.metrics import compute_matched_accuracy
from mvgraph.graphs.kmeans import compute_kmeans_probabilities
from mvgraph.modules.base import BaseModule
from mvgraph.nn.kmeans import to_finite_array

DEFAULT_STEPS = 200  # of mini-batch training, where `epochs` is None


class ClassifierModule(BaseModule):
    """Logs `acc`, macro `f1`, `precision` and `recall`, and the cross-entropy as `loss`."""

    task = "classification"
    datamodule_class: ClassVar[type[MultiViewDataModule]] = GraphDataModule

    def on_fit_start(self) -> None:
        if not self.datamodule.split.train.any():
            raise DataError(f"{type(self).__name__} needs training labels, and the data has none.")

    def compute_cross_entropy(self, logits: Tensor, batch: Batch) -> Tensor:
        """The mean over the labeled rows of `logits`, which has a row per sample."""
        return F.cross_entropy(logits[batch.labeled], batch.targets)

    def compute_metrics(self, probabilities: Tensor, targets: Tensor) -> dict[str, Any]:
        arguments = probabilities.argmax(dim=1), targets, probabilities.shape[1]
        return {
            "acc": classification.multiclass_accuracy(*arguments, "micro", validate_args=False),
            "f1": classification.multiclass_f1_score(*arguments, validate_args=False),
            "precision": classification.multiclass_precision(*arguments, validate_args=False),
            "recall": classification.multiclass_recall(*arguments, validate_args=False),
            "loss": F.nll_loss(probabilities.float().clamp(min=1e-30).log(), targets),
        }


class ClusteringModule(BaseModule):
    """Logs `acc` under the best matching of clusters to classes, `nmi` and `ari`."""

    task = "clustering"
    config_class: ClassVar[type[Config]] = ClusteringTrainingConfig
    datamodule_class: ClassVar[type[MultiViewDataModule]] = MiniBatchViewsDataModule

    @property
    def n_clusters(self) -> int:
        return int(getattr(self.config, "n_clusters", None) or self.info.n_classes)

    @property
    def n_pretrain_epochs(self) -> int:
        return getattr(self.config, "pretrain_epochs", 0)

    @property
    def n_main_epochs(self) -> int:
        if self.config.epochs is None:
            return math.ceil(DEFAULT_STEPS / self.info.steps_per_epoch)
        return self.config.epochs

    @property
    def planned_epochs(self) -> int:
        return self.n_pretrain_epochs + self.n_main_epochs

    @property
    def main_epoch(self) -> int:
        """The number of epochs completed after pre-training; negative during it."""
        return self.current_epoch - self.n_pretrain_epochs

    def on_train_end(self) -> None:
        if self.main_epoch <= 0 < self.n_main_epochs and not getattr(
            self.trainer, "fast_dev_run", False
        ):
            warnings.warn(
                f"Training stopped after {self.current_epoch} epochs, all of them pre-training. "
                "max_epochs counts every phase: raise it, or lower pretrain_epochs.",
                ResultWarning,
                stacklevel=1,
            )

    def cluster_by_kmeans(self, embedding: Tensor) -> Output:
        points = to_finite_array(embedding)
        probabilities = compute_kmeans_probabilities(points, self.n_clusters, self.info.seed)
        return Output(torch.as_tensor(probabilities, device=embedding.device), embedding)

    def compute_metrics(self, probabilities: Tensor, targets: Tensor) -> dict[str, Any]:
        pair = probabilities.argmax(dim=1).cpu(), targets.cpu()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse invariant checks")  # of torchmetrics' tensors
            return {
                "acc": compute_matched_accuracy(calculate_contingency_matrix(*pair).numpy()),
                "nmi": clustering.normalized_mutual_info_score(*pair),
                "ari": clustering.adjusted_rand_score(*pair),
            }
