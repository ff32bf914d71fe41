"""The result of a method for a set of samples."""

from typing import Any, NamedTuple


class Output(NamedTuple):
    """Tensors inside a module, and NumPy arrays elsewhere."""

    probabilities: Any  # (n_samples, n_classes or n_clusters)
    embedding: Any  # (n_samples, n_components)
