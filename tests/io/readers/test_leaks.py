"""What is not a feature by default, and which rows are dropped."""

import numpy as np
import pandas as pd
import pytest

from mvgraph import DataError, load

CODES = np.random.default_rng(1).permutation(60) % 3
NAMES = np.array(["CD", "UC", "control"])[CODES]
FEATURES = ["f0", "f1", "f2", "f3"]


@pytest.mark.parametrize(
    "values",
    [
        CODES * 10,
        CODES / 4,
        NAMES,
        CODES == 2,
        np.where(CODES == 2, "healthy", "IBD"),
        np.char.add(NAMES, np.array(["_1", "_2"])[np.arange(60) % 2]),
        np.arange(60),
        np.arange(60)[::-1] + 1001,
    ],
    ids=["codes", "fractions", "copy", "flag", "coarser", "finer", "counter", "reversed counter"],
)
def test_recoded_label_or_counter_is_not_a_feature(write_study, create_frame, values):
    frame = create_frame().assign(extra=values)
    labels = pd.Series(NAMES, frame.index, name="label")
    for path in (
        write_study(a_csv=frame.join(labels)),
        write_study(a_csv=frame, labels_csv=labels[::-1]),
    ):
        data = load(path)
        assert data.columns == [FEATURES]
        assert "ignored 'extra'" in str(data.notes)
    kept = load(path, schema={"tables": {"a": {"columns": {"extra": "feature"}}}})
    assert len(kept.columns[0]) > len(FEATURES)


def test_informative_columns_stay_features(write_study, create_frame, rng):
    frame = create_frame().assign(
        score=CODES * 10 + rng.integers(0, 3, 60), ID2=rng.permutation(600)[:60], label=NAMES
    )
    frame["site_id"] = rng.integers(0, 4, 60)
    assert load(write_study(a_csv=frame)).columns == [[*FEATURES, "score", "ID2"]]


@pytest.mark.parametrize("name", ["metadata", "cohort"])
def test_sample_sheet_is_no_view(write_study, create_frame, rng, name):
    frame = create_frame()
    sheet = pd.DataFrame({"dx": NAMES, "age": rng.integers(20, 80, 60)}, frame.index)
    sheet["visit"] = [f"2024-01-{10 + row % 9}" for row in range(60)]
    sheet["operator"] = rng.choice(["Ann", "Bo"], 60)
    path = write_study(a_csv=frame, **{f"{name}_csv": sheet})
    assert load(path, labels="dx").view_names == ["a"]
    assert load(path, labels="dx", views=["a", name]).view_names == ["a", name]
    schema = load(path, labels="dx").schema
    schema["tables"][name]["columns"]["age"] = "feature"
    assert load(path, schema=schema).columns[1] == ["age"]


def test_measurements_that_hold_the_label_stay_a_view(write_study, create_frame, rng):
    clinic = create_frame(column_count=1).assign(sex=rng.choice(["F", "M"], 60), label=NAMES)
    data = load(write_study(a_csv=create_frame(), clinic_csv=clinic))
    assert data.columns == [FEATURES, ["f0", "sex=F", "sex=M"]]


@pytest.mark.parametrize("name", ["labels_copy", "y", "outcome"])
def test_second_copy_of_the_labels_is_no_view(write_study, create_frame, name):
    frame = create_frame()
    labels, codes = (pd.Series(values, frame.index, name="dx") for values in (NAMES, CODES))
    data = load(write_study(a_csv=frame, labels_csv=labels, **{f"{name}_csv": codes.rename("c")}))
    assert (data.view_names, data.classes[data.labels].tolist()) == (["a"], NAMES.tolist())


def test_lone_column_of_classes_is_the_labels_unless_it_has_a_rival(write_study, create_frame):
    files = {"a_csv": create_frame().to_csv(index=False), "diet_csv": "\n".join(["diet", *NAMES])}
    assert len(load(write_study(**files)).classes) == 3
    path = write_study(**files, strain_csv="strain\n" + "wt\nko\n" * 30)
    with pytest.raises(DataError, match=r"'diet', 'strain' could be the labels.*data\.labels"):
        load(path)
    assert load(path, labels="strain").view_names == load(path, labels=False).view_names == ["a"]
    assert load(write_study(a_csv=files["a_csv"], batch_csv="1\n2\n" * 30)).labels is None


@pytest.mark.parametrize("name", ["age", "outcome"])
def test_integer_measurement_is_refused_as_labels(write_study, create_frame, rng, name):
    path = write_study(a_csv=create_frame().assign(**{name: rng.integers(20, 80, 60)}))
    with pytest.raises(DataError, match="continuous"):
        load(path, labels=name)
    assert len(load(path, schema={"tables": {"a": {"columns": {name: "label"}}}}).classes) > 20


def test_majority_label_unknown_needs_a_decision(write_study, create_frame):
    path = write_study(a_csv=create_frame().assign(label=[*NAMES[:10], *["Unknown"] * 50]))
    with pytest.raises(DataError, match=r"data\.unlabelled"):
        load(path)
    assert [len(load(path, unlabelled=marker).classes) for marker in ("unknown", "blank")] == [3, 4]


def test_own_output_is_ignored_and_a_named_table_is_not(write_study, create_frame):
    output = "id,prediction,confidence,labelled\ns0,x,0.9,false\n"
    files = {"new-predictions_csv": output, "answers_csv": output}
    path = write_study(a_csv=create_frame(), info_csv=create_frame(), **files)
    assert load(path).view_names == ["a"]
    assert load(path, views=["info"]).view_names == ["info"]


def test_every_dropped_row_is_counted(write_study):
    text = (
        "Title\nid,x,z\n,kg,cm\ns1,1,2\n\n# ok\nid,x,z\ns2,3,4\ns3,,\nTotal,4,6\nSource: a survey\n"
    )
    notes = str(load(write_study(a_csv=text, labels_csv="id,y\ns1,p\ns2,q\ns9,q\n")).notes)
    for count in ("1 title row", "1 row of units", "1 blank row", "1 comment", "1 repeated header"):
        assert count in notes
    assert "skipped 2 rows ('Total', 'Source: a survey')" in notes
    assert "Dropped 1 sample with no value" in notes
    assert "dropped 1 row with no data: 's9'" in notes


def test_category_named_total_is_kept(write_study):
    rows = "partial,1.5\nnone,2.5\ntotal,0.5\n" * 4
    assert len(load(write_study(a_csv="resection,x\n" + rows))) == 12


def test_lone_column_of_classes_is_a_view_beside_named_labels(write_study, create_frame):
    frame = create_frame()
    labels, smoker = (pd.Series(v, frame.index, name="v") for v in (NAMES, ["yes", "no"] * 30))
    path = write_study(a_csv=frame, labels_csv=labels, smoker_csv=smoker.rename("smoker"))
    assert load(path).view_names == ["a", "smoker"]


@pytest.mark.parametrize(
    ("name", "is_kept"), [("IDH1", True), ("is_control", False), ("label_id", False)]
)
def test_measurement_that_the_label_determines_is_kept_in_a_panel(write_study, rng, name, is_kept):
    calls = pd.DataFrame(rng.integers(0, 2, (60, 30))).add_prefix("gene")
    calls[name], calls["code"], calls["extra"], calls["label"] = (
        CODES // 2,
        CODES // 2,
        CODES,
        NAMES,
    )
    data = load(write_study(a_csv=calls.to_csv(index=False)))
    assert data.columns[0][30:] == [name] * is_kept
    assert (f"the label determines '{name}'" in str(data.notes)) == is_kept
