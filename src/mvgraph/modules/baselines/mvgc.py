"""MVGC: two graph encoders share a self-expression matrix, which is clustered spectrally.

Xia et al., multi-view graph embedding clustering network, Neural Networks, 2022.

The release is tied to one file with two feature sets. Here the second set is the Euler transform
of the first, and both encoders use the union of the graphs.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from mvgraph.config.baselines import MVGCConfig
from mvgraph.data.matrices import Matrix, join, reciprocal, squared_norms
from mvgraph.data.output import Output
from mvgraph.datamodules.attributed import LinkInputs
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.graphs.adjacency import graph_filter
from mvgraph.modules.baselines.o2mac import Encoder
from mvgraph.modules.baselines.vgae import VGAEDataModule
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.kmeans import match_clusters, to_finite_array
from mvgraph.nn.layers import build_mlp
from mvgraph.nn.links import LinkLoss
from mvgraph.nn.sparse import as_operand

EULER_FREQUENCY = 1.1 * np.pi
LABEL_INTERVAL = 5  # epochs
CENTER_RATE = 0.5
KEPT_MASS = 0.38  # of each column of the coefficients
RANK_PER_CLUSTER = 10
AFFINITY_POWER = 3.5
INITIAL_WEIGHTS = {
    "reconstruction": 1e-3,
    "self_expression": 300,
    "consistency": 0.1,
    "sparsity": 100,
}
MAIN_WEIGHTS = {
    "reconstruction": 1e-3,
    "self_expression": 10,
    "consistency": 1e-4,
    "cross_cluster": 8,
    "cross_entropy": 10,
    "center": 8,
    "sparsity": 10,
}


def apply_euler_transform(attributes: Matrix) -> Matrix:
    """[cos(a x) - 1, sin(a x)] / sqrt(2), for x scaled to [-1, 1]. The shift keeps zeros zero."""
    angles = attributes * np.float32(EULER_FREQUENCY / (abs(attributes).max() or 1))
    if sp.issparse(angles):
        return join([-2 * (angles / 2).sin().power(2), angles.sin()]) / 2**0.5  # type: ignore[union-attr]
    return join([np.cos(angles) - 1, np.sin(angles)]) / 2**0.5


def _compute_rms(matrix: Matrix) -> float:
    return float(squared_norms(matrix).mean() / matrix.shape[1]) ** 0.5


def embed_coefficients(coefficients: np.ndarray, n_clusters: int) -> np.ndarray:
    """The spectral embedding of the low-rank affinity of a self-expression matrix."""
    order = np.argsort(-abs(coefficients), axis=0, kind="stable")
    ranked = np.take_along_axis(coefficients, order, axis=0)
    is_kept = abs(ranked).cumsum(axis=0) - abs(ranked) <= KEPT_MASS * abs(ranked).sum(axis=0)
    kept = np.empty_like(coefficients)
    np.put_along_axis(kept, order, ranked * is_kept, axis=0)
    n_samples = len(kept)
    rank = min(RANK_PER_CLUSTER * n_clusters + 1, n_samples)
    left, values, _ = randomized_svd((kept + kept.T) / 2, rank, random_state=0)
    points = normalize(left * np.sqrt(values))
    affinity = (points @ points.T).clip(min=0) ** AFFINITY_POWER
    scale = np.sqrt(reciprocal(affinity.sum(axis=1)))
    leading = n_samples - n_clusters, n_samples - 1
    return normalize(
        scipy.linalg.eigh(scale[:, None] * affinity * scale, subset_by_index=leading)[1]
    )


class MVGCInputs(NamedTuple):
    branches: list[LinkInputs]  # of the attributes, and of their Euler transform
    link_loss: LinkLoss


class MVGCDataModule(VGAEDataModule):
    n_dense_copies = 2

    def build_inputs(self, device: torch.device, dtype: torch.dtype) -> MVGCInputs:
        first, attributes = super().build_inputs(device, dtype), self.attributed.attributes
        feature_sets = [attributes, apply_euler_transform(attributes)]
        # The losses are sums whose weights need entries of about size 1.
        scaled = [one * np.float32(1 / (_compute_rms(one) or 1)) for one in feature_sets]
        weight = first.link_losses[0].positive_weight
        link_loss = LinkLoss(graph_filter(self.graphs[0], beta=1.0), device, weight)
        branches = [first._replace(attributes=as_operand(one, device, dtype)) for one in scaled]
        return MVGCInputs(branches, link_loss)


class MVGCModule(ClusteringModule):
    config_class = MVGCConfig
    datamodule_class = MVGCDataModule
    manages_precision = True

    pseudo_labels: Tensor
    centers: Tensor  # (branch, cluster, logit)

    def build_network(self, info: DataInfo) -> None:
        width, size, n_clusters = info.widths[0], self.config.hidden_size, self.n_clusters
        self.encoders = nn.ModuleList(
            Encoder(n_in, size, noise_std=0) for n_in in (width, 2 * width)
        )
        self.heads = nn.ModuleList(
            build_mlp([size, self.config.head_size, n_clusters]) for _ in self.encoders
        )
        self.coefficients = nn.Parameter(torch.full((info.n_samples, info.n_samples), 1e-4))
        self.register_buffer("pseudo_labels", torch.zeros(info.n_samples, dtype=torch.long))
        self.register_buffer("centers", torch.zeros(2, n_clusters, n_clusters))

    def estimate_peak_memory(self, info: DataInfo) -> float:
        size = self.config.hidden_size
        n_weights = size * (3 * sum(info.widths) + 2 * size + 2 * self.config.head_size)
        return 20 * n_weights + 80 * info.n_samples * (info.n_samples + size)

    def get_coefficients(self) -> Tensor:
        return self.coefficients.clone().fill_diagonal_(0)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        branches, link_loss = batch.inputs
        codes = torch.stack(
            [encoder(one, 0) for encoder, one in zip(self.encoders, branches, strict=True)]
        )
        coefficients = self.get_coefficients()
        expressed, magnitudes = coefficients @ codes, coefficients.abs()
        terms = {
            "reconstruction": sum(link_loss(one, one) for one in expressed) * link_loss.size / 2,
            "self_expression": (codes - expressed).square().sum() / 2,
            "consistency": (codes[0] - codes[1]).square().sum(),
        }
        if self.main_epoch < 0:
            terms["sparsity"] = magnitudes.sum()
            return {name: INITIAL_WEIGHTS[name] * value for name, value in terms.items()}

        if self.main_epoch % LABEL_INTERVAL == 0:
            clusters = self.compute_output(batch.inputs).probabilities.argmax(dim=1)
            self.pseudo_labels = match_clusters(clusters, self.pseudo_labels, self.n_clusters)
        labels = self.pseudo_labels
        logits = torch.stack([head(one) for head, one in zip(self.heads, codes, strict=True)])
        offsets = logits - self.centers[:, labels]
        terms |= {
            "cross_cluster": (magnitudes * (labels[:, None] != labels)).sum(),
            "cross_entropy": F.cross_entropy(logits.mT, labels.expand(2, -1), reduction="sum"),
            "center": offsets.square().sum() / 2,
            "sparsity": magnitudes.sum(dim=1).norm(),
        }
        members = F.one_hot(labels, self.n_clusters).T.to(offsets.dtype)
        self.centers += CENTER_RATE * members @ offsets.detach() / (1 + members.sum(dim=1))[:, None]
        return {name: MAIN_WEIGHTS[name] * value for name, value in terms.items()}

    def compute_output(self, inputs: MVGCInputs) -> Output:
        embedding = embed_coefficients(to_finite_array(self.get_coefficients()), self.n_clusters)
        return self.cluster_by_kmeans(self.coefficients.new_tensor(embedding))
