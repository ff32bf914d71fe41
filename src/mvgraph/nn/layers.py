"""Dropout, normalisations and plain layers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from mvgraph.nn.sparse import Operand


def glorot(n_in: int, n_out: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_in, n_out)))


def dropout(values: Tensor, rate: float) -> Tensor:
    """Dropout at `rate` rounded to a 256th.

    A random byte decides each entry, so one draw serves eight: many times faster on a CPU.
    """
    threshold = min(round(rate * 256), 255)
    if not threshold:
        return values
    words = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
    draws = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
    return values * draws.to(values.dtype).ge_(threshold).mul_(256 / (256 - threshold))


def tanh_(values: Tensor) -> Tensor:
    """tanh in place, as 2 sigmoid(2x) - 1, which can take under half the time on a CPU."""
    return _Tanh.apply(values)


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        ctx.mark_dirty(values)
        ctx.save_for_backward(values.mul_(2).sigmoid_().mul_(2).sub_(1))
        return values

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(gradient, *ctx.saved_tensors)


def unit_rows(values: Tensor) -> Tensor:
    """Scale each row to unit length. A row of zeros stays so, and passes no gradient back."""
    return _UnitRows.apply(values)


class _UnitRows(torch.autograd.Function):
    """`F.normalize` takes three times the passes over memory, and a zero row's gradient is 1e12."""

    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        lengths = torch.linalg.vector_norm(values, dim=-1, keepdim=True)
        scale = torch.where(lengths > 1e-12, lengths.reciprocal(), 0)
        unit = values * scale
        ctx.save_for_backward(unit, scale)
        return unit

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        unit, scale = ctx.saved_tensors
        buffer = gradient * unit
        along = buffer.sum(dim=-1, keepdim=True)
        return torch.addcmul(gradient, unit, along, value=-1, out=buffer).mul_(scale)


class Affine(nn.Module):
    """X W + b, for sparse X too. Both start uniform within 1 / sqrt(`fan`), by default `n_in`."""

    def __init__(self, n_in: int, n_out: int, fan: int | None = None) -> None:
        super().__init__()
        bound = (fan or n_in) ** -0.5
        self.weight = nn.Parameter(torch.empty(n_in, n_out).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(n_out).uniform_(-bound, bound))

    def forward(self, features: Operand) -> Tensor:
        return features @ self.weight + self.bias


class TwoLayerGCN(nn.Module):
    """Kipf and Welling's classifier, with the biases and the initial values of their release."""

    def __init__(self, n_in: int, n_hidden: int, n_out: int, rate: float) -> None:
        super().__init__()
        self.first, self.last = Affine(n_in, n_hidden, n_hidden), Affine(n_hidden, n_out, n_out)
        self.rate = rate

    def forward(self, graphs: Sequence[Any], features: Operand) -> Tensor:
        """Return the logits. `graphs` holds each layer's filter: anything that multiplies."""
        hidden = (graphs[0] @ (features @ self.first.weight) + self.first.bias).relu_()
        hidden = dropout(hidden, self.rate * self.training)
        return graphs[1] @ (hidden @ self.last.weight) + self.last.bias


def standardize_columns(values: Tensor) -> Tensor:
    """Give each column mean 0 and variance 1, as batch normalisation does."""
    centred = values - values.mean(dim=-2, keepdim=True)
    return centred * (centred.square().mean(dim=-2, keepdim=True) + 1e-5).rsqrt()


def build_mlp(widths: Sequence[int]) -> nn.Sequential:
    """Linear layers with ReLU between them, and none after the last."""
    layers: list[nn.Module] = []
    for n_in, n_out in pairwise(widths):
        layers += [nn.Linear(n_in, n_out), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])
