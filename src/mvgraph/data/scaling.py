"""Feature scaling that is fitted once and then applied to any sample alone."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, TransformerMixin

from mvgraph.data.matrices import (
    Matrix,
    dense,
    is_mostly_zero,
    present_rows,
    reciprocal,
    sample_rows,
    scale_rows,
    squared_norms,
)
from mvgraph.data.outliers import Winsorizer

MIN_SIGNAL_FRACTION = 0.5
MAX_SPECTRUM_ROWS = 2000


@dataclass(eq=False, repr=False)
class ViewScaler(TransformerMixin, BaseEstimator):
    """Scale one view by one of these methods.

    - `standard`: columns get mean 0 and equal variance, and rows a mean squared length of 1,
      so that wide and narrow views weigh the same.
    - `tfidf`: log(1 + x) times inverse document frequency, then rows of unit length.
    - `unit`: rows of unit length.
    - `minmax`: columns run from 0 to 1.
    - `auto`: `tfidf` for a view that is mostly zeros, `standard` for any other.
    - `root`: as `auto`, but a dense view with no negative value is square-rooted first, which
      evens out histograms and counts.

    Under `auto` and `root`, a dense view has its outliers compressed (see `Winsorizer`). If it has
    more columns than samples, the components above the noise level are also amplified.

    A missing cell becomes its column's mean, or 0 in a sparse view.
    """

    method: str
    method_: str = field(init=False)  # what `auto` and `root` resolve to for this view
    sparse_: bool = field(init=False)
    fill_: np.ndarray = field(init=False)
    offset_: np.ndarray = field(init=False)
    factor_: np.ndarray = field(init=False)
    amplifier_: np.ndarray | None = field(init=False)  # A, (n_features, n_components): x + x A A'
    winsorizer_: Winsorizer | None = field(init=False)

    def fit(self, view: Matrix, y: object = None) -> Self:
        method, mostly_zero = self.method, is_mostly_zero(view)
        is_adaptive = method in ("auto", "root")
        if is_adaptive and mostly_zero:
            method = "tfidf"
        elif method == "auto" or (method == "root" and (view < 0).sum()):
            method = "standard"
        self.method_, self.sparse_ = method, mostly_zero and method in ("tfidf", "unit", "none")
        self.fill_ = self.offset_ = np.zeros(view.shape[1])
        self.factor_, self.amplifier_ = np.ones(view.shape[1]), None
        self.winsorizer_ = None
        view = view[np.flatnonzero(present_rows(view))]
        if not view.shape[0]:
            return self
        if not self.sparse_:
            view = dense(view)
            n_known = (~np.isnan(view)).sum(axis=0)
            self.fill_ = np.nansum(view, axis=0, dtype=float) * reciprocal(n_known)
            if is_adaptive:
                self._fit_winsorizer(view)
        view = self._impute(view)
        if method == "tfidf":
            n_containing = (view != 0).sum(axis=0)
            self.factor_ = 1 + np.log((1 + view.shape[0]) / (1 + n_containing))
        elif method == "minmax":
            self.offset_, self.factor_ = view.min(axis=0), reciprocal(np.ptp(view, axis=0))
        elif self.is_centered:
            self._compress_in_place(view)
            self.offset_, std = view.mean(axis=0), view.std(axis=0)
            # Rounding gives a constant column a tiny deviation, which must not be amplified.
            std[std <= 1e-12 * np.abs(self.offset_)] = 0
            self.factor_ = reciprocal(std * np.sqrt(np.count_nonzero(std)))
            if is_adaptive and np.count_nonzero(std) > len(view):
                self._amplify(view[sample_rows(len(view), MAX_SPECTRUM_ROWS)])
        return self

    @property
    def is_centered(self) -> bool:
        return self.method_ in ("standard", "root")

    @property
    def has_unit_rows(self) -> bool:
        return self.method_ in ("tfidf", "unit")

    def transform(self, view: Matrix) -> Matrix:
        """Return the scaled view in float32. A sample that lacks the view gets zeros."""
        scaled: Any = self._impute(view)
        values = scaled.data if self.sparse_ else scaled
        self._compress_in_place(values)
        if self.sparse_:
            values *= self.factor_[scaled.indices]
        else:
            values -= self.offset_
            values *= self.factor_
        if self.amplifier_ is not None:
            values += values @ self.amplifier_ @ self.amplifier_.T
        lengths = np.sqrt(squared_norms(scaled)) if self.has_unit_rows else 1
        return scale_rows(scaled, reciprocal(lengths * present_rows(view))).astype(np.float32)

    def remove_amplification(self, scaled: Matrix) -> Matrix:
        """Invert x + x A A', so that each column depends on its original column alone."""
        if self.amplifier_ is None:
            return scaled
        axes = self.amplifier_.astype(np.float32)
        return scaled - (scaled @ axes / (1 + squared_norms(axes.T))) @ axes.T

    def _fit_winsorizer(self, view: np.ndarray) -> None:
        self.winsorizer_ = Winsorizer.fit(np.sqrt(view) if self.method_ == "root" else view)
        if self.winsorizer_:  # the outliers also shift these columns' means
            columns = self.winsorizer_.columns
            self.fill_[columns] = np.nanmedian(view[:, columns], axis=0)

    def _compress_in_place(self, values: np.ndarray) -> None:
        if compress := {"tfidf": np.log1p, "root": np.sqrt}.get(self.method_):
            np.copysign(compress(np.abs(values)), values, out=values)
        if self.winsorizer_:
            self.winsorizer_.transform_in_place(values)

    def _amplify(self, rows: np.ndarray) -> None:
        """Give the components above the noise level `MIN_SIGNAL_FRACTION` of the variance.

        Independent columns give none past the edge of the Marchenko-Pastur law, but for a chance
        excess of known size (Johnstone, 2001).
        """
        standardized = ((rows - self.offset_) * self.factor_).astype(np.float32)
        variances, scores = np.linalg.eigh(standardized @ standardized.T)
        fractions = variances / variances.sum()
        sizes = np.array([len(rows) - 1, np.count_nonzero(self.factor_)]) ** 0.5
        edge = (1 / sizes).sum() ** 2
        is_signal = fractions > edge * (1 + 4 * (1 / sizes).sum() ** (1 / 3) / sizes.sum())
        if 0 < (signal := fractions[is_signal].sum()) < MIN_SIGNAL_FRACTION:
            axes = standardized.T @ scores[:, is_signal] / np.sqrt(variances[is_signal])
            noise_factor = np.sqrt((1 - MIN_SIGNAL_FRACTION) / (1 - signal))
            self.factor_ = self.factor_ * noise_factor
            self.amplifier_ = axes * np.sqrt(
                np.sqrt(MIN_SIGNAL_FRACTION / signal) / noise_factor - 1
            )

    def _impute(self, view: Matrix) -> Matrix:
        """Return a float64 copy with no NaN, stored as this scaler's output will be."""
        if not self.sparse_:
            values = dense(view)
            return np.where(np.isnan(values), self.fill_, values)
        filled = sp.csr_array(view).astype(float)
        np.nan_to_num(filled.data, copy=False)
        filled.eliminate_zeros()
        return filled
