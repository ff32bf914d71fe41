"""GMVC's network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mvgraph.nn.layers import build_mlp, unit_rows

INFERENCE_ROWS = 4096  # per block, which bounds the activations of a pass over all samples


class Autoencoders(nn.Module):
    """An autoencoder for each view, and the two heads that the views share."""

    view_weights: Tensor

    def __init__(
        self, widths: list[int], hidden_sizes: Sequence[int], embedding_size: int, n_clusters: int
    ) -> None:
        super().__init__()
        hidden = [int(size) for size in hidden_sizes]
        self.encoders = nn.ModuleList(build_mlp([width, *hidden]) for width in widths)
        self.decoders = nn.ModuleList(build_mlp([*hidden[::-1], width]) for width in widths)
        self.feature_head = nn.Linear(hidden[-1], embedding_size)
        self.cluster_head = nn.Linear(hidden[-1], n_clusters)
        self.register_buffer("view_weights", torch.full((len(widths),), 1 / len(widths)))

    def encode(self, views: Sequence[Tensor]) -> Tensor:
        """Return the codes Z, of shape (n_views, n_samples, width)."""
        return torch.stack(
            [encoder(view) for encoder, view in zip(self.encoders, views, strict=True)]
        )

    def decode(self, codes: Tensor) -> list[Tensor]:
        return [decoder(code) for decoder, code in zip(self.decoders, codes, strict=True)]

    def apply_heads(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """Return each view's features H and log cluster probabilities log Q."""
        return unit_rows(self.feature_head(codes)), self.cluster_head(codes).log_softmax(dim=2)

    def fuse(self, features: Tensor) -> Tensor:
        """Eq. (12): the global feature."""
        return torch.einsum("v,vnd->nd", self.view_weights, features)

    def forward(self, views: list[Tensor]) -> tuple[Tensor, Tensor]:
        """H and log Q of any number of samples, computed in blocks."""
        blocks = zip(*(view.split(INFERENCE_ROWS) for view in views), strict=True)
        features, log_q = zip(*(self.apply_heads(self.encode(one)) for one in blocks), strict=True)
        return torch.cat(features, dim=1), torch.cat(log_q, dim=1)
