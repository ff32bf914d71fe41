"""The W&B runs of a job or sweep. They get settings, scores and two figures, and no data."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import OmegaConf

from mvgraph.experiment.job import Job
from mvgraph.experiment.logger_config import get_logger_arguments
from mvgraph.experiment.metric_names import add_prefix, convert_to_metrics
from mvgraph.experiment.run_names import build_run_name, describe_job
from mvgraph.experiment.wandb_session import has_server_failed, open_run, report_server_failure
from mvgraph.experiment.wandb_settings import (
    build_settings,
    format_error,
    get_setting,
    import_wandb,
    is_own_data,
    resolve_mode,
)
from mvgraph.io.files import write_text_atomically


@dataclass
class WandbRun:
    """A `wandb.Run`, with the prefix of the metrics that one seed logs to it."""

    experiment: Any
    prefix: str

    def log_scores(self, scores: dict[str, Any]) -> None:
        """The row makes the last `test/acc` equal to `acc`, which a module logs in float32."""
        self.experiment.log(add_prefix(convert_to_metrics(scores), self.prefix))
        self.experiment.summary.update(add_prefix(scores, self.prefix))

    def log_figures(self, analysis: dict[str, np.ndarray], task: str) -> None:
        import matplotlib.pyplot  # noqa: F401 (`wandb.Image` uses it without importing it)

        from mvgraph.report import figures

        labels, predicted, scored = (analysis[key] for key in ("labels", "predicted", "scored"))
        is_clustering, sample, classes = (
            task == "clustering",
            analysis["sample"],
            analysis["classes"],
        )
        names = np.arange(predicted.max() + 1).astype(str) if is_clustering else classes
        embedding = analysis["embedding"][sample]
        plots = {"embedding": figures.embedding_plot(embedding, predicted[sample], names)}
        if scored.any():
            plots["confusion_matrix"] = figures.confusion_matrix(
                labels[scored], predicted[scored], classes, clusters=is_clustering
            )
        self.experiment.log({name: import_wandb().Image(plot) for name, plot in plots.items()})


@dataclass
class JobRuns:
    """The W&B runs of a job: one per seed, unless its seeds have a `shared` run."""

    job: Job
    mode: str
    shared: WandbRun | None = None

    def open_seed_run(self, seed: int) -> AbstractContextManager[WandbRun | None]:
        if self.shared:
            prefix = "-".join(filter(None, [self.shared.prefix, f"seed_{seed}"]))
            return nullcontext(replace(self.shared, prefix=prefix))
        if self.mode == "disabled":
            return nullcontext()
        return self.open_run(seed, self.job.get_run_directory(seed), f"seed={seed}")

    def log_means(self, means: dict[str, float]) -> None:
        """A shared run's scores are the means over its seeds, which a W&B sweep optimizes."""
        if self.shared:
            self.shared.log_scores(means)

    @contextmanager
    def open_run(self, seed: int, directory: Path, name_suffix: str) -> Iterator[WandbRun]:
        config, launch = self.job.config | {"seed": seed}, self.job.launch
        name = get_setting(config, "run_name")
        if launch.sweep_directory or not name:
            name = build_run_name(f"{name or ''} {describe_job(config)}".strip(), name_suffix)
        elif directory != launch.directory:  # one of several seeds
            name = build_run_name(name, name_suffix)
        group_directory = launch.sweep_directory or launch.directory
        settings = build_settings(config, directory, group_directory, name, "train")
        with open_run(self.mode, settings, config) as run:
            yield WandbRun(run, str(get_logger_arguments(config).get("prefix", "")))


@contextmanager
def open_job_runs(job: Job) -> Iterator[JobRuns]:
    """Resolve and report the mode. Seeds share a run if its id is fixed, as under `wandb agent`."""
    mode, reason = resolve_mode(job.config)
    if reason:
        print(f"W&B is {mode}, {reason}.")
    runs, seeds = JobRuns(job, mode), job.seeds
    if mode == "disabled" or len(seeds) == 1 or not get_setting(job.config, "run_id"):
        yield runs
        return
    with runs.open_run(seeds[0], job.launch.directory, f"seeds={seeds[0]}-{seeds[-1]}") as shared:
        yield replace(runs, shared=shared)


def log_sweep_summary(config: dict[str, Any], directory: Path) -> None:
    """Log the sweep's table, unless the same one has already gone to the same project."""
    from mvgraph.report.summary import sweep_summary

    mode, _ = resolve_mode(config | {"data": _find_own_data(directory) or config["data"]})
    if mode == "disabled":
        return
    words = [get_setting(config, "run_name"), config["sweep"]["name"]]
    name = build_run_name(" ".join(map(str, filter(None, words))), "summary")
    settings = build_settings(config, directory, directory, name, "summary")
    table, marker = sweep_summary(directory), directory / ".logged"
    contents = f"{mode} {settings['entity']} {settings['project']} {table.to_csv()}"
    digest = hashlib.sha256(contents.encode()).hexdigest()
    if marker.exists() and marker.read_text() == digest:
        return

    def log_table() -> None:
        with open_run(mode, settings, config) as run, _stage_artifacts_in(run.settings.sync_dir):
            run.log({"summary": wandb.Table(dataframe=table, allow_mixed_types=True)})

    wandb = import_wandb()
    try:
        log_table()
    except wandb.Error as error:  # unlike other values, a table makes `log` query the server
        report_server_failure(format_error(error))
        log_table()
    if not has_server_failed():
        write_text_atomically(marker, digest)


def _find_own_data(directory: Path) -> dict[str, Any] | None:
    """The `data` group of a job on the user's data. A sweep's config omits the swept groups."""
    for metrics_path in directory.rglob("metrics.json"):
        if (path := metrics_path.with_name("config.yaml")).exists():
            stored: Any = OmegaConf.to_container(OmegaConf.load(path))
            if is_own_data(stored.get("data", {})):
                return stored["data"]
    return None


@contextmanager
def _stage_artifacts_in(directory: str) -> Iterator[None]:
    """A table is an artifact, which W&B would keep under the home directory until it is synced."""
    if "WANDB_DATA_DIR" in os.environ:
        yield
        return
    os.environ["WANDB_DATA_DIR"] = directory
    try:
        yield
    finally:
        del os.environ["WANDB_DATA_DIR"]
