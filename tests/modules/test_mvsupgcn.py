import numpy as np
import pytest
import torch
from pytorch_lightning import Trainer
from torch.testing import assert_close

from benchmarks import literal_mvsupgcn as literal
from mvgraph import MultiViewData, MVSupGCN
from mvgraph.data.matrices import dense
from mvgraph.datamodules import MVSupGCNDataModule
from mvgraph.modules import MVSupGCNModule
from mvgraph.nn import branch_networks
from tests.samples import blobs, class_graph, few_labels, word_counts

VIEWS, LABELS = blobs([20, 20, 20], spread=1.5)
FEW = few_labels(LABELS, 3)


def set_up_module(views, variant="enhanced", **parameters):
    """A module in float64 with its training batch. The first view has a wider first layer."""
    defaults = {"dropout": 0.0, "pseudo_min_fit": 0, "hidden_sizes": (None, 5), "reduction": 15}
    module = MVSupGCNModule(variant=variant, **defaults | parameters)
    datamodule = MVSupGCNDataModule(
        MultiViewData(views, labels=FEW), variant=variant, k=4, scaling="auto"
    )
    trainer = Trainer(accelerator="cpu", precision="64-true", logger=False)
    module.trainer = datamodule.trainer = trainer
    trainer.datamodule = datamodule
    datamodule.setup()
    torch.manual_seed(0)
    module.setup("fit")
    return module.double(), datamodule.build_batch("train")


def compute_loss(module, batch):
    """Run one epoch without an update."""
    loss = sum(module.compute_losses(batch).values())
    module.trainer.fit_loop.epoch_progress.increment_completed()
    return loss


def select_per_class(previous, unlabelled, ratio):
    """The enhanced variant's pseudo-labels: one-hot, and the most confident of each class."""
    confidence, classes = previous[unlabelled].max(dim=1)
    order = confidence.argsort(descending=True)
    groups = [order[classes[order] == label] for label in classes.unique()]
    quotas = (ratio * torch.tensor([len(group) for group in groups])).ceil().long()
    top = unlabelled[
        torch.cat([group[:quota] for group, quota in zip(groups, quotas, strict=True)])
    ]
    return top, torch.eye(3)[previous[top].argmax(dim=1)]


def test_the_paper_variants_graphs_are_those_of_equation_8():
    datamodule = MVSupGCNDataModule(MultiViewData(VIEWS, labels=FEW), variant="paper", k=20)
    datamodule.setup()
    views = [torch.nn.functional.normalize(torch.from_numpy(view)) for view in VIEWS]
    expected = literal.build_graphs(views, torch.from_numpy(FEW), datamodule.config)
    for graph, literal_graph in zip(datamodule.get_inputs().filters, expected, strict=True):
        np.testing.assert_allclose(graph.source.toarray(), literal_graph, atol=1e-4)


@pytest.mark.parametrize(
    ("variant", "reduction"), [("paper", "mean"), ("paper", "sum"), ("enhanced", "mean")]
)
@pytest.mark.parametrize("n_views", [1, 3])
def test_loss_and_gradients_match_the_literal_form(n_views, variant, reduction):
    views, is_paper = [word_counts(LABELS), *VIEWS][:n_views], variant == "paper"
    module, batch = set_up_module(
        views, variant, loss_reduction=reduction, pseudo_ratio=0.4, lambda2=0.3
    )
    data, widths = module.datamodule, module.network.widths
    reference = literal.Network(widths, 0, has_bias=n_views > 1 and not is_paper).double()
    torch.nn.utils.vector_to_parameters(
        torch.nn.utils.parameters_to_vector(module.parameters()), reference.parameters()
    )
    features = [torch.from_numpy(dense(view)).double() for view in data.prepared.views * 2]
    graphs = [torch.from_numpy(branch.graph.toarray()) for branch in data.branches]
    for index in range(n_views if is_paper else 2 * n_views):
        graphs[index] = literal.graph_filter(graphs[index], 0.5)
    select = literal.select_pseudo_labels if is_paper else select_per_class

    previous = None
    for _ in range(2):  # the second epoch has pseudo-labels
        loss = compute_loss(module, batch)
        z, embeddings = reference(features, graphs, sum(graphs) / len(graphs))
        expected = literal.total_loss(
            z, embeddings, torch.from_numpy(FEW), previous, module.config, select
        )
        assert_close(loss, expected)
        assert_close(
            torch.autograd.grad(loss, list(module.parameters())),
            torch.autograd.grad(expected, list(reference.parameters())),
        )
        previous = z.detach()


@pytest.mark.parametrize("backbone", ["gcn", "sage", "gat"])
def test_grouped_branches_learn_what_separate_ones_do(backbone, monkeypatch):
    results = []
    for entries, n_groups in ((1, 6), (3 * 60 * 5, 4), (10**6, 2)):
        monkeypatch.setattr(branch_networks, "MAX_GROUP_ENTRIES", entries)
        module, batch = set_up_module([word_counts(LABELS), *VIEWS], backbone=backbone)
        assert len(module.network.group_branches(60)) == n_groups
        loss = compute_loss(module, batch)
        results.append([loss, *torch.autograd.grad(loss, list(module.parameters()))])
    assert_close(results[1], results[0])
    assert_close(results[2], results[0])


def test_the_warm_up_raises_the_share_of_pseudo_labels_by_steps():
    module, batch = set_up_module(VIEWS, pseudo_ratio=1.0, pseudo_warmup=2, pseudo_per_class=False)
    counts = []
    for _ in range(5):
        counts.append(len(module.select_pseudo_labels(batch)[0]))
        compute_loss(module, batch)
    assert counts == [0, 17, 34, 51, 51]


@pytest.mark.parametrize(
    "settings",
    [
        {"backbone": "gat"},
        {"backbone": "sage"},
        {"two_graphs": False},
        {"supcon": False},
        {"selfcon": False},
        {"pseudo_labels": False},
        {"entropy_weight": 1.0},
        {"contrast_samples": 8},
        {"precision": "bfloat16"},
    ],
    ids=str,
)
def test_each_option_has_an_effect_and_still_learns(settings):
    common = {"epochs": 15, "random_state": 0, "precision": "float32"}
    plain, changed = (MVSupGCN(**common | extra).fit(VIEWS, FEW) for extra in ({}, settings))
    assert not np.allclose(
        plain.label_distributions_, changed.label_distributions_, atol=1e-7, rtol=0
    )
    assert (changed.transduction_ == LABELS).mean() > 0.95
    assert (changed.predict(VIEWS) == LABELS).mean() > 0.95


def test_one_label_a_class_is_enough():
    views, labels = blobs([5, 5, 5])
    model = MVSupGCN(random_state=0).fit(views, few_labels(labels, 1))
    assert (model.transduction_ == labels).all()


def test_a_given_graph_is_used_where_the_features_are_noise():
    noise = np.random.default_rng(0).normal(size=(60, 200))
    without, with_graph = (
        (MVSupGCN(random_state=0).fit([noise], FEW, graphs).transduction_ == LABELS).mean()
        for graphs in ([], [class_graph(LABELS, within=0.5)])
    )
    assert without < 0.6
    assert with_graph > without + 0.1


def test_a_large_class_around_the_mean_is_not_cut_in_two():
    views, labels = blobs([180, 20], widths=(10, 30), spread=4)
    few = np.where(np.arange(200) < 30, labels, -1)
    assert (MVSupGCN(random_state=0).fit(views, few).transduction_ == labels).mean() > 0.93


def test_pseudo_labels_wait_until_the_training_labels_are_fitted():
    module, batch = set_up_module(VIEWS, pseudo_min_fit=0.9)
    compute_loss(module, batch)
    module.previous_probabilities = torch.eye(3)[(LABELS + 1) % 3]
    assert len(module.select_pseudo_labels(batch)[0]) == 0
    module.previous_probabilities = torch.eye(3)[LABELS]
    assert len(module.select_pseudo_labels(batch)[0]) == 12


@pytest.mark.parametrize("backbone", ["gcn", "sage", "gat"])
def test_the_paper_variant_handles_a_sample_with_no_neighbor(backbone):
    counts = word_counts(LABELS).tolil()
    counts[59] = 0
    model = MVSupGCN(variant="paper", backbone=backbone, random_state=0)
    assert (model.fit([counts, VIEWS[1]], FEW).predict([counts, VIEWS[1]]) == LABELS).mean() > 0.9


def test_enhanced_variant_separates_xor_blobs():
    corners = np.tile([[1, 1], [1, -1], [-1, -1], [-1, 1]], (50, 1))
    view = 3 * corners + 0.5 * np.random.default_rng(0).normal(size=(200, 2))
    labels = (corners.prod(axis=1) > 0).astype(int)
    model = MVSupGCN(random_state=0).fit([view], np.where(np.arange(200) < 12, labels, -1))
    assert (model.transduction_ == labels).mean() > 0.95
