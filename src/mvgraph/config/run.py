"""The parameters of a run that do not depend on the method."""

from dataclasses import dataclass
from typing import ClassVar

from mvgraph.config.base import Config, parameter
from mvgraph.config.rules import (
    BOOLEAN,
    NON_NEGATIVE,
    POSITIVE,
    PROPER_FRACTION,
    Rule,
    integer,
    number,
    one_of,
    optional,
)
from mvgraph.errors import SettingError

LABEL_RATIO = number("a float in (0, 1]", lambda value: 0 < value <= 1)
ONE_DEVICE = Rule(
    lambda value: value == 1,
    "1, since each device would repeat the full batch (hydra/launcher=joblib runs parallel jobs)",
)
# These choose the dtype of selected matrix products. Any other value is Lightning's.
MATMUL_PRECISIONS = ("auto", "float32", "bfloat16")
LIGHTNING_PRECISIONS = (
    *("32-true", "64-true", "bf16-mixed", "16-mixed", "bf16-true", "16-true"),
    *("bf16", 16, 32, 64),
)


@dataclass(kw_only=True)
class SplitConfig(Config):
    group: ClassVar[str] = "data"

    # The fraction of each class that keeps its label for training. None uses every label.
    label_ratio: float | None = parameter(None, optional(LABEL_RATIO))
    val_ratio: float = parameter(0.0, PROPER_FRACTION)  # a further fraction, for validation
    stratify: bool = parameter(True, BOOLEAN)  # False draws the labels regardless of class

    def validate(self) -> None:
        super().validate()
        if (self.label_ratio or 0) + self.val_ratio > 1:
            raise SettingError(
                f"data.label_ratio={self.label_ratio} and data.val_ratio={self.val_ratio} add up "
                "to more than all of the labels. Lower one of them."
            )


@dataclass(kw_only=True)
class TrainerConfig(Config):
    """docs/configuration.md explains each parameter."""

    group: ClassVar[str] = "trainer"

    accelerator: str = parameter("auto", one_of("auto", "cpu", "gpu", "cuda"))
    devices: int = parameter(1, ONE_DEVICE)
    precision: str = parameter("auto", one_of(*MATMUL_PRECISIONS, *LIGHTNING_PRECISIONS))
    memory_gb: float | None = parameter(None, optional(POSITIVE))
    score_every: int = parameter(0, integer(0))
    checkpoint_seconds: float = parameter(60, NON_NEGATIVE)
