"""The parameters of the consensus models, and the constants of their stages.

The constants are the same for all data, and are not Hydra keys. `python -m benchmarks.ablation`
measures their effects.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from mvgraph.config.base import SCALINGS, ClusteringConfig, ScalingConfig, parameter
from mvgraph.config.rules import Rule, integer, one_of, optional

COUNT_OR_AUTO = Rule(
    lambda value: value == "auto" or integer(1).is_valid(value), f"{integer(1).expected}, auto"
)


@dataclass(frozen=True)
class EmbeddingConfig:
    n_components: int = 192
    n_neighbors: int = 20
    # Personalized PageRank's, for the shallow and the deep embedding.
    damping_factors: tuple[float, float] = (0.5, 0.85)
    max_graph_weight: float = 4.0  # of a given graph, where the neighbor graph has 1
    z_score_range: tuple[float, float] = (3.0, 6.0)  # over which a view's weight goes from 0 to 1
    # A view is not standardized if its HSIC with the other views is then this many times higher.
    min_unscaled_gain: float = 1.1


class KernelRidgeConfig(NamedTuple):
    depth: int  # 0 is the shallow embedding, 1 the deep one and 2 the unsmoothed one
    power: float  # each component is weighted by its standard deviation to this power
    gamma: float  # of the RBF kernel
    penalty: float


@dataclass(frozen=True)
class SelfTrainingConfig:
    teachers: tuple[KernelRidgeConfig, ...] = (
        KernelRidgeConfig(0, -0.6, 0.25, 0.1),
        KernelRidgeConfig(0, 0.3, 0.25, 1.0),
        KernelRidgeConfig(1, -0.3, 0.25, 1.0),
        KernelRidgeConfig(1, 0.5, 0.25, 1.0),
        KernelRidgeConfig(1, 0.0, 4.0, 0.1),
        # Almost linear, for data whose neighbors share only a batch or a sequencing depth.
        KernelRidgeConfig(2, 0.0, 0.025, 0.002),
    )
    teacher_selectivity: float = 2.0  # how much a teacher's weight depends on its log loss
    n_rounds: int = 5
    pseudo_label_fraction: float = 0.6  # of each class, in the last round
    max_student_weight: float = 0.6
    student_half_life: float = 100.0  # the labels per class at which that weight is halved
    max_prior_weight: float = 0.7  # of the labels' class fractions against the predicted ones
    temperature: float = 0.4  # of scores with unit variance, in distribution alignment


@dataclass(frozen=True)
class StackingConfig:
    members: tuple[str, ...] = ("random_forest", "extra_trees", "logistic", "kernel", "selected")
    n_components: int = 64  # of the joined columns, for logistic regression and neighbor means
    n_trees: int = 100
    # The leading components of each view and of the embedding, which some members get as columns.
    n_leading_components: int = 12
    prior_exponent: float = 0.5  # a forest's votes are divided by the class sizes to this power
    n_selected_columns: int = 16
    logistic_c: float = 30.0
    kernel_penalty: float = 0.05
    # The self-trained member's prior weight falls from 1 toward 0.5 as labels per class increase,
    # and is halfway at this many. Its held-out scores omit the gain from self-training.
    prior_half_life: float = 10.0
    prior_strength: float = 3.0  # in labels


@dataclass(frozen=True)
class ClusterEnsembleConfig:
    candidates: tuple[str, ...] = ("deep", "whitened", "shared", "propagated", "plain")
    n_refinements: int = 3
    refinement_penalty: float = 0.05
    penalty: float = 0.01  # of the ridge regression by which a view predicts the clusters
    # Over this range of its reliability, a graph's weight in the score goes from 0 to 1.
    graph_reliability_range: tuple[float, float] = (0.25, 0.5)
    nmi_exponent: float = 2.0  # of the sources' mean NMI with a candidate, in its score
    entropy_exponent: float = 0.5
    vote_temperature: float = 0.03  # a score lower by this fraction gets 1/e of the weight
    small_cluster_size: float = 0.4  # as a fraction of the mean size
    # Small clusters are trimmed if the rest has this normalized cross-view mutual information.
    min_trimmed_information: float = 0.02
    max_density_cut: float = 0.02  # the fraction of the neighbor graph that HDBSCAN may cut
    min_gap_z_score: float = 3.5  # n_clusters=auto returns one cluster below this


@dataclass(kw_only=True, eq=False, repr=False)
class ConsensusConfig(ScalingConfig):
    embedding_config: ClassVar = EmbeddingConfig()
    self_training_config: ClassVar = SelfTrainingConfig()
    stacking_config: ClassVar = StackingConfig()
    ensemble_config: ClassVar = ClusterEnsembleConfig()

    scaling: str = parameter("root", one_of(*SCALINGS))


@dataclass(kw_only=True, eq=False, repr=False)
class ConsensusClusteringConfig(ClusteringConfig, ConsensusConfig):
    # None is the number of classes, and "auto" chooses the number without labels.
    n_clusters: Any = parameter(None, optional(COUNT_OR_AUTO))
    max_clusters: int = parameter(20, integer(2))  # the most that "auto" considers
