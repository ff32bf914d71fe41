"""A run's final scores, under the names that the modules log."""

from typing import Any

TEST_SCORES = ("acc", "f1", "precision", "recall", "ece", "nmi", "ari")
METRIC_NAMES = {name: f"test/{name}" for name in TEST_SCORES} | {"val_acc": "val/acc"}


def convert_to_metrics(scores: dict[str, Any]) -> dict[str, float]:
    """Keep the numeric scores. Those that use no labels, such as `seconds`, keep their names."""
    return {
        METRIC_NAMES.get(name, name): value
        for name, value in scores.items()
        if isinstance(value, int | float) and name != "seed"
    }


def add_prefix(metrics: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Join `prefix` to each name, as Lightning's loggers do."""
    return {f"{prefix}-{name}": value for name, value in metrics.items()} if prefix else metrics
