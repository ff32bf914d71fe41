import gzip
import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import mmwrite

from mvgraph.data.matrices import dense
from mvgraph.errors import DataError
from mvgraph.io.readers import load, read_parts

RNA = "id,g1,g2\n007,1.5,2\n008,0.25,\n009,-3,1234.5\n010,4,0\n"
RNA_VALUES = [[1.5, 2], [0.25, np.nan], [-3, 1234.5], [4, 0]]
CLINIC = "id,age,site\n009,30,York\n007,41,leeds\n011,52,york\n008,63,NA\n"
LABELS = "id,label\n009,chêne\n007,elm\n"
EDGES = "source,target,weight\n007,009,2\n011,007,1\n"
IDS = ["007", "008", "009", "010"]


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype={"id": str})


def test_a_folder_is_joined_on_ids(write_study):
    path = write_study(
        rna_csv=RNA, clinic_csv=CLINIC, labels_csv=LABELS, cites_csv=EDGES, README_txt="Hi"
    )
    (path / ".DS_Store").write_bytes(b"\0")
    (path / "~$rna.xlsx").write_bytes(b"\0")
    data = load(path)
    assert data.ids.tolist() == ["009", "007", "011", "008", "010"]
    assert (data.view_names, data.graph_names) == (["clinic", "rna"], ["cites"])
    assert data.columns == [["age", "site=leeds", "site=york"], ["g1", "g2"]]
    nan = np.nan
    assert_array_equal(
        data.views[0], [[30, 0, 1], [41, 1, 0], [52, 0, 1], [63, nan, nan], [nan] * 3]
    )
    assert_array_equal(data.views[1][[1, 3, 0, 4, 2]], [*RNA_VALUES, [nan, nan]])
    assert dict(data.graphs[0].todok()) == {(1, 0): 2, (2, 1): 1}
    assert (data.classes.tolist(), data.labels.tolist()) == (["chêne", "elm"], [0, 1, -1, -1, -1])
    assert data.notes == [
        "Ignored 'README': named like documentation or results.",
        "Only 'clinic' has the sample '011'.",
        "Only 'rna' has the sample '010'.",
        "'clinic': one-hot encoded the text in 'site'.",
        "'clinic': took 'York' as 'york'.",
        "'clinic': took the text 'NA' as missing. If it is a category, leave it out of "
        "the schema key tables.clinic.missing_values.",
    ]


SAVED_AS = {
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "grouped digits": lambda text: text.replace("1234.5", '"1,234.5"'),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no last newline": str.rstrip,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "line of spaces": lambda text: text.replace("\n", "\n  \n", 1),
    "totals": lambda text: text + "Total,2\n",
    "title": lambda text: "Trees of 2024,,\n\n" + text,
    "footnote": lambda text: text + "\nSource: the survey\n",
    "spaces": lambda text: text.replace(",", " , "),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "other id header": lambda text: text.replace("id,", "Sample ID,"),
    "unknown id header": lambda text: text.replace("id,", "accession,"),
    "blank corner": lambda text: text.replace("id,", '"",'),
    "no corner": lambda text: text.replace("id,", ""),
    "row numbers": lambda text: frame(text).to_csv(),
    "ids last": lambda text: (
        frame(text).set_index("id").assign(id=lambda t: t.index).to_csv(index=False)
    ),
    "repeated header": lambda text: text + text.splitlines()[0],
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(write_study, save):
    data = load(write_study(rna_csv=save(RNA), labels_csv=save(LABELS)))
    assert data.ids.tolist() == IDS
    assert_array_equal(data.views[0], RNA_VALUES)
    assert (data.classes.tolist(), data.labels.tolist()) == (["chêne", "elm"], [1, -1, 0, -1])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("rna.xlsx", lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1)),
        ("rna.parquet", lambda table, path: table.to_parquet(path)),
        ("rna.parquet", lambda table, path: table.set_index("id").to_parquet(path)),
        ("rna.csv.gz", lambda table, path: path.write_bytes(gzip.compress(RNA.encode()))),
        ("rna.txt", lambda table, path: table.to_csv(path, sep=" ", index=False, na_rep="NA")),
        ("rna.tsv", lambda table, path: table.set_index("id").T.to_csv(path, sep="\t")),
    ],
)
def test_formats(write_study, name, write):
    path = write_study(labels_csv=LABELS)
    write(frame(RNA), path / name)
    data = load(path)
    assert (data.view_names, data.columns, data.ids.tolist()) == (["rna"], [["g1", "g2"]], IDS)
    assert_array_equal(data.views[0], RNA_VALUES)


def test_each_sheet_of_a_workbook_is_a_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        for name, text in {"rna": RNA, "clinic": CLINIC, "Labels": LABELS, "Notes": "a\nb"}.items():
            frame(text).to_excel(book, sheet_name=name, index=False)
    data = load(tmp_path / "study.xlsx")
    assert (data.view_names, len(data), len(data.classes)) == (["clinic", "rna"], 5, 2)


def test_omics_tables_with_samples_in_columns_need_no_labels(write_study):
    data = load(
        write_study(
            rna_csv="gene_id,symbol,s1,s2,s3\nE1,TP53,1,2,3\nE2,MYC,4,5,6\n",
            protein_csv=",s3,s1,s2\nP1,9,7,8\n",
        )
    )
    assert data.columns == [["P1"], ["E1", "E2"]]
    assert_array_equal(np.hstack(data.views), [[9, 3, 6], [7, 1, 4], [8, 2, 5]])


@pytest.mark.parametrize(
    "ids", [["ox", "cat", "dog", "emu", "yak"], [1004, 1001, 1003, 1007, 1002]]
)
@pytest.mark.parametrize("counter", [[0, 1, 2, 3, 4], [1, 2, 3, 4, 5], [7, 0, 3, 9, 2], None])
@pytest.mark.parametrize("is_last", [False, True])
def test_a_shared_id_column_beats_row_numbers(write_study, ids, counter, is_last):
    def saved(rows, **column):
        table = pd.DataFrame({"tag": ids, **column}).iloc[rows, :: -1 if is_last else 1]
        return table.set_axis((counter or ids)[: len(rows)]).to_csv(index=counter is not None)

    values = np.arange(5) + 0.5
    data = load(
        write_study(
            a_csv=saved([0, 1, 2, 3, 4], x=values),
            b_csv=saved([4, 3, 2, 1, 0], z=-values),
            labels_csv=saved([3, 0, 1], label=list("ppqqq")),
        )
    )
    assert (data.ids.tolist(), data.columns) == (list(map(str, ids)), [["x"], ["z"]])
    assert_array_equal(np.hstack(data.views), np.c_[values, -values])
    assert data.labels.tolist() == [0, 0, -1, 1, -1]


def test_row_numbers_are_ids_for_want_of_others(write_study):
    data = load(write_study(a_csv=",x\n0,1.5\n2,2.5\n", b_csv=",z\n2,0.2\n0,0.1\n"))
    assert_array_equal(np.hstack(data.views), [[1.5, 0.1], [2.5, 0.2]])
    assert "no ids but its row numbers" in str(data.notes)


def test_row_numbers_before_genes_and_edges(write_study):
    data = load(
        write_study(
            rna_csv=",gene,s1,s2,s3\n0,TP53,1,2,3\n1,MYC,4,5,6\n",
            tags_csv=",protein,s3,s2,s1\n0,CD4,9,8,7\n1,CD8,0,0,1\n",
            links_csv=",citing,cited\n0,s1,s3\n",
        )
    )
    assert (data.ids.tolist(), data.columns) == (
        ["s1", "s2", "s3"],
        [["TP53", "MYC"], ["CD4", "CD8"]],
    )
    assert dict(data.graphs[0].todok()) == {(0, 2): 1}


GENES = "gene,s1,s2,s3\nTP53,1,2,3\nMYC,4,5,6\n"


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        ({"a_csv": GENES}, ["s1", "s2", "s3"]),
        ({"a_csv": GENES, "b_csv": GENES}, ["s1", "s2", "s3"]),
        ({"a_csv": GENES.replace("gene", "id")}, ["TP53", "MYC"]),
        ({"a_csv": GENES, "labels_csv": "gene,y\nTP53,a\nMYC,b\n"}, ["TP53", "MYC"]),
        ({"a_csv": GENES, "b_csv": "gene,size\nTP53,1.5\nMYC,2.5\n"}, ["TP53", "MYC"]),
        (
            {"a_csv": "feature,s1,s2\nx,1,2\nz,3,4\n", "b_csv": "feature,s2\nx,1\nz,3\n"},
            ["s1", "s2"],
        ),
        ({"a_csv": "protein,fat\n1.5,2\n2.5,3\n"}, ["0", "1"]),
    ],
)
def test_the_first_header_says_which_way_a_table_lies(write_study, files, ids):
    assert load(write_study(**files)).ids.tolist() == ids


UNHEADED = GENES.replace("gene", "")
ENSEMBL = UNHEADED.replace("TP53", "ENSG00000141510.18").replace("MYC", "ENSG00000136997")


@pytest.mark.parametrize(
    "files",
    [
        {"a_csv": UNHEADED, "b_csv": ",s3,s2,s1\nCD4,9,8,7\nCD8,0,0,1\n"},
        {"a_csv": ENSEMBL},
        {"a_csv": ENSEMBL, "b_csv": ENSEMBL},
    ],
)
def test_genes_below_a_blank_header_are_features(write_study, files):
    data = load(write_study(**files))
    assert data.ids.tolist() == ["s1", "s2", "s3"]
    assert_array_equal(data.views[0], [[1, 4], [2, 5], [3, 6]])


@pytest.mark.parametrize(
    ("files", "is_noted"),
    [
        ({"a_csv": UNHEADED}, True),
        ({"a_csv": UNHEADED, "b_csv": UNHEADED}, True),
        ({"a_csv": UNHEADED, "b_csv": ",size\nTP53,1.5\nMYC,2.5\n"}, False),
        ({"a_csv": UNHEADED, "labels_csv": ",y\nTP53,a\nMYC,b\n"}, False),
        ({"a_csv": ENSEMBL, "labels_csv": "id,y\nENSG00000136997,a\n"}, False),
    ],
)
def test_a_table_that_could_lie_either_way_is_noted(write_study, files, is_noted):
    data = load(write_study(**files))
    assert data.columns[0] == ["s1", "s2", "s3"]
    assert ("tables.a.orientation" in str(data.notes)) == is_noted


def test_annotations_and_summaries_are_no_samples(write_study):
    data = load(
        write_study(
            a_csv="id,x\ns1,1\nEnd,2\nMean,1.5\nSD,0.7\n",
            rna_csv="Geneid,Entrez_Gene_Id,Strand,Length,Tm,s1,End,mean\nTP53,7157,+,900,60,1,2,1.5\n",
        )
    )
    assert data.ids.tolist() == ["s1", "End", "Tm"]
    assert "skipped 2 rows ('Mean', 'SD')" in str(data.notes)
    assert "ignored 'Entrez_Gene_Id', 'Strand', 'Length', 'mean'" in str(data.notes)
    assert "Only 'rna' has the sample 'Tm'." in data.notes
    assert load(write_study(a_csv="id,x\nNY,1\nSD,2\n")).ids.tolist() == ["NY", "SD"]
    data = load(write_study(a_csv="MRN,x\n71,1\n72,2\nAvg,1.5\n", b_csv="MRN,z\n72,4\n71,3\n"))
    assert_array_equal(np.hstack(data.views), [[1, 3], [2, 4]])


@pytest.mark.parametrize(
    "units",
    [",mg/dL,kg", "Units,µmol/L,kg/m²", "id,(years),%", "-,10^9/L,score", ",[Bq],", ",°C,mm Hg"],
)
def test_a_row_of_units_is_skipped(write_study, units):
    data = load(write_study(a_csv=RNA.replace("\n", f"\n{units}\n", 1)))
    assert (data.ids.tolist(), data.notes) == (IDS, ["'a': skipped 1 row of units."])
    assert_array_equal(data.views[0], RNA_VALUES)


def test_a_row_of_units_in_a_table_without_ids(write_study):
    data = load(write_study(a_csv="glucose,weight,height\nmg/dL,kg,cm\n90,70,170\n99,80,180\n"))
    assert_array_equal(data.views[0], [[90, 70, 170], [99, 80, 180]])


@pytest.mark.parametrize("row", [",sones,phons", "006,kg,cm", "s6,kg,cm", ",<LOD,<LOD"])
def test_a_first_row_that_may_be_a_sample_is_not_skipped(write_study, row):
    with pytest.raises(DataError, match=r"line 2.*(units_row|skip_rows)"):
        load(write_study(a_csv=RNA.replace("\n", f"\n{row}\n", 1)))


@pytest.mark.parametrize(
    "table", ["sex,size\nM,L\nF,S\nF,L\n", "grade,x\nM,\n1,2\n1,3\nM,4\n1,5\n"]
)
def test_categories_are_not_units(write_study, table):
    assert len(load(write_study(a_csv=table))) == table.count("\n") - 1


def column_of(cells):
    return "id,v\n" + "".join(f"s{row},{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["+", "-"],
        ["AA", "Aa", "aa"],
        ["1", "2", "3a"],
        [*map(str, range(1, 23)), "X"],
        ["0.5", "1.5", "none"],
    ],
)
def test_each_category_gets_a_column(write_study, cells):
    data = load(write_study(a_csv=column_of(cells * 2)))
    names = np.array(data.columns[0])[data.views[0].argmax(axis=1)]
    assert names.tolist() == [f"v={cell}" for cell in cells * 2]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["<LOD"] * 5 + ["0.3", "1.2", "0.7"], "line 2.*'<LOD' is not a number.*missing_values"),
        (["<5"] * 5 + ["6", "9", "12"], "line 2.*'<5' is not a number"),
        (["1", "2", "1", "2", "2o", "1"], "line 6.*'2o' is not a number.*'category'"),
        (["41", "57", "63", "lost", "lost"], "line 5.*'lost' is not a number"),
    ],
)
def test_text_among_measurements_is_refused(write_study, cells, message):
    with pytest.raises(DataError, match=message):
        load(write_study(a_csv=column_of(cells)))


@pytest.mark.parametrize(
    ("cells", "unlabelled", "classes"),
    [
        (["1.1", "1.10", "2.1"], None, ["1.1", "1.10", "2.1"]),
        (["1.0", "NA", "10", "2"], None, [1, 2, 10]),
        (["1", "NA", "2"], "blank", ["1", "2", "NA"]),
    ],
)
def test_labels_keep_their_spelling(write_study, cells, unlabelled, classes):
    path = write_study(a_csv=column_of(range(4)), labels_csv=column_of(cells).replace(",v", ",y"))
    assert load(path, unlabelled=unlabelled).classes.tolist() == classes


@pytest.mark.parametrize(
    ("header", "weight", "note"),
    [
        ("from,to,year\n", 1, "ignored 'year'"),
        ("from,to,score\n", 5, "took 'score'"),
        ("", 5, "took"),
    ],
)
def test_only_a_column_called_so_weighs_the_edges(write_study, header, weight, note):
    data = load(write_study(a_csv=column_of([0.5, 1.5]), edges_csv=header + "s0,s1,5\ns1,s0,5\n"))
    assert data.graphs[0].data.tolist() == [weight] * 2
    assert note in str(data.notes)


def test_other_labels_and_a_codebook_are_no_views(write_study):
    path = write_study(
        clinic_csv=CLINIC, labels_csv=LABELS, codebook_csv="variable,unit\nage,years\n"
    )
    assert load(path, labels="site").columns == [["age"]]


def test_views_that_share_feature_names_are_not_transposed(write_study):
    assert (
        load(write_study(a_csv=RNA.replace("id", ""), b_csv=RNA.replace("id", ""))).ids.tolist()
        == IDS
    )


@pytest.mark.parametrize("header", ["f1,f2,f3", "0,1,2"])
def test_views_without_ids_are_not_transposed(write_study, header):
    view = header + "\n1.5,2,3\n4.5,5,6\n"
    for labels in ({}, {"labels_csv": "id,label\n1,a\n0,b\n"}):
        data = load(write_study(a_csv=view, b_csv=view, **labels))
        assert_array_equal(data.views[1], [[1.5, 2, 3], [4.5, 5, 6]])


def test_samples_in_columns_with_unnamed_features(write_study):
    data = load(write_study(a_csv="s1,s2,s3\n1,2,3\n1,5,6\n", labels_csv="id,y\ns1,a\ns3,b\n"))
    assert_array_equal(data.views[0], [[1, 1], [2, 5], [3, 6]])


def test_a_measurement_called_target_is_a_feature(write_study):
    data = load(write_study(a_csv="id,x,y,target\ns1,1,2,0.5\ns2,3,4,0.7\n"))
    assert (data.columns, data.labels) == ([["x", "y", "target"]], None)


def test_a_single_table_with_its_labels(write_study):
    path = write_study(trees_csv="height,Class,kind\n1.5,2,a\n2.5,,b\n3.5,10,a\n") / "trees.csv"
    data = load(path)
    assert (data.classes.tolist(), data.labels.tolist()) == ([2, 10], [0, -1, 1])
    assert data.columns == [["height", "kind=a", "kind=b"]]
    assert load(path, labels="KIND").columns == [["height", "Class"]]


def test_a_copy_of_the_labels_is_no_feature(write_study):
    data = load(write_study(a_csv="id,x,dx\ns1,1,a\ns2,2,b\n", labels_csv="id,DX\ns1,a\ns2,b\n"))
    assert data.columns == [["x"]]


@pytest.mark.parametrize("labels", ["s1,oak\ns3,elm\n", "id,elm,oak\ns3,1,0\ns1,0,1\n"])
def test_labels_without_a_header_or_one_hot(write_study, labels):
    data = load(write_study(a_csv="s1,1,2\ns2,3,4\ns3,5,6\n", labels_csv=labels))
    assert (data.classes.tolist(), data.labels.tolist()) == (["elm", "oak"], [1, -1, 0])


def test_files_without_ids_go_by_position(write_study):
    path = write_study(a_csv="0.5,1\n1.5,2\n2.5,3\n", edges_txt="# links\n0 1\n1 2\n")
    np.save(path / "b.npy", np.eye(3, 2))
    np.save(path / "labels.npy", ["x", "y", "x"])
    mmwrite(path / "near.mtx", sp.coo_array(np.eye(3)[::-1]))
    data = load(path)
    assert_array_equal(np.hstack(data.views), [[0.5, 1, 1, 0], [1.5, 2, 0, 1], [2.5, 3, 0, 0]])
    assert [graph.nnz for graph in data.graphs] == [2, 3]
    assert data.labels.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "graph",
    ["citing,cited\ns2,s1\ns2,s3\n", "s2,s1\ns2,s3\n", ",s3,s1,s2\ns1,0,0,0\ns2,1,1,0\ns3,0,0,0\n"],
)
def test_graphs_are_known_by_their_ids(write_study, graph):
    data = load(write_study(a_csv="id,x\ns1,1\ns2,2\ns3,3\n", papers_csv=graph))
    assert dict(data.graphs[0].todok()) == {(1, 0): 1, (1, 2): 1}


def test_a_study_of_graphs_alone(write_study):
    data = load(write_study(edges_csv=EDGES, labels_csv=LABELS))
    assert (data.ids.tolist(), data.labels.tolist()) == (["007", "009", "011"], [1, 0, -1])


def test_names_override_inference(write_study):
    path = write_study(rna_csv=RNA, clinic_csv=CLINIC, outcome_csv=LABELS, edges_csv=EDGES)
    data = load(path, views="RNA", graphs=[], labels="outcome")
    assert (data.view_names, data.graph_names, len(data.classes)) == (["rna"], [], 2)
    with pytest.raises(DataError, match=r"data.labels names 'dx'.*'outcome'"):
        load(path, labels="dx")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"b_csv": "id,x\n7,1\n8,2\n"}, r"b.csv spells 2 ids .*'7' against '007'"),
        ({"b_csv": "id,g1,g2\nA,1,2\nB,3,4\n"}, r"barely overlap.*'007'.*'A'.*data.views"),
        ({"b_csv": RNA + "008,1,1\n"}, r"b.csv has the duplicate id '008' in lines 3 and 6"),
        ({"b_csv": RNA + ",1,1\n"}, r"b.csv, line 6 has no id"),
        ({"b_csv": RNA.replace("-3", "inf")}, r"b.csv, line 4 .*'009'.*'g1': 'inf' is an infinity"),
        ({"b_csv": RNA.replace("-3", "<0.1")}, r"b.csv, line 4 .*'<0.1' is not a number"),
        ({"b_csv": RNA.replace("-3", "3,5")}, r"b.csv, line 4 has more cells than the header"),
        ({"b_csv": RNA.replace("-3,", "")}, r"b.csv, line 4 has 2 cells"),
        ({"b_csv": RNA.replace("-3", '"-3')}, r"b.csv, line 4 opens a quote"),
        ({"b_csv": bytes(range(256))}, r"b.csv is not text"),
        ({"b_csv": RNA[:-3]}, r"b.csv, line 5 .*truncated"),
        ({"b_csv": 'id,x\n007,"1,234"\n'}, r"b.csv, line 2.*tables.b.decimal"),
        ({"b_csv": "x,z\n1,2\n1,3\n"}, r"b.csv has no id column"),
        ({"b_csv": "id,x\n"}, r"b.csv has a header and no rows"),
        ({"b_csv": ""}, r"b.csv is empty"),
        ({"b_xlsx": RNA}, r"b.xlsx cannot be read"),
        ({"a_tsv": RNA}, r"'a.csv' and 'a.tsv' may be one table twice"),
        ({"labels_csv": "label\na\nb\na\nb\n"}, r"labels.csv has no id column.*ids_from"),
        ({"labels_csv": "id,p,q\n007,a,b\n"}, r"labels.csv has the columns 'p', 'q'.*data.labels"),
        ({"labels_csv": "id,y\n007,-1\n008,0\n009,1\n"}, r"labels.csv: .*data.unlabelled"),
        ({"g_csv": EDGES.replace(",2", ",-2")}, r"g.csv, line 2.*negative"),
    ],
)
def test_refusals(write_study, files, message):
    with pytest.raises(DataError, match=message):
        load(write_study(a_csv=RNA, **files))


def test_a_graph_without_ids_needs_views_in_one_order(write_study):
    path = write_study(a_csv="id,x\ns1,1\ns2,2\n", b_csv="id,x\ns2,2\ns1,1\n")
    mmwrite(path / "near.mtx", sp.eye(2))
    with pytest.raises(DataError, match=r"near.mtx has no ids.*ids_from"):
        load(path)
    assert load(path, views="a").graph_names == ["near"]


def test_row_counts_must_agree_without_ids(write_study):
    with pytest.raises(DataError, match=r"b.csv has 1 rows, but .*a.csv has 2"):
        load(write_study(a_csv="x\n1\n2\n", b_csv="x\n1\n"))


def test_paths_that_hold_no_data(write_study):
    path = write_study(a_pkl="?")
    for target, message in {"": "no table", "a.pkl": "unknown format", "b": "not exist"}.items():
        with pytest.raises(DataError, match=message):
            load(path / target)


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(st.permutations(range(4)), st.permutations(range(4)))
def test_the_order_of_rows_changes_nothing(write_study, rna_order, clinic_order):
    def content(rna, clinic):
        data = load(write_study(rna_csv=rna, clinic_csv=clinic, labels_csv=LABELS, edges_csv=EDGES))
        data = data.take(data.ids.argsort())
        return data.content_hash, data.columns, data.labels.tolist(), data.classes.tolist()

    def shuffled(text, order):
        header, *rows = text.splitlines(keepends=True)
        return header + "".join(rows[row] for row in order)

    assert content(shuffled(RNA, rna_order), shuffled(CLINIC, clinic_order)) == content(RNA, CLINIC)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5), st.sampled_from([",.", ";,", "\t."]))
def test_numbers_survive_any_dialect(write_study, numbers, dialect):
    table = pd.DataFrame({"x": numbers}).rename_axis("id")
    path = write_study(a_csv=table.to_csv(sep=dialect[0], decimal=dialect[1]))
    data = load(path, schema={"tables": {"a": {"missing_values": []}}})  # -999 is a number here
    assert_allclose(data.views[0].ravel(), numbers)


def test_anndata_and_mudata(tmp_path, anndata):
    mudata = pytest.importorskip("mudata")
    obs = pd.DataFrame({"cell_type": ["T", "B", "T"], "batch": [1, 1, 2]}, index=["c1", "c2", "c3"])
    rna = anndata.AnnData(sp.csr_matrix(np.eye(3, 60)), obs=obs, obsp={"near": sp.eye(3).tocsr()})
    rna.write_h5ad(tmp_path / "a.h5ad")
    data = load(tmp_path / "a.h5ad")
    assert (data.view_names, data.graph_names, data.labels.tolist()) == (["X"], [], [1, 0, 1])
    assert_array_equal(dense(data.views[0]), np.eye(3, 60))
    data = load(tmp_path / "a.h5ad", graphs="near", labels="batch")
    assert (data.graph_names, data.classes.tolist()) == (["near"], [1, 2])

    protein = anndata.AnnData(pd.DataFrame({"cd4": [5.0, 6.0]}, index=["c3", "c1"]))
    with mudata.set_options(pull_on_update=False):
        mudata.MuData({"rna": rna, "tags": protein}).write(tmp_path / "a.h5mu")
    data = load(tmp_path / "a.h5mu")
    assert (data.columns[1], data.labels.tolist()) == (["cd4"], [1, 0, 1])
    assert_array_equal(data.views[1].ravel(), [6, np.nan, 5])


def test_parts(write_study):
    path = write_study(s_csv="Part;Sample\nTraining;009\n validation;007\nTEST;010\n") / "s.csv"
    assert read_parts(path, IDS).tolist() == ["val", "", "train", "test"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("007,train\n099,test\n", r"s.csv: .*'099', which the data does not have"),
        ("007,train\n008,spare\n", r"s.csv, line 3.*'spare' is no part"),
        ("007,train\n007,test\n", "duplicate id '007'"),
    ],
)
def test_parts_refusals(write_study, rows, message):
    with pytest.raises(DataError, match=message):
        read_parts(write_study(s_csv="id,split\n" + rows) / "s.csv", IDS)


def test_edge_pairs_in_two_rows_and_labels_as_text(write_study, rng):
    path = write_study()
    np.save(path / "a.npy", rng.random((3, 2)))
    np.save(path / "edges.npy", [[0, 1, 2], [1, 2, 0]])
    np.save(path / "labels.npy", ["10", "2", "10"])
    data = load(path)
    assert_array_equal(dense(data.graphs[0]), np.roll(np.eye(3), 1, axis=1))
    assert data.classes.tolist() == [2, 10]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("mouse,0,5,30\nm1,7,8,9\nm2,4,40,1\n", ["0", "5", "30"]),
        (",4.5,1.5,3.5\ns1,7,8,9\ns2,4,40,1\n", ["4.5", "1.5", "3.5"]),
        ("id,x,z\ns1,1.5,2.5,7\ns2,1.5,3.5,7\n", ["x", "z", ""]),
        ("Made on Monday, by Ann, with care, twice\n\nid,x,z\ns1,1.5,2\ns2,2.5,3\n", ["x", "z"]),
        ("id,x,z\ns1,1.5,2\ns2,2.5\n", ["x", "z"]),
    ],
)
def test_header_is_found(write_study, text, columns):
    data = load(write_study(a_csv=text))
    assert (len(data), data.columns) == (2, [columns])


def test_table_of_feature_annotations_is_ignored(write_study):
    data = load(write_study(rna_csv=GENES, genes_csv="gene,band\nTP53,p\nMYC,q\n"))
    assert (data.view_names, len(data)) == (["rna"], 3)


@pytest.mark.parametrize(
    "header",
    [
        ("mouse", "gene", "count"),
        ("sample", "gene", "tpm", "label"),
        ("id", "name", "value", "label"),
    ],
)
def test_long_format_headers(write_study, create_frame, header):
    wide = create_frame()
    records = wide.melt(ignore_index=False).reset_index().assign(label=["p", "q"] * 120)
    text = records.iloc[:, : len(header)].to_csv(index=False, header=header)
    assert_allclose(load(write_study(a_csv=text)).views[0], wide)


def test_long_format_with_unnamed_keys_needs_id_column(write_study, create_frame):
    wide = create_frame()
    path = write_study(
        a_csv="Var1,Var2,value\n" + wide.melt(ignore_index=False).to_csv(header=False)
    )
    with pytest.raises(DataError, match=r"long format.*tables\.a\.id_column"):
        load(path)
    assert_allclose(load(path, schema={"tables": {"a": {"id_column": "Var1"}}}).views[0], wide)


def test_column_descriptions_above_the_header_are_skipped(write_study):
    text = "#Identifier\tAge\n#STRING\tNUMBER\n#1\t1\nSAMPLE_ID\tAGE\ns1\t40\ns2\t55\n"
    data = load(write_study(clinical_txt=text))
    assert (data.ids.tolist(), data.columns) == (["s1", "s2"], [["AGE"]])
