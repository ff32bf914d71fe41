"""ECMGD: diffusion by attention, among the samples of each view and among the views.

Lu et al., "Towards multi-view consistent graph diffusion", ACM Multimedia 2024.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mvgraph.config.baselines import ECMGDConfig
from mvgraph.data.output import Output
from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.datamodules.views import ViewsDataModule
from mvgraph.modules.tasks import ClassifierModule
from mvgraph.nn.layers import Affine
from mvgraph.nn.sparse import Operand

# Below this size of x, sigmoid(x) and 1/2 + x/4 differ by less than float32 can tell.
LINEAR_RANGE = 0.01


def sample_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """T (U / row sums of T), with T = sigmoid(Q K') and Q and K of Frobenius norm 1.

    That norm makes a typical entry of Q K' smaller than 1 / n, where the sigmoid is a line and T
    factorises. So the cost is linear, and quadratic only for the few rows that are out of range.
    """
    queries, keys = _normalize_matrix(queries), _normalize_matrix(keys)
    sizes = queries.detach().norm(dim=1) * keys.detach().norm(dim=1).max()
    nonlinear_rows = (sizes > LINEAR_RANGE).nonzero()[:, 0]
    exact_rows = (queries[nonlinear_rows] @ keys.T).sigmoid()

    def attend(columns: Tensor) -> Tensor:
        linear = torch.addmm(columns.sum(dim=0) / 2, queries, keys.T @ columns / 4)
        return (
            linear.index_copy(0, nonlinear_rows, exact_rows @ columns)
            if len(nonlinear_rows)
            else linear
        )

    return attend(values / attend(values.new_ones(len(values), 1)))


def view_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Mix the views, along the first axis, by a doubly stochastic matrix of their affinities."""
    affinity = (F.normalize(queries.flatten(1)) @ keys.flatten(1).T).sigmoid()
    mixing = (affinity.softmax(dim=0) + affinity.softmax(dim=1)) / 2
    for _ in range(10):
        mixing = mixing.relu()
        for dim in (1, 0):
            mixing = mixing - mixing.mean(dim=dim, keepdim=True) + 1 / len(mixing)
    return (mixing.T @ values.flatten(1)).view_as(values)


def _normalize_matrix(matrix: Tensor) -> Tensor:
    return matrix * matrix.square().sum().clamp(min=1e-24).rsqrt()


class Diffusion(nn.Module):
    def __init__(self, n_views: int, width: int) -> None:
        super().__init__()
        self.own = nn.ModuleList(
            nn.ModuleList(nn.Linear(width, width) for _ in "QKU") for _ in range(n_views)
        )
        self.shared = nn.ModuleList(nn.Linear(width, width) for _ in "QKU")

    def forward(self, hidden: Tensor, rate: Tensor) -> Tensor:
        within = [
            sample_attention(*(layer(view) for layer in layers.children()))
            for layers, view in zip(self.own, hidden, strict=True)
        ]
        across = view_attention(*(layer(hidden) for layer in self.shared))
        return (1 - 2 * rate) * hidden + rate * (torch.stack(within) + across)


class ECMGDModule(ClassifierModule):
    config_class = ECMGDConfig
    datamodule_class = ViewsDataModule
    manages_precision = True

    def build_network(self, info: DataInfo) -> None:
        width, n_views = self.config.hidden_size, len(info.widths)
        self.encoders = nn.ModuleList(Affine(n_in, width) for n_in in info.widths)
        self.layers = nn.ModuleList(Diffusion(n_views, width) for _ in range(self.config.n_layers))
        self.rate = nn.Parameter(torch.tensor(-3.0))
        self.head = nn.Linear(width, info.n_classes)

    def estimate_peak_memory(self, info: DataInfo) -> float:
        n_rows = sum(info.widths) + 6 * info.n_samples * self.config.n_layers * len(info.widths)
        return 20 * n_rows * self.config.hidden_size

    def forward(self, views: list[Operand]) -> Tensor:
        pairs = zip(self.encoders, views, strict=True)
        hidden = torch.stack([encoder(view) for encoder, view in pairs])
        for layer in self.layers:
            hidden = layer(hidden, self.rate.sigmoid())
        return hidden.sum(dim=0)

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"cross_entropy": self.compute_cross_entropy(self.head(self(batch.inputs)), batch)}

    def compute_output(self, inputs: list[Operand]) -> Output:
        embedding = self(inputs)
        return Output(self.head(embedding).softmax(dim=1), embedding)
