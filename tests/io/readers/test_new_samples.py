import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mvgraph.data.matrices import dense
from mvgraph.errors import DataError
from mvgraph.io.readers import InputSignature, align_views, load, load_new

ARRAYS = InputSignature(["X1", "X2"], [3, 1], [None, None], ["edges"], list("01234"))


@pytest.fixture(scope="module")
def signature(write_study):
    path = write_study(
        clinic_csv="id,age,ward\ns1,30,01\ns2,41,east\ns3,52,west\n",
        rna_csv="id,g1,g2\ns1,1,2\ns2,3,4\ns3,5,6\n",
        edges_csv="source,target\ns1,s2\n",
    )
    return InputSignature(
        **json.loads(json.dumps(dataclasses.asdict(InputSignature.from_data(load(path)))))
    )


def test_columns_and_links_are_matched_by_name(write_study, signature):
    path = write_study(
        Clinic_csv="Ward,id,AGE,bed\nEAST,n1,20,1\nnorth,n2,21,2\n",
        rna_csv="gene,n2\ng2,8\ng1,7\n",
        edges_csv="source,target\nn1,s3\ns1,n2\nn1,n2\n",
    )
    new = load_new(path, signature)
    assert new.ids.tolist() == ["n1", "n2"]
    assert_array_equal(new.views[0], [[20, 0, 1, 0], [21, 0, 0, 0]])
    assert_array_equal(new.views[1], [[np.nan, np.nan], [7, 8]])
    assert_array_equal(dense(new.links[0]), [[0, 0, 1], [1, 0, 0]])
    assert "ignored 'bed'" in str(new.notes)
    assert "never saw 'north'" in str(new.notes)


def test_one_sample_with_one_view(write_study, signature):
    new = load_new(write_study(clinic_csv="visit,age,ward\n17,20,01\n"), signature)
    assert new.ids.tolist() == ["17"]
    assert_array_equal(np.hstack(new.views), [[20, 1, 0, 0, np.nan, np.nan]])
    assert new.links == [None]
    assert "'rna' is absent" in str(new.notes)


def test_a_lone_table_may_have_any_name(write_study):
    signature = InputSignature.from_data(
        load(write_study(train_csv="a,b,label\n1.5,2,x\n3.5,4,y\n") / "train.csv")
    )
    new = load_new(write_study(may_csv="b,a\n6,5\n") / "may.csv", signature)
    assert_array_equal(new.views[0], [[5, 6]])


def test_a_table_of_another_name_is_matched_by_its_columns(write_study, signature):
    new = load_new(
        write_study(may_csv="id,g2,g1\nn1,2,1\n", edges_csv="source,target\n"), signature
    )
    assert_array_equal(new.views[1], [[1, 2]])
    assert new.links == [None]


def test_new_tables_are_not_joined_on_row_numbers(write_study, signature):
    path = write_study(
        clinic_csv=",MRN,age,ward\n0,71,20,east\n1,72,21,west\n",
        rna_csv=",g1,g2,MRN\n0,7,8,72\n1,5,6,71\n",
    )
    new = load_new(path, signature)
    assert (new.ids.tolist(), new.views[1].tolist()) == (["71", "72"], [[5, 6], [7, 8]])


def test_new_tables_are_not_joined_on_comments(write_study, signature):
    path = write_study(
        clinic_csv=",age,ward,remark\n0,20,east,came late\n1,21,west,fasted\n",
        rna_csv=",g1,g2,comment\n1,7,8,run twice\n0,5,6,low yield\n",
    )
    new = load_new(path, signature)
    assert (new.ids.tolist(), new.views[1].tolist()) == (["0", "1"], [[5, 6], [7, 8]])


def test_categories_of_signs_and_genotypes_in_a_batch_of_one(write_study):
    signature = InputSignature.from_data(
        load(write_study(a_csv="id,er,snp\ns1,+,AA\ns2,-,Aa\ns3,+,aa\n"))
    )
    new = load_new(write_study(a_csv="id,er,snp\nn1,-,aa\n"), signature)
    assert_array_equal(new.views[0], [[0, 1, 0, 0, 1]])


def test_views_loaded_on_their_own_are_aligned(write_study, signature):
    path = write_study(
        clinic_csv="id,ward,age\nn1,WEST,20\nn2,,21\n", Assay_csv="id,g2,g1\nn1,2,1\n"
    )
    clinic, rna = align_views(load(path).views, signature, notes=[])
    assert_array_equal(clinic, [[20, 0, 0, 1], [21, np.nan, np.nan, np.nan]])
    assert_array_equal(rna, [[1, 2], [np.nan, np.nan]])


@pytest.mark.parametrize(("age", "is_noted"), [(95, False), (41_000, True), (0.041, True)])
def test_a_change_of_units_is_noted(write_study, signature, age, is_noted):
    new = load_new(write_study(clinic_csv=f"id,age,ward\nn1,{age},east\n"), signature)
    signature.note_units(new.views, notes := [])
    assert ("'age' is far outside" in str(notes)) == is_noted


def test_new_samples_of_a_graph_alone(write_study):
    signature = InputSignature([], [], [], ["edges"], ["a", "b"])
    new = load_new(write_study(edges_csv="from,to\nz,a\nb,c\n"), signature)
    assert new.ids.tolist() == ["c", "z"]
    assert_array_equal(dense(new.links[0]), [[0, 1], [1, 0]])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"rna_csv": "id,g3\nn1,1\n"}, "rna.csv lacks 2 of the 2 training columns"),
        ({"rna_csv": "id,g1,g2\nn1,1,high\n"}, "line 2.*'g2': 'high' is not a number"),
        ({"other_csv": "id,g4,g3\nn1,1,2\n"}, "'other', but .* trained on 'clinic', 'rna'"),
    ],
)
def test_refusals(write_study, signature, files, message):
    with pytest.raises(DataError, match=message):
        load_new(write_study(**files), signature)


@pytest.mark.parametrize("n_new", [1, 2, 3])
def test_arrays_give_a_sample_the_same_values_in_any_company(write_arrays, rng, n_new):
    first, second, links = (rng.random((3, width))[:n_new] for width in (3, 1, 5))
    new = load_new(write_arrays(x1=first, X2_test=second, edges=links), ARRAYS)
    assert_array_equal(np.hstack(new.views), np.hstack([first, second]))
    assert_array_equal(dense(new.links[0]), links)


def test_edge_pairs_number_new_samples_after_the_training_ones(write_arrays):
    pairs = np.array([[5, 0], [4, 6], [5, 6]])
    new = load_new(write_arrays(X1=np.ones((3, 2)), edges=pairs, ids=["p", "q"]), ARRAYS)
    assert new.ids.tolist() == ["p", "q"]
    assert_array_equal(dense(new.links[0]), [[1, 0, 0, 0, 0], [0, 0, 0, 0, 1]])


def test_arrays_of_another_width_are_refused(write_arrays):
    with pytest.raises(DataError, match=r"'X1' has shape \(2, 4\).* 3 columns"):
        load_new(write_arrays(X1=np.ones((2, 4))), ARRAYS)


def test_absent_columns_are_missing_and_counted(write_study, create_frame):
    frame = create_frame(column_count=10)
    signature = InputSignature.from_data(load(write_study(species_csv=frame)))
    new = load_new(write_study(validation_csv=frame.iloc[:5, 3:]), signature)
    assert np.isnan(new.views[0][:, :3]).all()
    assert_array_equal(new.views[0][:, 3:], frame.iloc[:5, 3:])
    assert "lacks 3 of the 10 training columns" in str(new.notes)
    with pytest.raises(DataError, match=r"lacks 6 of the 10 .* at least half"):
        load_new(write_study(validation_csv=frame.iloc[:5, 6:]), signature)


@pytest.mark.parametrize("views", [["q", "p"], ["b=p", "a=q"], {"a": "q", "b": "p"}])
def test_views_pairs_tables_that_names_and_columns_cannot(write_study, create_frame, views):
    first, second = create_frame(), create_frame()
    signature = InputSignature.from_data(load(write_study(a_csv=first, b_csv=second)))
    path = write_study(p_csv=second[:3], q_csv=first[:3])
    with pytest.raises(DataError, match="--views"):
        load_new(path, signature)
    assert_array_equal(load_new(path, signature, views).views, [first[:3], second[:3]])


def test_views_leaves_out_the_other_tables(write_study, create_frame):
    path = write_study(a_csv=create_frame(), b_csv=create_frame())
    new = load_new(path, InputSignature.from_data(load(path)), views="b")
    assert [np.isnan(view).all() for view in new.views] == [True, False]


def test_schema_applies_to_new_samples(write_study, signature):
    path = write_study(rna_csv="id,g1,g2\nn1,<LOD,2\n")
    schema = {"tables": {"rna": {"missing_values": ["<LOD"]}}}
    assert_array_equal(load_new(path, signature, schema=schema).views[1], [[np.nan, 2]])


def test_labels_and_batches_are_read_where_training_had_them(write_study, create_frame):
    frame = create_frame()
    sheet = pd.DataFrame({"dx": ["p", "q"] * 30, "site": ["u"] * 30 + ["v"] * 30}, frame.index)
    data = load(write_study(a_csv=frame, metadata_csv=sheet), labels="dx", batch="site")
    path = write_study(a_csv=frame[28:32], sheet_csv=sheet[28:31])
    new = load_new(path, InputSignature.from_data(data))
    assert (new.labels.tolist(), new.classes.tolist()) == ([0, 1, 0, -1], ["p", "q"])
    assert new.batch.tolist() == ["u", "u", "v", "(blank)"]


def test_training_samples_are_recognized_by_id_or_by_values(write_study, create_frame):
    frame = create_frame()
    signature = InputSignature.from_data(load(write_study(a_csv=frame)))
    rows = np.vstack([frame[:1], np.ones((2, 4))])
    assert signature.find_training_rows(["n1", "s7", "n3"], [rows]).tolist() == [0, 7, -1]
    signature = InputSignature.from_data(load(write_study(a_csv=frame.to_csv(index=False))))
    assert signature.find_training_rows(["0", "1", "2"], [rows]).tolist() == [0, -1, -1]


def test_new_distances_take_the_scale_of_training(write_arrays, rng):
    points = rng.normal(size=(30, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    data = load(write_arrays(distances=distances))
    new = load_new(write_arrays(distances=distances[:4]), InputSignature.from_data(data))
    assert_array_equal(dense(new.links[0]), data.graphs[0][:4])


def test_percent_role_of_training_applies_to_new_samples(write_study):
    schema = {"tables": {"a": {"columns": {"purity": "percent"}}}}
    data = load(write_study(a_csv="id,purity\ns1,10%\ns2,20\n"), schema=schema)
    new = load_new(write_study(a_csv="id,Purity\nn1,30\nn2,40%\n"), InputSignature.from_data(data))
    assert new.views[0].ravel().tolist() == [0.3, 0.4]
