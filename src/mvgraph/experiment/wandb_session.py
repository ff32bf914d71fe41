"""Opening and closing a W&B run, so that a failing server never fails or blocks a job."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mvgraph.errors import SettingError
from mvgraph.experiment.wandb_settings import format_error, import_wandb

# `finish` returns normally after the server rejects an upload. Only wandb-core's log records it.
REJECTED_UPLOAD = re.compile("filestream: fatal error|file transfer: upload: failed")

_has_server_failed = False  # later runs of the process then start offline, with no timeout


@contextmanager
def open_run(mode: str, settings: dict[str, Any], config: dict[str, Any]) -> Iterator[Any]:
    """Yield a `wandb.Run`, and finish it: as failed, if the block raises.

    `Run` is a context manager too, but prints the traceback of an exception.
    """
    run = None if mode == "offline" or _has_server_failed else _start_online(mode, settings, config)
    is_uploading = run is not None
    if run is None:
        try:
            run = _start("offline", settings, config)
        except import_wandb().Error as error:
            raise SettingError(
                f"W&B could not start a run ({format_error(error)}). Set logger=csv."
            ) from error
    exit_code = 1
    try:
        if is_uploading:
            print(f"W&B run: {run.url}", flush=True)
        yield run
        exit_code = 0
    finally:
        directory = shlex.quote(run.settings.sync_dir)
        if failure := _finish(run, exit_code):
            report_server_failure(failure)
        if mode != "offline" and _has_server_failed:
            option = "--include-online " if is_uploading else ""
            print(f"To upload this run: wandb sync {option}{directory}", flush=True)


def has_server_failed() -> bool:
    return _has_server_failed


def report_server_failure(reason: str) -> None:
    global _has_server_failed
    if not _has_server_failed:
        print(f"W&B is offline from now on, as its server failed ({reason}).", flush=True)
    _has_server_failed = True


def _start(mode: str, settings: dict[str, Any], config: dict[str, Any]) -> Any:
    # Each run wraps these hooks and never restores them, so a long sweep would overflow the stack.
    hooks = sys.exit, sys.excepthook
    try:
        return import_wandb().init(mode=mode, settings=settings, config=config)
    finally:
        sys.exit, sys.excepthook = hooks


def _start_online(mode: str, settings: dict[str, Any], config: dict[str, Any]) -> Any:
    wandb = import_wandb()
    try:
        return _start(mode, settings, config)
    except (wandb.Error, TimeoutError) as error:
        report_server_failure(format_error(error))
    _disconnect_service()  # it keeps the failed run's id in use
    return None


def _disconnect_service() -> None:
    """Make the next run start a new wandb-core process, even if an agent shares its own."""
    with suppress(Exception, SystemExit):  # raised if the process has already ended
        import_wandb().teardown()
    os.environ.pop("WANDB_SERVICE", None)


def _finish(run: Any, exit_code: int) -> str | None:
    """Return the reason, if the run was not uploaded in full."""
    log_path, timeout = Path(run.settings.log_internal), run.settings.finish_timeout
    try:
        run.finish(exit_code)
    except TimeoutError:
        return f"the upload did not finish in {timeout:g} s"
    except Exception as error:  # it must not replace the job's own result or exception
        _disconnect_service()
        return format_error(error) or type(error).__name__
    with suppress(OSError):
        if REJECTED_UPLOAD.search(log_path.read_text(encoding="utf-8", errors="replace")):
            return f"the upload was rejected; see {log_path}"
    return None
