import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mvgraph import MultiViewData
from mvgraph.datamodules import MVSupGCNDataModule
from mvgraph.graphs import preparation
from mvgraph.io.cache import Cache
from tests.samples import blobs


def test_jobs_that_want_one_entry_at_once_compute_it_once(tmp_path):
    compute = Mock(side_effect=lambda: time.sleep(0.1) or np.arange(3))
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda _: Cache(tmp_path).get_or_compute(("key",), compute), range(4))
        )
    assert compute.call_count == 1
    assert_array_equal(results, [[0, 1, 2]] * 4)


def test_the_least_recently_used_entries_make_room(tmp_path):
    compute = Mock(return_value=np.zeros(10_000))
    for key in "abacad":
        Cache(tmp_path, max_bytes=200_000).get_or_compute((key,), compute)
        time.sleep(0.01)  # file times are coarse
    assert compute.call_count == 4
    assert len(list(tmp_path.glob("*.step"))) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: data[:50], lambda data: data[:4000] + bytes(512) + data[4512:]]
)
def test_a_damaged_entry_is_recomputed(tmp_path, damage):
    Cache(tmp_path).get_or_compute(("key",), lambda: np.ones(2000))
    (entry,) = tmp_path.glob("*.step")
    entry.write_bytes(damage(entry.read_bytes()))
    assert Cache(tmp_path).get_or_compute(("key",), lambda: 2) == 2


def build_graphs(cache, shift=0.0, seed=0, scaling="auto", k=3, eta=5.0):
    views, labels = blobs([15, 15], spread=4)
    views[0][0] += shift
    datamodule = MVSupGCNDataModule(
        MultiViewData(views, labels=labels),
        label_ratio=0.2,
        seed=seed,
        cache=cache,
        scaling=scaling,
        k=k,
        eta=eta,
    )
    datamodule.setup()
    return [branch.graph.toarray() for branch in datamodule.branches]


def test_a_warm_cache_gives_what_a_cold_one_does_whatever_changes(tmp_path):
    first = build_graphs(Cache(tmp_path))
    for change in [{"shift": 9}, {"seed": 1}, {"scaling": "unit"}, {"k": 4}, {"eta": 1.0}]:
        warm = build_graphs(Cache(tmp_path), **change)
        assert_array_equal(warm, build_graphs(Cache(), **change))
        assert not np.array_equal(warm, first)


def test_neighbours_are_found_once_for_all_splits(tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "find_neighbors", Mock(wraps=preparation.find_neighbors))
    in_memory = Cache()
    for seed in range(10):
        build_graphs(in_memory, seed=seed)
        build_graphs(Cache(tmp_path), seed=seed)
    assert preparation.find_neighbors.call_count == 2 * 2  # caches times views
