"""Small generated data sets."""

import numpy as np
import scipy.sparse as sp


def blobs(sizes, widths=(5, 8), spread=0.5, seed=0):
    """Dense views of Gaussian blobs, and their labels, in shuffled order."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = [3 * rng.normal(size=(len(sizes), width)) for width in widths]
    return [c[labels] + spread * rng.normal(size=c[labels].shape) for c in centres], labels


def word_counts(labels, width=120, seed=0):
    """A sparse view in which each class favours its own words."""
    rng = np.random.default_rng(seed)
    favoured = labels[:, None] == np.arange(width) % (labels.max() + 1)
    return sp.csr_array(rng.poisson(np.where(favoured, 0.25, 0.02)).astype(float))


def class_graph(labels, within=0.3, between=0.01, seed=0):
    """A directed, weighted graph that mostly links samples of one class."""
    rng = np.random.default_rng(seed)
    chance = np.where(labels[:, None] == labels, within, between)
    return sp.csr_array((rng.random(chance.shape) < chance) * rng.uniform(1, 2, chance.shape))


def few_labels(labels, per_class):
    kept = np.concatenate([np.flatnonzero(labels == c)[:per_class] for c in np.unique(labels)])
    return np.where(np.isin(np.arange(len(labels)), kept), labels, -1)
