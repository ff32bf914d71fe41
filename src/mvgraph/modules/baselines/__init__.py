"""The comparison methods that have gradients. Each names its DataModule in `datamodule_class`."""

from mvgraph.modules.baselines.btgf import BTGFModule
from mvgraph.modules.baselines.cogcn import CoGCNModule
from mvgraph.modules.baselines.cpspan import CPSPANModule
from mvgraph.modules.baselines.cvcl import CVCLModule
from mvgraph.modules.baselines.dgmvl import DGMVLModule
from mvgraph.modules.baselines.dsimvc import DSIMVCModule
from mvgraph.modules.baselines.dsrl import DSRLModule
from mvgraph.modules.baselines.dualgr import DuaLGRModule
from mvgraph.modules.baselines.ecmgd import ECMGDModule
from mvgraph.modules.baselines.gcn_fusion import GCNFusionModule
from mvgraph.modules.baselines.gegcn import GEGCNModule
from mvgraph.modules.baselines.imvgcn import IMvGCNModule
from mvgraph.modules.baselines.mflvc import MFLVCModule
from mvgraph.modules.baselines.mvgc import MVGCModule
from mvgraph.modules.baselines.o2mac import O2MACModule
from mvgraph.modules.baselines.scm import SCMModule
from mvgraph.modules.baselines.ssgc_fusion import SSGCFusionModule
from mvgraph.modules.baselines.vgae import VGAEModule

__all__ = [
    "BTGFModule",
    "CPSPANModule",
    "CVCLModule",
    "CoGCNModule",
    "DGMVLModule",
    "DSIMVCModule",
    "DSRLModule",
    "DuaLGRModule",
    "ECMGDModule",
    "GCNFusionModule",
    "GEGCNModule",
    "IMvGCNModule",
    "MFLVCModule",
    "MVGCModule",
    "O2MACModule",
    "SCMModule",
    "SSGCFusionModule",
    "VGAEModule",
]
