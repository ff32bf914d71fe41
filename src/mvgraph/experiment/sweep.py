"""What belongs to a sweep as a whole: its failures, the data that it skips, and its summary.

The command line imports this at start-up, so the slow imports are made where they are used.
"""

import shlex
import shutil
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mvgraph.errors import UnavailableError, UserError
from mvgraph.io.files import write_text_atomically


@dataclass
class Sweep:
    """Jobs may run in other processes or on other machines, so they report through files."""

    directory: Path

    @property
    def _failures(self) -> Path:
        return self.directory / ".failures"

    @property
    def _skipped(self) -> Path:
        return self.directory / ".skipped"

    def start(self) -> None:
        """Clear the previous attempt's failures and skips, so that those jobs run again."""
        for directory in (self._failures, self._skipped):
            shutil.rmtree(directory, ignore_errors=True)

    def run_if_available(self, data: str, run_job: Callable[[], float | None]) -> float | None:
        """Run a job unless its data is unavailable, which only the first such job finds out."""
        marker = self._skipped / f"{data}.txt"
        if not marker.exists():
            try:
                return run_job()
            except UnavailableError as error:
                write_text_atomically(marker, f"Skipped {data}: {error}")
        print(f"Skipped, since {data} is not available.")
        return None

    def get_skips(self) -> list[str]:
        return _read_messages(self._skipped)

    @contextmanager
    def record_failure(self, number: int, overrides: str) -> Iterator[None]:
        """Keep a job's error for the end, where Hydra would show only the first of them.

        The record is written first, since a killed worker cannot write one.
        """
        record, job = self._failures / f"{number:06}.txt", f"#{number} {overrides}"
        write_text_atomically(record, f"{job}: its process ended before the job did.")
        try:
            yield
        except Exception as error:
            reason = error if isinstance(error, UserError | OSError) else traceback.format_exc()
            write_text_atomically(record, f"{job}: {reason}")
        else:
            record.unlink(missing_ok=True)

    def get_failures(self) -> list[str]:
        return _read_messages(self._failures)

    def close(self, config: dict[str, Any]) -> None:
        """Print the table of the finished jobs. A named sweep also logs it, in a run of its own."""
        if not any(self.directory.rglob("metrics.json")):
            if self.get_skips() and not self.get_failures():
                raise UserError("\n  ".join(["No data set is available.", *self.get_skips()]))
            return
        from mvgraph.report.summary import format_summary

        print("", format_summary(self.directory), *self.get_skips(), sep="\n")
        print(f"For tables and figures: mvgraph-report {shlex.quote(str(self.directory))}")
        if config["sweep"]["name"]:
            from mvgraph.experiment.wandb_runs import log_sweep_summary

            log_sweep_summary(config, self.directory)


def _read_messages(directory: Path) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(directory.glob("[!.]*.txt"))]
