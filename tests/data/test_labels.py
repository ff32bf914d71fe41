import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mvgraph.data.labels import encode_labels
from mvgraph.errors import DataError


@pytest.mark.parametrize(
    ("values", "codes", "classes", "kind"),
    [
        (["oak", "elm", "", "-1", " NA", None], [1, 0, -1, -1, -1, -1], ["elm", "oak"], "U"),
        (np.array(["oak", -1, "elm", np.nan], object), [1, -1, 0, -1], ["elm", "oak"], "U"),
        (["Oak", "oak ", "oak", "ELM", "elm"], [1, 1, 1, 0, 0], ["elm", "oak"], "U"),
        (["é", "é", "e\N{COMBINING ACUTE ACCENT}"], [0, 0, 0], ["é"], "U"),
        (["none", "mild"], [1, 0], ["mild", "none"], "U"),
        (["01", "1", "2"], [0, 1, 2], ["01", "1", "2"], "U"),
        (np.array([b"b", b"a"]), [1, 0], ["a", "b"], "U"),
        (np.array([[10.0], [2.0], [np.nan], [-1]]), [1, 0, -1, -1], [2, 10], "i"),
        (pd.Series([3, None, 1], dtype="Int64"), [1, -1, 0], [1, 3], "i"),
        (pd.Categorical(["b", None, "a"]), [1, -1, 0], ["a", "b"], "U"),
        ([1, -1, 1, None], [1, 0, 1, -1], [-1, 1], "i"),
        ([0.5, 1.0, 0.5, 1.5], [0, 1, 0, 2], [0.5, 1.0, 1.5], "f"),
        ([True, False, None], [1, 0, -1], [False, True], "b"),
        ([[0, 1], [1, 0], [0, 0]], [1, 0, -1], [0, 1], "i"),
        (pd.DataFrame({"oak": [1, 0], "elm": [0, 1]}), [1, 0], ["elm", "oak"], "U"),
        ([None, ""], [-1, -1], [], "i"),
        (["-", "+", "++", "?"], [2, 0, 1, -1], ["+", "++", "-"], "U"),
        (["a", "b", "-"], [0, 1, -1], ["a", "b"], "U"),
        (["AA", "Aa", "aa", "Aa "], [0, 1, 2, 1], ["AA", "Aa", "aa"], "U"),
        (["Red", "red", "RED "], [0, 0, 0], ["red"], "U"),
        (["M", "m", "M", "F"], [1, 1, 1, 0], ["F", "M"], "U"),
    ],
)
def test_codes_and_classes(values, codes, classes, kind):
    found_codes, found_classes = encode_labels(values)
    assert found_codes.dtype == np.int64
    assert found_codes.tolist() == codes
    assert found_classes.tolist() == classes
    assert found_classes.dtype.kind == kind


@pytest.mark.parametrize(
    ("values", "unlabelled", "classes"),
    [
        ([-1, 0, 1], -1, [0, 1]),
        ([-1, 0, 1], "0", [-1, 1]),
        ([-1, 0, 1], "blank", [-1, 0, 1]),
        ([-1, 1], -1, [1]),
        (["oak", "Unknown"], "unknown", ["oak"]),
        (["EU", "NA", "-", "", None], "blank", ["-", "EU", "NA"]),
        (["+", "++", "-"], "-", ["+", "++"]),
    ],
)
def test_the_user_says_what_is_unlabelled(values, unlabelled, classes):
    assert encode_labels(values, unlabelled)[1].tolist() == classes


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([-1, 0, 1], "data.unlabelled.*'blank'"),
        ([-2, -1, 1, 2], "data.unlabelled"),
        (np.linspace(0, 1, 30), "continuous"),
        ([f"{value:.2f}" for value in np.linspace(0, 1, 30)], "continuous"),
        ([1, np.inf], "infinity"),
        ([[1, 1], [0, 1]], "several labels each"),
        ([[1, 2], [3, 4]], "not one-hot"),
        ([[1, 2], [3]], "one class"),
    ],
)
def test_refusals(values, message):
    with pytest.raises(DataError, match=message):
        encode_labels(values)


def test_merges_and_words_taken_as_unlabelled_are_noted():
    encode_labels(["EU", "EU", "eu", "APAC", "NA", "", -1], notes=(notes := []))
    assert notes[0] == "Among the labels, took 'eu' as 'EU'."
    assert notes[1].startswith("Took the label 'NA' as unlabelled. If it is a class, set data.unl")


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["oak", "Oak", " OAK", "elm", "Elm", "", 3, "3", 3.0, -1])), st.data()
)
def test_order_changes_nothing(values, data):
    order = data.draw(st.permutations(range(len(values))))
    codes, classes = encode_labels(values)
    shuffled_codes, shuffled_classes = encode_labels([values[row] for row in order])
    assert shuffled_classes.tolist() == classes.tolist()
    assert shuffled_codes.tolist() == codes[order].tolist()
