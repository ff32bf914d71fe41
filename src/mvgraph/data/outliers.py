"""Soft winsorization of the columns whose variance comes mostly from a few extreme values."""

from typing import NamedTuple, Self

import numpy as np

# A value is an inlier if this fraction of its column's distinct values lies within one
# interquartile range of it. So a small, distant cluster is kept, and a sparse tail is not.
MIN_GROUP_FRACTION = 0.02
MAX_TAIL_FRACTION = 0.1  # of a column's cells, on either side
MAX_OUTLIER_VARIANCE = 0.5  # the fraction of a column's variance that is tolerated from outliers
BLOCK_ENTRIES = 2**22


class Winsorizer(NamedTuple):
    """Compresses values outside [lower, upper] into a further `margin`, keeping their order."""

    columns: np.ndarray  # indices. The other fields have one entry for each.
    lower: np.ndarray
    upper: np.ndarray
    margin: np.ndarray

    @classmethod
    def fit(cls, view: np.ndarray) -> Self | None:
        """Return None if outliers dominate no column. NaN is ignored."""
        width, parts = max(1, BLOCK_ENTRIES // len(view)), []
        for start in range(0, view.shape[1], width):
            block = view[:, start : start + width].astype(float)
            columns = np.flatnonzero(np.fmin.reduce(block) < np.fmax.reduce(block))
            block = block[:, columns]
            bounds = _find_inlier_bounds(block)
            remaining = np.nanvar(_compress(block, *bounds), axis=0)
            is_dominated = remaining < (1 - MAX_OUTLIER_VARIANCE) * np.nanvar(block, axis=0)
            parts.append([values[is_dominated] for values in (start + columns, *bounds)])
        winsorizer = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return winsorizer if len(winsorizer.columns) else None

    def transform_in_place(self, view: np.ndarray) -> None:
        view[:, self.columns] = _compress(view[:, self.columns], *self[1:])


def _compress(
    values: np.ndarray, lower: np.ndarray, upper: np.ndarray, margin: np.ndarray
) -> np.ndarray:
    clipped = values.clip(lower, upper)
    excess = values - clipped
    return clipped + excess / (1 + np.abs(excess) / margin)


def _find_inlier_bounds(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's lowest and highest inlier, and its median absolute deviation.

    Groups are of distinct values. So a repeated code such as -999 is a single outlier, and the
    non-zero values of an indicator or zero-inflated column are not outliers.
    """
    values = np.sort(block.T)
    known_counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    tail_counts = (MAX_TAIL_FRACTION * known_counts).astype(int).clip(min=1)
    low_quantile = np.take_along_axis(values, tail_counts, axis=1)
    high_quantile = np.take_along_axis(values, known_counts - 1 - tail_counts, axis=1)
    values[:, 1:][values[:, 1:] == values[:, :-1]] = np.nan
    values.sort()  # NaN goes last
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)

    def get_median(ascending: np.ndarray) -> np.ndarray:
        middle = np.hstack([(counts - 1) // 2, counts // 2])
        return np.take_along_axis(ascending, middle, axis=1).mean(axis=1, keepdims=True)

    deviation = get_median(np.sort(np.abs(values - get_median(values))))
    ends = np.arange(values.shape[1]) + np.ceil(MIN_GROUP_FRACTION * counts).astype(int)
    end_values = np.take_along_axis(values, ends.clip(max=values.shape[1] - 1), axis=1)
    is_group = (ends < counts) & (end_values - values <= 2 * deviation)
    lower = np.where(is_group, values, low_quantile).min(axis=1)
    upper = np.where(is_group, end_values, high_quantile).max(axis=1)
    has_group = is_group.any(axis=1)
    return np.where(has_group, lower, -np.inf), np.where(has_group, upper, np.inf), deviation[:, 0]
