"""A cache for data preparation steps, in memory and optionally on disk."""

import hashlib
import os
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import joblib
from filelock import FileLock

from mvgraph.errors import DataError
from mvgraph.io.archives import read_archive, write_npz
from mvgraph.io.serialization import decode, encode

T = TypeVar("T")
MEMORY_ENTRIES = 8
LIBRARIES = ("numpy", "scipy", "scikit-learn", "torch")


class Cache:
    """Stores results under a hash of their inputs and of the source code.

    On disk, entries are written atomically, concurrent jobs wait for the first to compute an
    entry, and the least recently used are evicted once the directory exceeds `max_bytes`.
    """

    def __init__(self, directory: Path | None = None, max_bytes: float = 2e9) -> None:
        self.directory, self.max_bytes = directory, max_bytes
        self._recent: OrderedDict[str, Any] = OrderedDict()

    def get_or_compute(self, key: tuple, compute: Callable[[], T]) -> T:
        """Return `compute()`, which must depend on `key` alone. Do not mutate the result."""
        name = _hash_key(key)
        if name not in self._recent:
            self._recent[name] = self._read_or_compute(key, compute)
        self._recent.move_to_end(name)
        while len(self._recent) > MEMORY_ENTRIES:
            self._recent.popitem(last=False)
        return self._recent[name]

    @contextmanager
    def lock_entry(self, key: tuple) -> Iterator[Path]:
        """Yield the path of an entry on disk, for the caller to read or to write atomically."""
        assert self.directory is not None
        self.directory.mkdir(parents=True, exist_ok=True)
        path = self.directory / f"{_hash_key(key)}-{_compute_environment_hash()}.step"
        with FileLock(path.with_suffix(".lock")):
            with suppress(OSError):
                os.utime(path)  # its time of last use
            yield path
        self._evict(self.directory)

    def _read_or_compute(self, key: tuple, compute: Callable[[], T]) -> T:
        if self.directory is None:
            return compute()
        with self.lock_entry(key) as path:
            with suppress(DataError):  # an absent or damaged entry is recomputed
                return decode(read_archive(path)["value"])
            value = compute()
            write_npz({"value": encode(value)}, path)
        return value

    def _evict(self, directory: Path) -> None:
        with FileLock(directory / "eviction.lock"):
            entries = {path: path.stat() for path in directory.glob("[!.]*.step")}
            total_bytes = 0
            for path in sorted(entries, key=lambda path: -entries[path].st_mtime_ns):
                if total_bytes + entries[path].st_size <= self.max_bytes:
                    total_bytes += entries[path].st_size
                else:
                    path.unlink()
                    path.with_suffix(".lock").unlink(missing_ok=True)


def _hash_key(key: tuple) -> str:
    return joblib.hash(key, hash_name="sha1")


@cache
def compute_source_hash() -> str:
    """A hash of mvgraph's Python source."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _compute_environment_hash() -> str:
    return joblib.hash([compute_source_hash(), *map(version, LIBRARIES)])[:12]
