"""Classification from few labels, and clustering, of multi-view data and graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mvgraph.errors import DataError, ResultWarning, SettingError, TrainingError

if TYPE_CHECKING:
    from mvgraph.data.container import MultiViewData
    from mvgraph.estimators import (
        GMVC,
        ConsensusClassifier,
        ConsensusClustering,
        MVSupGCN,
        load_model,
    )
    from mvgraph.evaluation.cross_validation import LabelledKFold
    from mvgraph.io.readers import infer_schema, load
    from mvgraph.io.views import Views

__all__ = [
    "GMVC",
    "ConsensusClassifier",
    "ConsensusClustering",
    "DataError",
    "LabelledKFold",
    "MVSupGCN",
    "MultiViewData",
    "ResultWarning",
    "SettingError",
    "TrainingError",
    "Views",
    "infer_schema",
    "load",
    "load_model",
]

# Imported on first use, so that the command line starts without waiting for torch.
_MODULES = {
    "ConsensusClassifier": "estimators",
    "ConsensusClustering": "estimators",
    "GMVC": "estimators",
    "LabelledKFold": "evaluation.cross_validation",
    "MVSupGCN": "estimators",
    "MultiViewData": "data.container",
    "Views": "io.views",
    "infer_schema": "io.readers",
    "load": "io.readers",
    "load_model": "estimators",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mvgraph' has no attribute '{name}'")
    return getattr(import_module(f"mvgraph.{_MODULES[name]}"), name)
