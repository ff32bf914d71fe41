import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvgraph import MultiViewData, ResultWarning
from mvgraph.data.splits import SplitRule


def labelled(labels, **fields):
    return MultiViewData([np.zeros((len(labels), 1))], labels=labels, **fields)


@pytest.mark.filterwarnings("ignore:No labelled sample is left")
@given(
    st.lists(st.integers(2, 60), min_size=2, max_size=5),
    st.floats(0.01, 1),
    st.floats(0, 0.9),
    st.integers(0, 9),
)
def test_parts_are_disjoint_cover_the_labels_and_give_each_class_its_share(sizes, ratio, val, seed):
    labels = np.r_[np.repeat(np.arange(len(sizes)), sizes), -1, -1]
    split = SplitRule(label_ratio=ratio, val_ratio=val)(labelled(labels), seed)
    assert (np.sum(split, axis=0) == (labels >= 0)).all()
    assert np.bincount(labels[split.train]).tolist() == [max(1, round(ratio * n)) for n in sizes]
    without_val = SplitRule(label_ratio=ratio)(labelled(labels), seed)
    assert (split.train == without_val.train).all()


def test_an_unstratified_split_ignores_the_classes():
    rule, labels = SplitRule(label_ratio=0.1, stratify=False), np.arange(200) % 4
    train = rule(labelled(labels), 0).train
    assert train.sum() == 20
    assert (train == rule(labelled(np.sort(labels)), 0).train).all()
    assert (train != rule(labelled(labels), 1).train).any()


def test_a_class_of_one_goes_to_training_with_a_warning():
    data = labelled(np.repeat([0, 1, 2], [10, 10, 1]), classes=["elm", "oak", "yew"])
    with pytest.warns(ResultWarning, match="Class 'yew' has one"):
        split = SplitRule(label_ratio=0.1, val_ratio=0.2)(data, 0)
    assert [part.sum() for part in split] == [3, 4, 14]
    assert split.train[-1]


@pytest.mark.parametrize(("ratio", "val"), [(0.6, 0.4), (0.99, 0)])
def test_a_split_that_leaves_nothing_to_test_on_warns(ratio, val):
    with pytest.warns(ResultWarning, match="No labelled sample is left to test on"):
        SplitRule(label_ratio=ratio, val_ratio=val)(labelled(np.arange(20) % 2), 0)
