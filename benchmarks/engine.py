"""The general engine beside a loop over ot.emd2, and beside GraphRicciCurvature."""

import time
import warnings

import networkx as nx
import numpy as np
import ot
from common import best_of, show

import ricci_gui as ricci
from ricci_gui.engine.models import split_merge
from ricci_gui.engine.support import jobs


def largest_component(graph):
    return nx.convert_node_labels_to_integers(graph.subgraph(max(nx.connected_components(graph), key=len)))


def lazy_walk(graph):
    return ricci.from_graph(largest_component(graph)).matrix, None


def non_reversible(seed):
    rng, graph = np.random.default_rng(seed), nx.connected_watts_strogatz_graph(300, 6, 0.1, seed=seed)
    joined = nx.to_numpy_array(graph)
    rates, lengths = joined * rng.random(joined.shape), np.triu(joined * (1 + rng.random(joined.shape)))
    P = (np.eye(300) + rates / rates.sum(axis=1, keepdims=True)) / 2
    return P, nx.floyd_warshall_numpy(nx.from_numpy_array(lengths + lengths.T))


def dense_euclidean(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((100, 2))
    d = np.linalg.norm(points[:, None] - points, axis=2)
    weights = np.exp(-d / 0.15) * rng.uniform(0.5, 1.5, d.shape)
    return weights / weights.sum(axis=1, keepdims=True), d


def workloads(seed):
    """Name, (P, d), the last k, and how many of the baseline's solves are sampled."""
    yield "split-merge 20", (split_merge.listed(20).matrix, None), 60, 120
    yield "split-merge 25", (split_merge.listed(25).matrix, None), 75, 30
    yield "geometric graph, 500", lazy_walk(nx.random_geometric_graph(500, 0.085, seed=seed)), 100, 300
    yield "Barabási-Albert, 1,000", lazy_walk(nx.barabasi_albert_graph(1000, 3, seed=seed)), 100, 100
    yield "non-reversible, 300", non_reversible(seed), 100, 400
    yield "torus, 256", lazy_walk(nx.grid_2d_graph(16, 16, periodic=True)), 100, 600
    yield "dense Euclidean, 100", dense_euclidean(seed), 100, 2000
    yield "karate club", lazy_walk(nx.karate_club_graph()), 100, 7800


def baseline(chain, last, samples, curve, seed):
    """Estimated seconds for dense P^k and ot.emd2 on every edge and k; checks `curve` on the way."""
    rng, edges = np.random.default_rng(seed), chain.pairs.edges()
    P, d = chain.matrix.toarray(), chain.metric.table()
    steps = np.sort(np.linspace(1, last + 1, samples, endpoint=False).astype(int))
    power, products, solves = np.eye(len(P)), 0.0, 0.0
    for k in range(1, last + 1):
        start = time.perf_counter()
        power = power @ P
        products += time.perf_counter() - start
        for x, y in edges[rng.integers(len(edges), size=np.sum(steps == k))]:
            start = time.perf_counter()
            cost = ot.emd2(power[x], power[y], d, numItermax=10**8)
            solves += time.perf_counter() - start
            assert cost / d[x, y] <= curve[k - 1] * (1 + 1e-9) + 1e-13, "a sampled edge beats the curve"
        if k in (1, 5) and len(P) <= 1000:
            x, y = chain.pairs.worst(k)
            assert np.isclose(
                ot.emd2(power[x], power[y], d, numItermax=10**8) / d[x, y], curve[k - 1], rtol=1e-9
            )
    return products + solves / samples * len(edges) * last


def whole_curves(seed):
    rows = []
    for name, (P, d), last, samples in workloads(seed):
        ours, curve = best_of(lambda: ricci.curvature(ricci.from_matrix(P, d), range(1, last + 1)))  # noqa: B023
        theirs = baseline(ricci.from_matrix(P, d), last, samples, curve.contraction, seed)
        rows.append(
            (
                name,
                last,
                f"{theirs:,.3g} s" if theirs < 1000 else f"{theirs:,.0f} s",
                f"{ours:.3g} s",
                f"{theirs / ours:,.0f}×",
            )
        )
    show("Whole curve", ("workload", "last k", "loop over `ot.emd2`", "ricci-gui", "ratio"), rows)


def all_edges(seed):
    try:
        from GraphRicciCurvature import OllivierRicci
    except ImportError:
        print("GraphRicciCurvature is not installed, so it is not compared.\n")
        return

    def peer(graph):
        OllivierRicci._get_single_node_neighbors_distributions.cache_clear()
        solver = OllivierRicci.OllivierRicci(
            graph, alpha=0.5, method="OTD", proc=jobs.WORKERS, verbose="ERROR"
        )
        return solver.compute_ricci_curvature_edges()

    rows = []
    for name, graph in (
        ("geometric graph, 500", largest_component(nx.random_geometric_graph(500, 0.085, seed=seed))),
        ("Barabási-Albert, 1,000", nx.barabasi_albert_graph(1000, 3, seed=seed)),
        ("Barabási-Albert, 5,000", nx.barabasi_albert_graph(5000, 3, seed=seed)),
    ):
        ours, found = best_of(lambda: ricci.edge_curvature(ricci.from_graph(graph)))  # noqa: B023
        with warnings.catch_warnings(action="ignore"):
            theirs, expected = best_of(lambda: peer(graph))  # noqa: B023
        error = max(abs(value - found.get(edge, found.get(edge[::-1]))) for edge, value in expected.items())
        assert error < 1e-12, "the values differ"
        rows.append((name, f"{theirs:.3g} s", f"{ours:.3g} s", f"{theirs / ours:,.0f}×"))
    show("All edges at k = 1", ("graph", "GraphRicciCurvature", "ricci-gui", "ratio"), rows)


def run(seed):
    whole_curves(seed)
    all_edges(seed)
