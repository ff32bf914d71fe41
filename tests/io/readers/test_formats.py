"""Layouts of published studies, beyond one table per view."""

import gzip
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import mmwrite

from mvgraph import DataError, load
from mvgraph.data.matrices import dense, present_rows

LABELS = np.array(["x", "y", "z"])[np.random.default_rng(0).permutation(60) % 3]


def test_parts_with_feature_name_files(write_study, rng):
    path, views = write_study(), rng.random((2, 60, 3))
    for name, values in {"1": views[0], "2": views[1], "labels": np.arange(60) % 2}.items():
        np.savetxt(path / f"{name}_tr.csv", values[:40], delimiter=",")
        np.savetxt(path / f"{name}_te.csv", values[40:], delimiter=",")
    (path / "1_featname.csv").write_text("TP53\nMYC\nEGFR\n")
    (path / "2_featname.csv").write_text("cg01\ncg02\ncg03\n")
    data = load(path)
    assert data.columns == [["TP53", "MYC", "EGFR"], ["cg01", "cg02", "cg03"]]
    assert_array_equal(data.views, views)
    assert load(path, schema=data.schema).schema == data.schema
    (path / "2_te.csv").unlink()
    (path / "labels_te.csv").unlink()
    data = load(path, views=["2", "1"])
    assert [present_rows(data.views[0]).sum(), (data.labels >= 0).sum(), len(data)] == [40, 40, 60]


@pytest.mark.parametrize("index", ["ids", "row numbers", "none"])
def test_test_part_lacks_the_label_column(write_study, create_frame, index):
    frame = create_frame()
    parts = {"train_csv": frame.assign(label=LABELS)[:40], "test_csv": frame.iloc[40:, ::-1]}
    if index != "ids":
        parts = {
            k: part.reset_index(drop=True).to_csv(index=index != "none")
            for k, part in parts.items()
        }
    data = load(write_study(**parts))
    assert_array_equal(data.views[0], frame)
    assert (data.labels >= 0).tolist() == [True] * 40 + [False] * 20


def test_parts_in_subdirectories_with_samples_in_columns(tmp_path, create_frame):
    frame = create_frame()
    for part, rows in {"train": frame[:40], "test": frame[40:]}.items():
        (tmp_path / part).mkdir()
        rows.T.rename_axis("gene").to_csv(tmp_path / part / "rna.csv")
    assert_array_equal(load(tmp_path).views[0], frame)


def test_long_table_is_pivoted(write_study, create_frame):
    views = {"rna": create_frame(prefix="g"), "tags": create_frame(50, 2)}
    records = pd.concat(
        {k: v.stack() for k, v in views.items()}, names=["view", "sample", "feature"]
    )
    table = records.rename("value").reset_index()
    table["label"] = table["sample"].map(dict(zip(views["rna"].index, LABELS, strict=True)))
    path = write_study(long_csv=table.to_csv(index=False))
    data = load(path)
    assert (data.view_names, data.classes[data.labels].tolist()) == (list(views), LABELS.tolist())
    assert_array_equal(data.views[1], views["tags"].reindex(views["rna"].index))
    assert load(path, schema=data.schema).content_hash == data.content_hash
    path = write_study(rna_csv=views["rna"].stack().rename_axis(["id", "gene"]).rename("tpm"))
    assert_array_equal(load(path).views[0], views["rna"])
    assert load(path, schema=load(path).schema).view_names == ["rna"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("index_name", [None, "id"])
def test_two_header_rows(tmp_path, create_frame, suffix, index_name):
    frame = pd.concat({"rna": create_frame(), "tags": create_frame(60, 1)}, axis=1)
    frame = frame.rename_axis(index_name)
    getattr(frame, "to_csv" if suffix == "csv" else "to_excel")(tmp_path / f"a.{suffix}")
    data = load(tmp_path)
    assert (data.columns, data.ids[0]) == ([["rna_f0", "f1", "f2", "f3", "tags_f0"]], "s0")
    assert_allclose(data.views[0], frame)


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_r_row_names_do_not_shift_the_header(write_study, delimiter):
    rows = [['"id"', '"age"'], ['"1"', "101", "30.5"], ['"2"', "102", "41.5"]]
    data = load(write_study(a_txt="".join(delimiter.join(row) + "\n" for row in rows)))
    assert (data.ids.tolist(), data.columns) == (["101", "102"], [["age"]])


def test_numeric_header(write_study, rng):
    frame = pd.DataFrame(rng.random((30, 3)), columns=[400.5, 410.5, 420.5])
    assert_array_equal(load(write_study(a_csv=frame.to_csv(index=False))).views[0], frame)


def test_merged_cells_and_uncalculated_formulas(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["Trees"], ["id", "x", "label"], ["s1", 1.5, "p"], ["s2", 2.5], ["s3", 0.5, "q"]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A1:C1")
    workbook.active.merge_cells("C3:C4")
    workbook.save(path := tmp_path / "a.xlsx")
    assert load(path).labels.tolist() == [0, 0, 1]
    workbook.active["B4"] = "=B3+1"
    workbook.save(path)
    with pytest.raises(DataError, match="cell B4 has a formula"):
        load(path)


def test_r_list_of_parts(tmp_path, create_frame):
    rdata, frame = pytest.importorskip("rdata"), create_frame().rename_axis(None)
    frame.index = frame.index.astype(object)  # rdata cannot write pandas 3's string index
    parts = {
        "train": {
            "rna": frame[:40],
            "tags": frame[:40] * 2,
            "subtype": pd.Categorical(LABELS[:40]),
        },
        "test": {"rna": frame[40:], "subtype": pd.Categorical(LABELS[40:])},
    }
    rdata.write_rda(tmp_path / "a.RData", {"study": parts})
    rdata.write_rds(tmp_path / "a.rds", parts)
    for name in ("a.RData", "a.rds"):
        data = load(tmp_path / name)
        assert (data.view_names, data.ids.tolist()) == (["rna", "tags"], frame.index.tolist())
        assert_array_equal(data.classes[data.labels], LABELS)
        assert present_rows(data.views[1]).sum() == 40


@pytest.mark.parametrize("subdirectory", ["", "filtered_feature_bc_matrix"])
def test_cell_ranger_directory(tmp_path, rng, subdirectory):
    counts, directory = rng.poisson(1, (8, 60)), tmp_path / subdirectory
    directory.mkdir(exist_ok=True)
    with gzip.open(directory / "matrix.mtx.gz", "wb") as file:
        mmwrite(file, sp.coo_array(counts))
    barcodes = pd.Series([f"AAAC{row}-1" for row in range(60)], name="barcode")
    barcodes.to_csv(directory / "barcodes.tsv.gz", index=False, header=False)
    types = ["Gene Expression"] * 5 + ["Antibody Capture"] * 3
    features = pd.DataFrame({"id": list("abcdefgh"), "name": list("ABCDEFGH"), "type": types})
    features.to_csv(directory / "features.tsv.gz", sep="\t", index=False, header=False)
    pd.Series(LABELS, barcodes, name="cell_type")[::-1].to_csv(tmp_path / "cells.csv")
    data = load(tmp_path)
    assert data.columns == [list("FGH"), list("ABCDE")]
    assert_array_equal(dense(data.views[1]), counts[:5].T)
    assert_array_equal(data.classes[data.labels], LABELS)


def test_anndata_layers_files_and_merged_labels(tmp_path, create_frame, anndata):
    mudata = pytest.importorskip("mudata")
    frame = create_frame().rename_axis(None)
    obs = pd.DataFrame({"cell_type": pd.Categorical(LABELS)}, frame.index)
    rna = anndata.AnnData(
        frame[:40], obs[:40].copy(), layers={"spliced": frame[:40].to_numpy() * 2}
    )
    adt = anndata.AnnData(frame[20:], obs[20:].copy())
    assert_array_equal(load(rna, views=["spliced"]).views[0], frame[:40] * 2)
    rna.write_h5ad(tmp_path / "rna.h5ad")
    adt.write_h5ad(tmp_path / "adt.h5ad")
    with mudata.set_options(pull_on_update=False):
        both = mudata.MuData({"rna": rna, "adt": adt})
    for source in (tmp_path, both):
        data = load(source)
        assert data.view_names == ["adt", "rna"]
        assert_array_equal(data.classes[data.labels], obs["cell_type"][data.ids])
    adt.obs["cell_type"] = "x"
    with pytest.raises(DataError, match="different labels"):
        load(both)


def test_dict_of_frames(create_frame):
    first, second = create_frame(), create_frame()
    data = load({"b": second[::-1], "a": first, "labels": pd.Series(LABELS, first.index)})
    assert_array_equal(data.views, [first, second])
    assert_array_equal(data.classes[data.labels], LABELS)


def test_r_sparse_matrix_with_genes_in_rows(tmp_path, monkeypatch, rng):
    """rdata cannot write S4 objects, so a stub hands the slots to the constructor as it does."""
    rdata, counts = pytest.importorskip("rdata"), sp.csc_array(rng.poisson(0.5, (8, 60)) * 1.0)
    names = [np.array([f"{prefix}{i}" for i in range(n)]) for prefix, n in [("g", 8), ("s", 60)]]
    slots = SimpleNamespace(
        x=counts.data, i=counts.indices, p=counts.indptr, Dim=counts.shape, Dimnames=names
    )
    monkeypatch.setattr(
        rdata, "read_rds", lambda _, constructor_dict: constructor_dict["dgCMatrix"](slots, {})
    )
    (tmp_path / "rna.rds").write_bytes(b"stub")
    pd.DataFrame({"id": names[1], "label": LABELS}).to_csv(tmp_path / "labels.csv", index=False)
    data = load(tmp_path)
    assert data.columns == [names[0].tolist()]
    assert_array_equal(dense(data.views[0]), counts.T.toarray())


@pytest.mark.parametrize("convert", [list, pd.Categorical, lambda y: np.array(y, dtype=object)])
def test_dict_with_labels_of_any_sequence_type(create_frame, convert):
    data = load({"rna": create_frame(), "tags": None, "y": convert(["p", "q", None] * 20)})
    assert (data.view_names, data.labels.tolist()) == (["rna"], [0, 1, -1] * 20)


def test_dict_value_and_labels_of_the_wrong_type_are_refused(create_frame):
    with pytest.raises(DataError, match="'rna' must be a data frame or matrix, got str"):
        load({"rna": "rna.csv"})
    with pytest.raises(DataError, match="labels must name a table or column, got list"):
        load({"rna": create_frame()}, labels=["p", "q"] * 30)


def test_anndata_in_a_dict_keeps_its_obs(create_frame, anndata):
    cells = anndata.AnnData(create_frame())
    cells.obs["cell_type"] = ["B", "T"] * 30
    data = load({"rna": cells, "tags": create_frame()})
    assert (data.view_names, data.labels.tolist()) == (["rna", "tags"], [0, 1] * 30)


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_duplicate_obs_names_are_matched_by_position_on_request(create_frame, anndata):
    cells = anndata.AnnData(create_frame().set_axis(["c1", "c2"] * 30))
    with pytest.raises(DataError, match=r"duplicate id.*id_column"):
        load(cells)
    schema = {"tables": {name: {"id_column": False} for name in ("X", "obs")}}
    assert len(load(cells, schema=schema)) == 60
