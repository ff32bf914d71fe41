"""Lightning DataModules. `setup()` splits the labels, scales the views and builds the graphs."""

from mvgraph.datamodules.attributed import AttributedDataModule
from mvgraph.datamodules.base import Batch, DataInfo, MultiViewDataModule
from mvgraph.datamodules.gmvc import GMVCDataModule
from mvgraph.datamodules.graph import GraphDataModule
from mvgraph.datamodules.mvsupgcn import MVSupGCNDataModule
from mvgraph.datamodules.views import MiniBatchViewsDataModule, ViewsDataModule
from mvgraph.nn.graph_inputs import GraphInputs

__all__ = [
    "AttributedDataModule",
    "Batch",
    "DataInfo",
    "GMVCDataModule",
    "GraphDataModule",
    "GraphInputs",
    "MVSupGCNDataModule",
    "MiniBatchViewsDataModule",
    "MultiViewDataModule",
    "ViewsDataModule",
]
