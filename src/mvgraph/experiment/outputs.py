"""The files that a job writes. docs/outputs.md describes them."""

import json
from contextlib import AbstractContextManager
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import OmegaConf

from mvgraph.data.container import UNLABELLED
from mvgraph.data.projection import compute_principal_components
from mvgraph.data.splits import Split
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.validation import get_device_type
from mvgraph.experiment.job import SCHEMA_FILE, Job
from mvgraph.experiment.manifest import register_output
from mvgraph.experiment.predictions import write_predictions
from mvgraph.io.archives import FORMAT_VERSION
from mvgraph.io.cache import compute_source_hash
from mvgraph.io.files import write_atomically, write_text_atomically
from mvgraph.io.readers.schema import dump_schema

PACKAGES = ("mvgraph", "torch", "pytorch-lightning", "numpy", "scipy", "scikit-learn")
PLOTTED_SAMPLES = 2000
PLOTTED_COMPONENTS = 30


def write_json(path: Path, contents: dict[str, Any]) -> None:
    write_text_atomically(register_output(path), json.dumps(contents, indent=2) + "\n")


def write_config(job: Job) -> None:
    with _write_output(job.launch.directory / "config.yaml") as temporary_path:
        OmegaConf.save(job.config, temporary_path)
    if job.has_schema:
        path = register_output(job.launch.directory / SCHEMA_FILE)
        write_text_atomically(path, dump_schema(job.data.schema))


def write_run(
    job: Job, directory: Path, model: FittedModel, split: Split, run: Any
) -> dict[str, np.ndarray]:
    """Write a run's results in the order of the input, and return the arrays for its figures."""
    order = job.input_order
    probabilities, embedding = (values[order] for values in model.get_transduction())
    write_predictions(
        register_output(directory / "predictions.csv"),
        job.data.ids[order],
        model.classes,
        probabilities,
        model.known_labels[order] != UNLABELLED,
    )
    with _write_output(directory / "embedding.npy") as temporary_path:
        np.save(temporary_path, embedding)
    with _write_output(directory / "history.csv") as temporary_path:
        pd.DataFrame(run.history).to_csv(temporary_path, index=False)

    analysis = _build_analysis(job, model, split, predicted=probabilities.argmax(axis=1))
    analysis |= run.get_figure_arrays()
    with _write_output(directory / "analysis.npz") as temporary_path:
        np.savez(temporary_path, allow_pickle=False, **analysis)
    return analysis | {"embedding": embedding}


def summarize_runs(job: Job, runs: list[dict[str, Any]]) -> dict[str, Any]:
    """The contents of metrics.json. `std` is over the runs themselves, so 0 for a single one."""
    numbers = pd.DataFrame(runs).drop(columns="seed").select_dtypes("number")
    return {
        "format": FORMAT_VERSION,
        "task": job.method.task,
        "model": job.method.name,
        "variant": job.config["variant"],
        "data": job.config["data"]["name"],
        "runs": runs,
        "mean": numbers.mean().to_dict(),
        "std": numbers.std(ddof=0).to_dict(),
        "sweep": job.config["sweep"]["name"],
        "row": job.config["sweep"].get("row"),
        "settings": job.settings,
        "data_hash": job.identity.data_hash,
        "fingerprint": job.identity.fingerprint,
        "device": get_device_type(job.trainer.accelerator) if job.method.has_gradients else "cpu",
        "version": version("mvgraph"),
        "source_hash": compute_source_hash(),
        "versions": {"python": python_version()} | {name: version(name) for name in PACKAGES},
    }


def select_plotted_rows(n_samples: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(n_samples)[:PLOTTED_SAMPLES])


def _write_output(path: Path) -> AbstractContextManager[Path]:
    return write_atomically(register_output(path))


def _build_analysis(
    job: Job, model: FittedModel, split: Split, predicted: np.ndarray
) -> dict[str, np.ndarray]:
    """The contents of analysis.npz, which `report.analysis.Analysis` describes."""
    order, data = job.input_order, job.data
    labels = np.full(len(data), UNLABELLED) if data.labels is None else data.labels
    sample = select_plotted_rows(len(data))
    inputs = job.cache.get_or_compute(
        (data.content_hash, model.features.scalers[0].method, "plotted inputs", order[sample]),
        lambda: compute_principal_components(
            [view[order[sample]] for view in model.features.views], PLOTTED_COMPONENTS
        ),
    )
    return {
        "classes": data.classes.astype(str),
        "labels": labels[order],
        "predicted": predicted,
        "scored": split.test[order],
        "sample": sample,
        "inputs": inputs,
        "probabilities": model.output.probabilities[order[sample]],
    }
