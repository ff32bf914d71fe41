"""The view attention and the losses of GMVC, numbered as in its paper."""

import torch
import torch.nn.functional as F
from torch import Tensor

EXCLUDED = -1e9  # finite, so that a row with nothing left in it has a gradient of 0, not NaN


def view_attention(features: Tensor) -> Tensor:
    """Eq. (13): a weight for each view, from features of shape (n_views, n_samples, width).

    The attention has no parameters. Those of the authors' release get no gradient, and tie the
    model to one batch size.
    """
    means = features.mean(dim=2)
    return (means @ means.T / means.shape[1] ** 0.5).mean(dim=1).softmax(dim=0)


def graph_guided_loss(features: Tensor, neighbors: Tensor, gamma: float, tau: float) -> Tensor:
    """Eqs. (15) to (17), GGC: a mean over anchors, summed over the pairs of views.

    Parameters
    ----------
    features : Tensor of shape (n_views, n_samples, width)
        Rows of unit length.
    neighbours : Boolean tensor of shape (n_samples, n_samples)
        Row i marks N(i). With none marked, this is the ordinary contrastive loss.
    """
    n_views, n_samples, _ = features.shape
    # Indices: the anchor's view m, the other view n, the anchor i, the other sample j.
    logits = torch.einsum("mid,njd->mnij", features / tau, features)
    itself = torch.eye(n_samples, dtype=torch.bool, device=features.device)
    negatives = logits.masked_fill(neighbors | itself, EXCLUDED).logsumexp(dim=3)
    partners = torch.einsum("mid,nid->mni", features / tau, features)
    near = torch.einsum("mid,nid->mni", features / tau, neighbors.to(features.dtype) @ features)

    def own_view(values: Tensor) -> Tensor:
        return values.diagonal().T[:, None]

    positives = partners + gamma * (own_view(near) + near)
    losses = F.softplus(torch.logaddexp(own_view(negatives), negatives) - positives).mean(dim=2)
    return losses[~torch.eye(n_views, dtype=torch.bool, device=features.device)].sum() / 2


def contrastive_loss(features: Tensor, tau: float) -> Tensor:
    """The ordinary contrastive loss (Chen et al., 2020), summed over the pairs of views."""
    no_neighbours = features.new_zeros(features.shape[1], features.shape[1], dtype=torch.bool)
    return graph_guided_loss(features, no_neighbours, 0, tau)


def soft_assignments(points: Tensor, centers: Tensor) -> Tensor:
    """Q: Student's t kernel around each centre (Xie et al., 2016, Eq. 1)."""
    lengths = points.square().sum(dim=1, keepdim=True) + centers.square().sum(dim=1)
    nearness = 1 / (1 + torch.addmm(lengths, points, centers.T, alpha=-2).clamp(min=0))
    return nearness / nearness.sum(dim=1, keepdim=True)


def sharpen_assignments(assignments: Tensor) -> Tensor:
    """Eq. (18): P from Q, both of shape (..., n_samples, n_clusters)."""
    weights = assignments.square() / assignments.sum(dim=-2, keepdim=True).clamp(min=1e-12)
    return weights / weights.sum(dim=-1, keepdim=True)


def cluster_guided_loss(assignments: Tensor, fractions: Tensor | float, tau: float) -> Tensor:
    """Eqs. (19) to (21), CGC, summed over the pairs of views.

    Parameters
    ----------
    assignments : Tensor of shape (n_views, n_samples, n_clusters)
    fractions : Tensor of shape (n_clusters,)
        The cluster sizes that the regulariser pulls towards. Equal fractions give the paper's.
    """
    contrast = contrastive_loss(F.normalize(assignments.mT, dim=2), tau)
    return contrast + size_penalty(assignments, fractions)


def size_penalty(assignments: Tensor, fractions: Tensor | float) -> Tensor:
    """CGC's regulariser: how far each view's cluster sizes are from `fractions`, once a pair."""
    sizes = assignments.mean(dim=1).clamp(min=1e-12)
    return (len(assignments) - 1) * (sizes * (sizes / fractions).log()).sum()
