"""The losses of MV-SupGCN, numbered as in its paper.

Each is a mean over its anchors where the paper has a sum, so that the terms stay in balance on
data of any size. Embeddings must have unit length.
"""

import math
from itertools import combinations

import torch
import torch.nn.functional as F
from torch import Tensor

from mvgraph.nn.partition import log_partitions


def soft_vote(logits: Tensor) -> Tensor:
    """Eq. (13): log Z, from the branches' logits of shape (n_samples, n_branches, n_classes)."""
    votes = logits.permute(1, 2, 0).contiguous()  # samples last, since short rows are slow
    return (votes.log_softmax(dim=1).logsumexp(dim=0) - math.log(len(votes))).T.contiguous()


def cross_entropy(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """Eqs. (14) and (17). Both have shape (n_samples, n_classes); no samples give 0."""
    return -(targets * log_probabilities).sum() / max(len(targets), 1)


def supervised_contrastive_loss(
    embeddings: Tensor, labels: Tensor, tau: float, dtype: torch.dtype | None = None
) -> Tensor:
    """Eqs. (15) and (19). An anchor with no positive is left out of the mean.

    Parameters
    ----------
    embeddings : Tensor of shape (n_branches, n_samples, n_components)
    labels : Tensor of shape (n_samples,)
    """
    n_positives = labels.bincount() - 1
    is_anchor = n_positives[labels] > 0
    if not is_anchor.any():
        return embeddings.sum() * 0
    # Over a class, the products of all pairs add up to the squared length of the class's sum,
    # less each row's product with itself, which is a constant for unit rows.
    members = F.one_hot(labels).to(embeddings.dtype)
    own_products = torch.linalg.vector_norm(embeddings.detach(), dim=2).square() @ members
    pair_products = (members.T @ embeddings).square().sum(dim=2) - own_products
    attraction = (pair_products / n_positives.clamp(min=1)).sum() / tau
    repulsion, _ = log_partitions(embeddings, embeddings, tau, dtype)
    return ((repulsion * is_anchor).sum() - attraction) / (is_anchor.sum() * len(embeddings))


def self_contrastive_loss(
    embeddings: Tensor, pseudo_labels: Tensor, tau: float, dtype: torch.dtype | None = None
) -> Tensor:
    """Eq. (21), which with no pseudo-labels is Eq. (16). It is 0 for a single view.

    A sample's positives are those with its pseudo-label in the other view or, if it has none,
    itself alone. As in the paper, the denominator leaves the sample itself out.

    Parameters
    ----------
    embeddings : Tensor of shape (n_views, n_samples, n_components)
    pseudo_labels : Tensor of shape (n_samples,)
        -1 for a sample that has none.
    """
    if len(embeddings) < 2 or len(pseudo_labels) < 2:
        return embeddings.sum() * 0
    members = F.one_hot(pseudo_labels + 1).T.to(embeddings.dtype)
    alone, members = members[0], members[1:]
    members = members / members.sum(dim=1, keepdim=True).clamp(min=1).sqrt()
    attraction = (
        _pair_products(members @ embeddings).sum() + _pair_products(embeddings) @ alone
    ) / tau
    pairs = list(combinations(embeddings.split(1), 2))
    repulsion = torch.cat([part for pair in pairs for part in log_partitions(*pair, tau, dtype)])
    return repulsion.mean() - attraction / (len(pairs) * len(pseudo_labels))


def _pair_products(views: Tensor) -> Tensor:
    """For each row, its products between all pairs of views, summed. Views are the first axis."""
    return (views.sum(dim=0).square() - views.square().sum(dim=0)).sum(dim=1) / 2
