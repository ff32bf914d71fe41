import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from omegaconf import OmegaConf
from scipy.io import savemat

from mvgraph import DataError
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.io.benchmarks import Benchmark

CONFIGS = {
    path.stem: OmegaConf.to_object(OmegaConf.load(path))
    for path in sorted(CONFIG_DIRECTORY.glob("data/*.yaml"))
}
CATALOGUE = {
    name: Benchmark(**config["source"]) for name, config in CONFIGS.items() if "source" in config
}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A benchmark on a loopback server, with an empty cache and no data folder."""
    monkeypatch.delenv("MVGRAPH_DATA_DIR", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "remote.mat").write_bytes(b"contents")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/remote.mat"
        yield Benchmark("Toy.mat", 4, [2], 2, url, hashlib.sha256(b"contents").hexdigest())
        server.shutdown()


def test_a_file_is_downloaded_once(served, tmp_path):
    path = served.locate()
    (tmp_path / "remote.mat").unlink()
    assert served.locate() == path
    assert path.read_bytes() == b"contents"


def test_a_download_with_another_hash_is_not_kept(served, tmp_path):
    (tmp_path / "remote.mat").write_bytes(b"changed")
    with pytest.raises(DataError, match="SHA-256 differs"):
        served.locate()
    assert not list((tmp_path / "home").rglob("Toy.mat"))


def test_a_failed_download_says_which_file_to_put_where(served, tmp_path, monkeypatch):
    monkeypatch.setenv("MVGRAPH_DATA_DIR", str(tmp_path))
    gone = replace(served, url=served.url + ".gone")
    with pytest.raises(DataError, match=f"put it in {tmp_path} as Toy.mat"):
        gone.locate()
    (tmp_path / "Toy.mat").write_bytes(b"contents")
    assert gone.locate() == tmp_path / "Toy.mat"
    (tmp_path / "Toy.mat").write_bytes(b"changed")
    with pytest.raises(DataError, match="not the benchmark's file"):
        gone.locate()


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.sha256])
def test_the_real_files_load(name, benchmark_files):
    benchmark = replace(CATALOGUE[name], url=None)
    data = benchmark.read(benchmark.locate())
    assert [view.shape[1] for view in data.views] == benchmark.widths
    assert len(data.graphs) == {"acm": 2, "imdb": 2, "texas": 1, "chameleon": 1}.get(name, 0)


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if not entry.sha256])
def test_files_with_no_known_hash_are_checked_by_shape(name, tmp_path):
    benchmark, rng = CATALOGUE[name], np.random.default_rng(0)
    shapes = [(benchmark.n_samples, width or 20) for width in benchmark.widths]
    variables = {
        f"X{i + 1}": rng.integers(9, size=shape, dtype=np.uint8) for i, shape in enumerate(shapes)
    }
    variables["Y"] = np.arange(benchmark.n_samples) % benchmark.n_classes
    savemat(tmp_path / benchmark.file, variables)
    assert [view.shape for view in benchmark.read(tmp_path / benchmark.file).views] == shapes
    with pytest.raises(DataError, match="where the benchmark has 7"):
        replace(benchmark, n_samples=7).read(tmp_path / benchmark.file)
