import numpy as np
import pytest
import scipy.sparse as sp

from mvgraph import DataError, MultiViewData

VIEW = np.arange(12.0).reshape(6, 2)


def one_edge(weight):
    graph = np.zeros((6, 6))
    graph[0, 1] = graph[1, 0] = weight
    return graph


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "no views and no graphs"),
        ({"views": [VIEW, VIEW[:5]]}, "View 'view2' has 5 rows, but 'view1' has 6"),
        ({"views": [VIEW], "labels": [0, 1]}, "labels has 2 rows"),
        ({"views": [VIEW[:, 0]]}, "one row a sample"),
        ({"views": [VIEW * 1j]}, "complex"),
        ({"views": [[["a", "b"]]]}, "numbers only"),
        ({"views": [np.where(VIEW == 7, np.inf, VIEW)]}, "infinity at row 3, column 1"),
        ({"views": [VIEW], "graphs": [one_edge(-3)]}, "'graph1' has a negative .* row 0, column 1"),
        ({"views": [VIEW], "graphs": [one_edge(np.nan)]}, "NaN"),
        ({"views": [VIEW], "graphs": [np.eye(4)]}, r"shape \(4, 4\), but there are 6"),
    ],
)
def test_unusable_input_is_refused_with_its_place(fields, message):
    with pytest.raises(DataError, match=message):
        MultiViewData(**fields)


def test_a_kernel_stays_dense_and_an_adjacency_becomes_sparse():
    centred = VIEW - VIEW.mean(axis=0)
    kernel, adjacency = MultiViewData(graphs=[centred @ centred.T, one_edge(3)]).graphs
    assert kernel.min() < 0
    assert (sp.issparse(kernel), sp.issparse(adjacency)) == (False, True)


def test_the_hash_follows_values_and_shapes_but_not_labels():
    hashes = [MultiViewData([view]).content_hash for view in (VIEW, VIEW + 1, VIEW.reshape(4, 3))]
    assert len(set(hashes)) == 3
    assert MultiViewData([VIEW], labels=[0, 1] * 3).content_hash == hashes[0]
