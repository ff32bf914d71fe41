import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import mvgraph
from benchmarks import results
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.report.reading import read_results
from tests.samples import blobs

DOCS = CONFIG_DIRECTORY.parent / "docs"


@pytest.mark.filterwarnings("ignore:::pytorch_lightning")
def test_the_example_with_a_plain_trainer_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    views, labels = blobs([20] * 5, spread=1)
    savemat("study.mat", {"X1": views[0], "X2": views[1], "y": labels})
    example = {}
    exec(
        re.search("```python\n(.+?)```", (DOCS / "lightning.md").read_text(), re.DOTALL)[1], example
    )
    assert example["scores"][0]["test/acc"] > 0.9
    assert {"test/f1", "test/precision", "test/recall"} < example["scores"][0].keys()
    assert np.mean(example["probabilities"].argmax(dim=1).numpy() == labels) > 0.9
    assert example["trainer"].current_epoch < 50
    assert example["restored"].hparams.tau == 0.5
    assert example["clustering"].current_epoch == 250
    logged = example["clustering"].callback_metrics
    assert {"train/reconstruction", "train/ggc", "train/cgc"} < logged.keys()


def test_a_model_data_set_and_preset_from_another_package_run(train, monkeypatch, tmp_path):
    page = (DOCS / "adding-a-method.md").read_text()
    for name, contents in re.findall(r"`(my\S+)`\n\n```\w+\n(.*?)```", page, re.DOTALL):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(contents)
    monkeypatch.syspath_prepend(tmp_path)
    for _, flag, directory, *overrides in map(
        shlex.split, re.findall("(?m)^mvgraph-train .*", page)
    ):
        train(f"{flag}={directory}", *overrides)
    digits, wines = (
        json.loads(Path(f"runs/{name}/metrics.json").read_text()) for name in ("sgc", "wines")
    )
    assert (digits["model"], digits["settings"]["model.order"]) == ("sgc", 3)
    assert (wines["data"], wines["settings"]["graph.k"]) == ("wines", 5)
    assert min(digits["mean"]["acc"], wines["mean"]["acc"]) > 0.8
    assert mvgraph.load_model("runs/wines/seed_0").predict(
        [np.ones((1, 6)), np.ones((1, 7))]
    ).shape == (1,)


def test_the_results_page_takes_new_runs_and_keeps_other_cells(train, study, tmp_path):
    job = [*study, "data.name=ngs", "data.label_ratio=0.2", "data.folds=0"]
    run = train(*job, "model=dsrl", "repeats=2")
    ablation = ["sweep=ablation", "sweep.row=none", "model.epochs=1", "data.name=mnist"]
    train(*job, *ablation, "variant=paper")
    before = results.PAGE.read_text(encoding="utf-8")
    after = results.Page(before, read_results([tmp_path])[0]).render()
    mean, std = (100 * run.metrics[part]["acc"] for part in ("mean", "std"))
    assert re.search(rf"\| DSRL \| [^|]+ \| {mean:.2f} ± {std:.2f} \(2\) / \*86.44\* \|", after)
    assert re.search(r"\| `none` \| [^|]+ \| [\d.]+ \(1\) \|", after)
    assert results.Page(before, []).render() == before
