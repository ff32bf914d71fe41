"""MV-SupGCN as one would write it from the paper's equations: vectorised, with dense matrices.

It is the tests' reference and the baseline for speed, and shares no code with the package. It is
the published method: `variant=paper`, read as in docs/models.md where the paper is silent.
"""

from itertools import pairwise, permutations

import torch
import torch.nn.functional as F
from torch import nn


def squared_distances(x, sparse=False):
    """Infinite for a sample and itself and, with `sparse`, for samples that share no feature."""
    products = x @ x.T
    lengths = products.diagonal()
    distances = (lengths[:, None] + lengths - 2 * products).clamp(min=0)
    if sparse:
        distances = distances.masked_fill(products == 0, torch.inf)
    return distances.fill_diagonal_(torch.inf)


def knn_graph(distances, k):
    """Eq. (4)."""
    nearest, indices = distances.topk(k, largest=False)
    graph = torch.zeros_like(distances).scatter(1, indices, nearest.isfinite().to(nearest.dtype))
    return torch.maximum(graph, graph.T)


def graph_filter(graph, beta):
    """Eqs. (5) and (6)."""
    identity = torch.eye(len(graph), dtype=graph.dtype)
    scale = (graph + identity).sum(dim=1) ** -0.5
    return (1 - beta) * identity + beta * scale[:, None] * (graph + identity) * scale


def semi_supervised_graph(distances, targets, k, eta):
    """Eq. (7), in one pass. `targets` is Y: one-hot, with zeros for unlabelled samples."""
    linked = distances.isfinite()
    nearest, indices = distances.clamp(max=distances[linked].max()).topk(k + 1, largest=False)
    gaps = nearest[:, -1:] - nearest[:, :-1]
    weights = gaps / gaps.sum(dim=1, keepdim=True).clamp(min=1e-12)
    graph = torch.zeros_like(distances).scatter(1, indices[:, :-1], weights)
    graph = (graph + graph.T) / 2

    laplacian = torch.diag(graph.sum(dim=1)) - graph
    # The ridge keeps a component with no label solvable.
    system = laplacian + torch.diag(targets.sum(dim=1) + 10 * torch.finfo(graph.dtype).eps)
    soft = torch.linalg.solve(system, targets)

    values = -(distances + eta * torch.cdist(soft, soft) ** 2) / gaps.sum(dim=1).mean()
    descending = values.sort(dim=1, descending=True).values
    thresholds = (descending.cumsum(dim=1) - 1) / torch.arange(1, len(values) + 1)
    graph = torch.where(linked, values - thresholds.amax(dim=1, keepdim=True), 0).clamp(min=0)
    return (graph + graph.T) / 2


def contrastive(a, b, positives, tau):
    """The form that Eqs. (15), (19) and (21) share: a loss for each anchor that has a positive."""
    logits = a @ b.T / tau
    itself = torch.eye(len(a), dtype=torch.bool)
    log_ratio = logits - logits.masked_fill(itself, -torch.inf).logsumexp(dim=1, keepdim=True)
    counts = positives.sum(dim=1)
    return (-(log_ratio * positives).sum(dim=1) / counts.clamp(min=1))[counts > 0]


def reduce(losses, reduction):
    return losses.sum() / (1 if reduction == "sum" else max(len(losses), 1))


def supcon(embeddings, labels, tau, reduction="mean"):
    """Eqs. (15) and (19)."""
    if len(labels) < 2:
        return torch.zeros(())
    positives = (labels[:, None] == labels).fill_diagonal_(False)
    return reduce(torch.cat([contrastive(z, z, positives, tau) for z in embeddings]), reduction)


def selfcon(embeddings, pseudo_labels, tau, reduction="mean"):
    """Eq. (21). A pseudo-label of -1 is none."""
    positives = (pseudo_labels[:, None] == pseudo_labels) & (pseudo_labels >= 0)
    positives.fill_diagonal_(True)
    pairs = list(permutations(embeddings, 2))
    losses = [reduce(contrastive(a, b, positives, tau), reduction) for a, b in pairs]
    return sum(losses) / max(len(pairs), 1)


class Network(nn.Module):
    """Eqs. (10) to (13). The kNN branches come first, then the semi-supervised ones."""

    def __init__(self, widths, dropout, has_bias=False):
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.weights = nn.ModuleList(
            nn.ParameterList(
                nn.init.xavier_uniform_(torch.empty(shape)) for shape in pairwise(sizes)
            )
            for sizes in widths
        )
        biases = [torch.zeros(sizes[1]) for sizes in widths]
        self.biases = nn.ParameterList(biases) if has_bias else biases

    def forward(self, features, graphs, fused):
        votes, embeddings = [], []
        for (w0, w1, w2), bias, x, graph in zip(
            self.weights, self.biases, features, graphs, strict=True
        ):
            hidden = torch.tanh(graph @ (x @ w0) + bias)
            embedding = torch.tanh(graph @ (self.dropout(hidden) @ w1))
            votes.append((fused @ (self.dropout(embedding) @ w2)).softmax(dim=1))
            embeddings.append(F.normalize(embedding, dim=1))
        return sum(votes) / len(votes), embeddings


def select_pseudo_labels(previous, unlabelled, ratio):
    """U_pred and Y_pred of Eq. (17): the top N unlabelled samples, and their probabilities."""
    order = previous[unlabelled].amax(dim=1).argsort(descending=True)
    top = unlabelled[order[: round(ratio * len(order))]]
    return top, previous[top]


def total_loss(z, embeddings, labels, previous, settings, select=select_pseudo_labels):
    """Eq. (22). `labels` has -1 for unlabelled, and `previous` is the last epoch's Z, or None."""
    labelled, unlabelled = labels >= 0, (labels < 0).nonzero()[:, 0]
    options = settings.tau, settings.loss_reduction
    loss = F.nll_loss(z[labelled].log(), labels[labelled], reduction=settings.loss_reduction)
    loss = loss + supcon([h[labelled] for h in embeddings], labels[labelled], *options)

    pseudo_labels = torch.full_like(labels, -1)
    if previous is not None:
        top, targets = select(previous, unlabelled, settings.pseudo_ratio)
        pseudo_labels[top] = targets.argmax(dim=1)
        errors = -(targets * z[top].log()).sum(dim=1)
        loss = loss + settings.lambda1 * reduce(errors, settings.loss_reduction)
        pseudo = supcon([h[top] for h in embeddings], pseudo_labels[top], *options)
        loss = loss + settings.lambda2 * pseudo
    semi = [h[unlabelled] for h in embeddings[len(embeddings) // 2 :]]
    return loss + selfcon(semi, pseudo_labels[unlabelled], *options)


def build_graphs(views, labels, settings):
    """The 2V graphs of Eq. (8): the filtered kNN graphs, then each S as it is."""
    targets = F.one_hot(labels + 1)[:, 1:].to(views[0].dtype)
    distances = [squared_distances(x) for x in views]
    graphs = [graph_filter(knn_graph(d, settings.k), settings.beta) for d in distances]
    return graphs + [semi_supervised_graph(d, targets, settings.k, settings.eta) for d in distances]


def first_width(x, settings):
    if settings.reduction:
        return int(x.shape[1] / settings.reduction)
    return min(max(x.shape[1] // 4, 64), 128)


def fit_predict(views, labels, settings):
    """Algorithm 1, on scaled dense views."""
    graphs = build_graphs(views, labels, settings)
    fused = sum(graphs) / len(graphs)
    first, second = settings.hidden_sizes
    widths = [
        [x.shape[1], first or first_width(x, settings), second, int(labels.max()) + 1]
        for x in views * 2
    ]
    network = Network(widths, settings.dropout)
    optimizer = torch.optim.Adam(
        network.parameters(), settings.lr, weight_decay=settings.weight_decay
    )
    previous = None
    for _ in range(settings.epochs):
        z, embeddings = network(views * 2, graphs, fused)
        optimizer.zero_grad()
        total_loss(z, embeddings, labels, previous, settings).backward()
        optimizer.step()
        previous = z.detach()
    with torch.no_grad():
        return network.eval()(views * 2, graphs, fused)[0].argmax(dim=1)
