"""The two containers of stored trees, `.npz` and torch's, each with a version and a checksum."""

import json
import pickle
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mvgraph.errors import DamagedFileError, DataError
from mvgraph.io.files import write_atomically
from mvgraph.io.serialization import compute_checksum

FORMAT_VERSION = 2
_ARRAY_REFERENCE = "__array__"


def write_npz(tree: dict[str, Any], path: Path) -> None:
    """Store the arrays as members, and the rest of the tree as JSON that refers to them."""
    arrays: dict[str, Any] = {}

    def store_array(array: np.ndarray) -> dict[str, str]:
        arrays[name := f"array_{len(arrays)}"] = array
        return {_ARRAY_REFERENCE: name}

    text = json.dumps(_add_header(tree), default=store_array)
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, tree=np.frombuffer(text.encode(), np.uint8), **arrays)


def write_checkpoint(tree: dict[str, Any], path: Path) -> None:
    """Write a file that `torch.load(weights_only=True)` opens. Its tensors must be on the CPU."""
    import torch

    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        try:
            torch.save(_add_header(tree), file)
        except RuntimeError as error:  # torch's writer hides a full disk behind its own error
            if isinstance(error.__context__, OSError):
                raise error.__context__ from None
            raise


def read_archive(path: Path) -> dict[str, Any]:
    """Read and verify either container. A tree of format 1 is returned as it was stored."""
    with report_damage(path):
        with zipfile.ZipFile(path) as archive:
            is_npz = "tree.npy" in archive.namelist()
        tree = _read_npz(path) if is_npz else _read_checkpoint(path)
        if "state_dict" in tree and "format_version" not in tree:
            raise DataError(f"{path} is a plain Lightning checkpoint. Use load_from_checkpoint.")
        if "snapshot" in tree:
            tree["format_version"] = 1  # its resume.ckpt had no version
        if (version := tree["format_version"]) > FORMAT_VERSION:
            raise DataError(f"{path} has format {version}, from a newer mvgraph. Upgrade mvgraph.")
        if version == 1:  # it has no checksum but the container's own
            with zipfile.ZipFile(path) as archive:
                is_intact = archive.testzip() is None
        else:
            is_intact = tree.pop("checksum") == compute_checksum(tree)
        if not is_intact:
            raise ValueError("checksum mismatch")
    return tree


@contextmanager
def report_damage(path: Path) -> Iterator[None]:
    """Turn the errors of parsing a corrupt or foreign file into a `DamagedFileError`."""
    try:
        yield
    except (DataError, PermissionError):
        raise
    except (
        *(pickle.UnpicklingError, zipfile.BadZipFile, zlib.error, EOFError, OSError),
        *(RuntimeError, LookupError, TypeError, ValueError, AttributeError),
    ) as error:
        raise DamagedFileError(
            f"{path} is damaged, or is not an mvgraph model. Train again, in a new directory."
        ) from error


def _add_header(tree: dict[str, Any]) -> dict[str, Any]:
    tree = tree | {"format_version": FORMAT_VERSION}
    return tree | {"checksum": compute_checksum(tree)}


def _read_npz(path: Path) -> dict[str, Any]:
    with np.load(path, allow_pickle=False) as arrays:

        def restore_array(node: dict[str, Any]) -> Any:
            return arrays[node[_ARRAY_REFERENCE]] if _ARRAY_REFERENCE in node else node

        return json.loads(arrays["tree"].tobytes(), object_hook=restore_array)


def _read_checkpoint(path: Path) -> dict[str, Any]:
    import torch

    return torch.load(path, map_location="cpu", weights_only=True)
