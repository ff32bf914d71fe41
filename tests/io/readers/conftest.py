import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat


@pytest.fixture(scope="session")
def write_study(tmp_path_factory):
    """Write files into a new directory. `rna_csv="..."` becomes rna.csv."""
    root = tmp_path_factory.mktemp("studies")

    def write(**files):
        path = Path(tempfile.mkdtemp(dir=root))
        for name, content in files.items():
            file = path / ".".join(name.rsplit("_", 1))
            content = content.to_csv() if hasattr(content, "to_csv") else content
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(params=["mat", "npz"])
def write_arrays(request, write_study):
    """Save variables in each of the two array formats."""

    def save(**variables):
        path = write_study() / f"data.{request.param}"
        savemat(path, variables) if request.param == "mat" else np.savez(path, **variables)
        return path

    return save


@pytest.fixture
def anndata():
    """Under pandas 3 it writes string columns only on request."""
    module = pytest.importorskip("anndata")
    with module.settings.override(allow_write_nullable_strings=True):
        yield module


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def create_frame(rng):
    """Return a frame of measurements, indexed by the ids s0, s1 and so on."""

    def create(row_count=60, column_count=4, prefix="f"):
        ids = pd.Index([f"s{row}" for row in range(row_count)], name="id")
        return pd.DataFrame(rng.normal(size=(row_count, column_count)), ids).add_prefix(prefix)

    return create
