import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from mvgraph.nn.graph_layers import BACKBONES
from mvgraph.nn.layers import dropout, unit_rows
from mvgraph.nn.sparse import SparseMatrix


def dense_gat(layer, graph, x):
    messages = x @ layer.weight
    as_receiver, as_sender = (messages @ layer.attention).T
    scores = F.leaky_relu(as_receiver[:, None] + as_sender, 0.2) + graph.log()
    return scores.softmax(dim=1) @ messages


DENSE_FORMS = {
    "gcn": lambda layer, graph, x: graph @ x @ layer.weight,
    "sage": lambda layer, graph, x: (
        x @ layer.own_weight + F.normalize(graph, p=1) @ x @ layer.weight
    ),
    "gat": dense_gat,
}


@pytest.mark.parametrize("backbone", BACKBONES)
def test_sparse_layers_match_their_dense_forms(backbone):
    rng = np.random.default_rng(0)
    graph = rng.random((9, 9)) * (rng.random((9, 9)) < 0.3) + np.eye(9)
    x = rng.random((9, 6)) * (rng.random((9, 6)) < 0.5)
    layer = BACKBONES[backbone](6, 3).double()
    operands = [
        SparseMatrix(sp.csr_array(m), torch.device("cpu"), torch.float64) for m in (graph, x)
    ]
    outputs = layer(*operands), DENSE_FORMS[backbone](layer, torch.tensor(graph), torch.tensor(x))
    assert_close(*outputs)
    assert_close(
        *(torch.autograd.grad(y.square().sum(), list(layer.parameters())) for y in outputs)
    )


def test_dropout_drops_its_share_at_every_byte_position_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(20_001, 8), 0.3)
    assert_close((dropped == 0).float().mean(dim=0), torch.full((8,), 0.3), atol=0.015, rtol=0)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_a_zero_row_stays_zero_and_gets_no_gradient():
    values = torch.tensor([[0.0, 0.0], [3.0, 4.0]], requires_grad=True)
    unit = unit_rows(values)
    assert_close(unit, torch.tensor([[0, 0], [0.6, 0.8]]))
    assert not torch.autograd.grad(unit.sum(), values)[0][0].any()
