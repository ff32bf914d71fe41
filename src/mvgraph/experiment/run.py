"""Running a job: each of its seeds in turn, unless the job has already finished."""

from typing import Any

from mvgraph.experiment import outputs
from mvgraph.experiment.directory import (
    check_outputs,
    lock_directory,
    prepare_directory,
    read_finished_metrics,
)
from mvgraph.experiment.job import Job
from mvgraph.experiment.loggers import validate_logger
from mvgraph.experiment.seed import create_run, run_seed
from mvgraph.experiment.summary import format_closing_summary
from mvgraph.experiment.wandb_runs import open_job_runs
from mvgraph.report.results import SELECTION_SCORES


def run_job(job: Job) -> float | None:
    """Run a job, and return the score that a sweeper may optimize: never a test score."""
    metrics = _skip_if_finished(job)
    if metrics is None:
        variant = f" (variant={job.config['variant']})" if job.config["variant"] else ""
        print(f"{job.method.name}{variant} on {job.config['data']['name']}: {job.data.describe()}")
        create_run(job, job.seeds[0]).validate()  # before anything is written
        validate_logger(job)
        check_outputs(job)
        with lock_directory(job.launch.directory):
            # The process that held the lock may have finished the job.
            metrics = _skip_if_finished(job) or _run_seeds(job)
    return metrics["mean"].get(SELECTION_SCORES[job.method.task])


def _skip_if_finished(job: Job) -> dict[str, Any] | None:
    if metrics := read_finished_metrics(job):
        print(
            f"Already finished, so skipped: {job.launch.directory} "
            "(if the code has changed, delete that directory)"
        )
    return metrics


def _run_seeds(job: Job) -> dict[str, Any]:
    prepare_directory(job)
    outputs.write_config(job)
    with open_job_runs(job) as wandb_runs:
        runs = [run_seed(job, seed, wandb_runs) for seed in job.seeds]
        metrics = outputs.summarize_runs(job, runs)
        outputs.write_json(job.launch.directory / "metrics.json", metrics)
        wandb_runs.log_means(metrics["mean"])
    print(format_closing_summary(metrics, job.data.labels, job.launch.directory))
    return metrics
