"""The parameters of the comparison methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from mvgraph.config.base import (
    SCALINGS,
    AttributedDataConfig,
    ClusteringConfig,
    ClusteringTrainingConfig,
    Config,
    GraphDataConfig,
    MiniBatchDataConfig,
    ScalingConfig,
    TrainingConfig,
    parameter,
)
from mvgraph.config.rules import (
    FRACTION,
    NON_NEGATIVE,
    POSITIVE,
    PROPER_FRACTION,
    WIDTHS,
    integer,
    list_of,
    one_of,
    optional,
)
from mvgraph.errors import SettingError

if TYPE_CHECKING:
    from mvgraph.data.container import MultiViewData


@dataclass(kw_only=True, eq=False, repr=False)
class QuadraticTimeConfig(Config):
    growth: ClassVar[str] = "square"

    max_samples: int = parameter(30_000, integer(1))  # larger data is refused

    def validate_against(self, data: "MultiViewData") -> None:
        super().validate_against(data)
        if len(data) > self.max_samples:
            raise SettingError(
                f"This model's time grows with the {self.growth} of the number of samples, and "
                f"{len(data)} is over model.max_samples={self.max_samples}. Choose another model, "
                "or raise that limit."
            )


@dataclass(kw_only=True, eq=False, repr=False)
class CubicTimeConfig(QuadraticTimeConfig):
    growth = "cube"

    max_samples: int = parameter(15_000, integer(1))


# Classifiers


@dataclass(kw_only=True, eq=False, repr=False)
class GCNFusionConfig(TrainingConfig):
    weight_decay: float = parameter(5e-4, NON_NEGATIVE)
    dropout: float = parameter(0.5, PROPER_FRACTION)
    hidden_size: int = parameter(16, integer(1))


@dataclass(kw_only=True, eq=False, repr=False)
class SSGCFusionDataConfig(GraphDataConfig):
    alpha: float = parameter(0.05, FRACTION)  # the weight of a sample's own features
    order: int = parameter(16, integer(1), "graph")  # diffusion steps


@dataclass(kw_only=True, eq=False, repr=False)
class SSGCFusionConfig(TrainingConfig):
    epochs: int = parameter(100, integer(1))
    lr: float = parameter(0.2, POSITIVE)  # the release's; the MV-SupGCN paper has 0.001
    weight_decay: float = parameter(1e-5, NON_NEGATIVE)


@dataclass(kw_only=True, eq=False, repr=False)
class CoGCNConfig(TrainingConfig):
    lr: float = parameter(1e-3, POSITIVE)
    mixture_lr: float = parameter(1e-3, NON_NEGATIVE)  # of each layer's weights for the graphs
    weight_decay: float = parameter(5e-4, NON_NEGATIVE)
    dropout: float = parameter(0.3, PROPER_FRACTION)
    # None is 64 per 1280 columns of the view, and at least 64.
    hidden_size: int | None = parameter(None, optional(integer(1)))


@dataclass(kw_only=True, eq=False, repr=False)
class IMvGCNDataConfig(GraphDataConfig):
    beta: float = parameter(0.5, FRACTION, "graph")  # the neighbors' weight: the paper's lambda


@dataclass(kw_only=True, eq=False, repr=False)
class IMvGCNConfig(Config):
    epochs: int = parameter(100, integer(1))
    lr: float = parameter(0.01, POSITIVE)
    dropout: float = parameter(0.3, PROPER_FRACTION)
    alpha: float = parameter(1e-5, NON_NEGATIVE)  # the weight of both penalties
    # A layer's width is the view's divided by its entry, and at least the number of classes.
    reductions: Sequence[float] = parameter((8, 32), list_of(POSITIVE, "divisors, such as [8,32]"))


@dataclass(kw_only=True, eq=False, repr=False)
class MVCGLConfig(CubicTimeConfig, GraphDataConfig):
    iterations: int = parameter(10, integer(1))
    label_weight: float = parameter(100.0, POSITIVE)  # the diagonal of U on labelled samples
    # Multiplies squared distances, which scaling leaves too small relative to eta.
    distance_scale: float = parameter(100.0, POSITIVE)
    eta: float = parameter(5.0, POSITIVE)  # the weight of the soft labels' smoothness
    # A larger value gives a denser graph. None gives each sample k links.
    gamma: float | None = parameter(None, optional(POSITIVE))
    mu: float = parameter(0.003, POSITIVE)  # the weight of the linear map's terms
    alpha: float = parameter(0.003, POSITIVE)  # the weight of its error among them


@dataclass(kw_only=True, eq=False, repr=False)
class DSRLConfig(TrainingConfig):
    epochs: int = parameter(15, integer(1))
    lr: float = parameter(0.05, POSITIVE)  # the release's; the MV-SupGCN paper has 0.2
    weight_decay: float = parameter(0.15, NON_NEGATIVE)
    n_layers: int = parameter(10, integer(0))  # unrolled proximal steps


@dataclass(kw_only=True, eq=False, repr=False)
class GEGCNDataConfig(GraphDataConfig):
    default_k = 15

    # An edge is dropped if its endpoints share fewer neighbors.
    shared_neighbours: int = parameter(2, integer(0), "graph")


@dataclass(kw_only=True, eq=False, repr=False)
class GEGCNConfig(TrainingConfig):
    """`lr` and `weight_decay` apply to the classifier and the evaluator."""

    pretrain_epochs: int = parameter(1000, integer(0))  # of the shared codes alone
    epochs: int = parameter(700, integer(1))
    weight_decay: float = parameter(5e-4, NON_NEGATIVE)
    dropout: float = parameter(0.3, PROPER_FRACTION)
    embedding_size: int = parameter(128, integer(1))
    hidden_size: int = parameter(64, integer(1))


@dataclass(kw_only=True, eq=False, repr=False)
class ECMGDConfig(TrainingConfig):
    epochs: int = parameter(250, integer(1))
    weight_decay: float = parameter(5e-5, NON_NEGATIVE)
    hidden_size: int = parameter(32, integer(1))
    n_layers: int = parameter(2, integer(1))


@dataclass(kw_only=True, eq=False, repr=False)
class DGMVLDataConfig(MiniBatchDataConfig):
    scaling: str = parameter("minmax", one_of(*SCALINGS))  # the range of the decoders' sigmoid


@dataclass(kw_only=True, eq=False, repr=False)
class DGMVLConfig(Config):
    # None is 200, or more if that gives fewer than 1000 steps.
    epochs: int | None = parameter(None, optional(integer(1)))
    lr: float = parameter(1e-3, POSITIVE)
    dropout: float = parameter(0.2, PROPER_FRACTION)
    reconstruction_weight: float = parameter(2.0, NON_NEGATIVE)
    divergence_weight: float = parameter(0.01, NON_NEGATIVE)
    # Caps the hidden layers, which are up to 2.4 times as wide as their view.
    max_hidden_size: int | None = parameter(None, optional(integer(1)))


# Clustering of views


@dataclass(kw_only=True, eq=False, repr=False)
class KMeansConfig(ClusteringConfig, ScalingConfig):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class ViewClusteringConfig(ClusteringConfig):
    # After any pre-training. None is enough for 200 steps.
    epochs: int | None = parameter(None, optional(integer(1)))
    lr: float = parameter(3e-4, POSITIVE)
    hidden_sizes: Sequence[int] = parameter((500, 500, 2000, 512), WIDTHS)


@dataclass(kw_only=True, eq=False, repr=False)
class AutoencoderConfig(ViewClusteringConfig):
    pretrain_epochs: int = parameter(200, integer(0))


@dataclass(kw_only=True, eq=False, repr=False)
class MFLVCConfig(AutoencoderConfig):
    epochs: int | None = parameter(50, optional(integer(1)))
    tuning_epochs: int = parameter(50, integer(0))  # full-batch steps towards k-means labels
    embedding_size: int = parameter(128, integer(1))
    tau: float = parameter(0.5, POSITIVE)
    cluster_tau: float = parameter(1.0, POSITIVE)


@dataclass(kw_only=True, eq=False, repr=False)
class DSIMVCConfig(AutoencoderConfig):
    pretrain_epochs: int = parameter(100, integer(0))
    embedding_size: int = parameter(128, integer(1))


@dataclass(kw_only=True, eq=False, repr=False)
class CVCLDataConfig(MiniBatchDataConfig):
    batch_size: int = parameter(250, integer(2))


@dataclass(kw_only=True, eq=False, repr=False)
class CVCLConfig(AutoencoderConfig):
    epochs: int | None = parameter(100, optional(integer(1)))
    lr: float = parameter(1e-4, POSITIVE)
    hidden_sizes: Sequence[int] = parameter((256, 512, 2000), WIDTHS)
    embedding_size: int = parameter(1024, integer(1))
    cluster_tau: float = parameter(1.0, POSITIVE)
    contrast_weight: float = parameter(0.01, POSITIVE)


@dataclass(kw_only=True, eq=False, repr=False)
class CPSPANConfig(AutoencoderConfig):
    epochs: int | None = parameter(50, optional(integer(1)))
    pretrain_lr: float = parameter(5e-4, POSITIVE)
    lr: float = parameter(1e-4, POSITIVE)
    hidden_sizes: Sequence[int] = parameter((500, 500, 2000, 10), WIDTHS)
    alignment_weight: float = parameter(1e-3, NON_NEGATIVE)


@dataclass(kw_only=True, eq=False, repr=False)
class SCMConfig(ViewClusteringConfig):
    hidden_sizes: Sequence[int] = parameter((500, 500, 2000, 256), WIDTHS)
    embedding_size: int = parameter(128, integer(1))
    tau: float = parameter(0.5, POSITIVE)
    mask_ratio: float = parameter(0.25, FRACTION)  # of the samples, which lose some views
    noise_ratio: float = parameter(0.25, FRACTION)  # of each view's rows, which get noise
    noise: float = parameter(0.4, NON_NEGATIVE)  # its standard deviation, after scaling


# Clustering of attributed graphs


@dataclass(kw_only=True, eq=False, repr=False)
class VGAEConfig(QuadraticTimeConfig, ClusteringConfig):
    epochs: int = parameter(200, integer(1))
    lr: float = parameter(0.01, POSITIVE)
    hidden_size: int = parameter(32, integer(1))
    embedding_size: int = parameter(16, integer(1))


@dataclass(kw_only=True, eq=False, repr=False)
class O2MACConfig(QuadraticTimeConfig, ClusteringConfig):
    pretrain_epochs: int = parameter(250, integer(1))
    epochs: int = parameter(0, integer(0))  # of self-training, which the release skips
    lr: float = parameter(5e-4, POSITIVE)
    weight_decay: float = parameter(1e-4, NON_NEGATIVE)
    hidden_size: int = parameter(32, integer(1))
    clustering_weight: float = parameter(0.1, NON_NEGATIVE)
    # The index of the graph to encode. None tries each, and takes the highest modularity.
    encoded: int | None = parameter(None, optional(integer(0)), "graph")


@dataclass(kw_only=True, eq=False, repr=False)
class MvAGCConfig(ClusteringConfig, AttributedDataConfig):
    n_anchors: int = parameter(60, integer(1))
    # Anchors are drawn in proportion to their degree to this power.
    degree_power: float = parameter(4.0, NON_NEGATIVE)
    alpha: float = parameter(5.0, POSITIVE)  # the graphs' weight relative to the attributes
    iterations: int = parameter(20, integer(1))
    order: int = parameter(2, integer(0), "graph")  # of the low-pass filter


@dataclass(kw_only=True, eq=False, repr=False)
class BTGFDataConfig(AttributedDataConfig):
    gamma: float = parameter(10.0, POSITIVE)  # pulls the learned filter to the low-pass one
    order: int = parameter(4, integer(0), "graph")  # of the smoothing that it is learned from
    prior_order: int = parameter(2, integer(0), "graph")  # of that low-pass filter


@dataclass(kw_only=True, eq=False, repr=False)
class BTGFConfig(ClusteringTrainingConfig):
    epochs: int = parameter(400, integer(1))
    weight_decay: float = parameter(1e-3, NON_NEGATIVE)
    embedding_size: int = parameter(10, integer(1))


@dataclass(kw_only=True, eq=False, repr=False)
class DuaLGRConfig(CubicTimeConfig, ClusteringConfig):
    pretrain_epochs: int = parameter(1000, integer(0))
    # The release stops by true accuracy, so it has no epoch count of its own.
    epochs: int = parameter(100, integer(1))
    lr: float = parameter(1e-3, POSITIVE)
    weight_decay: float = parameter(5e-6, NON_NEGATIVE)
    dropout: float = parameter(0.1, PROPER_FRACTION)  # in pre-training
    pretrain_hidden_size: int = parameter(64, integer(1))
    hidden_size: int = parameter(128, integer(1))
    embedding_size: int = parameter(32, integer(1))
    alpha: float = parameter(1.0, NON_NEGATIVE)  # the weight of a graph's random walks
    # The cosine similarity above which two pre-trained codes are linked.
    similarity: float = parameter(0.8, PROPER_FRACTION)
    # A graph is ignored while at most this fraction of its edges lies within clusters.
    homophily: float = parameter(0.3, FRACTION)


@dataclass(kw_only=True, eq=False, repr=False)
class MVGCConfig(CubicTimeConfig, ClusteringConfig):
    pretrain_epochs: int = parameter(30, integer(1))  # without pseudo-labels; the release has 1
    epochs: int = parameter(100, integer(1))
    lr: float = parameter(3e-5, POSITIVE)
    hidden_size: int = parameter(4096, integer(1))
    head_size: int = parameter(1024, integer(1))
