"""From the `data` group of a config to the data."""

from functools import partial
from pathlib import Path
from typing import Any

import pooch

from mvgraph.config.run import SplitConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.digits import digits
from mvgraph.errors import SettingError
from mvgraph.experiment.method import build_factory
from mvgraph.io.benchmarks import Benchmark
from mvgraph.io.cache import Cache
from mvgraph.io.readers import load
from mvgraph.io.readers.sources import list_files

READER_OPTIONS = ("views", "graphs", "labels", "unlabelled", "schema", "groups", "batch")
JOB_KEYS = ("name", "split", "folds", *SplitConfig.get_keys())


def get_source_keys(config: dict[str, Any]) -> set[str]:
    """The `data.*` keys that `load_source` uses."""
    if "_target_" in config:
        return {f"data.{key}" for key in config}
    if "source" in config:
        return {"data.source"}
    return {f"data.{key}" for key in ("path", *READER_OPTIONS) if "path" in config}


def load_source(config: dict[str, Any], cache: Cache) -> MultiViewData:
    """Call the user's function, or read a benchmark, the user's files or the built-in digits."""
    if "_target_" in config:
        return _call_target(config)
    if "source" in config:
        benchmark = build_factory("data.source", config["source"] | {"_target_": Benchmark})()
        path, options = benchmark.locate(), config["source"]
        read = partial(benchmark.read, path)
    elif "path" in config:
        if not config["path"]:
            raise SettingError("data=custom needs data.path. Set it to your file or directory.")
        path = Path(str(config["path"])).expanduser()
        options = {key: config.get(key) for key in READER_OPTIONS}
        read = partial(load, path, **options)
    else:
        return digits()
    if cache.directory is None:
        return read()
    files = list_files(path) if path.is_dir() else [path]
    if isinstance(options.get("schema"), str):
        files.append(Path(options["schema"]).expanduser())
    contents = [(file.parts[-2:], pooch.file_hash(str(file))) for file in files if file.is_file()]
    return cache.get_or_compute(("data", contents, options), read)


def _call_target(config: dict[str, Any]) -> MultiViewData:
    data = build_factory("data", {key: config[key] for key in config if key not in JOB_KEYS})()
    if not isinstance(data, MultiViewData):
        raise SettingError(
            f"data._target_={config['_target_']} must return a mvgraph.MultiViewData, "
            f"got {type(data).__name__}."
        )
    return data
