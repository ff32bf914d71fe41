"""Limits on input size, checked before memory is allocated."""

from collections.abc import Sequence
from math import prod
from pathlib import Path

from mvgraph.errors import DataError

MAX_FILE_BYTES = 16 * 2**30  # after decompression
MAX_AXIS_LENGTH = 20_000_000
MAX_STORED_VALUES = 4_000_000_000
MAX_CATEGORIES = 1_000_000


def check_file_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise DataError(f"It exceeds the limit of {MAX_FILE_BYTES / 2**30:g} GiB per file.")


def check_shape(shape: Sequence[int], stored_count: int | None = None) -> None:
    """Refuse a declared shape. `stored_count` is the number of entries of a sparse matrix."""
    sizes = tuple(map(int, shape))
    is_edge_list = stored_count is None and len(sizes) == 2 and min(sizes) in (2, 3)
    if (prod(sizes) if stored_count is None else stored_count) > MAX_STORED_VALUES or (
        max(sizes, default=0) > MAX_AXIS_LENGTH and not is_edge_list
    ):
        raise DataError(
            f"A matrix of shape {sizes} exceeds the limit of {MAX_AXIS_LENGTH:,} rows or columns "
            f"and {MAX_STORED_VALUES:,} stored values."
        )


def check_hdf5_shapes(path: Path) -> None:
    """Check each array of an HDF5 file, where a few bytes can declare any shape."""
    import h5py

    def check_node(_: str, node: h5py.Dataset | h5py.Group) -> None:
        if isinstance(node, h5py.Dataset) and node.shape:
            check_shape(node.shape if node.ndim > 1 else (), node.size if node.ndim < 2 else None)
        elif "shape" in node.attrs:
            check_shape(node.attrs["shape"], stored_count=0)

    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            file.visititems(check_node)
