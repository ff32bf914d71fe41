"""Missing values are missing however they are encoded."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mvgraph import load
from mvgraph.data.matrices import present_rows

IS_PRESENT = np.arange(60)[:, None] % 6 != [0, 3]


@pytest.mark.parametrize("sentinel", [-99, -999, -999.9, -9999, 999, 9999, -(2**31), 1e20])
def test_sentinel_is_missing(write_study, write_arrays, create_frame, sentinel):
    frame = create_frame()
    frame.iloc[::9, 1] = sentinel
    for path in (write_study(a_csv=frame), write_arrays(a=frame.to_numpy())):
        assert_array_equal(np.isnan(load(path).views[0]), frame == sentinel)
        assert np.isfinite(
            load(path, schema={"tables": {"a": {"missing_values": []}}}).views[0]
        ).all()


def test_sentinel_of_one_column_is_a_value_in_another(write_study, rng):
    frame = pd.DataFrame({"age": rng.integers(20, 80, 60), "cost": rng.integers(0, 5000, 60)})
    frame[:2] = 999
    view = load(write_study(a_csv=frame.to_csv(index=False))).views[0]
    assert_array_equal(view[:2], [[np.nan, 999]] * 2)


def test_counts_have_no_sentinel_and_no_placeholder(write_arrays, rng):
    counts = rng.negative_binomial(0.1, 0.01, (200, 300))
    sparse = rng.poisson(0.2, (200, 4))
    assert_array_equal(
        np.hstack(load(write_arrays(a=counts, b=sparse)).views), np.c_[counts, sparse]
    )


@pytest.mark.parametrize("placeholder", [0, -1, -999, "not measured"])
def test_placeholder_row_is_an_absent_view(write_study, create_frame, placeholder):
    second = create_frame().astype(object)
    second[~IS_PRESENT[:, 1]] = placeholder
    data = load(write_study(a_csv=create_frame(), b_csv=second))
    assert_array_equal(present_rows(data.views[1]), IS_PRESENT[:, 1])


@pytest.mark.parametrize(
    ("name", "present_value", "is_zeroed"),
    [("mask", 1, False), ("mask", 0, False), ("missing", 0, False), ("M", 1, True), ("M", 0, True)],
)
def test_view_mask_of_either_polarity(write_arrays, rng, name, present_value, is_zeroed):
    views = {
        f"x{i}": rng.normal(size=(60, 4)) * (IS_PRESENT[:, [i]] | (not is_zeroed)) for i in (0, 1)
    }
    data = load(write_arrays(**views, **{name: (present_value == IS_PRESENT).astype(int)}))
    assert_array_equal(np.column_stack(list(map(present_rows, data.views))), IS_PRESENT)


@pytest.mark.parametrize("present_value", [0, 1])
@pytest.mark.parametrize("width", [1, 4])
def test_mask_of_one_view_by_row_or_by_cell(write_arrays, rng, present_value, width):
    is_present = rng.random((60, width)) > 0.2
    views = {name: rng.normal(size=(60, 4)) for name in ("rna", "protein")}
    data = load(write_arrays(**views, rna_mask=(is_present == present_value).astype(int)))
    assert data.view_names == ["protein", "rna"]
    assert (np.isfinite(data.views[1]) == is_present).all()


def test_mask_table_is_matched_by_header_and_ids(write_study, create_frame):
    mask = pd.DataFrame(IS_PRESENT.astype(int), create_frame().index, ["a", "b"]).iloc[::-1, ::-1]
    data = load(write_study(a_csv=create_frame(), b_csv=create_frame(), mask_csv=mask))
    assert_array_equal(np.column_stack(list(map(present_rows, data.views))), IS_PRESENT)


def test_blank_lines_are_samples_where_rows_go_by_position(write_study):
    data = load(write_study(a_csv="x,z\n1.5,2\n,\n3.5,4\n", b_csv="w\n0.5\n1.5\n\n"))
    assert_array_equal(
        np.hstack(data.views), [[1.5, 2, 0.5], [np.nan, np.nan, 1.5], [3.5, 4, np.nan]]
    )
