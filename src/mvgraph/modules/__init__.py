"""One LightningModule per method with gradients. `baselines` has the comparison methods."""

from mvgraph.modules.base import BaseModule
from mvgraph.modules.gmvc import GMVCModule
from mvgraph.modules.mvsupgcn import MVSupGCNModule
from mvgraph.modules.tasks import ClassifierModule, ClusteringModule

__all__ = ["BaseModule", "ClassifierModule", "ClusteringModule", "GMVCModule", "MVSupGCNModule"]
