"""A random table in a random dialect reads back equal, or is refused."""

import csv

import numpy as np
import pandas as pd
from hypothesis import event, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mvgraph import DataError, load

CATEGORIES = ["total", "partial", "Köln", "a, b", "c; d", 'say "e"', "two words"]
COLUMNS = {
    "float": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-3, 5),
    "rounded": lambda rng, size: (rng.random(size) * 10.0 ** rng.integers(0, 5)).round(3),
    "count": lambda rng, size: rng.integers(100, 900, size) * rng.choice([1, 10]),
    "category": lambda rng, size: rng.permutation(
        np.resize(rng.choice(CATEGORIES, 2, False), size)
    ),
}
DIALECTS = st.fixed_dictionaries(
    {
        "sep": st.sampled_from(",;\t| "),
        "decimal": st.sampled_from(".,"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "na_rep": st.sampled_from(["NA", "NaN", "n/a", "-"]),
    }
)


@st.composite
def generate_frames(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    size = draw(st.integers(6, 30))
    kinds = ["float", *draw(st.lists(st.sampled_from(list(COLUMNS)), max_size=4))]
    columns = {
        f"{kind} {i}": COLUMNS[kind](rng, size) for i, kind in enumerate(rng.permutation(kinds))
    }
    frame = pd.DataFrame(columns, [f"P{row:03}" for row in rng.permutation(size)])
    if len(kinds) > 1 and draw(st.booleans()):
        column = next(name for name in frame if name.startswith("float"))
        frame[column] = frame[column].mask(rng.random(size) < 0.2)
    return frame


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    generate_frames(),
    DIALECTS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["id", "", False, None]),
    st.sampled_from(["", "Export\n\n", "# a comment\n"]),
)
def test_table_reads_back_equal_or_is_refused(
    write_study, frame, dialect, encoding, id_header, title
):
    text = frame.to_csv(index=id_header is not None, index_label=id_header, **dialect)
    path = write_study(a_txt=(title + text).encode(encoding))
    try:
        data = load(path)
    except DataError as error:
        event("refused")
        assert "schema key" in str(error)  # noqa: PT017
        return
    expected = pd.get_dummies(frame, prefix_sep="=", dtype=float)
    assert sorted(data.columns[0]) == sorted(expected)
    assert_allclose(data.views[0], expected[data.columns[0]], rtol=1e-12)
    assert id_header is None or data.ids.tolist() == frame.index.tolist()
    assert load(path, schema=data.schema).content_hash == data.content_hash
