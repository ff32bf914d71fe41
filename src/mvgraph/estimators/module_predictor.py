"""Prediction of new samples by a trained module."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pytorch_lightning as pl
from torch import Tensor

from mvgraph.data.matrices import Matrix
from mvgraph.data.output import Output
from mvgraph.datamodules.base import MultiViewDataModule, NewSampleTransform
from mvgraph.errors import DamagedFileError
from mvgraph.graphs.features import Features
from mvgraph.modules import BaseModule


@dataclass(eq=False)
class ModulePredictor:
    """Holds a module as the entries of its Lightning checkpoint, and rebuilds it on the CPU."""

    module_class: type[BaseModule]
    hyper_parameters: dict[str, Any]
    data_info: dict[str, Any]
    state_dict: dict[str, Tensor]
    transform: NewSampleTransform

    @classmethod
    def from_module(cls, module: BaseModule, datamodule: MultiViewDataModule) -> Self:
        transform = datamodule.build_new_sample_transform()
        return cls(
            type(module),
            dict(module.hparams),
            vars(module.info),
            dict(module.state_dict()),
            transform,
        )

    def get_checkpoint(self) -> dict[str, Any]:
        """The entries that `load_from_checkpoint` needs."""
        return {
            "pytorch-lightning_version": pl.__version__,
            "hyper_parameters": self.hyper_parameters,
            "data_info": self.data_info,
            "state_dict": self.state_dict,
        }

    @cached_property
    def module(self) -> BaseModule:
        if not issubclass(self.module_class, BaseModule):
            raise DamagedFileError(f"The model names {self.module_class}, which is not a module.")
        module = self.module_class(**self.hyper_parameters)
        module.on_load_checkpoint(self.get_checkpoint())
        module.load_state_dict(self.state_dict)
        return module

    def predict_new_samples(
        self, features: Features, views: list[Matrix], links: list[Matrix | None]
    ) -> Output:
        output = self.module.infer(self.transform(features, views, links))
        return Output(*(values[-views[0].shape[0] :].numpy() for values in output))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "module"}
