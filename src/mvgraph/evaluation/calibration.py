"""Temperature scaling (Guo et al., 2017), which makes confidence mean what it says."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


def to_log_probabilities(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.astype(float).clip(min=1e-30))


def apply_temperature(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Sharpen or flatten probabilities. The ranking of classes is kept."""
    return np.exp(log_softmax(to_log_probabilities(probabilities) / temperature, axis=1))


def fit_temperature(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Return the temperature for the softmax of held-out scores, and the summed log-loss at it."""
    # Platt's smoothed targets, so that a few right answers do not amount to certainty.
    n_samples, n_classes = scores.shape
    label_smoothing = 1 / (n_samples + 2)
    targets = np.where(
        labels[:, None] == np.arange(n_classes),
        1 - label_smoothing,
        label_smoothing / (n_classes - 1),
    )

    def compute_loss(log_temperature: float) -> float:
        return -(targets * log_softmax(scores / np.exp(log_temperature), axis=1)).sum()

    best = minimize_scalar(compute_loss, bounds=(-3, 5), options={"xatol": 0.01})
    return float(np.exp(best.x)), float(best.fun)
