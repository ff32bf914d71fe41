"""MV-SupGCN's network: a graph network for each branch, and their soft vote."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from mvgraph.nn.classification_losses import soft_vote
from mvgraph.nn.graph_inputs import GraphInputs
from mvgraph.nn.graph_layers import BACKBONES, project, propagate_block_diagonal, propagate_shared
from mvgraph.nn.layers import dropout, tanh_

MAX_GROUP_ENTRIES = 2**20  # above this, a layer's values leave the cache and call overhead is minor
MAX_NARROW_WIDTH = 16


class BranchNetworks(nn.Module):
    """Eqs. (10) and (12): two layers on each branch's own graph, and one on the fused graph.

    The paper has no biases. On centered features every decision boundary would then pass through
    the mean, and so through the middle of a large class.

    On small data call overhead dominates, so branches of equal width run as one group.
    """

    def __init__(
        self, widths: list[list[int]], backbone: str, dropout_rate: float, has_bias: bool
    ) -> None:
        super().__init__()
        self.widths, self.backbone, self.dropout_rate = widths, BACKBONES[backbone], dropout_rate
        self.branches: Any = nn.ModuleList(
            nn.ModuleList(self.backbone(*shape) for shape in pairwise(sizes)) for sizes in widths
        )
        self.biases = nn.ParameterList(torch.zeros(sizes[1]) for sizes in widths if has_bias)
        for index, bias in enumerate(self.biases):
            # Glorot weights keep tanh linear on a narrow view, which then cannot learn XOR.
            if widths[index][0] <= MAX_NARROW_WIDTH:
                layers: Any = self.branches[index]
                nn.init.normal_(layers[0].weight)
                nn.init.uniform_(bias, -1, 1)

    def group_branches(self, n_samples: int) -> list[tuple[int, ...]]:
        """The indices of the branches that run together."""
        by_widths = defaultdict(list)
        for index, sizes in enumerate(self.widths):
            by_widths[tuple(sizes[1:])].append(index)
        groups = []
        for widths, members in by_widths.items():
            size = max(1, MAX_GROUP_ENTRIES // (n_samples * max(widths)))
            groups += [tuple(members[i : i + size]) for i in range(0, len(members), size)]
        return groups

    def forward(self, inputs: GraphInputs) -> tuple[Tensor, list[Tensor]]:
        """Return log Z of Eq. (13), and per group an embedding of shape (n_branches, n, width)."""
        rate, n_samples = self.dropout_rate * self.training, inputs.fused.shape[0]
        votes, embeddings = [], []
        for group in self.group_branches(n_samples):
            first, second, last = zip(*(self.branches[index] for index in group), strict=True)
            graphs, shape = inputs.get_block_diagonal(group), (len(group), n_samples, -1)
            features = [inputs.features[index] for index in group]
            hidden = propagate_block_diagonal(first, graphs, features)
            if self.biases:
                biases = torch.stack([self.biases[index] for index in group])
                hidden = hidden.view(shape) + biases[:, None]
            hidden = dropout(tanh_(hidden), rate).view(shape)
            embeddings.append(tanh_(propagate_block_diagonal(second, graphs, hidden)).view(shape))
            votes.append(project(last, dropout(embeddings[-1], rate)))
        logits = propagate_shared(self.backbone, inputs.fused, torch.cat(votes))
        return soft_vote(logits), embeddings
