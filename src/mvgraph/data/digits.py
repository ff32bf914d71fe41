"""The built-in data: scikit-learn's 8 x 8 handwritten digits, seen in three ways."""

import numpy as np
from sklearn.datasets import load_digits

from mvgraph.data.container import MultiViewData


def digits() -> MultiViewData:
    bunch = load_digits()
    images = bunch.images
    views = {
        "pixels": images,
        "profiles": np.concatenate([images.sum(axis=1), images.sum(axis=2)], axis=1),
        "spectrum": np.abs(np.fft.rfft2(images)),
    }
    return MultiViewData(
        views=[view.reshape(len(images), -1) for view in views.values()],
        view_names=list(views),
        labels=bunch.target,
    )
