"""The files of CSVLogger and TensorBoardLogger, which a model with no gradients writes itself."""

import csv
import time
from pathlib import Path
from typing import Any

from mvgraph.experiment.directory import LOG_DIRECTORY


def resolve_location(arguments: dict[str, Any], run_directory: Path) -> dict[str, Any]:
    """Return the logger's `save_dir`, `name` and `version`, by Lightning's numbering."""
    save_dir = Path(str(arguments.get("save_dir", run_directory / LOG_DIRECTORY))).expanduser()
    name = str(arguments.get("name", ""))
    suffixes = [path.name.split("_")[1] for path in (save_dir / name).glob("version_*")]
    version = max(map(int, filter(str.isdecimal, suffixes)), default=-1) + 1
    return {"save_dir": save_dir, "name": name, "version": arguments.get("version", version)}


def get_log_directory(save_dir: Path, name: str, version: int | str) -> Path:
    return save_dir / name / (version if isinstance(version, str) else f"version_{version}")


def write_csv_metrics(directory: Path, metrics: dict[str, float]) -> None:
    row = dict(sorted((metrics | {"step": 0}).items()))
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "metrics.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([row.keys(), row.values()])


def write_tensorboard_metrics(directory: Path, metrics: dict[str, float]) -> None:
    """Use TensorBoard's own writer, since `SummaryWriter` imports torch."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    values = [{"tag": name, "simple_value": value} for name, value in metrics.items()]
    writer = EventFileWriter(str(directory))
    writer.add_event(Event(wall_time=time.time(), step=0, summary={"value": values}))
    writer.close()
