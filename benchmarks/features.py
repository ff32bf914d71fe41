"""The calls that `benchmarks.interfaces` times, each in a process of its own."""

import math
import time
from contextlib import nullcontext
from functools import partial

import torch
from hydra import compose, initialize_config_dir
from torch.utils.flop_counter import FlopCounterMode

import mvgraph
from benchmarks.datasets import shaped
from benchmarks.measuring import peak_gigabytes
from mvgraph.cli.configuration import CONFIG_DIRECTORY, resolve_config
from mvgraph.config.gmvc import GMVCDataConfig
from mvgraph.config.run import TrainerConfig
from mvgraph.data.scaling import ViewScaler
from mvgraph.data.splits import SplitRule
from mvgraph.datamodules.gmvc import fit_basis, reduce_views
from mvgraph.estimators.model_files import read_model
from mvgraph.estimators.training import ModuleTraining
from mvgraph.experiment.method import Method
from mvgraph.graphs.adjacency import knn_graph
from mvgraph.graphs.channels import Channel
from mvgraph.graphs.neighbors import find_neighbors
from mvgraph.graphs.semi_supervised import semi_supervised_graph
from mvgraph.io.readers import load_new

GMVC_DEFAULTS = GMVCDataConfig.from_parameters()
LABEL_RATIO = 0.05
RULE = SplitRule(label_ratio=LABEL_RATIO)
ESTIMATORS = {
    "consensus": mvgraph.ConsensusClassifier,
    "consensus_clustering": mvgraph.ConsensusClustering,
    "mvsupgcn": mvgraph.MVSupGCN,
    "gmvc": mvgraph.GMVC,
}
BUILDERS = {
    "kNN graph": lambda view, labels: knn_graph(find_neighbors(view, 10)),
    "semi-supervised graph": lambda view, labels: semi_supervised_graph(
        find_neighbors(view, 30), labels, 10, 5.0
    ),
    "self-expression graph and AGC": lambda view, labels: Channel([0], None, None).filter_features(
        reduce_views([view], [fit_basis(view, GMVC_DEFAULTS.max_width)]), GMVC_DEFAULTS.order
    ),
}


def get_method(model):
    with initialize_config_dir(str(CONFIG_DIRECTORY), version_base="1.3"):
        return Method.from_config(resolve_config(compose("config", [f"model={model}"])))


def task_of(model):
    return get_method(model).task


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started, peak_gigabytes()


def generate_data(shape):
    views, labels = shaped(shape)
    return mvgraph.MultiViewData(views, labels=labels)


def get_training_labels(data):
    return RULE(data, seed=0).mask_labels(data)


def load(path):
    return timed(mvgraph.load, path)


def build(builder, shape):
    data = generate_data(shape)
    view = data.views[0]
    return timed(
        BUILDERS[builder], ViewScaler("auto").fit_transform(view), get_training_labels(data)
    )


def fit_estimator(model, path):
    data = mvgraph.load(path)
    counts = {"n_clusters": len(data.classes)} if task_of(model) == "clustering" else {}
    estimator = ESTIMATORS[model](random_state=0, **counts)
    return timed(estimator.fit, data.views, get_training_labels(data))


def predict(run, path):
    """The first call's seconds and memory, and the seconds of a second call."""
    model = read_model(run)
    new = model.validate_new_samples(load_new(path, model.schema).views, [])
    return timed(model.predict, *new), timed(model.predict, *new)[0]


def product_peak(size=2048):
    """The float32 operations a second in the quickest of ten large products."""
    matrix = torch.randn(size, size)
    product = partial(torch.mm, matrix, matrix, out=torch.empty_like(matrix))
    return 2 * size**3 / min(timed(product)[0] for _ in range(10))


def training_work(model, shape):
    """Training's seconds, memory and operations. Counting is slow, so it has a run apart."""
    method, seconds = get_method(model), []
    counter = FlopCounterMode(display=False, custom_mapping=_PRODUCTS)
    datamodule = method.build_datamodule(generate_data(shape), label_ratio=LABEL_RATIO)
    datamodule.setup()
    for context in (nullcontext(), counter):
        training = ModuleTraining(
            method.build_module(), datamodule, TrainerConfig(precision="float32")
        )
        with context:
            seconds.append(timed(training.fit)[0])
    return seconds[0], peak_gigabytes(), counter.get_total_flops()


# The products that torch's counter does not know, by the shapes of their arguments.
_PRODUCTS = {
    torch.ops.aten.baddbmm_: lambda _, left, right, **rest: 2 * math.prod(left) * right[-1],
    torch.ops.aten._embedding_bag_forward_only: lambda dense, entries, *others, **rest: (
        2 * entries[0] * dense[1]
    ),
}
