"""How every command reports trouble: one line, no traceback, and a non-zero exit."""

import io
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from mvgraph.errors import ResultWarning, UserError


def print_error(line: str) -> None:
    wipe = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar may hold the line
    print(wipe + line, file=sys.stderr)


@contextmanager
def report_errors() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a code page lacks most characters
    try:
        yield
    except (UserError, OSError) as error:
        print_error(f"error: {error}")
        sys.exit(1)
    except KeyboardInterrupt:
        print_error("Interrupted.")
        sys.exit(130)


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """Exit with status 143 by raising `SystemExit`, so that files and W&B runs are closed."""

    def handle_signal(number: int, frame: object) -> None:
        print_error("Terminated. The same command, with the same directory, resumes the job.")
        sys.exit(128 + number)

    previous_handler = signal.signal(signal.SIGTERM, handle_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


@contextmanager
def report_warnings() -> Iterator[None]:
    """Show each warning once, without the source line that raised it."""
    shown: set[str] = set()

    def show(message: Warning | str, *details: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            print_error(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", ResultWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield
