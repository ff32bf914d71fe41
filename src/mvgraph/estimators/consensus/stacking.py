"""Stacking (Wolpert, 1992): a weighted sum of the members' logits, fitted on held-out scores."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from mvgraph.config.consensus import StackingConfig
from mvgraph.evaluation.calibration import fit_temperature

MIN_WEIGHT_FRACTION = 0.03  # a member with less is dropped, which saves its prediction time


def fit_stacking_weights(
    held_out: list[np.ndarray], codes: np.ndarray, config: StackingConfig
) -> tuple[np.ndarray, np.ndarray]:
    """Return each member's weight, and the temperature that calibrates its scores.

    The weights minimize the log loss under a gamma prior, whose mode favors the first member
    and weighs the others equally. So few labels move them little.

    Parameters
    ----------
    held_out : list of arrays of shape (n_labeled, n_classes)
    codes : array of shape (n_labeled,)
    """
    temperatures = np.array([fit_temperature(scores, codes)[0] for scores in held_out])
    logits = np.stack(held_out) / temperatures[:, None, None]
    targets = np.eye(logits.shape[2])[codes]
    labels_per_class = len(codes) / logits.shape[2]
    supervised_prior = 0.5 * labels_per_class / (labels_per_class + config.prior_half_life)
    prior = np.full(len(held_out), supervised_prior / (len(held_out) - 1))
    prior[0] = 1 - supervised_prior

    def compute_loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(np.tensordot(weights, logits, axes=1), axis=1)
        residuals = np.exp(log_probabilities) - targets
        loss = -(targets * log_probabilities).sum()
        penalty = config.prior_strength * (weights - prior * np.log(weights)).sum()
        gradient = np.tensordot(logits, residuals) + config.prior_strength * (1 - prior / weights)
        return loss + penalty, gradient

    bounds = [(1e-4, None)] * len(prior)
    weights = minimize(compute_loss_and_gradient, prior, jac=True, bounds=bounds).x
    kept = np.where(weights < MIN_WEIGHT_FRACTION * weights.sum(), 0, weights)
    return kept * weights.sum() / kept.sum(), temperatures
