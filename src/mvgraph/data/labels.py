"""Labels as users write them, turned into codes and classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from mvgraph.data.container import UNLABELLED
from mvgraph.errors import DataError

MISSING_WORDS = frozenset(
    {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null"}
)
UNLABELLED_WORDS = MISSING_WORDS | {"unlabelled", "unlabeled"}
# As the `unlabelled` marker, this says that no value marks an unlabelled sample: -1 is a class.
ONLY_BLANKS = "blank"
MAX_FRACTIONAL_CLASSES = 20

_PLUS_GRADE = re.compile(r"\d?[-/]*[+±][-+/]*")
_GENOTYPE = re.compile(r"[a-z]|(?:([a-z])[/|]?\1)+", re.IGNORECASE)
_FINAL_PERIOD = re.compile(r"(?<=[^\W\d]{2})\.$")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d+")

_Key = float | str


def encode_labels(
    values: Any, unlabelled: Any = None, notes: list[str] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Turn labels into codes from 0, with -1 for an unlabelled sample.

    Parameters
    ----------
    values : array-like of shape (n_samples,) or (n_samples, 1), or one-hot (n_samples, n_classes)
        Blanks, None and NaN are always unlabelled.
    unlabelled : optional
        The value that marks an unlabelled sample, beside words such as 'NA'. By default it is -1,
        unless the labels are only -1 and +1. With 'blank', every value and word is a class.
    notes : list of str, optional
        Gains what was merged, and the words that were taken as unlabelled.

    Returns
    -------
    codes : int64 array of shape (n_samples,)
    classes : array of shape (n_classes,)
        Sorted, each in its commonest spelling.
    """
    indices, distinct = pd.factorize(_as_vector(values), use_na_sentinel=False)
    spellings = [normalize_label(value) for value in distinct]
    if unlabelled is None:
        markers = _find_default_markers(set(map(get_category_key, spellings)) - UNLABELLED_WORDS)
    else:
        markers = (
            set() if unlabelled == ONLY_BLANKS else {get_category_key(normalize_label(unlabelled))}
        )
    given: Counter[Any] = Counter()
    for spelling, count in zip(spellings, np.bincount(indices), strict=True):
        if get_category_key(spelling) not in markers:
            given[spelling] += count
    names = merge_spellings(given, {""} if unlabelled == ONLY_BLANKS else UNLABELLED_WORDS)
    _refuse_measurements(set(map(get_category_key, names)), sum(given[name] for name in names))
    if notes is not None:
        if merged := describe_merges(names):
            notes.append(f"Among the labels, took {merged}.")
        if words := sorted(set(given).difference(names, [""]), key=str):
            notes.append(
                f"Took the label {', '.join(map(repr, words))} as unlabelled. If it is a class, "
                f"set data.unlabelled={ONLY_BLANKS} (in Python, an argument of load)."
            )

    classes, order = np.unique(list(names.values()) or np.empty(0, int), return_inverse=True)
    code_of = dict(zip(names, order, strict=True))
    codes = np.array([code_of.get(name, UNLABELLED) for name in spellings], dtype=np.int64)
    return codes[indices], classes


def merge_spellings(counts: Mapping[Any, int], missing: Set[str]) -> dict[Any, Any]:
    """Map each spelling, unless it is `missing`, to the commonest spelling of its category."""
    if any(_PLUS_GRADE.fullmatch(str(spelling)) for spelling in counts):
        missing = missing - {"-", "--"}  # Beside '+', a dash is a result.
    groups = defaultdict(list)
    for spelling in sorted(counts, key=lambda name: (counts[name], repr(name)), reverse=True):
        if (key := get_category_key(spelling)) not in missing:
            groups[key].append(spelling)
    return {
        spelling: spelling if _is_case_sensitive(group, is_alone=len(groups) == 1) else group[0]
        for group in groups.values()
        for spelling in group
    }


def get_category_key(spelling: bool | float | str) -> _Key:
    """Return what all spellings of one category share."""
    if not isinstance(spelling, str):
        return spelling
    # Only plain whole numbers: '01' and '1', or '1.1' and '1.10', may be different codes.
    whole = re.fullmatch(r"([+-]?(?:0|[1-9]\d*))(?:\.0)?", spelling)
    return int(whole[1]) if whole else _FINAL_PERIOD.sub("", normalize_text(spelling))


def describe_merges(names: dict[Any, Any], limit: int = 5) -> str:
    """Say which spellings `merge_spellings` replaced: nothing if none."""
    merged = [f"'{old}' as '{new}'" for old, new in names.items() if str(old) != str(new)]
    return ", ".join(merged[:limit]) + " and so on" * (len(merged) > limit)


def normalize_text(text: str) -> str:
    """Return text without regard to its case, its spacing or how its accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_indicator(matrix: np.ndarray) -> bool:
    """Tell whether a matrix holds only 0 and 1, or only -1 and +1."""
    return matrix.dtype.kind in "biuf" and any(
        np.isin(matrix, (absent, 1)).all() for absent in (0, -1)
    )


def _as_vector(values: Any) -> np.ndarray:
    if np.ma.isMaskedArray(values):
        values = values.tolist()
    # As objects, so that NumPy does not turn the -1 in ['oak', -1] into text, or True into 1.
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=object)
    if array.ndim == 1 or array.shape[1:] == (1,):
        for value in array.ravel() if pd.api.types.infer_dtype(array.ravel()) == "mixed" else []:
            normalize_label(value)  # refuses a list, which cannot be hashed
        return array.ravel()
    matrix = np.array(np.where(pd.isna(array), 0, array).tolist())
    if matrix.ndim != 2 or not is_indicator(matrix):
        raise DataError(
            f"The labels have shape {array.shape}, and are not one-hot. Give one label a sample."
        )
    n_labels = (matrix == 1).sum(axis=1)
    if (n_labels > 1).any():
        raise DataError(
            f"{(n_labels > 1).sum():,} samples carry several labels each (the first in row "
            f"{(n_labels > 1).argmax()}, counting from 0). Multi-label data is not supported: "
            "give each sample one class."
        )
    names = np.asarray(getattr(values, "columns", range(matrix.shape[1])), dtype=object)
    return np.array(
        [names[row.argmax()] if row.max() == 1 else None for row in matrix], dtype=object
    )


def normalize_label(value: Any) -> bool | float | str:
    """Return a plain value, without stray spaces or a needless '.0'."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not pd.api.types.is_scalar(value):
        raise DataError(f"A sample has the label {value!r}. Give each sample one class.")
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else " ".join(str(value).split())


def _is_case_sensitive(spellings: list[Any], is_alone: bool) -> bool:
    """Tell genotypes, such as AA, Aa and aa, from careless typing."""
    texts = list(map(str, spellings))
    is_mixed = any(not text.isupper() and not text.islower() for text in texts)
    return (is_mixed or is_alone) and all(map(_GENOTYPE.fullmatch, texts))


def _find_default_markers(found: set[_Key]) -> set[_Key]:
    if -1 not in found or found == {-1, 1}:
        return set()
    if found == {-1, 0, 1} or any(not isinstance(key, str) and key < -1 for key in found):
        raise DataError(
            f"Among the labels {sorted(found, key=str)[:10]}, -1 could be a class or mark the "
            "unlabelled samples. Set data.unlabelled (in Python, unlabelled=) to the value that "
            f"marks them, such as -1, or to '{ONLY_BLANKS}' if every value is a class."
        )
    return {-1}


def _refuse_measurements(keys: set[_Key], label_count: int) -> None:
    fractions = {
        float(str(key).replace(",", "."))
        for key in keys
        if isinstance(key, float) or _FRACTION.fullmatch(str(key))
    }
    if fractions & {np.inf, -np.inf}:
        raise DataError("The labels hold an infinity. Give a class there, or leave it blank.")
    if len(fractions) > min(MAX_FRACTIONAL_CLASSES, max(2, label_count / 2)):
        raise DataError(
            f"The labels are continuous values, such as {min(fractions):g}, and not classes. "
            "Name other labels with data.labels."
        )
