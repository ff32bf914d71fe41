import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.io import savemat
from scipy.spatial.distance import cdist

from mvgraph import DataError, load
from mvgraph.data.matrices import dense

CLASSES = np.arange(40) % 2
POINTS = np.random.default_rng(0).normal(size=(40, 5)) + 3 * CLASSES[:, None]
IS_SAME_CLASS = CLASSES[:, None] == CLASSES


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "cityblock"])
def test_distances_become_similarities(write_arrays, write_study, metric):
    distances, ids = cdist(POINTS, POINTS, metric), [f"s{row}" for row in range(40)]
    table = pd.DataFrame(distances, ids, ids)
    paths = (
        write_arrays(D=distances),
        write_study(d_csv=table),
        write_study(d_csv=table.to_csv(index=False, header=False)),
    )
    for path in paths:
        graph = dense(load(path).graphs[0])
        assert graph[IS_SAME_CLASS].mean() > graph[~IS_SAME_CLASS].mean()


def test_similarities_with_a_zero_diagonal_are_kept(write_arrays):
    similarities = np.exp(-cdist(POINTS, POINTS) / 20) * (1 - np.eye(40))
    assert_allclose(dense(load(write_arrays(W=similarities)).graphs[0]), similarities)


def test_duplicate_edge_takes_its_greatest_weight(write_study):
    edges = "source,target,weight\np,q,2\np,q,2\nq,r,2\nq,r,3\n"
    assert load(write_study(edges_csv=edges)).graphs[0].data.tolist() == [2, 3]


def test_ambiguous_edge_numbering_is_refused(tmp_path):
    savemat(path := tmp_path / "a.mat", {"X": POINTS, "edges": np.array([[1, 2], [2, 39], [3, 4]])})
    with pytest.raises(DataError, match=r"tables\.edges\.first_index"):
        load(path)
    for first_index in (0, 1):
        graph = load(path, schema={"tables": {"edges": {"first_index": first_index}}}).graphs[0]
        assert graph[1 - first_index, 2 - first_index] == 1


@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_scipy_npz_beside_tables(write_study, rng, layout):
    path = write_study(a_csv=pd.DataFrame(POINTS).add_prefix("f").to_csv(index=False))
    words = sp.random_array((40, 200), density=0.05, rng=rng, format=layout)
    sp.save_npz(path / "words.npz", words)
    sp.save_npz(path / "near.npz", sp.eye_array(40, k=1, format=layout))
    data = load(path)
    assert (data.view_names, data.graph_names) == (["a", "words"], ["near"])
    assert_allclose(dense(data.views[1]), words.toarray())
    assert load(path / "words.npz").views[0].shape == (40, 200)


def test_triangle_or_list_of_distances_equals_the_full_matrix(write_study):
    ids = [f"s{row}" for row in range(40)]
    table = pd.DataFrame(cdist(POINTS, POINTS), ids, ids)
    expected = dense(load(write_study(bray_csv=table)).graphs[0])
    pairs = table.stack().rename_axis(["source", "target"])
    for files in (
        {"bray_csv": table.where(np.tri(40, k=-1, dtype=bool))},
        {"bray_csv": table.where(np.tri(40, dtype=bool).T, 0)},
        {"bray_csv": pairs.rename("distance")},
        {"distances_csv": pairs.rename("value")},
    ):
        assert_allclose(dense(load(write_study(**files)).graphs[0]), expected)
    graph = load(write_study(distances_csv=pairs.rename("similarity"))).graphs[0]
    assert_allclose(dense(graph), table)


def test_graph_with_no_edge_between_samples_is_refused(write_study, create_frame):
    path = write_study(a_csv=create_frame(), b_csv=create_frame())
    with pytest.raises(DataError, match=r"no edge between two samples.*tables\.b\.columns"):
        load(path, graphs="b")
