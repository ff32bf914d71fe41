"""The result of a fit, by any method: its output, and what it needs to predict new samples."""

import warnings
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from mvgraph.data.container import UNLABELLED
from mvgraph.data.matrices import Matrix, as_graph, as_view, join
from mvgraph.data.output import Output
from mvgraph.errors import DataError, ResultWarning, TrainingError
from mvgraph.evaluation.calibration import apply_temperature
from mvgraph.graphs.adjacency import fused_graph, row_normalised
from mvgraph.graphs.features import Features
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.graphs.preparation import PreparedData
from mvgraph.io.readers import InputSignature

N_VOTERS = 10


class Predictor(Protocol):
    """A method's inductive rule. It must be a dataclass or a named tuple, so that it is stored."""

    def predict_new_samples(
        self, features: Features, views: list[Matrix], links: list[Matrix | None]
    ) -> Output:
        """`views` are scaled, and `links` are edges to the training samples in each graph."""


@dataclass(eq=False)
class FittedModel:
    """Everything that prediction needs, including the training samples' scaled features.

    Attributes
    ----------
    classes : array
        The meaning of the probabilities' columns: the user's labels, or cluster numbers.
    known_labels : array of shape (n_samples,)
        The codes that training used, with -1 for every other sample.
    output : Output
        For the training samples, before calibration.
    predictor : Predictor or None
        With None, new samples are predicted by a vote of their nearest training samples.
    temperature : float
        Calibrates the probabilities. It is 1 without cross-validation.
    estimate : dict or None
        The cross-validated accuracy, and its method.
    name, parameters
        The method and its arguments, from which `load_model` rebuilds an estimator.
    """

    task: str
    features: Features
    schema: InputSignature
    classes: np.ndarray
    known_labels: np.ndarray
    output: Output
    predictor: Predictor | None = None
    diagnostics: dict[str, Any] = field(default_factory=dict)
    temperature: float = 1.0
    estimate: dict[str, Any] | None = None
    name: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_output(
        cls,
        prepared: PreparedData,
        output: Output,
        labels: np.ndarray | None = None,
        predictor: Predictor | None = None,
        diagnostics: dict[str, Any] | None = None,
    ) -> Self:
        """Validate a fit's output. `labels` are a classifier's training labels."""
        if not all(np.isfinite(values).all() for values in output):
            raise TrainingError(
                "Training ended with values that are not finite, so there are no predictions. "
                "Lower model.lr, or use model.scaling=auto."
            )
        data, task, classes = prepared.data, "classification", prepared.data.classes
        if labels is None:
            task, classes = "clustering", np.arange(output.probabilities.shape[1])
            labels = np.full(len(data), UNLABELLED)
            if (n_used := len(np.unique(output.probabilities.argmax(axis=1)))) < len(classes):
                message = f"Only {n_used} of the {len(classes)} clusters have any samples."
                warnings.warn(message, ResultWarning, stacklevel=2)
        schema = InputSignature.from_data(data)
        return cls(
            task, prepared.features, schema, classes, labels, output, predictor, diagnostics or {}
        )

    def get_transduction(self) -> Output:
        """The calibrated output for the training samples. A labeled sample keeps its label."""
        probabilities = apply_temperature(self.output.probabilities, self.temperature)
        labeled = self.known_labels != UNLABELLED
        probabilities[labeled] = self.known_labels[labeled, None] == np.arange(len(self.classes))
        return Output(probabilities, self.output.embedding)

    def predict(self, views: list[Matrix], links: list[Matrix | None]) -> Output:
        """Predict what `validate_new_samples` returns, each sample independently of the others."""
        views = self.features.transform(views, links)
        if self.predictor is None:
            probabilities, embedding = self._vote(views, links)
        else:
            probabilities, embedding = self.predictor.predict_new_samples(
                self.features, views, links
            )
        if not np.isfinite(probabilities).all():
            raise DataError(
                "Some new samples hold values too large to predict from. Check their units."
            )
        return Output(apply_temperature(probabilities, self.temperature), embedding)

    def validate_new_samples(
        self, views: list[Any], links: list[Any]
    ) -> tuple[list[Matrix], list[Matrix | None]]:
        """Return new samples as matrices, or refuse them if they do not fit the model.

        Parameters
        ----------
        views : list of matrices of shape (n_new, n_features)
            Unscaled, in the order of the training views.
        links : list with, for each training graph, a matrix of shape (n_new, n_train) or None
            The new samples' edges to the training samples. An empty list stands for none.
        """
        schema = self.schema
        links = links or [None] * len(schema.graph_names)
        if len(views) != len(schema.widths) or len(links) != len(schema.graph_names):
            raise DataError(
                f"Got {len(views)} view(s) and {len(links)} graph(s), but the model was fitted on "
                f"{len(schema.widths)} and {len(schema.graph_names)}. Give them in the same order."
            )
        kernels = self.features.kernels
        names = [f"View '{name}'" for name in schema.view_names]
        names += [f"Graph '{name}'" for name in schema.graph_names]
        readers = [as_view] * len(views) + [as_view if kernel else as_graph for kernel in kernels]
        widths = schema.widths + [len(schema.ids)] * len(links)
        checked: list[Any] = []
        for matrix, name, read, width in zip(views + links, names, readers, widths, strict=True):
            checked.append(
                None if matrix is None and len(checked) >= len(views) else read(matrix, name)
            )
            n_new = next((given.shape[0] for given in checked if given is not None), 0)
            if matrix is not None and checked[-1].shape != (n_new, width):
                raise DataError(
                    f"{name} has shape {checked[-1].shape} where {(n_new, width)} is needed: a row "
                    "for each new sample, and the columns that the model was fitted on."
                )
        return checked[: len(views)], checked[len(views) :]

    def _vote(self, views: list[Matrix], links: list[Matrix | None]) -> Output:
        """Average the nearest training samples, and those that are linked in each graph."""
        neighbors = find_neighbors(join(self.features.views), N_VOTERS, join(views))
        graphs = [neighbors.graph(len(self.known_labels))]
        graphs += self.features.get_edges(links, views[0].shape[0], N_VOTERS)
        weights = row_normalised(fused_graph([row_normalised(graph) for graph in graphs]))
        is_isolated = weights.sum(axis=1)[:, None] == 0  # it gets the mean of all samples
        return Output(*(weights @ one + is_isolated * one.mean(axis=0) for one in self.output))
