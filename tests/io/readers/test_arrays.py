import h5py
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from scipy.io import savemat

from mvgraph.data.matrices import dense, present_rows
from mvgraph.errors import DataError
from mvgraph.io.readers import load

Y = np.arange(12) % 3 + 1.0
RING = np.roll(np.eye(12), 1, axis=1)


def cell(*members):
    array = np.empty((1, len(members)), dtype=object)
    for position, member in enumerate(members):
        array[0, position] = member
    return array


def save_v73(path, views, labels):
    with h5py.File(path, "w", userblock_size=512) as file:

        def put(name, value, matlab_class="double", **options):
            dataset = file.create_dataset(name, data=value, **options)
            dataset.attrs["MATLAB_class"] = np.bytes_(matlab_class)
            return dataset.ref

        members = [[put(f"#refs#/{i}", view.T)] for i, view in enumerate(views)]
        put("X", members, "cell", dtype=h5py.ref_dtype)
        put("Y", labels[None])
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def test_v5_and_v73_agree_and_leave_a_square_view_as_it_is(tmp_path, rng):
    views = [rng.normal(size=(12, 5)), rng.normal(size=(12, 12))]
    savemat(tmp_path / "v5.mat", {"X": cell(*views), "Y": Y[:, None]})
    save_v73(tmp_path / "v73.mat", views, Y)
    for name in ("v5.mat", "v73.mat"):
        data = load(tmp_path / name)
        assert data.view_names == ["X1", "X2"]
        assert_array_equal(np.hstack(data.views), np.hstack(views))
        assert_array_equal(data.classes[data.labels], Y)


def test_nested_struct_with_samples_in_columns_and_text_labels(tmp_path, rng):
    views = [rng.normal(size=(30, 12)), rng.normal(size=(12, 12))]
    names = cell(*["oak", "elm", ""] * 4)
    savemat(tmp_path / "a.mat", {"study": {"sets": {"fea": cell(*views)}, "species": names}})
    data = load(tmp_path / "a.mat", views="FEA")
    assert_array_equal(np.hstack(data.views), np.vstack(views).T)
    assert data.classes.tolist() == ["elm", "oak"]
    assert data.labels.tolist() == [1, 0, -1] * 4


def test_narrow_views_are_kept_and_by_products_are_not(write_arrays, rng):
    views = {f"view{width}": rng.normal(size=(12, width)) for width in (1, 3, 20)}
    path = write_arrays(**views, y=Y, centres=np.ones((3, 3)), train_idx=np.arange(4), k=3)
    data = load(path)
    assert [view.shape for view in data.views] == [(12, 1), (12, 3), (12, 20)]
    assert data.notes == ["Ignored 'centres', 'k', 'train_idx'."]


def test_a_matrix_called_y_is_a_view(write_arrays, rng):
    data = load(write_arrays(X=rng.normal(size=(12, 3)), Y=rng.normal(size=(12, 2)), gnd=Y))
    assert data.view_names == ["X", "Y"]


@pytest.mark.parametrize("n_train", [6, 8])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_parts_are_joined(write_arrays, rng, n_train, turn):
    view = rng.normal(size=(12, 3))
    train, test = np.split(view, [n_train])
    path = write_arrays(Xtest=turn(test), Xtrain=turn(train), y_tr=Y[:n_train], y_te=Y[n_train:])
    data = load(path)
    assert_array_equal(data.views[0], view)
    assert_array_equal(data.classes[data.labels], Y)


@pytest.mark.parametrize("pairs", [np.argwhere(RING), np.argwhere(RING).T, np.argwhere(RING) + 1])
def test_edge_pairs_become_a_directed_graph(write_arrays, rng, pairs):
    data = load(write_arrays(x=rng.normal(size=(12, 3)), edge_index=pairs, ids=np.arange(12) + 50))
    assert_array_equal(dense(data.graphs[0]), RING)
    assert data.ids[0] == "50"


def test_sparse_matrices_saved_as_their_arrays(tmp_path):
    graph = sp.csr_array(RING)
    fields = {
        f"adj_{name}": getattr(graph, name) for name in ("data", "indices", "indptr", "shape")
    }
    np.savez(tmp_path / "a.npz", labels=Y, **fields)
    assert_array_equal(dense(load(tmp_path / "a.npz").graphs[0]), RING)


def test_a_mask_marks_absent_views_in_dense_and_sparse_storage(write_arrays, rng):
    mask = np.ones((12, 2))
    mask[0, 0] = mask[1, 1] = 0
    data = load(write_arrays(a=rng.normal(size=(12, 3)), b=np.eye(12, 80), mask=mask, y=Y))
    assert_array_equal(np.column_stack([present_rows(view) for view in data.views]), mask)
    assert sp.issparse(data.views[1])
    assert data.views[1][[1]].nnz == 1


def test_names_override_inference(tmp_path, rng):
    path = tmp_path / "a.mat"
    savemat(path, {"X": rng.normal(size=(12, 3)), "adj": cell(RING, RING.T), "y": Y, "z": Y > 1})
    assert load(path).graph_names == load(path, graphs="ADJ").graph_names == ["adj1", "adj2"]
    assert load(path, graphs=[]).graphs == []
    data = load(path, views=["adj2", "x"], labels="Z")
    assert (data.view_names, data.graph_names, len(data.classes)) == (["adj2", "X"], ["adj1"], 2)
    with pytest.raises(DataError, match=r"data.views names 'W'.*'adj1', 'adj2', 'X'"):
        load(path, views="W")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"b": np.ones((11, 4)), "y": Y}, r"'b' \(11, 4\) matches the 12 labels"),
        ({"y": Y[:-1]}, r"'a' \(12, 3\) matches the 11 labels"),
        ({"b": np.full((12, 2), np.inf)}, "'b' holds an infinity at row 0"),
        ({"kind": Y, "type": Y[::-1]}, "'kind', 'type' could be the labels"),
        ({"adj": -RING}, "negative edge weight"),
        ({"edges": np.array([[0, 1], [2, 40], [3, 4]]), "y": Y}, "edge to sample '40'"),
        ({"id": np.ones(12)}, "duplicate id '1'"),
    ],
)
def test_refusals(write_arrays, rng, variables, message):
    with pytest.raises(DataError, match=rf"data\.(mat|npz): .*{message}"):
        load(write_arrays(a=rng.normal(size=(12, 3)), **variables))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.95])
def test_a_truncated_file_is_named(write_arrays, rng, share):
    path = write_arrays(X=rng.normal(size=(12, 9)), y=Y)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(DataError, match=rf"{path.name}.*again"):
        load(path)


def test_pickles_stay_closed(tmp_path):
    np.savez(tmp_path / "a.npz", X=cell(RING, RING), y=Y)
    with pytest.raises(DataError, match="'X' cannot be read: pickles"):
        load(tmp_path / "a.npz")


def test_sparse_matrices_are_never_made_dense(tmp_path, monkeypatch, rng):
    words, other = (sp.random_array((300, 400), density=0.02, rng=rng) for _ in range(2))
    ring = sp.csr_array(np.roll(np.eye(300), 1, axis=1))
    savemat(tmp_path / "a.mat", {"X": words, "Y": other, "A": ring, "gt": np.arange(300) % 3})
    for kind in (sp.csr_array, sp.csc_array):
        monkeypatch.setattr(kind, "toarray", lambda *_, **__: pytest.fail("made dense"))
    data = load(tmp_path / "a.mat")
    assert (data.view_names, data.graph_names, len(data.classes)) == (["X", "Y"], ["A"], 3)


def test_labels_of_the_training_part_alone(write_arrays, rng):
    data = load(write_arrays(X_train=rng.random((12, 3)), X_test=rng.random((5, 3)), y_train=Y))
    assert (data.labels >= 0).tolist() == [True] * 12 + [False] * 5
