"""CPSPAN on complete data: autoencoders with lightly aligned codes, then k-means.

Jin et al., "Deep incomplete multi-view clustering with cross-view partial sample and prototype
alignment", CVPR 2023.
"""

from itertools import combinations

import torch
from torch import Tensor

from mvgraph.config.baselines import CPSPANConfig
from mvgraph.data.output import Output
from mvgraph.modules.baselines.view_clustering import AutoencoderModule
from mvgraph.nn.layers import unit_rows


def alignment_loss(first: Tensor, second: Tensor) -> Tensor:
    """Align two views' codes by sample, and by column, the release's stand-in for prototypes."""
    by_sample = (unit_rows(first) * unit_rows(second)).sum(dim=1)
    by_column = unit_rows(first.T) @ unit_rows(second.T).T
    return (1 - by_sample).square().mean() + (1 - by_column).square().mean()


class CPSPANModule(AutoencoderModule):
    config_class = CPSPANConfig

    def on_train_epoch_start(self) -> None:
        """Each phase has its own learning rate, and the second resets the optimizer's state."""
        optimizer = self.trainer.optimizers[0]
        if self.scheduler_factory is None or 0 in (self.current_epoch, self.main_epoch):
            lr = self.config.pretrain_lr if self.main_epoch < 0 else self.config.lr
            optimizer.param_groups[0]["lr"] = lr
        if self.main_epoch == 0:
            optimizer.state.clear()

    def compute_main_losses(self, codes: Tensor, views: list[Tensor]) -> dict[str, Tensor]:
        errors = torch.stack([alignment_loss(*pair) for pair in combinations(codes, 2)])
        terms = self.compute_reconstruction(codes, views)
        return terms | {"alignment": self.config.alignment_weight * errors.sum()}

    def compute_output(self, inputs: list[Tensor]) -> Output:
        return self.cluster_by_kmeans(torch.cat([*self.encode(inputs)], dim=1))
