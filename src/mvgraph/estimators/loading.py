"""`load_model`: from a model file or a run directory to a fitted estimator."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from mvgraph.estimators.base import MultiViewClassifier, MultiViewClusterer, MultiViewEstimator
from mvgraph.estimators.consensus import ConsensusClassifier, ConsensusClustering
from mvgraph.estimators.model_files import read_model
from mvgraph.estimators.papers import GMVC, MVSupGCN

ESTIMATORS = {cls.name: cls for cls in (ConsensusClassifier, ConsensusClustering, MVSupGCN, GMVC)}


def load_model(
    path: str | PathLike[str], trusted_classes: Collection[str] = ()
) -> MultiViewEstimator:
    """Load what `save` or a run wrote. A model without an estimator of its own only predicts.

    Parameters
    ----------
    path : a model file, or a run's directory
    trusted_classes : collection of str
        The import paths of the classes outside mvgraph that the model may load.
    """
    model = read_model(Path(path).expanduser(), trusted_classes)
    generic = MultiViewClassifier if model.task == "classification" else MultiViewClusterer
    estimator = ESTIMATORS.get(model.name, generic)()
    names = estimator.get_params().keys() & model.parameters.keys()
    return estimator.set_params(**{name: model.parameters[name] for name in names}).set_model(model)
