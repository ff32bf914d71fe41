"""The scikit-learn interface that every estimator shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mvgraph.config.base import ScalingConfig
from mvgraph.config.run import TrainerConfig
from mvgraph.data.container import UNLABELLED, MultiViewData
from mvgraph.data.matrices import rows_with_data
from mvgraph.data.output import Output
from mvgraph.data.splits import replace_labels
from mvgraph.errors import DataError, SettingError
from mvgraph.estimators import inputs
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.model_files import get_save_path, write_model
from mvgraph.estimators.single_view import ravel_targets, validate_single_view
from mvgraph.estimators.validation import check_memory, get_device_type, validate_fit
from mvgraph.evaluation.cross_validation import cross_validate
from mvgraph.graphs.preparation import PreparedData
from mvgraph.io.cache import Cache
from mvgraph.io.readers import NewSamples, load_new


@dataclass(kw_only=True, eq=False, repr=False)
class MultiViewEstimator(
    ScalingConfig, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """A subclass defines `fit_prepared`. `views` is a list of views, or one matrix."""

    name: ClassVar[str] = ""
    task: ClassVar[str]

    random_state: int | np.random.RandomState | None = None
    accelerator: str = TrainerConfig.accelerator
    precision: str = TrainerConfig.precision

    if TYPE_CHECKING:

        def fit(self, views: Any, y: Any = None, graphs: Any = None) -> Self: ...

    def fit_prepared(self, prepared: PreparedData, labels: Any, seed: int) -> FittedModel:
        """Fit the method. `labels` has -1 for unlabeled samples, and is None in clustering."""
        raise NotImplementedError

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        """The bytes that `fit_prepared` needs, besides the data and its scaled views."""
        return 0

    def fit_data(self, data: MultiViewData, seed: int, cache: Cache) -> FittedModel:
        """Fit on data that holds only the training labels, without changing the estimator."""
        prepared = PreparedData(data, self.scaling, cache, get_device_type(self.accelerator))
        model = self.fit_prepared(prepared, data.labels, seed)
        if model.task != self.task:
            raise SettingError(
                f"{type(self).__name__}.fit_prepared must pass its `labels` argument on to "
                "FittedModel.from_output."
            )
        return model

    def predict(self, views: Any, graphs: Any = None) -> np.ndarray:
        """Predict the class or cluster of new samples.

        Parameters
        ----------
        views : list or dict of views, AnnData, MuData, a path, or the result of `read` or `load`
        graphs : list with, for each training graph, a matrix of shape (n_new, n_train)
            The new samples' edges to the training samples.
        """
        best = self.predict_proba(views, graphs).argmax(axis=1)
        return self.model_.classes[best]

    def predict_proba(self, views: Any, graphs: Any = None) -> np.ndarray:
        return self._predict(views, graphs).probabilities

    def transform(self, views: Any, graphs: Any = None) -> np.ndarray:
        """Return the embedding of new samples."""
        return self._predict(views, graphs).embedding

    def fit_transform(self, views: Any, y: Any = None, graphs: Any = None) -> np.ndarray:
        """Fit, then embed the same samples as `transform` embeds new ones."""
        needs_labels = self.task == "classification"
        views = inputs.join_views(validate_single_view(views), y, needs_labels=needs_labels)
        links = views.graphs if graphs is None and isinstance(views, MultiViewData) else graphs
        return self.fit(views, y, graphs)._predict(views, links).embedding

    def read(self, path: Any, views: Any = None, schema: Any = None) -> NewSamples:
        """Read new samples and their edges for `predict`. Their `ids` name its results.

        `views` and `schema` are the `--views` and `--schema` of mvgraph-predict.
        """
        check_is_fitted(self)
        new_samples = load_new(path, self.model_.schema, views, schema)
        inputs.warn_cautions(new_samples.notes)
        return new_samples

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model, with no pickled code, for `mvgraph.load_model`."""
        check_is_fitted(self)
        write_model(self.model_, get_save_path(self.model_, Path(path)))

    def set_model(self, model: FittedModel) -> Self:
        """Set the fitted attributes."""
        self.model_, self.diagnostics_ = model, model.diagnostics
        self.embedding_ = model.output.embedding
        self.n_features_in_, self._n_features_out = (
            sum(model.schema.widths),
            self.embedding_.shape[1],
        )
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _fit(self, data: MultiViewData, folds: int = 0) -> Self:
        seed, cache = self._draw_seed(), Cache()
        self.validate()
        TrainerConfig.from_parameters(accelerator=self.accelerator, precision=self.precision)
        validate_fit(data, self.task, seed, folds)
        self.validate_against(data)
        check_memory(data, self.scaling, self.estimate_peak_memory(data))
        if data.views and len(empty_rows := np.flatnonzero(~data.has_data())):
            inputs.warn_notes([f"{inputs.describe_empty_rows(empty_rows)} Its result is a guess."])
        model = self.fit_data(data, seed, cache)
        add_cross_validation(
            model, data, folds, seed, lambda fold: self.fit_data(fold, seed, cache)
        )
        model.name, model.parameters = self.name, self.get_params() | {"random_state": seed}
        return self.set_model(model)

    def _predict(self, views: Any, graphs: Any) -> Output:
        check_is_fitted(self)
        schema, notes = self.model_.schema, list[str]()
        views = validate_single_view(views, self if len(schema.widths) == 1 else None)
        views, links = inputs.align_new_samples(views, graphs, schema, notes)
        views, links = self.model_.validate_new_samples(views, links)
        output = self.model_.predict(views, links)
        if len(empty_rows := np.flatnonzero(~rows_with_data(views, links))):
            raise DataError(f"{inputs.describe_empty_rows(empty_rows)} Leave it out.")
        schema.note_units(views, notes)
        inputs.warn_cautions(notes)
        return output

    def _draw_seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int((self.random_state or np.random.RandomState()).randint(2**31))
        return self.random_state


@dataclass(kw_only=True, eq=False, repr=False)
class MultiViewClassifier(ClassifierMixin, MultiViewEstimator):
    task = "classification"

    folds: int = 0

    def fit(self, views: Any, y: Any = None, graphs: Any = None) -> Self:
        """Learn from all the samples. In `y`, -1, None and NaN mark the unlabelled ones.

        `views` is a list of views, or what `mvgraph.load` returns, with its labels and graphs.
        """
        views = inputs.join_views(validate_single_view(views), y := ravel_targets(y))
        if y is None and getattr(views, "labels", None) is None:
            raise DataError(
                f"There are no labels: {type(self).__name__} requires y to be passed, but the "
                "target y is None. Give a label or -1 for each sample."
            )
        labels, classes = inputs.encode_targets(views, y)
        if classes.tolist() == [1] and (labels == UNLABELLED).any():
            raise DataError(
                "The only class is 1, and a classifier needs two. In y, -1 means unlabelled: "
                "if it is a class, call it 0."
            )
        data = replace(inputs.build_data(views, graphs, labels), labels=labels, classes=classes)
        return self._fit(data, self.folds)

    def score(self, views: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy on those of the samples that have a label."""
        check_is_fitted(self)
        views = inputs.join_views(validate_single_view(views, self), y, self.model_.schema)
        labels, classes = inputs.encode_targets(views, y)
        known = labels != UNLABELLED
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return accuracy_score(
            classes[labels[known]], self.predict(views)[known], sample_weight=weights
        )

    def set_model(self, model: FittedModel) -> Self:
        self.classes_, self.estimate_ = model.classes, model.estimate
        self.label_distributions_ = model.get_transduction().probabilities
        self.transduction_ = model.classes[self.label_distributions_.argmax(axis=1)]
        return super().set_model(model)


@dataclass(kw_only=True, eq=False, repr=False)
class MultiViewClusterer(ClusterMixin, MultiViewEstimator):
    task = "clustering"

    def fit(self, views: Any, y: Any = None, graphs: Any = None) -> Self:
        """Cluster the samples. `y` is ignored."""
        views = inputs.join_views(validate_single_view(views), needs_labels=False)
        return self._fit(inputs.build_data(views, graphs))

    def set_model(self, model: FittedModel) -> Self:
        self.labels_ = model.output.probabilities.argmax(axis=1)
        return super().set_model(model)


def add_cross_validation(
    model: FittedModel,
    data: MultiViewData,
    folds: int,
    seed: int,
    fit: Callable[[MultiViewData], FittedModel],
) -> None:
    """Set a classifier's estimate and temperature, by calling `fit` on each fold's labels."""
    if folds and model.task == "classification":
        model.estimate, model.temperature = cross_validate(
            data,
            model.known_labels,
            folds,
            seed,
            lambda labels: fit(replace_labels(data, labels)).output.probabilities,
        )
