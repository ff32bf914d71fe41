"""Run folders as training writes them, and a way to read a report back."""

import base64
import csv
import json
import re
from itertools import count
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from mvgraph.cli.report import main


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


@pytest.fixture
def job(runs):
    """Write a job's metrics.json. Each keyword beyond the named ones is a score for every seed.

    Without `variant`, the file has format 1.
    """
    numbers = count()

    def write(
        model="mvsupgcn",
        data="toy",
        settings=None,
        *,
        task="classification",
        sweep=None,
        variant=None,
        row=None,
        first_seed=0,
        data_hash="0123abcd",
        **scores,
    ):
        entries = [
            {"seed": seed, "seconds": 2.0} | dict(zip(scores, values, strict=True))
            for seed, values in enumerate(zip(*scores.values(), strict=True), first_seed)
        ]
        metrics = {"format": 1, "task": task, "model": model, "data": data, "runs": entries}
        metrics |= {"data_hash": data_hash, "sweep": sweep, "settings": settings or {}}
        if variant:
            metrics |= {"format": 2, "variant": variant, "row": row}
            metrics["settings"] = metrics["settings"] | {"variant": variant}
        folder = runs / f"{next(numbers):03}"
        folder.mkdir()
        (folder / "metrics.json").write_text(json.dumps(metrics))
        return folder

    return write


@pytest.fixture
def details():
    """Write one run's history, embedding and analysis: 30 samples in three separate groups."""

    def write(folder, classes=("a", "b", "c"), **changes):
        folder.mkdir(exist_ok=True)
        groups = np.arange(30) % 3
        points = np.eye(3)[groups] + np.random.default_rng(0).normal(0, 0.05, (30, 3))
        np.save(folder / "embedding.npy", points)
        analysis = {"classes": np.array(classes, dtype=str), "labels": groups, "predicted": groups}
        analysis |= {"scored": np.arange(30) >= 9, "sample": np.arange(30), "inputs": points}
        np.savez(folder / "analysis.npz", **analysis | changes)
        history = {"epoch": [1, 2, 3], "train/loss": [3, 2, 1], "train/ggc": [None, 0.6, 0.5]}
        history |= {f"test/{name}": [0.2, None, 0.9] for name in ("acc", "f1", "loss")}
        pd.DataFrame(history).to_csv(folder / "history.csv", index=False)

    return write


class Report:
    def __init__(self, folder):
        self.folder = folder
        self.html = (folder / "index.html").read_text(encoding="utf-8")

    def text(self, table_file):
        return (self.folder / "tables" / table_file).read_text(encoding="utf-8")

    def rows(self, table):
        return list(csv.reader(self.text(f"{table}.csv").splitlines()))

    @property
    def table_titles(self):
        """The titles of the tables that the page shows."""
        return re.findall(r"<figure>\s*<figcaption>\s*<b>(.*?)\.</b>", self.html)

    @property
    def figures(self):
        """The text drawn in each figure, by the name of its PDF."""
        found = re.findall(r'base64,([^"]+)".*?href="figures/([^"]+)\.pdf"', self.html, re.DOTALL)
        drawings = {name: ElementTree.fromstring(base64.b64decode(svg)) for svg, name in found}
        return {
            name: ["".join(text.itertext()) for text in drawing.findall(".//{*}text")]
            for name, drawing in drawings.items()
        }


@pytest.fixture
def report(runs, tmp_path):
    """Run the command on the jobs written so far."""

    def write(*options, inspect=0):
        main([str(runs), "--out", str(tmp_path / "report"), "--inspect", str(inspect), *options])
        return Report(tmp_path / "report")

    return write
