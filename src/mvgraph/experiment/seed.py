"""The run of one seed: fitting, cross-validating, scoring, logging and writing its files."""

import json
import time
from typing import Any

from mvgraph.estimators.base import add_cross_validation
from mvgraph.experiment import outputs
from mvgraph.experiment.directory import LOG_DIRECTORY
from mvgraph.experiment.estimator_run import EstimatorRun
from mvgraph.experiment.job import Job
from mvgraph.experiment.loggers import log_scores
from mvgraph.experiment.manifest import register_output
from mvgraph.experiment.scoring import score_run
from mvgraph.experiment.wandb_runs import JobRuns
from mvgraph.io.cache import compute_source_hash
from mvgraph.progress import show_progress


def create_run(job: Job, seed: int) -> Any:
    """Return an `EstimatorRun` or a `ModuleRun`. Only the second imports Lightning."""
    if not job.method.has_gradients:
        return EstimatorRun(job, seed)
    from mvgraph.experiment.module_run import ModuleRun

    return ModuleRun(job, seed)


def run_seed(job: Job, seed: int, wandb_runs: JobRuns) -> dict[str, Any]:
    """Return the scores of a seed's run, fitting it unless it has already finished."""
    directory = job.get_run_directory(seed)
    if (directory / "run.json").exists():
        return json.loads((directory / "run.json").read_bytes())["scores"]
    if not (directory / LOG_DIRECTORY).exists():
        register_output(directory / LOG_DIRECTORY)
    with wandb_runs.open_seed_run(seed) as wandb_run:
        run = create_run(job, seed)
        with show_progress():
            start_time = time.perf_counter()
            model = run.fit(wandb_run)
            seconds = time.perf_counter() - start_time
            add_cross_validation(model, job.data, job.folds, seed, run.fit_fold)
        model.name = job.method.name
        model.parameters = job.method.get_parameters() | {"random_state": seed}

        split = job.draw_split(seed)
        scores = {"seed": seed, "seconds": seconds} | score_run(model, job.data, split)
        scores["source_hash"] = compute_source_hash()
        analysis = outputs.write_run(job, directory, model, split, run)
        if job.config["save_model"]:
            run.save(model)
        contents = {"fingerprint": job.identity.fingerprint, "scores": scores}
        outputs.write_json(directory / "run.json", contents)
        (directory / "resume.ckpt").unlink(missing_ok=True)
        if not job.method.has_gradients:
            log_scores(job.config, directory, scores)
        if wandb_run:
            wandb_run.log_scores(scores)
            wandb_run.log_figures(analysis, job.method.task)
    return scores
