"""Graph layers. Each projects the features, and then propagates the result over a graph.

Only the first step has parameters, so several layers can take the second together.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mvgraph.nn.layers import glorot
from mvgraph.nn.sparse import Operand, SparseMatrix


class GCNLayer(nn.Module):
    """G X W, for a filter G (Kipf and Welling, 2017)."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.weight = glorot(n_in, n_out)

    def projection(self) -> Tensor:
        return self.weight

    @staticmethod
    def propagate_messages(graph: SparseMatrix, projected: Tensor) -> Tensor:
        return graph @ projected

    def forward(self, graph: SparseMatrix, features: Operand) -> Tensor:
        return self.propagate_messages(graph, features @ self.projection())


class SAGELayer(GCNLayer):
    """GraphSAGE (Hamilton et al., 2017): a sample's own term, plus its neighbourhood's mean."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__(n_in, n_out)
        self.own_weight = glorot(n_in, n_out)

    def projection(self) -> Tensor:
        return torch.cat([self.own_weight, self.weight], dim=1)

    @staticmethod
    def propagate_messages(graph: SparseMatrix, projected: Tensor) -> Tensor:
        own, messages = projected.chunk(2, dim=1)
        return own + graph @ messages / (graph @ own.new_ones(len(own), 1)).clamp(min=1e-30)


class GATLayer(GCNLayer):
    """Graph attention with one head (Veličković et al., 2018), on top of the graph's weights."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__(n_in, n_out)
        self.attention = glorot(n_out, 2)

    def projection(self) -> Tensor:
        return torch.cat([self.weight, self.weight @ self.attention], dim=1)

    @staticmethod
    def propagate_messages(graph: SparseMatrix, projected: Tensor) -> Tensor:
        messages, as_receiver, as_sender = projected[:, :-2], projected[:, -2], projected[:, -1]
        starts, senders = graph.rows.starts.long(), graph.rows.columns.long()
        receivers = torch.repeat_interleave(starts.diff())
        scores = as_receiver.index_select(0, receivers) + as_sender.index_select(0, senders)
        scores = F.leaky_relu(scores, 0.2)
        peaks = torch.segment_reduce(scores.detach(), "max", offsets=starts)
        weights = (scores - peaks[receivers]).exp() * graph.rows.values
        totals = torch.segment_reduce(weights, "sum", offsets=starts)
        summed = F.embedding_bag(
            senders, messages.contiguous(), starts[:-1], mode="sum", per_sample_weights=weights
        )
        return summed / totals[:, None].clamp(min=1e-30)  # a node may have no edge


BACKBONES = {"gcn": GCNLayer, "sage": SAGELayer, "gat": GATLayer}


def project(layers: Sequence[GCNLayer], inputs: Tensor | Sequence[Operand]) -> Tensor:
    """Each layer's projection of its own input, in the shape (n_layers, n_samples, width)."""
    weights = [layer.projection() for layer in layers]
    if isinstance(inputs, Tensor):
        return inputs @ _stacked(weights)
    return _stacked([values @ weight for values, weight in zip(inputs, weights, strict=True)])


def propagate_block_diagonal(
    layers: Sequence[GCNLayer], graphs: SparseMatrix, inputs: Tensor | Sequence[Operand]
) -> Tensor:
    """Run layers of one width, whose graphs are the diagonal blocks of `graphs`.

    The result has each layer's rows in turn: the shape (n_layers * n_samples, width).
    """
    return layers[0].propagate_messages(graphs, project(layers, inputs).flatten(0, 1))


def propagate_shared(layer: type[GCNLayer], graph: SparseMatrix, projected: Tensor) -> Tensor:
    """Propagate many projections over a graph, giving the shape (n_samples, n_layers, width)."""
    if layer is not GCNLayer:
        return torch.stack([layer.propagate_messages(graph, values) for values in projected], dim=1)
    # One pass over the graph costs little more for all their columns than for a few.
    return (graph @ projected.transpose(0, 1).flatten(1)).unflatten(1, (len(projected), -1))


def _stacked(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors) if len(tensors) > 1 else tensors[0][None]  # spares a copy
