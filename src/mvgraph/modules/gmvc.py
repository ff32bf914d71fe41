"""GMVC: autoencoders on graph-filtered views, with graph- and cluster-guided contrastive losses."""

import math
from itertools import combinations, pairwise

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.preprocessing import normalize
from torch import Tensor

from mvgraph.config.gmvc import GMVCConfig
from mvgraph.data.output import Output
from mvgraph.data.projection import compute_principal_components
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.gmvc import GMVCDataModule
from mvgraph.graphs.kmeans import kmeans
from mvgraph.graphs.self_expression import find_global_neighbors
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.autoencoders import Autoencoders
from mvgraph.nn.clustering_losses import (
    cluster_guided_loss,
    graph_guided_loss,
    sharpen_assignments,
    soft_assignments,
    view_attention,
)
from mvgraph.nn.kmeans import compute_kmeans_centers

PLATEAU_WINDOW_STEPS = 10
PRETRAINING_TERMS = ("reconstruction", "guide")


class GMVCModule(ClusteringModule):
    """Pre-trains on Eq. (11), then minimizes Eq. (22). `max_epochs` counts both phases.

    `mvgraph.config.gmvc.GMVCConfig` has its parameters. With `start="kmeans"`, which the paper
    does not have, pre-training also fits the cluster head to a k-means clustering. Its cluster
    sizes then replace the equal ones in CGC's regularizer, which would split a large cluster.
    """

    config_class = GMVCConfig
    datamodule_class = GMVCDataModule
    is_inductive = True
    manages_precision = True
    main_phase_parameters = (
        *("epochs", "tau", "cluster_tau", "gamma", "n_neighbors", "ggc", "cgc", "sharpen"),
    )

    config: GMVCConfig
    initial_labels: Tensor
    cluster_fractions: Tensor
    pretraining_losses: Tensor  # (completed epochs, terms)
    centers: Tensor  # of k-means on the global feature, used where CGC is off

    def build_network(self, info: DataInfo) -> None:
        config, n_clusters = self.config, self.n_clusters
        self.network = Autoencoders(
            info.widths, config.hidden_sizes, config.embedding_size, n_clusters
        )
        self.register_buffer("cluster_fractions", torch.full((n_clusters,), 1 / n_clusters))
        self.register_buffer("initial_labels", torch.empty(0, dtype=torch.long))
        self.register_buffer("pretraining_losses", torch.empty(0, len(PRETRAINING_TERMS)))
        self.register_buffer("centers", torch.empty(0))
        self.register_load_state_dict_pre_hook(_resize_buffers)
        self._n_pretrain_epochs = int(config.pretrain_epochs)

    def estimate_peak_memory(self, info: DataInfo) -> float:
        layers = [pairwise([width, *self.config.hidden_sizes]) for width in info.widths]
        n_weights = 2 * sum(n_in * n_out for shapes in layers for n_in, n_out in shapes)
        return 20 * (n_weights + (info.batch_size * len(info.widths)) ** 2)

    @property
    def n_pretrain_epochs(self) -> int:
        return self._n_pretrain_epochs

    def on_train_start(self) -> None:
        self.logs_terms = True  # their epoch means decide when pre-training ends
        self._n_pretrain_epochs = self._find_end_of_pretraining()
        if self.config.start == "kmeans" and self.current_epoch == 0:
            self._initialize_clusters()
        super().on_train_start()

    def on_train_epoch_end(self) -> None:
        if self.main_epoch < 0:
            metrics = self.trainer.callback_metrics
            losses = [[float(metrics.get(f"train/{term}", 0)) for term in PRETRAINING_TERMS]]
            previous = self.pretraining_losses
            self.pretraining_losses = torch.cat([previous, previous.new_tensor(losses)])
            self._n_pretrain_epochs = self._find_end_of_pretraining()
        super().on_train_epoch_end()

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        config, network, is_pretraining = self.config, self.network, self.main_epoch < 0
        with self.autocast_matmuls():
            codes = network.encode(batch.inputs)
            reconstructions = network.decode(codes)
        errors = [
            F.mse_loss(reconstruction.to(view.dtype), view)
            for reconstruction, view in zip(reconstructions, batch.inputs, strict=True)
        ]
        terms = {"reconstruction": torch.stack(errors).sum()}
        if is_pretraining and config.start == "random":
            return terms
        features, log_q = network.apply_heads(codes.to(errors[0].dtype))
        if is_pretraining:
            targets = self.initial_labels[batch.rows].expand(len(log_q), -1)
            return terms | {"guide": F.nll_loss(log_q.mT, targets)}
        if config.ggc:
            network.view_weights = view_attention(features.detach())
            neighbors = find_global_neighbors(network.fuse(features.detach()), config.n_neighbors)
            terms["ggc"] = graph_guided_loss(features, neighbors, config.gamma, config.tau)
        if config.cgc:
            assignments = sharpen_assignments(log_q.exp()) if config.sharpen else log_q.exp()
            terms["cgc"] = cluster_guided_loss(
                assignments, self.cluster_fractions, config.cluster_tau
            )
        return terms

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        return self.network(inputs)

    def compute_output(self, inputs: list[Tensor]) -> Output:
        """Eq. (23): the mean of the views' cluster probabilities."""
        features, log_q = self(inputs)
        embedding = self.network.fuse(features)
        trainer = self._trainer  # None for new samples, which keep the centers
        # Scores in pre-training must not depend on `cgc`, since jobs share that phase.
        if self.config.cgc or (trainer and trainer.training and self.main_epoch < 0):
            return Output(log_q.exp().mean(dim=0), embedding)
        if trainer:
            self.centers = compute_kmeans_centers(embedding, self.n_clusters, self.info.seed)
        return Output(soft_assignments(embedding, self.centers), embedding)

    @torch.no_grad()
    def compute_diagnostics(self, inputs: list[Tensor]) -> dict[str, float]:
        """`view_agreement`: the fraction of samples that two views assign to the same cluster."""
        features, scores = self(inputs)
        if not self.config.cgc:
            scores = torch.stack([soft_assignments(view, self.centers) for view in features])
        by_view = scores.argmax(dim=2).cpu().numpy()
        return {"view_agreement": float(np.mean([a == b for a, b in combinations(by_view, 2)]))}

    def _initialize_clusters(self) -> None:
        n_components = self.config.start_components or max(2 * self.n_clusters, 16)
        points = compute_principal_components(self.datamodule.filtered, n_components)
        scalers = self.datamodule.prepared.features.scalers
        if all(scaler.sparse_ or scaler.has_unit_rows for scaler in scalers):
            points = normalize(points)  # such samples differ only in direction
        labels = kmeans(points, self.n_clusters, self.info.seed).labels_
        sizes = np.bincount(labels, minlength=self.n_clusters) + 1e-3
        self.initial_labels = self.initial_labels.new_tensor(labels)
        self.cluster_fractions.copy_(torch.from_numpy(sizes / sizes.sum()))

    def _find_end_of_pretraining(self) -> int:
        """The epoch at which every loss term reached a plateau or, until then, the maximum."""
        config, window = self.config, math.ceil(PLATEAU_WINDOW_STEPS / self.info.steps_per_epoch)
        if not config.pretrain_tolerance:
            return config.pretrain_epochs
        n_epochs = min(len(self.pretraining_losses), config.pretrain_epochs)
        losses = self.pretraining_losses[: n_epochs // window * window]
        means = losses.cpu().double().numpy().reshape(-1, window, 2).mean(axis=1)
        decreases = -np.diff(means, axis=0)
        threshold = config.pretrain_tolerance * np.maximum.accumulate(decreases)
        is_flat = (decreases <= threshold).all(axis=1)
        return int(is_flat.argmax() + 2) * window if is_flat.any() else config.pretrain_epochs


def _resize_buffers(
    module: GMVCModule, state: dict[str, Tensor], prefix: str, *details: object
) -> None:
    """These buffers start empty, so loading needs the stored shapes."""
    for name in ("initial_labels", "pretraining_losses", "centers"):
        setattr(module, name, module.get_buffer(name).new_empty(state[prefix + name].shape))
