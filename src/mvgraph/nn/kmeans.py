"""k-means on tensors that change during training."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn

from mvgraph.graphs.kmeans import kmeans

RESTART_INTERVAL = 25  # epochs
LLOYD_STEPS = 3


def to_finite_array(points: Tensor) -> np.ndarray:
    """Replace NaN and infinities by 0, so that divergence is reported by the loss check."""
    return points.detach().float().nan_to_num(0, 0, 0).cpu().numpy()


def compute_kmeans_centers(points: Tensor, n_clusters: int, seed: int) -> Tensor:
    return points.new_tensor(kmeans(to_finite_array(points), n_clusters, seed).cluster_centers_)


def match_clusters(clusters: Tensor, reference: Tensor, n_clusters: int) -> Tensor:
    """Renumber `clusters` to agree with `reference` on as many samples as possible."""
    counts = (clusters * n_clusters + reference).bincount(minlength=n_clusters**2)
    _, numbers = linear_sum_assignment(counts.view(n_clusters, -1).cpu(), maximize=True)
    return clusters.new_tensor(numbers)[clusters]


class RunningKMeans(nn.Module):
    """k-means that continues from the previous centers, and restarts periodically.

    The baselines' releases restart in every epoch.
    """

    centers: Tensor

    def __init__(self, n_clusters: int, width: int, seed: int) -> None:
        super().__init__()
        self.seed = seed
        self.register_buffer("centers", torch.zeros(n_clusters, width))

    @torch.no_grad()
    def forward(self, points: Tensor, epoch: int) -> Tensor:
        """Update `centers`, and return each point's cluster. Epochs count from 0."""
        if epoch % RESTART_INTERVAL == 0:
            self.centers = compute_kmeans_centers(points, len(self.centers), self.seed)
        for _ in range(LLOYD_STEPS):
            clusters = torch.cdist(points, self.centers).argmin(dim=1)
            members = F.one_hot(clusters, len(self.centers)).T.to(points.dtype)
            sizes = members.sum(dim=1, keepdim=True)
            self.centers = torch.where(sizes > 0, members @ points / sizes, self.centers)
        return clusters
