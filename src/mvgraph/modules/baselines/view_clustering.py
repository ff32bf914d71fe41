"""What the methods that cluster views with deep networks, in mini-batches, have in common."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mvgraph.datamodules.base import Batch, DataInfo
from mvgraph.modules.tasks import ClusteringModule
from mvgraph.nn.autoencoders import INFERENCE_ROWS
from mvgraph.nn.layers import build_mlp


class ViewClusteringModule(ClusteringModule):
    manages_precision = True

    @property
    def hidden_sizes(self) -> list[int]:
        return [int(size) for size in self.config.hidden_sizes]

    def estimate_peak_memory(self, info: DataInfo) -> float:
        layers = [[width, *self.hidden_sizes] for width in info.widths]
        n_weights = 2 * sum(n_in * n_out for widths in layers for n_in, n_out in pairwise(widths))
        n_rows = min(info.n_samples, 4 * info.batch_size + INFERENCE_ROWS)
        n_logits = (info.batch_size * len(layers)) ** 2
        n_codes = info.n_samples * len(layers) * self.hidden_sizes[-1]
        return 20 * (n_weights + n_logits) + 8 * (n_rows * sum(map(sum, layers)) + n_codes)

    def apply_network(self, network: nn.Module, values: Tensor) -> Tensor:
        with self.autocast_matmuls():
            blocks = [network(block) for block in values.split(INFERENCE_ROWS)]
        return torch.cat(blocks).to(values.dtype)


class AutoencoderModule(ViewClusteringModule):
    """An autoencoder for each view: pre-trained alone, then under `compute_main_losses`."""

    def build_network(self, info: DataInfo) -> None:
        layers = [[width, *self.hidden_sizes] for width in info.widths]
        self.encoders = nn.ModuleList(self.build_coder(widths) for widths in layers)
        self.decoders = nn.ModuleList(self.build_coder(widths[::-1]) for widths in layers)

    def build_coder(self, widths: list[int]) -> nn.Sequential:
        return build_mlp(widths)

    def encode(self, views: list[Tensor]) -> Tensor:
        """Return the codes Z, of shape (n_views, n_samples, width)."""
        return torch.stack([*map(self.apply_network, self.encoders, views)])

    def compute_reconstruction(self, codes: Tensor, views: list[Tensor]) -> dict[str, Tensor]:
        reconstructions = map(self.apply_network, self.decoders, codes)
        return {"reconstruction": torch.stack([*map(F.mse_loss, reconstructions, views)]).sum()}

    def compute_main_losses(self, codes: Tensor, views: list[Tensor]) -> dict[str, Tensor]:
        raise NotImplementedError

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        compute = self.compute_reconstruction if self.main_epoch < 0 else self.compute_main_losses
        return compute(self.encode(batch.inputs), batch.inputs)
