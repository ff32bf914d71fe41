"""MV-SupGCN: graph networks on two graphs per view, with contrastive losses and self-training."""

from itertools import chain, pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from mvgraph.config.mvsupgcn import MVSupGCNConfig
from mvgraph.data.container import UNLABELLED
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.mvsupgcn import MVSupGCNDataModule
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.branch_networks import BranchNetworks
from mvgraph.nn.classification_losses import (
    cross_entropy,
    self_contrastive_loss,
    supervised_contrastive_loss,
)
from mvgraph.nn.graph_inputs import GraphInputs
from mvgraph.nn.layers import unit_rows


class MVSupGCNModule(ClassifierModule):
    """Minimizes Eq. (22). `mvgraph.config.mvsupgcn.MVSupGCNConfig` has its parameters."""

    config_class = MVSupGCNConfig
    datamodule_class = MVSupGCNDataModule
    is_inductive = True
    manages_precision = True

    config: MVSupGCNConfig
    contrasted_branches: Tensor
    previous_probabilities: Tensor  # Z of the previous epoch, the source of pseudo-labels

    def build_network(self, info: DataInfo) -> None:
        widths = [self._get_layer_widths(width, info.n_classes) for width in info.widths]
        has_bias = self.config.bias and info.is_centered
        self.network = BranchNetworks(widths, self.config.backbone, self.config.dropout, has_bias)
        # SelfCon compares the views on their semi-supervised graphs or, without those, on kNN.
        kind = "semi" if "semi" in info.branch_kinds else "knn"
        order = chain(*self.network.group_branches(info.n_samples))
        indices = [index for index, branch in enumerate(order) if info.branch_kinds[branch] == kind]
        self.register_buffer("contrasted_branches", torch.tensor(indices), persistent=False)
        self.register_buffer("previous_probabilities", torch.zeros(info.n_samples, info.n_classes))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        layers = [self._get_layer_widths(width, info.n_classes) for width in info.widths]
        n_weights = sum(n_in * n_out for sizes in layers for n_in, n_out in pairwise(sizes))
        n_activations = info.n_samples * sum(sum(sizes[1:]) for sizes in layers)
        n_views = (len(info.widths) + 1) // 2
        n_contrasted = min(info.n_samples, self.config.contrast_samples or info.n_samples)
        return 20 * n_weights + 28 * n_activations + 2 * n_contrasted**2 * n_views * (n_views + 1)

    def forward(self, inputs: GraphInputs) -> tuple[Tensor, list[Tensor]]:
        return self.network(inputs)

    def compute_output(self, inputs: GraphInputs) -> Output:
        log_z, embeddings = self(inputs)
        return Output(log_z.exp(), unit_rows(torch.cat(embeddings)).mean(dim=0))

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        config = self.config
        log_z, embeddings = self(batch.inputs)
        pseudo_rows, pseudo_labels, pseudo_targets = self.select_pseudo_labels(batch)
        self.previous_probabilities = log_z.detach().exp()

        targets = F.one_hot(batch.targets, log_z.shape[1]).to(log_z.dtype)
        terms = {"cross_entropy": cross_entropy(log_z[batch.labeled], targets)}
        if config.pseudo_labels:
            terms["pseudo_cross_entropy"] = config.lambda1 * cross_entropy(
                log_z[pseudo_rows], pseudo_targets
            )
        if config.supcon:
            terms["supcon"] = self._compute_supcon(embeddings, batch.labeled, batch.targets)
        if config.supcon and config.pseudo_labels and config.lambda2:
            terms["pseudo_supcon"] = config.lambda2 * self._compute_supcon(
                embeddings, pseudo_rows, pseudo_labels
            )
        if config.selfcon:
            codes = torch.full_like(batch.labels, UNLABELLED)
            codes[pseudo_rows] = pseudo_labels
            rows, codes = self._subsample(batch.unlabeled, codes[batch.unlabeled])
            views = _gather_rows(embeddings, rows).index_select(0, self.contrasted_branches)
            terms["selfcon"] = self_contrastive_loss(
                unit_rows(views), codes, config.tau, self.matmul_dtype
            )
        if config.entropy_weight:
            unlabeled = log_z[batch.unlabeled]
            terms["entropy"] = config.entropy_weight * cross_entropy(unlabeled, unlabeled.exp())
        if config.loss_reduction == "sum":
            counts = self._count_summands(batch, pseudo_labels)
            return {name: counts[name] * mean for name, mean in terms.items()}
        return terms

    def select_pseudo_labels(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The previous epoch's most confident unlabeled rows, their labels and their targets."""
        config, previous = self.config, self.previous_probabilities
        warmup = min(1, self.current_epoch / (config.pseudo_warmup + 1))
        fraction = config.pseudo_labels * config.pseudo_ratio * warmup
        if config.pseudo_min_fit:
            accuracy = (previous[batch.labeled].argmax(dim=1) == batch.targets).sum().item()
            fraction *= accuracy / len(batch.targets) >= config.pseudo_min_fit
        probabilities = previous[batch.unlabeled]
        confidence, labels = probabilities.max(dim=1)
        order = confidence.argsort(descending=True, stable=True)
        if config.pseudo_per_class:
            members = F.one_hot(labels[order], probabilities.shape[1])
            is_within_quota = members.cumsum(dim=0) <= (fraction * members.sum(dim=0)).ceil()
            top = order[(is_within_quota * members).any(dim=1)]
        else:
            top = order[: round(fraction * len(order))]
        one_hot = F.one_hot(labels[top], probabilities.shape[1])
        targets = probabilities[top] if config.soft_targets else one_hot
        return batch.unlabeled[top], labels[top], targets

    def _count_summands(self, batch: Batch, pseudo_labels: Tensor) -> dict[str, Any]:
        """What turns each term's mean into the paper's sum."""

        def count_anchors(labels: Tensor) -> Tensor:
            return len(self.info.widths) * (labels.bincount()[labels] > 1).sum()

        return {
            "cross_entropy": len(batch.labeled),
            "pseudo_cross_entropy": len(pseudo_labels),
            "supcon": count_anchors(batch.targets),
            "pseudo_supcon": count_anchors(pseudo_labels),
            "selfcon": len(batch.unlabeled),
            "entropy": len(batch.unlabeled),
        }

    def _compute_supcon(self, embeddings: list[Tensor], rows: Tensor, labels: Tensor) -> Tensor:
        rows, labels = self._subsample(rows, labels)
        anchors = unit_rows(_gather_rows(embeddings, rows))
        return supervised_contrastive_loss(anchors, labels, self.config.tau, self.matmul_dtype)

    def _subsample(self, rows: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Cap the samples in a contrastive loss, whose cost is quadratic, with a fresh draw."""
        if len(rows) <= (self.config.contrast_samples or len(rows)):
            return rows, labels
        drawn = torch.randperm(len(rows), device=rows.device)[: self.config.contrast_samples]
        return rows[drawn], labels[drawn]

    def _get_layer_widths(self, n_features: int, n_classes: int) -> list[int]:
        first, second = self.config.hidden_sizes
        if first is None and self.config.reduction:
            first = max(1, int(n_features / self.config.reduction))
        first = first or min(max(n_features // 4, 64), 128)
        return [n_features, int(first), int(second or 0), n_classes]


def _gather_rows(embeddings: list[Tensor], rows: Tensor) -> Tensor:
    """These rows of every branch's embedding. Concatenating whole embeddings is costly."""
    return torch.cat([group.index_select(1, rows) for group in embeddings])
