"""GMVC's adaptive graph convolution (AGC), Eqs. (8) to (10) of its paper."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from mvgraph.data.matrices import Matrix, dense

Graph: TypeAlias = Matrix | Tensor  # a float64 tensor is multiplied on its own device
BLOCK_ENTRIES = 2**23
KEPT_ENTRIES = 2**24
DENSE_ABOVE = 0.05  # the share of entries from which a dense product is the faster
ROTATED_FROM = 3  # the order from which a QR of wide features costs less than it saves


class Walk:
    """S = D^-1 A + I as in the authors' release, or D^-1/2 A D^-1/2 as in their paper.

    An isolated sample gets a self-loop. `sender_degrees` are those of the columns' samples, where
    the rows are other samples.
    """

    def __init__(
        self, adjacency: Graph, is_symmetric: bool, sender_degrees: Tensor | None = None
    ) -> None:
        if not isinstance(adjacency, Tensor):
            adjacency = adjacency.astype(float, copy=False)
            if adjacency.size >= DENSE_ABOVE * np.prod(adjacency.shape):
                adjacency = torch.from_numpy(dense(adjacency))
        self.adjacency, degrees = adjacency, torch.as_tensor(adjacency.sum(1)).cpu()[:, None]
        self.isolated, self.is_symmetric = degrees == 0, is_symmetric
        self.degrees = degrees.masked_fill(self.isolated, 1)
        self.sender_degrees = self.degrees if sender_degrees is None else sender_degrees

    def step(self, own: Tensor, neighbors: Tensor) -> Tensor:
        """Apply S, given the values of the rows' samples and of the columns' samples."""
        if self.is_symmetric:
            summed = self._multiply(neighbors / self.sender_degrees.sqrt())
            return summed.div_(self.degrees.sqrt()).addcmul_(own, self.isolated.double())
        summed = self._multiply(neighbors)
        return summed.div_(self.degrees).addcmul_(own, 1.0 + self.isolated.double())

    def _multiply(self, values: Tensor) -> Tensor:
        if isinstance(self.adjacency, Tensor):
            return (self.adjacency @ values.to(self.adjacency.device)).cpu()
        return torch.from_numpy(self.adjacency @ values.numpy())


class Powers:
    """X, S X, ..., S^highest X: kept if they are small, and otherwise computed for each call."""

    def __init__(
        self, graph: Graph, features: Matrix, highest: int, is_symmetric: bool = False
    ) -> None:
        self.features, self.highest = features, highest
        walk = Walk(graph, is_symmetric)
        self.is_symmetric, self.degrees = is_symmetric, walk.degrees
        self._source: Walk | list[Tensor] = walk
        if (highest + 1) * np.prod(features.shape) <= KEPT_ENTRIES:
            self._source = list(self.of(slice(None)))

    def of(self, columns: slice) -> Iterator[Tensor]:
        if isinstance(self._source, list):
            yield from (power[:, columns] for power in self._source)
            return
        yield (power := _block(self.features, columns))
        for _ in range(self.highest):
            yield (power := self._source.step(power, power))


def adaptive_convolution(
    graph: Graph, features: Matrix, order: int, is_symmetric: bool = False
) -> np.ndarray:
    """Fit each sample's features from its rows of S X, ..., S^order X, and return the fit.

    Parameters
    ----------
    graph : matrix of shape (n_samples, n_samples)
    features : matrix of shape (n_samples, n_features)
    order : int
        The paper's K.
    """
    n_samples, n_features = features.shape
    axes, points = None, features
    if order >= ROTATED_FROM and n_features >= 2 * n_samples and not sp.issparse(graph):
        # Rotating the features changes no fit, and n samples span only n of many dimensions.
        axes, coordinates = torch.linalg.qr(_block(features, slice(None)).T)
        points = coordinates.T.numpy()
    powers = Powers(graph, points, order, is_symmetric)
    fitted = _fitted(
        lambda columns: islice(powers.of(columns), 1, None), points, order, features.shape
    )
    if axes is None:
        return fitted
    return (torch.from_numpy(fitted) @ axes.T).numpy().astype(features.dtype)


def outside_convolution(inside: Powers, links: Graph, features: Matrix) -> np.ndarray:
    """The same, of order `inside.highest + 1`, for samples that only receive messages.

    Parameters
    ----------
    links : matrix of shape (n_outside, n_samples)
    features : matrix of shape (n_outside, n_features)
    """
    walk = Walk(links, inside.is_symmetric, inside.degrees)

    def powers(columns: slice) -> Iterator[Tensor]:
        power = _block(features, columns)
        for messages in inside.of(columns):
            yield (power := walk.step(power, messages))

    return _fitted(powers, features, inside.highest + 1, (max(links.shape), features.shape[1]))


def _fitted(
    powers: Callable[[slice], Iterator[Tensor]], targets: Matrix, order: int, shape: tuple[int, ...]
) -> np.ndarray:
    """Each row's least-squares fit from its rows of `powers`, a block of columns at a time.

    The powers are nearly dependent, so it is solved by QR and a truncated SVD, in float64.
    `shape` is the most rows that a power involves, and the features' width before any rotation.
    """
    width = max(2 * order, BLOCK_ENTRIES // (shape[0] * (order + 1)))
    blocks = [slice(start, start + width) for start in range(0, targets.shape[1], width)]

    def system_of(columns: slice) -> Tensor:
        return torch.stack([*powers(columns), _block(targets, columns)], dim=1)

    # The last column is the target, so the triangle ends up holding both R and Q'x.
    triangle = torch.zeros(targets.shape[0], order + 1, order + 1, dtype=torch.float64)
    for columns in blocks:
        system = system_of(columns)
        triangle = torch.linalg.qr(torch.cat([triangle.mT, system], dim=2).mT, mode="r").R
    cutoff = np.finfo(float).eps * max(shape[1], order)
    weights = torch.linalg.lstsq(
        triangle[:, :-1, :-1], triangle[:, :-1, -1:], rcond=cutoff, driver="gelsd"
    ).solution

    fitted = np.empty(targets.shape, dtype=targets.dtype)
    for columns in reversed(blocks):  # the last block's system is still at hand
        system = system if columns is blocks[-1] else system_of(columns)
        fitted[:, columns] = (weights.mT @ system[:, :-1])[:, 0]
    return fitted


def _block(matrix: Matrix, columns: slice) -> Tensor:
    return torch.from_numpy(np.array(dense(matrix[:, columns]), dtype=float, order="C"))
