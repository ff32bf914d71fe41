"""Large inputs for the benchmarks: Fashion-MNIST seen in three ways, and generated views."""

import gzip
import os
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from mvgraph import MultiViewData

# Where Debian's dataset-fashion-mnist puts the four files.
FASHION_FOLDER = Path(os.environ.get("FASHION_MNIST_DIR", "/usr/share/datasets/fashion-mnist"))
# Samples, the views' widths, and classes.
SHAPES = {
    "small": (300, (30, 50), 3),
    "wide": (300, (15_000, 4000), 4),
    "tall": (30_000, (6, 12), 5),
    "sparse": (6000, (20_000, 8000), 8),
    "dense": (4000, (500, 200), 10),
    "six-views": (2000, (20, 40, 60, 80, 100, 120), 6),
    "100-classes": (4000, (48, 48), 100),
}


def fashion_mnist(n_samples=70_000):
    """Pixels at half resolution (196), gradient histograms (128) and row and column sums (56)."""

    def read(kind, header):
        files = [FASHION_FOLDER / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k")]
        parts = [gzip.decompress(file.read_bytes())[header:] for file in files]
        return np.frombuffer(b"".join(parts), np.uint8)

    images = read("images-idx3", 16).reshape(-1, 28, 28)[:n_samples]
    blocks = [_views_of(images[start : start + 1000] / 255) for start in range(0, n_samples, 1000)]
    views = [np.concatenate(parts, dtype=np.float32) for parts in zip(*blocks, strict=True)]
    return MultiViewData(views, labels=read("labels-idx1", 8)[:n_samples])


def generated(n_samples, widths=(64, 64, 64), n_classes=10, seed=0):
    """Overlapping classes in 16 hidden dimensions, of which each view is a noisy, bent image."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_samples)
    hidden = rng.standard_normal((n_classes, 16), np.float32)[labels]
    hidden += rng.standard_normal(hidden.shape, np.float32)
    views = []
    for width in widths:
        view = np.tanh(hidden @ rng.standard_normal((16, width), np.float32) / 4)
        view += rng.standard_normal(view.shape, np.float32)
        views.append(view)
    return MultiViewData(views, labels=labels)


def shaped(name, n_extra=0):
    """The views and labels of one of `SHAPES`."""
    n_samples, widths, n_classes = SHAPES[name]
    if name != "sparse":
        data = generated(n_samples + n_extra, widths, n_classes)
        return data.views, data.labels
    rng = np.random.default_rng(0)
    labels = rng.integers(n_classes, size=n_samples + n_extra)
    return [_documents(labels, width, rng) for width in widths], labels


def _documents(labels, width, rng, length=60):
    """Counts of words of falling frequency, a fifth of which depend on the class."""
    words = (width ** rng.random((len(labels), length))).astype(int)
    words += (rng.random(words.shape) < 0.2) * 97 * (labels[:, None] + 1)
    places = np.arange(len(labels)).repeat(length), words.ravel() % width
    return sp.csr_array((np.ones(words.size), places), shape=(len(labels), width))


def _views_of(images):
    down, across = np.gradient(images, axis=(1, 2))
    angle = (np.arctan2(down, across) / (2 * np.pi) % 1 * 8).astype(int)
    edges = (angle[..., None] == np.arange(8)) * np.hypot(down, across)[..., None]
    views = [
        images.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)),
        edges.reshape(-1, 4, 7, 4, 7, 8).sum(axis=(2, 4)),
        np.hstack([images.sum(axis=1), images.sum(axis=2)]),
    ]
    return [view.reshape(len(images), -1) for view in views]
