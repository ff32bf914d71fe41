"""From tables to predictions, and from a finished run to next month's samples."""

import csv
import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml

from mvgraph.cli import predict
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from tests.samples import blobs

VIEWS, LABELS = blobs([20, 20, 20], spread=1.5)
IDS = np.array([f"{row:03}" for row in np.random.default_rng(0).permutation(60)])
NAMES = np.array(["elm", "oak", "=1+1"])[LABELS]
OLD, NEW = np.arange(48), np.arange(48, 60)
JOB = ["data=custom", "data.path=study", "model.epochs=10"]


def write_study(folder, rows, n_labelled=0):
    folder.mkdir(exist_ok=True)
    ids = pd.Index(IDS[rows], name="id")
    for name, view in zip(["blood", "scans"], VIEWS, strict=True):
        pd.DataFrame(view[rows], ids).add_prefix("x").to_csv(folder / f"{name}.csv")
    if n_labelled:
        pd.DataFrame({"label": NAMES[rows]}, ids)[:n_labelled].to_csv(folder / "labels.csv")


def read(path):
    return pd.read_csv(path, dtype=str).set_index("id")


@pytest.fixture(autouse=True)
def tables(tmp_path):
    write_study(tmp_path / "study", OLD, n_labelled=15)
    write_study(tmp_path / "new", NEW)


def test_every_label_is_used_kept_and_cross_validated(train, capsys):
    run = train(*JOB)
    table = run.predictions
    assert table["id"].tolist() == IDS[OLD].tolist()
    assert table["labelled"].tolist() == ["true"] * 15 + ["false"] * 33
    assert table["prediction"].tolist() == [name.replace("=", "'=") for name in NAMES[OLD]]
    assert run.metrics["runs"][0]["estimate"]["n"] == 15
    assert "acc" not in run.metrics["mean"]
    output = capsys.readouterr().out
    assert "view blood: 5 columns, 48 of 48 samples" in output
    assert "on 15 held-out labels: stratified 5-fold" in output


@pytest.mark.parametrize("model", ["mvsupgcn", "gmvc"])
@pytest.mark.parametrize("table", ["blood", "scans", "labels"])
def test_the_order_of_rows_changes_nothing(train, tmp_path, model, table):
    job = [*JOB, f"model={model}", "model.hidden_sizes=[16,8]"]
    job += ["data.folds=2"] if model == "mvsupgcn" else ["model.pretrain_epochs=20"]
    before, path = train(*job), tmp_path / "study" / f"{table}.csv"
    read(path).sample(frac=1, random_state=0).to_csv(path)
    tables = [read(run.folder / "predictions.csv").sort_index() for run in (before, train(*job))]
    assert tables[0].equals(tables[1])


@pytest.mark.parametrize("model", ["mvsupgcn", "gmvc", "consensus", "consensus_clustering"])
def test_new_samples_need_only_the_checkpoint_and_match_by_name(train, tmp_path, model):
    run = train(*JOB[: 2 if "consensus" in model else 3], f"model={model}")
    name_of = dict(zip(NAMES[OLD], run.predictions["prediction"], strict=True))
    shutil.rmtree(tmp_path / "study")
    read("new/scans.csv").iloc[:0:-1, ::-1].to_csv("new/scans.csv")  # the first sample lacks it
    predict.main([str(run.folder), "new", "--out", "answers.csv"])
    assert read("answers.csv")["prediction"].to_dict() == {
        IDS[row]: name_of[NAMES[row]] for row in NEW
    }


def test_a_new_sample_with_no_data_is_left_blank(train, capsys):
    run = train(*JOB, "data.folds=0")
    with Path("new/blood.csv").open("a") as file:
        file.write("lost,,,,,\n")
    predict.main([str(run.folder), "new", "--out", "answers.csv"])
    answers = read("answers.csv")[["prediction", "confidence"]]
    assert answers.index[answers.isna().all(axis=1)].tolist() == ["lost"]
    assert "Left 'lost' blank" in capsys.readouterr().out


def test_predict_refuses_clearly_and_overwrites_nothing(train, tmp_path, capsys):
    run = train(*JOB, "data.folds=0")
    (tmp_path / "cut.ckpt").write_bytes((run.folder / "model.ckpt").read_bytes()[:999])
    torch.save({"format_version": 99}, tmp_path / "later.ckpt")
    torch.save({"format_version": 1, "code": Path()}, tmp_path / "pickled.ckpt")
    Path("notes.csv").write_text("\nid,x0\n")
    for arguments, message in [
        (["run0", "new", "--out", "notes.csv"], "would overwrite"),
        (["study", "new"], "no saved model"),
        (["cut.ckpt", "new"], "damaged"),
        (["pickled.ckpt", "new"], "not an mvgraph model"),
        (["later.ckpt", "new"], "newer mvgraph"),
        (["run0", "new", "--out", "new/blood.csv"], "would overwrite"),
        (["run0", "new", "--out", "run0/predictions.csv"], "would overwrite"),
        (["run0", "new", "--out", "answers.xlsx"], "Use --out answers.csv"),
    ]:
        with pytest.raises(SystemExit, match="1"):
            predict.main(arguments)
        assert message in capsys.readouterr().err


def test_the_commands_of_the_guide_work(train, tmp_path):
    guide = (CONFIG_DIRECTORY.parent / "docs/own-data.md").read_text()
    shutil.rmtree("study")
    shutil.rmtree("new")
    for name, contents in re.findall(r"`(\S+\.csv)`\n\n```csv\n(.*?)```", guide, re.DOTALL):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(contents)
    for program, *arguments in map(shlex.split, re.findall(r"^mvgraph-.*", guide, re.MULTILINE)):
        train(*arguments) if program == "mvgraph-train" else predict.main(arguments)
    for code in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        exec(code, {})
    assert read("runs/wine/predictions.csv")["prediction"].tolist() == ["red"] * 6 + ["white"] * 6
    assert read("new-predictions.csv")["prediction"].tolist() == ["red", "white"]


def loadable_layouts():
    if "MVGRAPH_LAYOUTS_DIR" not in os.environ:
        reason = "MVGRAPH_LAYOUTS_DIR, the folder of sample files, is not set"
        return [pytest.param({}, marks=pytest.mark.skip(reason))]
    with Path(os.environ["MVGRAPH_LAYOUTS_DIR"], "LAYOUTS.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [pytest.param(row, id=row["file"]) for row in rows if row["expect"] == "load"]


@pytest.mark.parametrize("layout", loadable_layouts())
def test_every_layout_that_loads_also_trains(train, layout):
    job = ["data=custom", f"data.path={os.environ['MVGRAPH_LAYOUTS_DIR']}/{layout['file']}"]
    job += ["model.epochs=1", "model.hidden_sizes=[8,4]", "save_model=false"]
    if layout["n_classes"]:
        job += ["data.folds=0"]
    else:
        job += ["model=gmvc", "model.n_clusters=2"]
    assert len(train(*job).predictions) == int(layout["n_samples"])


def test_saved_schema_can_be_edited_and_passed_back(train, capsys):
    job = ["model=consensus", *JOB[:2], "data.folds=0"]
    schema = yaml.safe_load((train(*job).folder / "schema.yaml").read_text())
    assert "table blood: role='view', delimiter=','" in capsys.readouterr().out
    schema["tables"]["blood"]["columns"]["x0"] = "ignored"
    Path("edited.yaml").write_text(yaml.safe_dump(schema))
    run = train(*job, "data.schema=edited.yaml", "data.batch=x1")
    output = capsys.readouterr().out
    assert "view blood: 3 columns" in output
    assert "48 batches" in output
    predict.main([str(run.folder), "new", "--schema", str(run.folder / "schema.yaml")])
    assert len(read("predictions.csv")) == len(NEW)


def test_labelled_cohort_is_scored_without_its_training_rows(train, tmp_path, capsys):
    run = train("model=consensus", *JOB[:2], "data.folds=0")
    write_study(tmp_path / "new", np.r_[0, 20, NEW], n_labelled=14)
    Path("new/scans.csv").rename("new/imaging.csv")
    for views in (["blood"], ["blood,scans=imaging"]):
        predict.main([str(run.folder), "new", "--views", *views])
        output = capsys.readouterr().out
        assert ("'scans' is absent" in output) == (views == ["blood"])
    assert re.search(r"acc 100.0%.* on 12 labelled samples that were not in the training", output)
    table = read("predictions.csv")
    assert table["in_training"].tolist() == ["true"] * 2 + ["false"] * 12
    assert table["labelled"].tolist() == ["true"] + ["false"] * 13
