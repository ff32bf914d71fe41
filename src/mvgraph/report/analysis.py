"""Reading a run's analysis.npz."""

from dataclasses import MISSING, dataclass, fields
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Analysis:
    """A run's analysis.npz. Samples are in the order of the input."""

    classes: np.ndarray
    labels: np.ndarray  # each sample's code in `classes`, or -1 where it has no label
    predicted: np.ndarray  # each sample's code in `classes`, or its cluster
    scored: np.ndarray  # whether each sample counts towards the run's scores
    sample: np.ndarray  # the rows that may be plotted
    inputs: np.ndarray  # the principal components of those rows' features
    # Format 1 lacks the remaining entries.
    probabilities: np.ndarray | None = None  # of those rows: Z of MV-SupGCN's Eq. (13)
    pretrained_embedding: np.ndarray | None = None  # of those rows, at the end of pre-training
    pretrain_epochs: int = 0


def read_analysis(path: Path) -> Analysis:
    with np.load(path) as arrays:
        entries = {
            field.name: arrays[field.name]
            for field in fields(Analysis)
            if field.name in arrays or field.default is MISSING
        }
    pretrain_epochs = int(entries.pop("pretrain_epochs", 0))
    return Analysis(**entries, pretrain_epochs=pretrain_epochs)
