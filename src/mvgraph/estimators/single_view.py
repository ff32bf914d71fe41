"""scikit-learn's own validation, for input that is one plain matrix as in its estimators."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from mvgraph.errors import DataError, DataTypeError
from mvgraph.io.readers.formats.omics import is_annotated
from mvgraph.io.readers.table import fill_masked

ARRAY_OPTIONS = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}


def validate_single_view(views: Any, fitted: BaseEstimator | None = None) -> Any:
    """Return a plain matrix as a validated array, and any other input unchanged."""
    if not _is_plain_matrix(views):
        return views
    views = fill_masked(views)
    try:
        if fitted is None:
            return check_array(views, **ARRAY_OPTIONS)
        return validate_data(fitted, views, reset=False, **ARRAY_OPTIONS)
    except TypeError as error:
        raise DataTypeError(str(error)) from error
    except ValueError as error:
        raise DataError(str(error)) from error


def ravel_targets(y: Any) -> Any:
    """Flatten a column vector, with scikit-learn's warning."""
    is_column = isinstance(y, np.ndarray) and y.shape[1:] == (1,)
    return column_or_1d(y, warn=True) if is_column else y


def _is_plain_matrix(views: Any) -> bool:
    if isinstance(views, list | tuple):  # of rows, where a list of views has matrices
        return bool(views) and isinstance(views[0], list | tuple) and np.ndim(views[0]) == 1
    if isinstance(views, np.ndarray):  # an object array of one dimension holds views
        return views.ndim == 2 or (views.ndim == 1 and views.dtype != object)
    is_array_like = hasattr(views, "__array__") and not isinstance(views, pd.DataFrame)
    return sp.issparse(views) or (is_array_like and not is_annotated(views))
