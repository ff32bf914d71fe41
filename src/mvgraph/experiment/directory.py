"""A job's directory: which runs in it are finished, and who may write to it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from omegaconf import OmegaConf

from mvgraph.errors import SettingError
from mvgraph.experiment.job import SCHEMA_FILE, Job
from mvgraph.experiment.keys import flatten_config
from mvgraph.experiment.manifest import (
    adopt_outputs,
    check_replaceable,
    is_registered,
    register_output,
)
from mvgraph.io.files import remove_temporary_files
from mvgraph.io.migration import is_format1_directory
from mvgraph.report.names import value_text

JOB_FILES = ("config.yaml", "metrics.json")
LOG_DIRECTORY = "lightning_logs"
# run.json marks a finished run, so it is written and moved last.
RUN_FILES = (
    "predictions.csv",
    "embedding.npy",
    "history.csv",
    "analysis.npz",
    "model.ckpt",
    "model.npz",
    "resume.ckpt",
    "run.json",
)


def read_finished_metrics(job: Job) -> dict[str, Any] | None:
    """Return the job's metrics if it has finished. Refuse a directory with another job's runs."""
    directory = job.launch.directory
    fingerprints = {
        path: _read_fingerprint(path)
        for pattern in ("metrics.json", "run.json", "seed_*/run.json")
        for path in directory.glob(pattern)
    }
    for path, fingerprint in fingerprints.items():
        if fingerprint is None:
            check_replaceable(path)
        if not job.identity.includes(fingerprint):
            key = "hydra.sweep.dir" if job.launch.sweep_directory else "hydra.run.dir"
            raise SettingError(
                f"{directory} holds a finished run with {_describe_difference(job)}. "
                f"Set {key} to a new directory."
            )
    path = directory / "metrics.json"
    is_finished = fingerprints.get(path) in job.identity.fingerprints[-1]
    return json.loads(path.read_bytes()) if is_finished else None


def check_outputs(job: Job) -> None:
    """Refuse a job that would replace a file that mvgraph did not write."""
    directory = job.launch.directory
    if is_format1_directory(directory):
        for path in (directory, *directory.glob("seed_*")):
            adopt_outputs(path, (*JOB_FILES, *RUN_FILES))
    paths = [job.get_run_directory(seed) / name for seed in job.seeds for name in RUN_FILES]
    if job.has_schema:
        paths.append(directory / SCHEMA_FILE)
    for path in (*(directory / name for name in JOB_FILES), *paths):
        check_replaceable(path)


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Wait for any other job in `directory`: a sweep's workers outlive a killed parent."""
    directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(directory / ".lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another process, which is working in {directory}", flush=True)
        held = lock.acquire()
    with held:
        yield


def prepare_directory(job: Job) -> None:
    """Remove partial writes, and move a single run to `seed_<n>` if the job now has more seeds."""
    directory, first = job.launch.directory, job.get_run_directory(job.seeds[0])
    for path in (directory, *directory.glob("seed_*")):
        remove_temporary_files(path)
    if first == directory:
        return
    if is_registered(directory / "metrics.json"):
        (directory / "metrics.json").unlink(missing_ok=True)  # it lists the runs by their old paths
    for name in (LOG_DIRECTORY, *RUN_FILES):
        if is_registered(directory / name) and not (first / name).exists():
            with suppress(FileNotFoundError):
                (directory / name).replace(register_output(first / name))


def _read_fingerprint(path: Path) -> str | None:
    with suppress(ValueError, LookupError, TypeError):
        return json.loads(path.read_bytes())["fingerprint"]
    return None


def _describe_difference(job: Job) -> str:
    """Name the first setting in which the stored job differs from this one."""
    current, stored = dict(flatten_config(job.config)), {}
    with suppress(Exception):  # the refusal stands, whatever the state of this file
        saved: Any = OmegaConf.to_container(OmegaConf.load(job.launch.directory / "config.yaml"))
        stored = dict(flatten_config(saved))
        stored.setdefault("variant", current["variant"] and "enhanced")  # as in format 1
        stored["repeats"] = max(stored["repeats"], current["repeats"])  # more repeats are allowed
    other_keys = [key for key in current if key.startswith(("data.", "optimizer.", "scheduler."))]
    other_keys += [key for key in current if key.startswith("trainer.") and current[key] is None]
    for key in (
        "model.name",
        "data.name",
        "variant",
        *job.settings,
        "seed",
        "repeats",
        *other_keys,
    ):
        if key in stored and stored[key] != current[key]:
            old, new = value_text(stored[key]), value_text(current[key])
            return f"{key.removesuffix('.name')}={old}, not {new}"
    return "other settings or data"
