"""The two papers' methods as estimators, which run their modules under a Lightning Trainer."""

from dataclasses import dataclass
from typing import Any, ClassVar

from mvgraph.config.gmvc import GMVCConfig, GMVCDataConfig
from mvgraph.config.mvsupgcn import MVSupGCNConfig, MVSupGCNDataConfig
from mvgraph.config.run import TrainerConfig
from mvgraph.data.container import MultiViewData
from mvgraph.estimators.base import MultiViewClassifier, MultiViewClusterer, MultiViewEstimator
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.io.cache import Cache


class ModuleEstimator(MultiViewEstimator):
    """Lightning is imported on first use, so that the other estimators do not need it."""

    module_name: ClassVar[str]

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        module, datamodule = self._instantiate(data)
        info = datamodule.estimate_info()
        return datamodule.estimate_peak_memory() + module.estimate_peak_memory(info)

    def fit_data(self, data: MultiViewData, seed: int, cache: Cache) -> FittedModel:
        from mvgraph.estimators.training import ModuleTraining

        config = TrainerConfig(accelerator=self.accelerator, precision=self.precision)
        return ModuleTraining(*self._instantiate(data, seed=seed, cache=cache), config).fit()

    def _instantiate(self, data: MultiViewData, **arguments: Any) -> tuple[Any, Any]:
        from mvgraph import modules

        def select_parameters(target: Any) -> dict[str, Any]:
            return {name: getattr(self, name) for name in target.config_class.get_keys()}

        module_class = getattr(modules, self.module_name)
        datamodule_class = module_class.datamodule_class
        return (
            module_class(**select_parameters(module_class)),
            datamodule_class(data, **arguments, **select_parameters(datamodule_class)),
        )


@dataclass(kw_only=True, eq=False, repr=False)
class MVSupGCN(MVSupGCNConfig, MVSupGCNDataConfig, MultiViewClassifier, ModuleEstimator):
    """Classify multi-view samples from a few labels, with MV-SupGCN.

    The arguments are those of `model=mvsupgcn` (see docs/models.md), and `random_state`,
    `accelerator`, `precision` and `folds`. With `folds=5`, fitting also cross-validates, to
    estimate the accuracy and calibrate the probabilities.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    transduction_ : array of shape (n_samples,)
        A label for every training sample.
    label_distributions_ : array of shape (n_samples, n_classes)
    embedding_ : array of shape (n_samples, n_components)
    estimate_ : dict, or None without `folds`
    """

    name = "mvsupgcn"
    module_name = "MVSupGCNModule"


@dataclass(kw_only=True, eq=False, repr=False)
class GMVC(GMVCConfig, GMVCDataConfig, MultiViewClusterer, ModuleEstimator):
    """Cluster multi-view or multi-graph samples, with GMVC.

    The arguments are those of `model=gmvc` (see docs/models.md), and `random_state`,
    `accelerator` and `precision`.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
    embedding_ : array of shape (n_samples, embedding_size)
    """

    name = "gmvc"
    module_name = "GMVCModule"
