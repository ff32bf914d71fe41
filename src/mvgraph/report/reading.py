"""Reading finished jobs from their folders, and naming the files that are damaged."""

import json
import math
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from mvgraph.errors import DataError
from mvgraph.io.archives import FORMAT_VERSION
from mvgraph.report.names import SCORES
from mvgraph.report.results import (
    MODELS_WITH_VARIANTS,
    SELECTION_SCORES,
    Result,
    Run,
    Value,
    grouped,
)


def read_results(folders: Iterable[Path]) -> tuple[list[Result], list[str]]:
    """Pool the finished jobs below `folders`; also return a message for each problem."""
    pooled: dict[Hashable, dict[str, Result]] = {}
    problems = []
    for path in _metrics_files(folders):
        try:
            with reading(path):
                job = _read_job(path)
        except DataError as error:
            problems.append(f"{error} The job is left out.")
            continue
        identity = (job.subject, job.data_hash, job.sweep, frozenset(job.settings.items()))
        for run in job.runs.values():
            by_source = pooled.setdefault(identity, {})
            by_source.setdefault(run.source_hash, replace(job, runs={})).runs[run.seed] = run
    for by_source in pooled.values():
        problems += _separate_source_versions(by_source)
    results = [result for by_source in pooled.values() for result in by_source.values()]
    _tell_namesakes_apart(results)
    return results, problems


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a missing or malformed file raises into a DataError that names it."""
    try:
        yield
    except KeyError as error:
        raise DataError(f"{path} is damaged: it lacks an entry ({error.args[0]}).") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (ValueError, TypeError, AttributeError, IndexError, EOFError, BadZipFile) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise DataError(f"{path} cannot be used: {reason}.") from error


def _metrics_files(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        if not folder.is_dir():
            raise DataError(f"{folder} is not a folder. Name one that holds finished runs.")
        yield from sorted(folder.rglob("metrics.json"))


def _read_job(path: Path) -> Result:
    job = json.loads(path.read_bytes())
    if not isinstance(job, dict):
        raise ValueError("it does not describe a job")
    if job.get("format", 1) not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"it has format {job['format']}, and this mvgraph reads up to format {FORMAT_VERSION}"
        )
    if job["task"] not in SELECTION_SCORES:
        raise ValueError(f"its task, {job['task']!r}, is unknown")
    if not job["runs"]:
        raise ValueError("it lists no runs")
    runs = [_read_run(entry, path.parent, alone=len(job["runs"]) == 1) for entry in job["runs"]]
    variant = _read_variant(job)
    settings = {key: _hashable(value) for key, value in job.get("settings", {}).items()}
    return Result(
        task=job["task"],
        model=str(job["model"]),
        data=str(job["data"]),
        data_hash=str(job.get("data_hash", "")),
        settings=settings | ({"variant": variant} if variant else {}),
        sweep=str(job["sweep"]) if job.get("sweep") else None,
        runs={run.seed: run for run in runs},
        variant=variant,
        row=str(job["row"]) if job.get("row") is not None else None,
    )


def _read_variant(job: dict[str, Any]) -> str | None:
    """Format 1 has no `variant`: its MV-SupGCN and GMVC are the enhanced variants."""
    if "variant" not in job and job["model"] in MODELS_WITH_VARIANTS:
        return "enhanced"
    return str(job["variant"]) if job.get("variant") else None


def _read_run(entry: dict[str, Any], job_folder: Path, alone: bool) -> Run:
    seed = int(entry["seed"])
    estimate = entry.get("estimate") or {}
    recorded = entry | {"estimated_acc": estimate.get("acc")}
    return Run(
        seed=seed,
        folder=job_folder if alone else job_folder / f"seed_{seed}",
        numbers=_finite(recorded, [*SCORES, "seconds"]),
        source_hash=str(entry.get("source_hash", "unknown")),
        estimate=estimate,
        views=entry.get("views") or [],
        n_clusters_evidence=entry.get("n_clusters_evidence") or [],
    )


def _finite(entry: dict[str, Any], names: Iterable[str]) -> dict[str, float]:
    numbers = {name: float(entry[name]) for name in names if entry.get(name) is not None}
    return {name: number for name, number in numbers.items() if math.isfinite(number)}


def _hashable(value: Any) -> Value:
    return json.dumps(value, sort_keys=True) if isinstance(value, list | dict) else value


def _separate_source_versions(by_source: dict[str, Result]) -> list[str]:
    """Show the source hash as a setting, where it is all that keeps runs from being pooled."""
    if len(by_source) == 1:
        return []
    for source_hash, result in by_source.items():
        result.settings = result.settings | {"source": source_hash}
    return [
        f"{result.title} has runs from {len(by_source)} versions of mvgraph's source "
        f"({', '.join(by_source)}). They are shown separately, not pooled."
    ]


def _tell_namesakes_apart(results: list[Result]) -> None:
    """Different files may share a name, as all `custom` data does: add the start of the hash."""
    for namesakes in grouped(results, lambda result: result.data).values():
        if len({result.data_hash for result in namesakes}) > 1:
            for result in namesakes:
                result.data = f"{result.data} #{result.data_hash[:8]}"
