"""Time a preset against its literal dense form: `python -m benchmarks.speed mvsupgcn citeseer`.

Each form runs in a fresh process, from loaded data to predictions, graph construction included.
The literal forms are the published methods, so they do equal work only under `variant=paper`.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import torch
from hydra import compose, initialize_config_dir

from benchmarks import literal_gmvc, literal_mvsupgcn
from benchmarks.measuring import in_fresh_process, peak_gigabytes
from mvgraph import ConsensusClassifier, ConsensusClustering
from mvgraph.cli.configuration import CONFIG_DIRECTORY, resolve_config
from mvgraph.data.matrices import dense
from mvgraph.data.scaling import ViewScaler
from mvgraph.estimators.training import ModuleTraining
from mvgraph.evaluation.metrics import compute_classification_scores, compute_clustering_scores
from mvgraph.experiment.job import Job, Launch
from mvgraph.experiment.module_run import ModuleRun


def fit_fast(job, seed):
    """As an estimator does: with no logger, checkpoint or periodic scoring."""
    datamodule = job.method.build_datamodule(job.get_training_data(seed), seed=seed)
    model = ModuleTraining(job.method.build_module(), datamodule, job.trainer).fit()
    return model.output.probabilities.argmax(axis=1)


def fit_as_command(job, seed):
    return ModuleRun(job, seed).fit().output.probabilities.argmax(axis=1)


def fit_consensus(job, seed):
    is_classification = job.method.task == "classification"
    estimator = ConsensusClassifier() if is_classification else ConsensusClustering()
    model = estimator.fit_data(job.get_training_data(seed), seed, job.cache)
    return model.output.probabilities.argmax(axis=1)


def fit_literal(job, seed):
    def to_tensors(matrices):
        return [torch.as_tensor(dense(matrix), dtype=torch.float32) for matrix in matrices]

    data, settings = job.get_training_data(seed), SimpleNamespace(**job.method.get_parameters())
    views = to_tensors(ViewScaler(settings.scaling).fit_transform(view) for view in data.views)
    torch.manual_seed(seed)
    if job.method.name == "gmvc":
        return literal_gmvc.fit_predict(views, to_tensors(data.graphs), len(data.classes), settings)
    settings.k = job.method.build_datamodule(data).k
    return literal_mvsupgcn.fit_predict(views, torch.from_numpy(data.labels), settings)


FORMS = {
    "literal": fit_literal,
    "fast": fit_fast,
    "command": fit_as_command,
    "consensus": fit_consensus,
}


def measure(form, overrides):
    with initialize_config_dir(str(CONFIG_DIRECTORY), version_base="1.3"):
        config = resolve_config(compose("config", ["logger=csv", *overrides]))
    with TemporaryDirectory() as directory:
        job = Job.from_config(config, Launch(Path(directory)))
        start_time = time.perf_counter()
        predicted = np.asarray(FORMS[form](job, job.seeds[0]))
        seconds = time.perf_counter() - start_time
    is_classification = job.method.task == "classification"
    compute_scores = (
        compute_classification_scores if is_classification else compute_clustering_scores
    )
    test_labels = job.draw_split(job.seeds[0]).mask_labels(job.data, "test")
    return seconds, peak_gigabytes(), compute_scores(predicted, test_labels)["acc"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["mvsupgcn", "gmvc"])
    parser.add_argument("data")
    parser.add_argument("overrides", nargs="*", help="as for train.py")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=["literal", "fast"])
    options = parser.parse_args()
    overrides = [f"model={options.model}", f"data={options.data}", *options.overrides]
    first = None
    for form in options.forms:
        seconds, peak, acc = in_fresh_process(measure, form, overrides)
        first = first or seconds
        speed = f"{seconds:7.1f} s {first / seconds:5.1f}x"
        print(f"{form:26} {speed} {peak:5.2f} GB  ACC {acc:.1%}", flush=True)


if __name__ == "__main__":
    main()
