"""Each algebraic shortcut against the dense formula that it stands for, gradients included."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from mvgraph.config.baselines import BTGFDataConfig
from mvgraph.datamodules import Batch, DataInfo
from mvgraph.estimators.baselines import mvagc, mvcgl
from mvgraph.graphs.adjacency import graph_filter, undirected, without_loops
from mvgraph.modules.baselines import (
    btgf,
    dgmvl,
    dsrl,
    dualgr,
    ecmgd,
    gegcn,
    imvgcn,
    mvgc,
    scm,
    ssgc_fusion,
)
from mvgraph.nn import links
from mvgraph.nn.clustering_losses import contrastive_loss
from mvgraph.nn.kmeans import RunningKMeans
from mvgraph.nn.sparse import SparseMatrix
from tests.samples import blobs, class_graph

CPU = torch.device("cpu")
VIEWS, LABELS = blobs([14, 13, 13])
GRAPH = without_loops(undirected(class_graph(LABELS)).sign())


def build_module(module_class, **parameters):
    module = module_class(**parameters)
    module.info = DataInfo(40, 3, [6], batch_size=40, seed=0, n_graphs=1, n_edges=GRAPH.nnz)
    module.build_network(module.info)
    return module.eval()


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield


def random(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


def assert_same(fast, literal, inputs, **tolerance):
    weights = torch.randn_like(literal)
    assert_close(fast, literal, **tolerance)
    gradients = [
        torch.autograd.grad(y, inputs, weights, retain_graph=True) for y in (fast, literal)
    ]
    assert_close(*gradients, **tolerance)


@pytest.mark.parametrize("scale", [1, 30])
def test_the_link_loss_is_weighted_cross_entropy_on_all_pairs(scale, monkeypatch):
    monkeypatch.setattr(links, "TILE_ENTRIES", 1)
    left, right = random(40, 3), random(40, 3)
    literal = F.binary_cross_entropy_with_logits(
        scale * left @ right.T,
        torch.from_numpy(GRAPH.toarray() + np.eye(40)),
        pos_weight=torch.tensor((40**2 - GRAPH.sum()) / GRAPH.sum()),
    )
    assert_same(links.LinkLoss.balanced(GRAPH, CPU)(scale * left, right), literal, [left, right])


def test_dualgrs_decoder_loss_takes_soft_targets():
    decoder, codes = dualgr.Perceptron(3, 4, 7).double(), random(40, 3)
    targets = torch.rand(40, 7).double() * (torch.rand(40, 7) < 0.3)
    literal = F.binary_cross_entropy(decoder.last(decoder.first(codes).tanh()).sigmoid(), targets)
    fast = decoder.compute_error(codes, links.LinkLoss(sp.csr_array(targets.numpy()), CPU))
    assert_same(fast, literal, [codes, *decoder.parameters()])


def test_the_contrastive_loss_is_nt_xent():
    features = F.normalize(random(2, 5, 3), dim=2)
    rows = features.flatten(0, 1)
    logits = (rows @ rows.T / 0.5).fill_diagonal_(-torch.inf)
    literal = F.cross_entropy(logits, torch.arange(10).roll(5))
    assert_same(contrastive_loss(features, 0.5), literal, [features])


@pytest.mark.parametrize("n_rows", [2, 20])
def test_ssgc_diffuses_the_labelled_rows_alone(n_rows):
    matrix, view = graph_filter(GRAPH, 1), VIEWS[1].astype(np.float32)
    powers = [np.linalg.matrix_power(matrix.toarray(), power) for power in range(1, 17)]
    literal = (0.05 * view + 0.95 * np.mean(powers, axis=0) @ view)[:n_rows]
    graph = SparseMatrix(matrix, CPU, torch.float32)
    fast = ssgc_fusion.Diffusion(graph, 0.05, 16).diffuse_rows(view, np.arange(n_rows))
    np.testing.assert_allclose(fast, literal, atol=1e-5)


def test_imvgcn_forms_neither_its_weights_nor_its_copies():
    weight, features, codes = random(8, 3), random(40, 8), random(40, 3)
    root = torch.linalg.cholesky(weight.T @ weight + 1e-4 * torch.eye(3))
    literal, factored = weight @ root.inverse().T, imvgcn.OrthogonalWeight(weight)
    assert_same(factored.multiply_rows(features), features @ literal, [weight])
    basis = factored.multiply_columns(torch.eye(3).double())
    fast = imvgcn.compute_reconstruction_error(
        features, features.square().sum().item(), codes, basis
    )
    assert_same(fast, (features - codes @ literal.T).square().sum(), [weight, codes])


@pytest.mark.parametrize("n_samples", [5, 400])
def test_ecmgds_attention_is_the_sigmoid_of_all_pairs(n_samples):
    inputs = queries, keys, values = [random(n_samples, 4) for _ in range(3)]
    weights = ((queries / queries.norm()) @ (keys / keys.norm()).T).sigmoid()
    literal = weights / weights.sum(dim=1) @ values
    assert_same(ecmgd.sample_attention(*inputs), literal, inputs, atol=1e-7, rtol=1e-6)


def test_gegcn_on_edges_is_gegcn_on_dense_matrices():
    module = build_module(gegcn.GEGCNModule, embedding_size=4)
    edges = gegcn.EdgeInputs(VIEWS[0], [GRAPH], CPU, torch.float32)
    rows, columns = map(torch.from_numpy, np.array(GRAPH.sorted_indices().nonzero(), dtype=int))
    codes, generator = torch.rand(40, 4, requires_grad=True), module.generator

    hidden = generator.first(((codes[rows] + codes[columns]) / 2).repeat(1, 2))
    hidden = F.batch_norm(hidden, None, None, generator.scale, generator.shift, training=True)
    entries = generator.last(hidden.relu())[:, 0].sigmoid()
    graph, low = (
        torch.zeros(40, 40).index_put((rows, columns), entries),
        module.threshold.sigmoid() / 2,
    )
    kept = 10 * ((low + 0.1) * (graph - low).relu() - low * (graph - low - 0.1).relu()) + torch.eye(
        40
    )
    scale = kept.detach().sum(dim=1).rsqrt()
    spread = scale[:, None] * kept * scale
    logits = spread @ (spread @ codes @ module.first).relu() @ module.last
    scores = (graph @ torch.zeros(40, 40).index_put((columns, rows), module.evaluator)).diagonal()

    fast = module.generate_edges(edges, codes).sigmoid()
    inputs = [codes, generator.first.weight, module.first, module.threshold]
    assert_same(module.classify_nodes(edges, codes, fast), logits, inputs, atol=1e-4, rtol=1e-4)
    assert_close(module.evaluate_edges(edges, fast), scores)


def test_dsrl_on_distinct_weights_is_dsrl_on_the_dense_graph():
    graph = GRAPH * np.add.outer(LABELS + 1, LABELS + 1) / 3
    targets = np.eye(3)[LABELS] * (np.arange(40) < 12)[:, None]
    module = build_module(dsrl.DSRLModule, n_layers=2)
    edges = dsrl.EdgeWeights(sp.csr_array(graph), targets, CPU, torch.float32)
    module.knots.data, module.slopes.data = torch.tensor([0.3, 1.1]), torch.tensor([1.2, 0.7])
    module.step.data = torch.tensor(1.5)

    def shrunk(x):
        return np.select([x > 1.1, x > 0.3], [0.7 * (x - 1.1) + 1.2 * 0.8, 1.2 * (x - 0.3)])

    full = np.where(targets @ targets.T, 1 - np.eye(40), graph.toarray())
    literal = shrunk(full)
    for _ in range(2):
        literal = shrunk(literal - (literal - full) / 1.5)
    loss = module.compute_losses(Batch(edges, None, None))["reconstruction"].item()
    assert loss == pytest.approx(np.square(literal - full).sum() / 2, rel=1e-5)
    scores = np.linalg.solve(np.diag(1 + literal.sum(axis=1)) - literal, targets)
    probabilities = module.infer(edges).probabilities
    np.testing.assert_allclose(probabilities, scores / scores.sum(axis=1)[:, None], atol=1e-5)


def test_mvcgls_penalty_is_the_least_that_a_linear_map_can_cost():
    view, soft, method = VIEWS[0], np.eye(3)[LABELS], mvcgl.MVCGL(alpha=0.5, mu=2)
    centred, targets = view - view.mean(axis=0), soft - soft.mean(axis=0)
    best = np.linalg.solve(centred.T @ centred + np.eye(5) / 0.5, centred.T @ targets)
    literal = 2 * (np.square(best).sum() + 0.5 * np.square(centred @ best - targets).sum())
    penalty = method.compute_regression_penalty(np.square(view[:, None] - view).sum(axis=2))
    assert np.trace(soft.T @ penalty @ soft) == pytest.approx(literal)


def test_mvagcs_quadratic_forms_give_the_literal_iteration():
    views, anchors = [VIEWS[0], VIEWS[1][:, :5]], np.arange(6)
    rows, shares = [GRAPH[anchors].toarray(), np.eye(6, 40)], np.ones(2)
    for _ in range(3):
        parts = [(w, v, v[anchors], r) for w, v, r in zip(shares, views, rows, strict=True)]
        literal = np.linalg.solve(
            sum(w * (p @ p.T + 5 * np.eye(6)) for w, _, p, _ in parts),
            sum(w * (p @ v.T + 5 * r) for w, v, p, r in parts),
        )
        shares = [
            (np.square(v.T - p.T @ literal).sum() + 5 * np.square(literal - r).sum()) ** -0.5
            for _, v, p, r in parts
        ]
    fast = mvagc.MvAGC(iterations=3).solve_anchor_weights(views, rows, anchors)
    np.testing.assert_allclose(fast, literal, atol=1e-9)


@pytest.mark.parametrize("width", [3, 12])
def test_btgfs_filter_on_either_side(width):
    powers = list(torch.randn(5, 8, width))
    gram = powers[4] @ powers[4].T
    literal = (gram + 10 * torch.eye(8)).inverse() @ (gram @ powers[0] + 10 * powers[2])
    np.testing.assert_allclose(
        btgf.apply_learned_filter(powers, BTGFDataConfig()), literal, atol=1e-5
    )


def test_btgfs_cosines_need_no_copies():
    view = torch.randn(40, 6)
    module = build_module(btgf.BTGFModule)
    literal = F.cosine_similarity(view, module.decoder(module.encoder(view)))
    assert_same(module.encode(view, view.norm(dim=1))[1], literal, [*module.parameters()])


def test_running_kmeans_follows_points_that_move():
    points, clustering = torch.from_numpy(VIEWS[0]).float(), RunningKMeans(3, 5, seed=0)
    first, second = clustering(points, epoch=0), clustering(points + 0.5, epoch=1)
    assert torch.equal(first, second)
    assert_close(clustering.centers[0], points[first == 0].mean(dim=0) + 0.5)


def test_scm_masks_some_views_of_a_quarter_of_the_rows():
    n_kept = scm.mask_views([torch.ones(400, 1)] * 3, 0.25).sum(dim=1)
    assert (n_kept < 3).sum() == 100
    assert n_kept.min() == 1


def test_dgmvls_divergence_matches_its_definition():
    sets = random(3, 5, 2)
    distances = (sets[:, :, None, None] - sets).square().sum(dim=4)
    variance = 0.15 * distances.detach().amax(dim=(2, 3)).median()
    g = (-distances / (2 * variance)).exp().mean(dim=3)
    within = sum((g[t, :, t] ** 2).mean().log() for t in range(3)) / 3
    between = sum(g[t][:, [k for k in range(3) if k != t]].prod(dim=1).mean() for t in range(3)) / 3
    assert_same(dgmvl.compute_divergence(sets), within - between.log(), [sets])


def test_mvgcs_euler_transform_keeps_distances_and_sparsity():
    attributes = np.where(abs(VIEWS[0]) > 2, VIEWS[0], 0)
    literal = np.exp(1.1j * np.pi * attributes / abs(attributes).max()) / 2**0.5
    sparse = mvgc.apply_euler_transform(sp.csr_array(attributes))
    assert sparse.nnz == 2 * np.count_nonzero(attributes)
    for rows in (sparse.toarray(), mvgc.apply_euler_transform(attributes)):
        distances = np.linalg.norm(rows - rows[0], axis=1)
        np.testing.assert_allclose(
            distances, np.linalg.norm(literal - literal[0], axis=1), atol=1e-5
        )
