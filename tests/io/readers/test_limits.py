import gzip
import tracemalloc

import h5py
import numpy as np
import pytest
import scipy.sparse as sp

from mvgraph import DataError, load
from mvgraph.io.readers import encoding, limits


def write_mtx(path):
    path.write_text("%%MatrixMarket matrix coordinate real general\n1000000000 9 2\n1 1 1\n2 2 1\n")


def write_npy(path):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)


def write_npz(path):
    sp.save_npz(path, sp.coo_array(([1.0], ([0], [0])), shape=(10**9, 9)))


def write_mat(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("X", (10**6, 10**6), float, chunks=(10, 10))


@pytest.mark.parametrize("write", [write_mtx, write_npy, write_npz, write_mat])
def test_declared_shape_is_refused_before_allocation(tmp_path, write):
    write(path := tmp_path / write.__name__.replace("_", "."))
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="exceeds the limit"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


def test_file_size_counts_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"x,z\n" + b"1,2\n" * 1000))
    with pytest.raises(DataError, match=r"a\.csv\.gz.*limit"):
        load(tmp_path)


def test_many_categories_stay_sparse_up_to_the_limit(write_study, monkeypatch):
    rows = "".join(f"s{row},k{row // 3},{row % 7 or ''}\n" for row in range(30_000))
    path = write_study(a_csv="id,code,x\n" + rows)
    view = load(path).views[0]
    assert (view.shape, view.nnz) == ((30_000, 10_001), 60_000)
    monkeypatch.setattr(encoding, "MAX_CATEGORIES", 5000)
    with pytest.raises(DataError, match=r"'code' exceeds the limit.*columns\.code"):
        load(path)
