"""All edges at k = 1, from a networkx graph to the values, beside two peers."""

import warnings

import networkx as nx
import numpy as np
import orcut
from common import best_of, forget_kernels, largest_component, show
from GraphRicciCurvature import OllivierRicci

import ricci_gui as ricci
from ricci_gui.engine.support import jobs


def graphs(seed):
    degrees = np.minimum(8 / np.random.default_rng(seed).random(1000) ** 0.8, 345)
    yield "karate club", nx.Graph(nx.karate_club_graph().edges)
    yield "geometric, 500", nx.random_geometric_graph(500, 0.085, seed=seed)
    yield "torus, 3,600", nx.grid_2d_graph(60, 60, periodic=True)
    yield "Barabási-Albert (5,000, 3)", nx.barabasi_albert_graph(5000, 3, seed=seed)
    yield "`powerlaw_cluster_graph(1000, 16, 0.8)`", nx.powerlaw_cluster_graph(1000, 16, 0.8, seed)
    yield (
        "`planted_partition_graph(8, 100, 0.4, 0.005)`",
        nx.planted_partition_graph(8, 100, 0.4, 0.005, seed),
    )
    yield "hubs of degree to 345, 1,000 nodes", nx.expected_degree_graph(degrees, seed, selfloops=False)
    yield "communities, 2,000 nodes", nx.gaussian_random_partition_graph(2000, 60, 2, 0.3, 0.002, seed=seed)


def ours(graph):
    forget_kernels()
    return ricci.edge_curvature(ricci.from_graph(graph))


def graph_ricci_curvature(graph):
    OllivierRicci._get_single_node_neighbors_distributions.cache_clear()
    solver = OllivierRicci.OllivierRicci(graph, alpha=0.5, method="OTD", proc=jobs.WORKERS, verbose="ERROR")
    with warnings.catch_warnings(action="ignore"):
        return solver.compute_ricci_curvature_edges()


def row(name, graph):
    seconds, found = best_of(lambda: ours(graph), 15)
    fastest, values = best_of(lambda: orcut.curvature(graph, 0.5), 15)
    usual, expected = best_of(lambda: graph_ricci_curvature(graph), 2)
    kappa = {frozenset(edge): value for edge, value in found.items()}
    assert np.allclose(sorted(found.values()), np.sort(values), rtol=0, atol=1e-12)  # it has its own order
    assert all(abs(kappa[frozenset(edge)] - value) < 1e-12 for edge, value in expected.items())
    return name, f"{len(found):,}", f"{seconds:.2g} s", f"{fastest / seconds:.1f}×", f"{usual / seconds:.0f}×"


def run(seed):
    header = "graph", "edges", "ricci-gui", "against `faster-or-curvature`", "against GraphRicciCurvature"
    show("All edges at k = 1", header, (row(name, largest_component(graph)) for name, graph in graphs(seed)))
