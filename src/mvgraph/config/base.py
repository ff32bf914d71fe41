"""`Config`, a dataclass of validated parameters, and the parameters that many methods share."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from mvgraph.config.rules import (
    NON_NEGATIVE,
    POSITIVE,
    Rule,
    integer,
    one_of,
    optional,
    validate_value,
)
from mvgraph.errors import SettingError

if TYPE_CHECKING:
    from mvgraph.data.container import MultiViewData

SCALINGS = ("auto", "root", "standard", "tfidf", "unit", "minmax", "none")
BY_VARIANT = "variant"  # the default of a parameter whose value depends on the variant


def parameter(default: Any, rule: Rule, group: str | None = None) -> Any:
    """Declare a field. Its Hydra key is `<group>.<name>`, by default in the class's group."""
    return field(default=default, metadata={"rule": rule, "group": group})


def variant_parameter(*, paper: Any, enhanced: Any, rule: Rule, group: str | None = None) -> Any:
    """Declare a field of a `VariantConfig` that has a default for each variant."""
    defaults = {"paper": paper, "enhanced": enhanced}
    return field(default=BY_VARIANT, metadata={"rule": rule, "group": group, "defaults": defaults})


@dataclass(kw_only=True, eq=False, repr=False)
class Config:
    group: ClassVar[str] = "model"

    @classmethod
    def get_keys(cls) -> dict[str, str]:
        """Map each parameter's name to its dotted Hydra key."""
        groups = {entry.name: entry.metadata["group"] for entry in fields(cls) if entry.metadata}
        return {
            name: f"{cls.group if group is None else group}.{name}".lstrip(".")
            for name, group in groups.items()
        }

    @classmethod
    def from_parameters(cls, **parameters: Any) -> Self:
        """Build a validated config."""
        config = cls(**parameters)
        config.validate()
        vars(config).update(config.get_parameters())
        return config

    def get_parameters(self) -> dict[str, Any]:
        """Return the values in effect, as built-in types that `weights_only=True` can load."""
        parameters = {}
        for entry in fields(self):
            if entry.metadata:
                value = _to_builtin(getattr(self, entry.name))
                if "defaults" in entry.metadata and value == BY_VARIANT:
                    value = _to_builtin(entry.metadata["defaults"].get(vars(self)["variant"]))
                parameters[entry.name] = value
        return parameters

    def validate(self) -> None:
        rules = {entry.name: entry.metadata.get("rule") for entry in fields(self)}
        keys, values = self.get_keys(), self.get_parameters()
        for name in sorted(values, key=lambda name: name != "variant"):  # the others depend on it
            validate_value(keys[name], values[name], rules[name])  # type: ignore[arg-type]

    def validate_against(self, data: "MultiViewData") -> None:
        """Raise a `SettingError` for a parameter that is invalid for this data."""


def _to_builtin(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_to_builtin(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


@dataclass(kw_only=True, eq=False, repr=False)
class VariantConfig(Config):
    # "paper" is the published method, and "enhanced" adds this project's changes.
    variant: str = parameter("enhanced", one_of("paper", "enhanced"), group="")


@dataclass(kw_only=True, eq=False, repr=False)
class ScalingConfig(Config):
    scaling: str = parameter("auto", one_of(*SCALINGS))


@dataclass(kw_only=True, eq=False, repr=False)
class GraphDataConfig(ScalingConfig):
    default_k: ClassVar[int] = 10

    # Neighbors per sample. None is `default_k`, or fewer for small classes.
    k: int | None = parameter(None, optional(integer(1)), "graph")

    def get_neighbor_count(self, data: "MultiViewData") -> int:
        half_class_size = len(data) // (2 * max(len(data.classes), 1))
        return self.k or max(1, min(half_class_size, self.default_k))

    def validate_against(self, data: "MultiViewData") -> None:
        super().validate_against(data)
        if self.k is not None and self.k >= len(data):
            raise SettingError(
                f"graph.k={self.k}, but each sample has only {len(data) - 1} others to link to. "
                f"Set graph.k below {len(data)}."
            )


@dataclass(kw_only=True, eq=False, repr=False)
class AttributedDataConfig(ScalingConfig):
    # How a view gets its graph. self_expression is GMVC's graph, which is dense.
    builder: str = parameter("knn", one_of("knn", "self_expression"), "graph")
    k: int = parameter(10, integer(1), "graph")


@dataclass(kw_only=True, eq=False, repr=False)
class MiniBatchDataConfig(ScalingConfig):
    batch_size: int = parameter(256, integer(2))


@dataclass(kw_only=True, eq=False, repr=False)
class TrainingConfig(Config):
    """The parameters of a module that declares no config class of its own."""

    epochs: int = parameter(200, integer(1))
    lr: float = parameter(0.01, POSITIVE)
    weight_decay: float = parameter(0.0, NON_NEGATIVE)


@dataclass(kw_only=True, eq=False, repr=False)
class ClusteringConfig(Config):
    n_clusters: Any = parameter(None, optional(integer(1)))  # None is the number of classes

    def validate_against(self, data: "MultiViewData") -> None:
        super().validate_against(data)
        if not (self.n_clusters or len(data.classes)):
            raise SettingError(
                "The data has no labels to count classes in. Set model.n_clusters to the number "
                "of clusters; model=consensus_clustering also accepts auto."
            )
        if self.n_clusters != "auto" and (self.n_clusters or 0) > len(data):
            raise SettingError(
                f"model.n_clusters={self.n_clusters}, but there are only {len(data)} samples."
            )


@dataclass(kw_only=True, eq=False, repr=False)
class ClusteringTrainingConfig(ClusteringConfig, TrainingConfig):
    """The parameters of a clustering module that declares no config class of its own."""
