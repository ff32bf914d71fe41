from itertools import combinations

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from benchmarks import literal_gmvc, literal_mvsupgcn
from mvgraph.graphs.self_expression import find_global_neighbors
from mvgraph.nn import partition
from mvgraph.nn.classification_losses import self_contrastive_loss, supervised_contrastive_loss
from mvgraph.nn.clustering_losses import (
    cluster_guided_loss,
    graph_guided_loss,
    sharpen_assignments,
    view_attention,
)
from mvgraph.nn.layers import unit_rows


def random(*shape, seed=0, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, generator=torch.Generator().manual_seed(seed))


def assert_same_loss(fast, reference, values):
    """Both take the same raw values, and must agree in value and in gradient."""
    values = values.requires_grad_()
    losses = fast(values), reference(values)
    assert_close(*losses)
    assert_close(*(torch.autograd.grad(loss, values)[0] for loss in losses))


@pytest.fixture(autouse=True, scope="module")
def small_tiles():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(partition, "TILE_ROWS", 4)
        patch.setattr(partition, "ONE_TILE_ROWS", 6)
        yield


taus = st.sampled_from([0.005, 0.03, 0.5, 2])


@given(st.lists(st.integers(0, 3), min_size=2, max_size=14), st.integers(1, 3), taus)
def test_supcon_matches_equation_15(labels, n_branches, tau):
    labels = torch.tensor(labels)
    assert_same_loss(
        lambda z: supervised_contrastive_loss(unit_rows(z), labels, tau),
        lambda z: literal_mvsupgcn.supcon(F.normalize(z, dim=2), labels, tau),
        random(n_branches, len(labels), 4),
    )


@given(st.lists(st.integers(-1, 3), min_size=2, max_size=14), st.integers(2, 4), taus)
def test_selfcon_matches_equation_21(pseudo_labels, n_views, tau):
    labels = torch.tensor(pseudo_labels)
    assert_same_loss(
        lambda z: self_contrastive_loss(unit_rows(z), labels, tau),
        lambda z: literal_mvsupgcn.selfcon(F.normalize(z, dim=2), labels, tau),
        random(n_views, len(labels), 4),
    )


def test_an_anchor_with_no_positive_is_left_out_of_the_mean():
    z = F.normalize(random(5, 4), dim=1)
    scores = (z @ z.T / 0.5).exp().fill_diagonal_(0)
    terms = [-(scores[i, p] / scores[i].sum()).log() for i, p in [(0, 1), (1, 0), (3, 4), (4, 3)]]
    loss = supervised_contrastive_loss(z[None], torch.tensor([0, 0, 1, 2, 2]), 0.5)
    assert_close(loss, sum(terms) / 4)


def test_with_nothing_to_contrast_a_loss_is_a_differentiable_zero():
    z = random(1, 5, 4).requires_grad_()
    for loss in (supervised_contrastive_loss, self_contrastive_loss):
        value = loss(unit_rows(z), torch.arange(5), 0.5)
        assert value == 0
        assert not torch.autograd.grad(value, z)[0].any()


@pytest.mark.parametrize("tau", [0.005, 0.025])
def test_a_tiny_temperature_does_not_overflow_float32(tau):
    z, none = random(1, 8, 4).repeat(2, 1, 1), torch.full((8,), -1)
    single = z.float().requires_grad_()
    loss = self_contrastive_loss(unit_rows(single), none, tau)
    assert_close(
        loss,
        literal_mvsupgcn.selfcon(F.normalize(z, dim=2), none, tau).float(),
        rtol=1e-5,
        atol=1e-4,
    )
    assert torch.autograd.grad(loss, single)[0].isfinite().all()


def test_bfloat16_products_stay_close():
    z, labels = random(2, 40, 16, dtype=torch.float32).requires_grad_(), torch.arange(40) % 3
    for loss in (supervised_contrastive_loss, self_contrastive_loss):
        exact, rough = (loss(unit_rows(z), labels, 0.5, dtype) for dtype in (None, torch.bfloat16))
        assert_close(rough, exact, rtol=1e-2, atol=0)
        gradients = [torch.autograd.grad(value, z)[0] for value in (exact, rough)]
        assert 0 < (gradients[0] - gradients[1]).norm() < 0.03 * gradients[0].norm()


@given(st.integers(2, 4), st.integers(0, 7), st.sampled_from([0, 0.01, 10]))
def test_ggc_matches_equations_12_to_17(n_views, n_neighbors, gamma):
    values = random(n_views, 12, 5)
    features = F.normalize(values, dim=2)
    fused = torch.einsum("v,vnd->nd", view_attention(features), features)
    neighbors = find_global_neighbors(fused, n_neighbors)
    assert torch.equal(neighbors, literal_gmvc.find_global_neighbors(features, n_neighbors))
    assert_same_loss(
        lambda z: graph_guided_loss(unit_rows(z), neighbors, gamma, 0.5),
        lambda z: sum(literal_gmvc.ggc(m, n, neighbors, gamma, 0.5) for m, n in combinations(z, 2)),
        values,
    )


def test_ggc_is_zero_where_every_sample_is_a_neighbour():
    z = random(2, 3, 4).requires_grad_()
    loss = graph_guided_loss(unit_rows(z), find_global_neighbors(z[0].detach(), 9), 0.1, 0.5)
    assert loss == 0
    assert not torch.autograd.grad(loss, z)[0].any()


@given(st.integers(2, 4), st.integers(2, 6))
def test_cgc_matches_equations_18_to_21(n_views, n_clusters):
    def reference(logits):
        p = [literal_gmvc.sharpen(view.softmax(dim=1)) for view in logits]
        return sum(literal_gmvc.cgc(m, n, 1.0) for m, n in combinations(p, 2))

    equal = torch.full((n_clusters,), 1 / n_clusters, dtype=torch.float64)
    assert_same_loss(
        lambda logits: cluster_guided_loss(sharpen_assignments(logits.softmax(dim=2)), equal, 1.0),
        reference,
        random(n_views, 10, n_clusters),
    )
