"""Time estimators on large inputs: `python -m benchmarks.scale fashion 7000 70000`.

Classifiers get 1% of the labels. scikit-learn's two peers get the joined, standardised views.
`recall` times the neighbour search on those, and scores it against exact search.
"""

import argparse
import time

import numpy as np
from sklearn.base import is_classifier
from sklearn.cluster import SpectralClustering
from sklearn.semi_supervised import LabelSpreading

from benchmarks.datasets import fashion_mnist, generated
from benchmarks.measuring import in_fresh_process, peak_gigabytes
from mvgraph import GMVC, ConsensusClassifier, ConsensusClustering, MVSupGCN
from mvgraph.data.scaling import ViewScaler
from mvgraph.data.splits import SplitRule
from mvgraph.evaluation.metrics import compute_clustering_scores
from mvgraph.graphs import channels, neighbors

DATA = {"fashion": fashion_mnist, "generated": generated}
OURS = {
    "consensus": ConsensusClassifier(random_state=0),
    "consensus_clustering": ConsensusClustering(n_clusters=10, random_state=0),
    "mvsupgcn": MVSupGCN(random_state=0),
    "gmvc": GMVC(n_clusters=10, random_state=0),
}
PEERS = {
    "label_spreading": LabelSpreading(kernel="knn", n_neighbors=15, alpha=0.9, max_iter=200),
    "spectral_clustering": SpectralClustering(
        10, affinity="nearest_neighbors", n_neighbors=15, eigen_solver="lobpcg", random_state=0
    ),
}


def joined(data):
    return np.hstack([ViewScaler("standard").fit_transform(view) for view in data.views])


def recall(data, k=20, n_checked=1000):
    points, started = joined(data), time.perf_counter()
    found = neighbors.find_neighbors(points, k).indices
    seconds = time.perf_counter() - started
    exact = neighbors.find_neighbors(points, k + 1, points[:n_checked]).indices[:, 1:]
    share = (exact[:, :, None] == found[:n_checked, None]).any(axis=2).mean()
    return seconds, f"recall {share:.1%}"


def fitted(model, data, is_ours):
    known = SplitRule(label_ratio=0.01)(data, 0).train
    views, started = data.views if is_ours else joined(data), time.perf_counter()
    model.fit(views, np.where(known, data.labels, -1))
    seconds = time.perf_counter() - started
    if is_classifier(model):
        return seconds, f"ACC {(model.transduction_ == data.labels)[~known].mean():.1%}"
    return seconds, "ACC {acc:.1%}, NMI {nmi:.1%}".format(
        **compute_clustering_scores(model.labels_, data.labels)
    )


def measure(name, source, n_samples, is_exact):
    data = DATA[source](n_samples)
    if is_exact:
        neighbors.APPROXIMATE_ABOVE = channels.MAX_LANDMARKS = n_samples
    result = recall(data) if name == "recall" else fitted((OURS | PEERS)[name], data, name in OURS)
    return *result, peak_gigabytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=DATA)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--models", nargs="+", choices=[*OURS, *PEERS, "recall"], default=OURS)
    parser.add_argument("--exact", action="store_true", help="exact neighbours, and no landmarks")
    options = parser.parse_args()
    for name in options.models:
        for size in options.sizes:
            seconds, score, peak = in_fresh_process(
                measure, name, options.data, size, options.exact
            )
            print(f"{name:21} {size:9,} {seconds:7.1f} s {peak:5.2f} GB  {score}", flush=True)


if __name__ == "__main__":
    main()
