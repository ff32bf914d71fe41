"""The parameters of MV-SupGCN."""

from collections.abc import Sequence
from dataclasses import dataclass

from mvgraph.config.base import (
    SCALINGS,
    GraphDataConfig,
    TrainingConfig,
    VariantConfig,
    parameter,
    variant_parameter,
)
from mvgraph.config.rules import (
    BOOLEAN,
    FRACTION,
    NON_NEGATIVE,
    POSITIVE,
    PROPER_FRACTION,
    Rule,
    integer,
    list_of,
    one_of,
    optional,
)

_OPTIONAL_WIDTHS = list_of(optional(integer(1)), "")
TWO_WIDTHS = Rule(
    lambda value: _OPTIONAL_WIDTHS.is_valid(value) and len(value) == 2 and value[1] is not None,
    "two layer widths, such as [128,64] (the first may be null)",
)


@dataclass(kw_only=True, eq=False, repr=False)
class MVSupGCNDataConfig(VariantConfig, GraphDataConfig):
    scaling: str = variant_parameter(paper="unit", enhanced="auto", rule=one_of(*SCALINGS))
    two_graphs: bool = parameter(True, BOOLEAN)  # False omits the semi-supervised graphs
    beta: float = parameter(0.5, FRACTION, "graph")  # the neighbors' weight in the filter, Eq. (6)
    eta: float = parameter(5.0, NON_NEGATIVE, "graph")  # the labels' weight in Eq. (7)
    # True passes the semi-supervised graph through Eqs. (5) and (6). Eq. (8) uses it as it is.
    filter_semi: bool = variant_parameter(paper=False, enhanced=True, rule=BOOLEAN, group="graph")


@dataclass(kw_only=True, eq=False, repr=False)
class MVSupGCNConfig(VariantConfig, TrainingConfig):
    epochs: int = parameter(50, integer(1))
    dropout: float = parameter(0.3, PROPER_FRACTION)
    backbone: str = parameter("gcn", one_of("gcn", "sage", "gat"))
    # A first width of None is the view's width divided by `reduction` or, if that is None too,
    # a quarter of the view's width, clipped to [64, 128].
    hidden_sizes: Sequence[int | None] = parameter((None, 64), TWO_WIDTHS)
    reduction: float | None = parameter(None, optional(POSITIVE))
    tau: float = parameter(0.5, POSITIVE)  # the contrastive temperature
    lambda1: float = parameter(0.5, NON_NEGATIVE)  # the weight of cross-entropy on pseudo-labels
    lambda2: float = parameter(0.5, NON_NEGATIVE)  # the weight of SupCon on pseudo-labels
    pseudo_ratio: float = parameter(0.2, FRACTION)  # of the unlabelled samples
    pseudo_warmup: int = parameter(0, integer(0))  # epochs over which that ratio rises from 0
    # The training accuracy from which pseudo-labels are used.
    pseudo_min_fit: float = variant_parameter(paper=0, enhanced=0.9, rule=FRACTION)
    # True takes the ratio of each predicted class, and False ranks all samples together.
    pseudo_per_class: bool = variant_parameter(paper=False, enhanced=True, rule=BOOLEAN)
    # True uses pseudo-labels as probabilities, and False as one-hot vectors.
    soft_targets: bool = variant_parameter(paper=True, enhanced=False, rule=BOOLEAN)
    entropy_weight: float = parameter(0.0, NON_NEGATIVE)  # of entropy on unlabelled samples
    # A contrastive loss over more samples draws this many in each epoch. None uses every sample.
    contrast_samples: int | None = variant_parameter(
        paper=None, enhanced=4096, rule=optional(integer(2))
    )
    # Over each loss's samples and branches. The paper's equations are sums.
    loss_reduction: str = parameter("mean", one_of("mean", "sum"))
    # True gives the first layers biases if a view is centered.
    bias: bool = variant_parameter(paper=False, enhanced=True, rule=BOOLEAN)
    # With `two_graphs`, the components of the paper's Table 4.
    supcon: bool = parameter(True, BOOLEAN)
    selfcon: bool = parameter(True, BOOLEAN)
    pseudo_labels: bool = parameter(True, BOOLEAN)
