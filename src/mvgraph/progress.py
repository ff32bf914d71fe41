"""Progress bars for long stages. They are silent unless the command line has turned them on."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
LONG_SECONDS = 2
_is_shown = ContextVar("is_shown", default=False)


@contextmanager
def show_progress() -> Iterator[None]:
    tqdm.get_lock()  # slow the first time, so keep it out of whatever the block times
    token = _is_shown.set(True)
    try:
        yield
    finally:
        _is_shown.reset(token)


class _LoggedBar(tqdm):
    """A log cannot redraw a line, so each update is a whole line that nothing else can share."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg != "":  # tqdm's way to wipe a bar
            print(self, file=sys.stderr, flush=True)


def create_progress_bar(stage: str, **options: object) -> tqdm:
    kind, interval = (tqdm, 0.2) if sys.stderr.isatty() else (_LoggedBar, 30)
    return kind(desc=stage, leave=False, mininterval=interval, **options)


def track_progress(steps: Iterable[T], stage: str) -> Iterable[T]:
    """Iterate, with a bar once the stage has turned out to be long."""
    return (
        create_progress_bar(stage, iterable=steps, delay=LONG_SECONDS) if _is_shown.get() else steps
    )
