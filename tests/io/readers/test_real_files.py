"""Published files, against the answers in the tables that list them."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mvgraph.data.matrices import present_rows
from mvgraph.errors import DataError
from mvgraph.io.readers import InputSignature, load, load_new

CAUSES = {
    "multilabel.mat": "several labels each",
    "triplets.mat": "No axis .* matches the 195 labels",
    "lfs_pointer.mat": "Git LFS pointer",
    "complex_view.mat": "'X2' is complex-valued",
    "masks_only.mat": "masks .* no features",
}


def listed_files(variable, table):
    if variable not in os.environ:
        return [pytest.param(None, None, marks=pytest.mark.skip(reason=f"{variable} is not set"))]
    directory = Path(os.environ[variable])
    rows = csv.DictReader((directory / table).read_text().splitlines(), delimiter="\t")
    return [pytest.param(directory / row["file"], row, id=row["file"]) for row in rows]


def assert_sizes(data, row):
    assert len(data) == int(row["n_samples"])
    assert ",".join(str(view.shape[1]) for view in data.views) == row["view_dims"]
    assert len(data.classes) == int(row["n_classes"] or 0)


@pytest.mark.parametrize(("path", "row"), listed_files("MVGRAPH_LAYOUTS_DIR", "LAYOUTS.tsv"))
def test_layout(path, row):
    if row["expect"] == "refuse":
        with pytest.raises(DataError, match=f"{path.name}.*{CAUSES[path.name]}"):
            load(path)
        return
    data = load(path)
    assert_sizes(data, row)
    assert len(data.graphs) == int(row["n_graphs"])
    if path.name.startswith("missing"):
        assert [present_rows(view).sum() for view in data.views] == [352, 302, 294]


@pytest.mark.parametrize(("path", "row"), listed_files("MVGRAPH_DATA_DIR", "SOURCES.tsv"))
def test_benchmark(path, row):
    assert_sizes(load(path, graphs=[]), row)


def get_study(name):
    if "MVGRAPH_STUDIES_DIR" not in os.environ:
        pytest.skip("MVGRAPH_STUDIES_DIR is not set")
    if name.startswith(("ibd", "breast")):
        pytest.importorskip("rdata")
    return Path(os.environ["MVGRAPH_STUDIES_DIR"], name)


@pytest.mark.parametrize(
    ("name", "labels", "sample_count", "widths", "class_count"),
    [
        ("rosmap", None, 351, [200, 200, 200], 2),
        ("breast_tcga", None, 220, [184, 200, 142], 3),
        ("nutrimouse", "diet", 40, [120, 21], 5),
        ("scgem", None, 177, [27, 34], 5),
        ("patchseq", "RNA family", 1329, [29, 67, 20], 10),
        ("ibd", "diseaseCat", 155, [346, 777], 3),
    ],
)
def test_study(name, labels, sample_count, widths, class_count):
    data = load(get_study(name), labels=labels)
    assert (len(data), len(data.classes)) == (sample_count, class_count)
    assert [view.shape[1] for view in data.views] == widths
    again = load(get_study(name), schema=data.schema)
    assert (again.content_hash, again.schema) == (data.content_hash, data.schema)


def test_study_with_two_possible_labels_is_refused():
    with pytest.raises(DataError, match=r"'diet', 'genotype' could be the labels.*data\.labels"):
        load(get_study("nutrimouse"))


def test_validation_cohort_lacks_species():
    signature = InputSignature.from_data(load(get_study("ibd"), labels="diseaseCat"))
    new = load_new(get_study("ibd_validation"), signature)
    assert (len(new.ids), len(new.classes)) == (65, 3)
    assert "lacks 201 of the 777" in str(new.notes)


@pytest.mark.parametrize("name", ["rosmap", "breast_tcga", "scgem"])
def test_study_reads_alike_as_a_cohort(name):
    data = load(get_study(name))
    for schema in (None, data.schema):
        new = load_new(get_study(name), InputSignature.from_data(data), schema=schema)
        assert_array_equal(np.hstack(new.views), np.hstack(data.views))
        assert_array_equal(new.labels, data.labels)
