"""The walk on a seeded random graph."""

import math

import numpy as np

from ricci_gui.engine.chains.chain import Notice, Provenance
from ricci_gui.engine.chains.graph_walk import IDLENESS, graph_walk
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import WALKS, Model, size
from ricci_gui.engine.support.parameters import Choice, Number


def _make(kind: str, N: int, degree: int, seed: int, idleness: float) -> ListedChain:
    import networkx as nx

    graph = {
        "geometric": lambda: nx.random_geometric_graph(
            N, math.sqrt(1.25 * degree / (math.pi * N)), seed=seed
        ),
        "erdos-renyi": lambda: nx.fast_gnp_random_graph(N, degree / (N - 1), seed),
        "preferential": lambda: nx.barabasi_albert_graph(N, degree // 2, seed),
        "small world": lambda: nx.watts_strogatz_graph(N, degree, 0.1, seed),
        "regular": lambda: nx.random_regular_graph(degree, N + N * degree % 2, seed),
    }[kind]()
    nodes = sorted(max(nx.connected_components(graph), key=len))
    edges = np.searchsorted(nodes, list(graph.subgraph(nodes).edges))
    coordinates = np.array([graph.nodes[node]["pos"] for node in nodes]) if kind == "geometric" else None
    chain = graph_walk(len(nodes), edges, idleness, labels=nodes, coordinates=coordinates)
    if len(nodes) < len(graph):
        notice = Notice(f"The largest component was kept: {len(nodes)} of {len(graph)} vertices.")
        chain.provenance = Provenance((notice,))
    return chain


MODEL = Model(
    "random_graph",
    "Random graph",
    WALKS,
    "The lazy walk on the largest component of a random graph.",
    "Edges between communities keep their negative curvature longest.",
    (
        Choice(
            "kind",
            "kind",
            "The law of the graph.",
            "geometric",
            ("geometric", "erdos-renyi", "preferential", "small world", "regular"),
        ),
        size(40, 16, 2_000, "The number of vertices."),
        Number("degree", "degree", "The mean degree, roughly.", 6, 3, 12, whole=True),
        Number("graph_seed", "seed", "The seed of the graph.", 1, 0, 10**9, whole=True, slider=(0, 100)),
        IDLENESS,
    ),
    lambda graph_seed, **others: _make(seed=graph_seed, **others),
    rank=9,
)
