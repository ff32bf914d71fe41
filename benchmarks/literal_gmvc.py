"""GMVC as one would write it from the equations: dense, in float32, on the release's schedule.

It is the tests' reference and the baseline for speed, and shares no code with the package. As in
the package, the graphs and the least squares of AGC are in float64.
"""

import math
from itertools import combinations, pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def self_expression(x, alpha=1.0, beta=0.1):
    """Eq. (6)."""
    x = x.double()
    gram, distances = x @ x.T, F.normalize(torch.cdist(x, x) ** 2, dim=1)
    return (gram - alpha / 2 * distances) @ torch.linalg.inv(
        gram + beta * torch.eye(len(x), dtype=x.dtype)
    )


def adaptive_convolution(graph, x, order, is_symmetric=False):
    """Eqs. (8) to (10), with one least-squares problem a sample."""
    graph, x = graph.double(), x.double()
    graph = graph + torch.diag(graph.sum(dim=1) == 0)
    degrees = graph.sum(dim=1, keepdim=True)
    if is_symmetric:  # the paper's S
        step = graph / (degrees * degrees.T).sqrt()
    else:  # the release's
        step = graph / degrees + torch.eye(len(x))
    powers = [x]
    for _ in range(order):
        powers.append(step @ powers[-1])
    systems = torch.stack(powers[1:], dim=2).numpy()
    fits = [t @ np.linalg.lstsq(t, row)[0] for t, row in zip(systems, x.numpy(), strict=True)]
    return torch.from_numpy(np.array(fits))


def find_global_neighbors(features, n_neighbors):
    """Eqs. (12) to (14), from each view's features."""
    means = torch.stack([h.mean(dim=1) for h in features])
    weights = (means @ means.T / math.sqrt(means.shape[1])).mean(dim=1).softmax(dim=0)
    graph = self_expression(sum(b * h for b, h in zip(weights, features, strict=True)))
    graph = (graph + graph.T).fill_diagonal_(-torch.inf)
    return torch.zeros_like(graph).scatter(1, graph.topk(n_neighbors).indices, 1).bool()


def ggc(h_m, h_n, neighbors, gamma, tau):
    """Eqs. (15) and (16), for one pair of views."""
    size = len(h_m)
    rows = F.normalize(torch.cat([h_m, h_n]), dim=1)
    logits = rows @ rows.T / tau
    near, own = neighbors.repeat(2, 2), torch.eye(size, dtype=torch.bool).repeat(2, 2)
    partner = torch.cat([logits.diagonal(size), logits.diagonal(-size)])
    positive = partner + gamma * (logits * near).sum(dim=1)
    contest = torch.cat([positive[:, None], logits.masked_fill(near | own, -torch.inf)], dim=1)
    return F.cross_entropy(contest, torch.zeros(2 * size, dtype=torch.long))


def sharpen(q):
    """Eq. (18)."""
    weights = q**2 / q.sum(dim=0)
    return weights / weights.sum(dim=1, keepdim=True)


def cgc(p_m, p_n, tau):
    """Eqs. (19) to (21), for one pair of views."""
    n_clusters = p_m.shape[1]
    columns = F.normalize(torch.cat([p_m.T, p_n.T]), dim=1)
    logits = (columns @ columns.T / tau).fill_diagonal_(-torch.inf)
    contrast = F.cross_entropy(logits, torch.arange(2 * n_clusters).roll(n_clusters))
    sizes = [p.mean(dim=0) for p in (p_m, p_n)]
    return contrast + sum(math.log(n_clusters) + (r * r.log()).sum() for r in sizes)


def perceptron(widths):
    layers = [layer for shape in pairwise(widths) for layer in (nn.Linear(*shape), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def fit_predict(views, graphs, n_clusters, settings):
    """The whole method. Give dense views, or one dense view and dense graphs."""
    if len(graphs) == 1:
        graphs = [torch.maximum(graphs[0], graphs[0].T).fill_diagonal_(1)] * 2
    if graphs:
        views = views * len(graphs)
    else:
        graphs = [self_expression(x) > 0 for x in views]
    inputs = [
        adaptive_convolution(a, x, settings.order, settings.normalization == "symmetric").float()
        for a, x in zip(graphs, views, strict=True)
    ]

    hidden = list(settings.hidden_sizes)
    encoders = nn.ModuleList(perceptron([x.shape[1], *hidden]) for x in inputs)
    decoders = nn.ModuleList(perceptron([*hidden[::-1], x.shape[1]]) for x in inputs)
    feature_head, cluster_head = nn.Linear(hidden[-1], 128), nn.Linear(hidden[-1], n_clusters)
    network = nn.ModuleList([encoders, decoders, feature_head, cluster_head])
    optimizer = torch.optim.Adam(network.parameters(), settings.lr)

    size = min(settings.batch_size, len(inputs[0]))
    for epoch in range(settings.pretrain_epochs + settings.epochs):
        for rows in torch.randperm(len(inputs[0])).split(size)[: len(inputs[0]) // size]:
            batch = [x[rows] for x in inputs]
            codes = [encoder(x) for encoder, x in zip(encoders, batch, strict=True)]
            loss = sum(F.mse_loss(d(z), x) for d, z, x in zip(decoders, codes, batch, strict=True))
            if epoch >= settings.pretrain_epochs:
                h = [F.normalize(feature_head(z), dim=1) for z in codes]
                p = [sharpen(cluster_head(z).softmax(dim=1)) for z in codes]
                neighbors = find_global_neighbors(
                    [view.detach() for view in h], settings.n_neighbors
                )
                for m, n in combinations(range(len(codes)), 2):
                    loss = loss + ggc(h[m], h[n], neighbors, settings.gamma, settings.tau)
                    loss = loss + cgc(p[m], p[n], settings.cluster_tau)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    with torch.no_grad():
        votes = [
            cluster_head(encoder(x)).softmax(dim=1)
            for encoder, x in zip(encoders, inputs, strict=True)
        ]
    return sum(votes).argmax(dim=1)
