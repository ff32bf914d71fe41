"""Time every feature through every interface: `python -m benchmarks.interfaces`.

Inputs are generated, in shapes that no default was tuned to. Each line is one process, with its
wall time and its peak memory. Commands include their start-up; calls from Python do not.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from benchmarks import features
from benchmarks.datasets import SHAPES, shaped
from benchmarks.measuring import in_fresh_process, run_command

FOLDER = Path(sys.executable).parent


def show(name, seconds, peak, remark=""):
    print(f"{name:58} {seconds:8.2f} s {peak:5.2f} GB  {remark}", flush=True)


def command(script, *arguments, **options):
    return run_command([FOLDER / script, *map(str, arguments)], **options)


def train(path, folder, *overrides):
    """Run a job on the data in `path`, whose labels are all given."""
    settings = ["data=custom", f"data.path={path}", "logger=csv", *overrides]
    return command("mvgraph-train", *settings, f"hydra.run.dir={folder}")


def label_keys(model):
    is_classifier = features.task_of(model) == "classification"
    return [f"data.label_ratio={features.LABEL_RATIO}", "data.folds=0"] if is_classifier else []


def written(folder, suffix, views, labels=None):
    """Save views and labels as one file of arrays, or as a folder of tables."""
    folder.mkdir(parents=True)
    arrays = {f"view{index}": view for index, view in enumerate(views)}
    arrays |= {} if labels is None else {"labels": labels}
    if suffix == "mat":
        scipy.io.savemat(folder / "data.mat", arrays)
    elif suffix == "npz":
        np.savez(folder / "data.npz", **arrays)
    else:
        for name, values in arrays.items():
            table = pd.DataFrame(values).add_prefix("x").rename(index="s{}".format)
            save = {"csv": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel"}[suffix]
            getattr(table.rename_axis("id").reset_index(), save)(
                folder / f"{name}.{suffix}", index=False
            )
        return folder
    return folder / f"data.{suffix}"


def startup(work, options):
    reference, peak = command("python", "-c", "import torch, pytorch_lightning")
    show("import torch, pytorch_lightning", reference, peak)
    for name, (seconds, peak) in {
        "import mvgraph": command("python", "-c", "import mvgraph"),
        "mvgraph-train --help": command("mvgraph-train", "--help"),
        "a mistyped key": command("mvgraph-train", "model.tua=1", check=False),
    }.items():
        show(name, seconds, peak, f"{seconds / reference:.2f} of that")


def loading(work, options):
    for shape in options.shapes:
        views, labels = shaped(shape)
        suffixes = ["mat"] if sp.issparse(views[0]) else ["mat", "npz", "parquet", "csv"]
        for suffix in suffixes + ["xlsx"] * (shape == "small"):
            path = written(work / f"{shape}-{suffix}", suffix, views, labels)
            show(f"load {suffix}, {shape}", *in_fresh_process(features.load, path))
            shutil.rmtree(work / f"{shape}-{suffix}")


def graphs(work, options):
    for shape in options.shapes:
        for builder in features.BUILDERS:
            show(f"{builder}, {shape}", *in_fresh_process(features.build, builder, shape))


def models(work, options):
    for shape in options.shapes:
        path = written(work / shape, "mat", *shaped(shape))
        for model in options.models:
            jobs, calls = [], []
            for attempt in range(options.best_of):
                folder = work / shape / f"{model}{attempt}"
                measured = train(path, folder, f"model={model}", *label_keys(model))
                scores = json.loads((folder / "metrics.json").read_text())["mean"]
                jobs.append((scores["seconds"], measured))
                if model in features.ESTIMATORS:
                    calls.append(in_fresh_process(features.fit_estimator, model, path))
            fitting, measured = min(jobs)
            remark = f"{fitting:.2f} s fitting, ACC {scores['acc']:.1%}"
            show(f"{model} by command line, {shape}", *measured, remark)
            if calls:
                seconds, peak = min(calls)
                ratio = f"{seconds / fitting:.2f} of that fitting"
                show(f"{model} by estimator, {shape}", seconds, peak, ratio)


def predict(work, options):
    views, labels = shaped("dense", n_extra=10_000)
    old = written(work / "old", "npz", [view[:-10_000] for view in views], labels[:-10_000])
    new = {n: written(work / f"new{n}", "npz", [v[-n:] for v in views]) for n in (1, 10_000)}
    for model in options.models:
        train(old, work / model, f"model={model}", *label_keys(model))
        for count, path in new.items():
            measured = command("mvgraph-predict", work / model, path, "--out", work / "new.csv")
            show(f"{model} predicts {count:,} by command line", *measured)
            measured, again = in_fresh_process(features.predict, work / model, path)
            show(f"{model} predicts {count:,} from Python", *measured, f"{again:.2f} s again")


def sweep(work, options):
    path, folder = written(work / "swept", "mat", *shaped("small")), work / "sweep"
    grid = ["model.lambda1=0,0.25,0.5,0.75,1", "model.tau=0.25,0.5,0.75,1", *label_keys("mvsupgcn")]
    settings = ["data=custom", f"data.path={path}", "logger=csv", f"hydra.sweep.dir={folder}"]
    measured = command("mvgraph-train", "-m", *grid, *settings)
    jobs = [json.loads(file.read_text()) for file in folder.glob("*/metrics.json")]
    show("sweep of 20 jobs", *measured, f"{sum(j['mean']['seconds'] for j in jobs):.2f} s fitting")
    show("report on it", *command("mvgraph-report", folder, "--out", work / "report"))
    for seed in range(500):
        job = jobs[seed % len(jobs)]
        (copy := work / "many" / str(seed)).mkdir(parents=True)
        runs = [job["runs"][0] | {"seed": seed}]
        (copy / "metrics.json").write_text(json.dumps(job | {"runs": runs}))
    measured = command("mvgraph-report", work / "many", "--out", work / "report", "--inspect", 0)
    show("report on 500 runs, without t-SNE", *measured)


def peak(work, options):
    best = in_fresh_process(features.product_peak)
    print(f"float32 matrix products peak at {best / 1e9:.0f} GFLOP/s")
    for shape in options.shapes:
        for model in ("mvsupgcn", "gmvc"):
            seconds, memory, flops = in_fresh_process(features.training_work, model, shape)
            show(f"{model} trains, {shape}", seconds, memory, f"{flops / seconds / best:.0%} of it")


SECTIONS = {f.__name__: f for f in (startup, loading, graphs, models, predict, sweep, peak)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--models", nargs="+", default=features.ESTIMATORS, help="baselines too")
    parser.add_argument("--best-of", type=int, default=1, help="how often to fit each model")
    options = parser.parse_args()
    for section in options.sections:
        with tempfile.TemporaryDirectory() as work:
            SECTIONS[section](Path(work), options)


if __name__ == "__main__":
    main()
