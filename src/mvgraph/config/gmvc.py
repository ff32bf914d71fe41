"""The parameters of GMVC."""

from collections.abc import Sequence
from dataclasses import dataclass

from mvgraph.config.base import (
    SCALINGS,
    ClusteringConfig,
    MiniBatchDataConfig,
    VariantConfig,
    parameter,
    variant_parameter,
)
from mvgraph.config.rules import (
    BOOLEAN,
    NON_NEGATIVE,
    POSITIVE,
    PROPER_FRACTION,
    WIDTHS,
    integer,
    one_of,
    optional,
)


@dataclass(kw_only=True, eq=False, repr=False)
class GMVCDataConfig(VariantConfig, MiniBatchDataConfig):
    scaling: str = variant_parameter(paper="none", enhanced="auto", rule=one_of(*SCALINGS))
    # A wider view is reduced to 256 singular vectors. None reduces no view.
    max_width: int | None = variant_parameter(paper=None, enhanced=2048, rule=optional(integer(1)))
    agc: bool = parameter(True, BOOLEAN)  # False skips adaptive graph convolution
    order: int = parameter(2, integer(1), "graph")  # of that convolution: the paper's K
    # random_walk is the release's D^-1 A + I, and symmetric the paper's D^-1/2 A D^-1/2.
    normalization: str = parameter("random_walk", one_of("random_walk", "symmetric"), "graph")


@dataclass(kw_only=True, eq=False, repr=False)
class GMVCConfig(VariantConfig, ClusteringConfig):
    # Of contrastive training. None is enough for 200 steps.
    epochs: int | None = variant_parameter(paper=50, enhanced=None, rule=optional(integer(1)))
    pretrain_epochs: int = parameter(200, integer(0))  # at most
    # Pre-training ends once its loss falls at under this fraction of its fastest rate. 0 never.
    pretrain_tolerance: float = variant_parameter(paper=0, enhanced=0.2, rule=PROPER_FRACTION)
    lr: float = variant_parameter(paper=3e-4, enhanced=1e-3, rule=POSITIVE)
    hidden_sizes: Sequence[int] = variant_parameter(
        paper=(500, 500, 2000, 512), enhanced=(256, 256, 128), rule=WIDTHS
    )
    embedding_size: int = parameter(128, integer(1))
    # kmeans also fits the cluster head to a k-means clustering, and keeps its cluster sizes.
    start: str = variant_parameter(
        paper="random", enhanced="kmeans", rule=one_of("kmeans", "random")
    )
    # The singular vectors that k-means uses. None is two per cluster, and at least 16.
    start_components: int | None = parameter(None, optional(integer(1)))
    tau: float = parameter(0.5, POSITIVE)  # GGC's temperature
    cluster_tau: float = parameter(1.0, POSITIVE)  # CGC's temperature
    gamma: float = parameter(0.01, NON_NEGATIVE)  # the neighbors' weight among the positives
    n_neighbors: int = parameter(4, integer(0))  # 0 gives the ordinary contrastive loss
    ggc: bool = parameter(True, BOOLEAN)
    cgc: bool = parameter(True, BOOLEAN)  # False clusters the global feature by k-means
    sharpen: bool = parameter(True, BOOLEAN)  # False gives ordinary contrastive clustering
