"""Supervised weights for the embedding's sources."""

import numpy as np

from mvgraph.estimators.consensus.ridge import KernelRidge
from mvgraph.estimators.consensus.sources import Sources, quantize_weights
from mvgraph.estimators.consensus.training_set import TrainingSet
from mvgraph.progress import track_progress

# Of the kernel regression that scores a source alone.
PROBE_GAMMA = 0.25
PROBE_PENALTY = 0.3


def weigh_sources(sources: Sources, training: TrainingSet) -> tuple[list[float | None], np.ndarray]:
    """Return each source's leave-one-out accuracy alone, and its weight.

    The labels override an unsupervised weight only on significant evidence. It is raised for a
    source that predicts them almost as well as the best, and lowered for one whose upper
    confidence bound is under half of the best's gain over chance.
    """
    centers, validation = training.kernel_indices, training.validation_indices
    if not len(validation):
        return [None] * len(sources), sources.unsupervised_weights
    rows, codes = training.rows[centers], training.codes[centers]
    predictions = []
    for index in track_progress(range(len(sources)), "scoring views"):
        points = sources.embed_source(index, rows)
        _, scores = KernelRidge.fit([points], codes, training.n_classes, PROBE_GAMMA, PROBE_PENALTY)
        predictions.append(scores[validation].argmax(axis=1))

    accuracy = np.mean(predictions == codes[validation], axis=1)
    fractions = np.bincount(codes[validation], minlength=training.n_classes) / len(validation)
    chance = fractions[np.array(predictions)].mean(axis=1).clip(1e-3, 1 - 1e-3)
    gain, standard_error = accuracy - chance, np.sqrt(chance * (1 - chance) / len(validation))
    best_gain = max(gain.max(), 1e-6)
    ceiling = np.clip((gain + 2 * standard_error) / (best_gain / 2), 0, 1) ** 2
    floor = sources.weigh_z_scores(gain / standard_error) * np.clip(gain / best_gain, 0, 1) ** 4
    weights = quantize_weights(np.maximum(sources.unsupervised_weights * ceiling, floor))
    return accuracy.tolist(), weights if weights.any() else 1.0 * (gain == gain.max())
