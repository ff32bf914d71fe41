"""The semi-supervised member: kernel regressions on the embedding teach a linear student."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax
from scipy.stats import chi2

from mvgraph.config.consensus import KernelRidgeConfig, SelfTrainingConfig
from mvgraph.data.container import UNLABELLED
from mvgraph.data.projection import Projection
from mvgraph.estimators.consensus.ridge import KernelRidge, LinearModel, fit_discriminant
from mvgraph.estimators.consensus.training_set import TrainingSet, rank_within_class
from mvgraph.evaluation.calibration import fit_temperature

MIN_TEACHER_WEIGHT = 0.02  # below this, the student does not get a teacher's features
N_SINKHORN_STEPS = 10  # too few to converge, so that confident scores override the class prior


class Teacher(NamedTuple):
    """A kernel regression on one weighting of one embedding's components."""

    depth: int
    projection: Projection
    ridge: KernelRidge
    std: float  # of its scores

    @classmethod
    def fit(
        cls, smoothed: list[np.ndarray], training: TrainingSet, config: KernelRidgeConfig
    ) -> tuple[Self, np.ndarray]:
        """Return the teacher and its standardized scores, leave-one-out for labeled samples."""
        embedding, centers = smoothed[config.depth], training.kernel_indices
        projection = Projection.fit(embedding, embedding.shape[1], config.power)
        points, codes = projection.transform_normalized(embedding), training.codes[centers]
        ridge, held_out = KernelRidge.fit(
            [points[centers]], codes, training.n_classes, config.gamma, config.penalty
        )
        scores, validation = ridge([points]), training.validation_indices
        scores[validation] = held_out[validation]
        std = _compute_std(scores)
        return cls(config.depth, projection, ridge, std), scores / std

    def transform(self, smoothed: list[np.ndarray]) -> np.ndarray:
        return self.projection.transform_normalized(smoothed[self.depth])


class SelfTrainedModel(NamedTuple):
    """Class scores from the teachers' weighted mean and their student."""

    teachers: list[Teacher]
    teacher_weights: list[float]
    student_projection: Projection  # of all the teachers' features
    student: LinearModel
    student_weight: float
    offsets: np.ndarray  # (n_classes,), which shift the predicted class fractions
    temperature: float

    @classmethod
    def fit(
        cls, smoothed: list[np.ndarray], training: TrainingSet, config: SelfTrainingConfig
    ) -> tuple[Self, np.ndarray, np.ndarray]:
        """Return the model, its scores for `training.rows`, and the teachers' scores alone.

        Only the teachers' scores are fully held out: a label reaches its own sample's final score
        through the pseudo-labels of its neighbors.
        """
        fitted = [Teacher.fit(smoothed, training, teacher) for teacher in config.teachers]
        teachers, scores = [teacher for teacher, _ in fitted], [values for _, values in fitted]
        weights = _weigh_by_log_loss(scores, training, config)
        teacher_scores = np.tensordot(weights.astype(np.float32), scores, axes=1)

        features = _join_features(teachers, weights.tolist(), smoothed)
        projection = Projection.fit(features, max(values.shape[1] for values in smoothed))
        penalty = float(np.exp(weights @ np.log([one.penalty for one in config.teachers])))
        prior = _estimate_class_prior(teacher_scores, training, config)
        # The student is linear, so its weight falls as the teachers get more labels.
        labels_per_class = len(training.kernel_indices) / training.n_classes
        weight = config.max_student_weight / (1 + labels_per_class / config.student_half_life)
        student, student_scores = _fit_student(
            projection(features), teacher_scores, weight, penalty, prior, training, config
        )
        # Reduce `weight` if blending increases the leave-one-out log loss.
        blended = _blend(teacher_scores, student_scores, weight)
        support = _weigh_by_log_loss([blended, teacher_scores], training, config)[0]
        weight *= min(1.0, 2.5 * float(support))
        final = _blend(teacher_scores, student_scores, weight)
        offsets = _align_distribution(final, prior, config.temperature)
        temperature, _ = _calibrate(final + offsets, training, config)
        model = cls(teachers, weights.tolist(), projection, student, weight, offsets, temperature)
        return model, (final + offsets) / temperature, teacher_scores

    def compute_scores(self, smoothed: list[np.ndarray]) -> np.ndarray:
        teacher_scores = np.sum(
            [
                weight / teacher.std * teacher.ridge([teacher.transform(smoothed)])
                for weight, teacher in zip(self.teacher_weights, self.teachers, strict=True)
            ],
            axis=0,
        )
        features = _join_features(self.teachers, self.teacher_weights, smoothed)
        student_scores = self.student(self.student_projection(features))
        final = _blend(teacher_scores, student_scores, self.student_weight)
        return (final + self.offsets) / self.temperature


def _blend(teacher_scores: np.ndarray, student_scores: np.ndarray, weight: float) -> np.ndarray:
    return (1 - weight) * teacher_scores + weight * student_scores


def _calibrate(
    scores: np.ndarray, training: TrainingSet, config: SelfTrainingConfig
) -> tuple[float, float]:
    """The best temperature for held-out scores, and their summed log loss at it."""
    validation = training.validation_indices
    if not len(validation):
        return config.temperature, 0.0
    return fit_temperature(scores[validation], training.codes[validation])


def _weigh_by_log_loss(
    score_sets: Sequence[np.ndarray], training: TrainingSet, config: SelfTrainingConfig
) -> np.ndarray:
    """Weights that are nearly equal with few labels, and select the best with many."""
    losses = np.array([_calibrate(scores, training, config)[1] for scores in score_sets])
    n_labels = max(len(training.validation_indices), 1)
    return softmax(-config.teacher_selectivity * losses / n_labels**0.5)


def _join_features(
    teachers: list[Teacher], weights: list[float], smoothed: list[np.ndarray]
) -> np.ndarray:
    pairs = zip(teachers, weights, strict=True)
    return np.hstack(
        [w**0.5 * one.transform(smoothed) for one, w in pairs if w > MIN_TEACHER_WEIGHT]
    )


def _fit_student(
    points: np.ndarray,
    teacher_scores: np.ndarray,
    student_weight: float,
    penalty: float,
    prior: np.ndarray,
    training: TrainingSet,
    config: SelfTrainingConfig,
) -> tuple[LinearModel, np.ndarray]:
    """Pseudo-label a growing fraction of each class, by margin.

    Scores are leave-one-out, so that no sample confirms its own pseudo-label.
    """
    scores, is_labeled = teacher_scores, training.codes != UNLABELLED
    penalty *= training.n_classes / (2 * is_labeled.sum())
    for fraction in np.linspace(0, config.pseudo_label_fraction, config.n_rounds + 1)[1:]:
        aligned = scores + _align_distribution(scores, prior, config.temperature)
        codes, top_two = aligned.argmax(axis=1), np.partition(aligned, -2, axis=1)[:, -2:]
        order = np.argsort(top_two[:, 0] - top_two[:, 1], kind="stable")
        is_rejected = rank_within_class(codes[order]) >= fraction * np.bincount(codes)[codes[order]]
        codes[order[is_rejected]] = UNLABELLED
        student, held_out = fit_discriminant(
            points, np.where(is_labeled, training.codes, codes), training.n_classes, penalty
        )
        std = _compute_std(held_out)
        scores = _blend(teacher_scores, held_out / std, student_weight)
    return LinearModel(student.coefficients / std), held_out / std


def _estimate_class_prior(
    scores: np.ndarray, training: TrainingSet, config: SelfTrainingConfig
) -> np.ndarray:
    """Interpolate between the class fractions of the labels and of the predictions.

    The labels' weight is the p-value of a chi-squared test that the labeled samples are a random
    draw: their predicted classes should be distributed as everyone's are.
    """
    is_labeled, n_classes = training.codes != UNLABELLED, training.n_classes
    predicted_fractions = softmax(scores / config.temperature, axis=1).mean(axis=0).clip(min=1e-9)
    predicted = scores.argmax(axis=1)
    expected = np.bincount(predicted, minlength=n_classes).clip(min=1) * is_labeled.mean()
    observed = np.bincount(predicted[is_labeled], minlength=n_classes)
    p_value = chi2.sf(np.sum((observed - expected) ** 2 / expected), n_classes - 1)
    weight, label_counts = (
        config.max_prior_weight * p_value,
        np.bincount(training.codes[is_labeled]),
    )
    prior = (label_counts + 1) ** weight * predicted_fractions ** (1 - weight)
    return prior / prior.sum()


def _align_distribution(scores: np.ndarray, prior: np.ndarray, temperature: float) -> np.ndarray:
    """Per-class offsets that move the predicted class fractions toward `prior`, by Sinkhorn."""
    odds, factors = softmax(scores / temperature, axis=1), np.ones(len(prior), dtype=np.float32)
    for _ in range(N_SINKHORN_STEPS):
        factors = prior / (odds.T @ (1 / (odds @ factors)) / len(odds)).clip(min=1e-9)
    return (temperature * np.log(factors)).astype(np.float32)


def _compute_std(scores: np.ndarray) -> float:
    return max(float(scores.std()), 1e-6)
