"""The schema describes a reading, and overrides it. Each remedy that an error names works."""

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

from mvgraph import DataError, infer_schema, load

NAN = np.nan


def override(**keys):
    return {"tables": {"a": keys}}


def test_schema_describes_each_table_and_column(write_study):
    text = (
        "Export\n\nid;Größe;site;S.No;label\ns1;1,5;u;1;x\ns2;NA;v;2;y\ns3;2,5;u;3;x\nMean;2;;;\n"
    )
    path = write_study(a_csv=text.encode("cp1252"))
    assert infer_schema(path)["tables"]["a"] == {
        "file": "a.csv",
        "role": "view",
        "encoding": "windows-1252",
        "delimiter": ";",
        "decimal": ",",
        "header_row": 3,
        "skip_rows": ["Mean"],
        "orientation": "rows",
        "id_column": "id",
        "missing_values": [],
        "columns": {
            "id": "id",
            "Größe": "feature",
            "site": "category",
            "S.No": "ignored: row counter or id",
            "label": "label",
        },
    }
    assert "windows-1252" in repr(load(path))
    assert "encoding" not in repr(load(write_study(a_csv=text)))


def test_saved_schema_repeats_the_reading_without_arguments(write_study, create_frame, tmp_path):
    sheet = pd.DataFrame(
        {"dx": ["p", "q"] * 30, "patient": np.arange(60) // 3}, create_frame().index
    )
    path = write_study(
        a_csv=create_frame(), b_csv=create_frame().T, c_csv=create_frame(), d_csv=sheet
    )
    data = load(path, views=["b", "a"], labels="dx", groups="patient")
    (tmp_path / "schema.yaml").write_text(yaml.safe_dump(data.schema))
    again = load(path, schema=tmp_path / "schema.yaml")
    assert (again.view_names, again.content_hash) == (["b", "a"], data.content_hash)
    assert_array_equal([again.labels, again.groups], [data.labels, data.groups])


@pytest.mark.parametrize(
    ("text", "message", "keys", "expected"),
    [
        ("id;x\ns1;1,200\ns2;950\n", r"'x'.*a\.decimal", {"decimal": "."}, [[1200], [950]]),
        ("id;x\ns1;1.200\ns2;950\n", r"'x'.*a\.decimal", {"decimal": ","}, [[1200], [950]]),
        (
            "id,x\ns1,12%\ns2,15\n",
            r"a\.columns\.x",
            {"columns": {"x": "percent"}},
            [[0.12], [0.15]],
        ),
        ("id,x\ns1,$1\ns2,€2\n", r"a\.columns\.x", {"columns": {"x": "feature"}}, [[1], [2]]),
        ("x\n1,5\n2,5\n", r"a\.delimiter", {"delimiter": ";"}, [[1.5], [2.5]]),
        (
            "id,x,z\ns1,<1,1\ns2,2.5,2\n",
            "missing_values",
            {"missing_values": ["<1"]},
            [[NAN, 1], [2.5, 2]],
        ),
        (
            "id,x,z\ns1,inf,1\ns2,2,2\n",
            "missing_values",
            {"missing_values": ["inf"]},
            [[NAN, 1], [2, 2]],
        ),
        ("id,x\ns1,1\ns1,2\ns2,3\n", "duplicate_ids", {"duplicate_ids": "first"}, [[1], [3]]),
        ("id,x\ns1,1\n,2\ns2,3\n", "3 to .*skip_rows", {"skip_rows": [3]}, [[1], [3]]),
        ("id,x\ns0,sones\ns1,1.5\ns2,3\n", "units_row to 2", {"units_row": 2}, [[1.5], [3]]),
        (
            "1,2,3,4\n" + "3,1,4,2\n0,9,1,8\n" * 3,
            "header_row",
            {"header_row": 1},
            [[3, 1, 4, 2], [0, 9, 1, 8]] * 3,
        ),
    ],
)
def test_error_names_the_key_that_settles_it(write_study, text, message, keys, expected):
    path = write_study(a_csv=text)
    with pytest.raises(DataError, match=message):
        load(path)
    assert_allclose(load(path, schema=override(**keys)).views[0], expected)


@pytest.mark.parametrize(
    ("text", "keys", "ids", "columns"),
    [
        (",s1,s2\np,1,2\nq,3,4\n", {"orientation": "columns"}, ["s1", "s2"], ["p", "q"]),
        ("gene,x,z\np,1,2\nq,3,4\n", {"orientation": "rows"}, ["p", "q"], ["x", "z"]),
        ("x,tag\n1.5,7\n2.5,4\n", {"id_column": "tag"}, ["7", "4"], ["x"]),
        (
            "id,x\ns1,1\nTotal,2\ns2,1\ns3,1\n",
            {"skip_rows": []},
            ["s1", "Total", "s2", "s3"],
            ["x"],
        ),
        ("id,x,z\ns1,1,2\ns2,3,4\n", {"columns": {"x": "ignored"}}, ["s1", "s2"], ["z"]),
        ("id,x\ns1,1\ns2,3\n", {"columns": {"x": "category"}}, ["s1", "s2"], ["x=1", "x=3"]),
        ("id,x\ns1,NA\ns2,EU\n", {"missing_values": []}, ["s1", "s2"], ["x=EU", "x=NA"]),
        ("id,доза\ns1,1\n".encode("cp1251"), {"encoding": "cp1251"}, ["s1"], ["доза"]),
        ("id:x\ns1:1\n", {"delimiter": ":"}, ["s1"], ["x"]),
    ],
)
def test_key_overrides_inference(write_study, text, keys, ids, columns):
    data = load(write_study(a_csv=text), schema=override(**keys))
    assert (data.ids.tolist(), data.columns) == (ids, [columns])


def test_ids_are_matched_loosely_or_copied_on_request(write_study):
    path = write_study(a_csv="id,x\nP-01,1\nP-02,2\n", b_csv="id,z\nP.2,4\nP.1,3\n")
    with pytest.raises(DataError, match="id_matching"):
        load(path)
    assert load(path, schema={"id_matching": "loose"}).views[1].tolist() == [[3], [4]]
    path = write_study(a_csv="x\n1.5\n2.5\n", b_csv="id,z\nq,4\np,3\n")
    assert load(path, schema=override(ids_from="b")).ids.tolist() == ["q", "p"]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"table": {}}, "unknown key 'table'"),
        (override(seperator=";"), "unknown key 'seperator'"),
        (override(decimal="dot"), r"tables\.a\.decimal to one of"),
        (override(header_row=0), "header_row to a line number"),
        (override(header_row=9), "no line 9"),
        (override(encoding="utf-99"), "name of an encoding"),
        (override(id_column="tag"), "no column 'tag'"),
        (override(columns={"z": "label"}), "no column 'z'"),
        (override(columns={"x": "lable"}), r"columns\.x to one of"),
        ({"tables": {"b": {"role": "view"}}}, "describes 'b', which is not there"),
        ({"tables": ["a"]}, "must be a mapping"),
        ("absent.yaml", "absent.yaml cannot be read"),
    ],
)
def test_invalid_schema_is_refused(write_study, schema, message):
    with pytest.raises(DataError, match=message):
        load(write_study(a_csv="id,x\ns1,1\ns2,2\n"), schema=schema)


def test_groups_and_batches_are_no_features_and_follow_take(write_study, create_frame):
    frame = create_frame(6, 2).assign(patient=[*"ppqqr", ""], site=list("uvuvuv"))
    for text in (frame.to_csv(), frame.iloc[:, ::-1].to_csv(index=False)):
        data = load(write_study(a_csv=text), groups="Patient", batch="site").take(np.array([4, 1]))
        assert sorted(data.columns[0]) == ["f0", "f1"]
        assert (data.groups.tolist(), data.batch.tolist()) == (["r", "p"], ["u", "v"])
    with pytest.raises(DataError, match=r"data\.groups names 'mouse'"):
        load(write_study(a_csv=frame), groups="mouse")


def test_variables_follow_the_schema(write_arrays, rng):
    square, batch = rng.normal(size=(12, 12)), np.arange(12) % 2
    path = write_arrays(a=square, b=rng.normal(size=(12, 3)), batch=batch)
    assert load(path).labels is None
    data = load(path, batch="batch", schema=override(orientation="columns"))
    assert_array_equal(data.views[0], square.T)
    assert_array_equal(data.batch, batch.astype(str))
    assert load(path, schema=data.schema).schema == data.schema


def test_two_text_columns_with_the_role_label_are_refused(write_study, create_frame):
    path = write_study(a_csv=create_frame().assign(dx=["p", "q"] * 30, sex=["F", "F", "M"] * 20))
    with pytest.raises(DataError, match=r"'dx', 'sex' have the same role.*tables\.a\.columns"):
        load(path, schema={"tables": {"a": {"columns": {"dx": "label", "sex": "label"}}}})


def test_skip_rows_entry_that_matches_no_row_is_reported(write_study, create_frame):
    path = write_study(a_csv=create_frame())
    data = load(path, schema={"tables": {"a": {"skip_rows": ["s1", 4, "S7", 105]}}})
    assert len(data) == 58
    assert "lists 'S7', '105', which is no row" in str(data.notes)


def test_role_id_sets_the_id_column(write_study):
    path = write_study(a_csv="x,tag\n1.5,17\n2.5,4\n")
    data = load(path, schema={"tables": {"a": {"columns": {"tag": "id"}}}})
    assert (data.ids.tolist(), data.columns) == (["17", "4"], [["x"]])
