"""Finding, fetching and checking the benchmark files that conf/data/ describes."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from mvgraph.data.container import MultiViewData
from mvgraph.errors import DataError, UnavailableError
from mvgraph.io.readers import load

FOLDER_VARIABLE = "MVGRAPH_DATA_DIR"


@dataclass
class Benchmark:
    """One file of the catalogue.

    Attributes
    ----------
    file : str
        Its name in the data folder.
    n_samples, widths, n_classes
        What it must hold. A width of None is not known.
    url, sha256 : str or None
        None where there is no public copy, or its hash is not known.
    graphs : list of str or None
        The graphs to use, where the file has more than the benchmark does.
    """

    file: str
    n_samples: int
    widths: list[int | None]
    n_classes: int
    url: str | None = None
    sha256: str | None = None
    graphs: list[str] | None = None

    def locate(self) -> Path:
        """Return the checked file: from the user's data folder, the cache, or else a download."""
        cache = Path(pooch.os_cache("mvgraph"))
        folder = Path(os.environ.get(FOLDER_VARIABLE) or cache).expanduser()
        for path in (folder / self.file, cache / self.file):
            if path.exists():
                if self.sha256 and pooch.file_hash(str(path)) != self.sha256:
                    raise DataError(
                        f"{path} is not the benchmark's file: its SHA-256 differs. Move it away "
                        "to have the right one downloaded, or read it with data=custom."
                    )
                return path
        if self.url is None:
            raise UnavailableError(f"{self.file} has no public download. Put it in {folder}.")
        pooch.get_logger().setLevel(logging.WARNING)
        try:
            return Path(pooch.retrieve(self.url, self.sha256, self.file, cache))
        except (OSError, ValueError) as error:
            cause = "its SHA-256 differs" if "hash" in str(error) else type(error).__name__
            raise (UnavailableError if isinstance(error, OSError) else DataError)(
                f"Could not download {self.url} ({cause}). Fetch it another way, and put it in "
                f"{folder} as {self.file}."
            ) from error

    def read(self, path: Path) -> MultiViewData:
        data = load(path, graphs=self.graphs)
        widths = [view.shape[1] for view in data.views]
        widths_match = len(widths) == len(self.widths) and set(self.widths) <= {None, *widths}
        if (len(data), len(data.classes)) != (self.n_samples, self.n_classes) or not widths_match:
            raise DataError(
                f"{path} has {len(data)} samples, views of widths {widths} and "
                f"{len(data.classes)} classes, where the benchmark has {self.n_samples}, "
                f"{self.widths} and {self.n_classes}. Replace it, or read it with data=custom."
            )
        return data
