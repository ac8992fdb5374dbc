"""The general engine beside a loop over ot.emd2; symmetric chains; and whole reports."""

import time

import networkx as nx
import numpy as np
import ot
from common import best_of, forget_kernels, largest_component, show, timed
from scipy import sparse

import ricci_gui as ricci
from ricci_gui.engine.models import split_merge
from ricci_gui.engine.symmetry.orbits import find_symmetry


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
    yield "star transpositions, 720", (ricci.model("star_shuffle", N=6).matrix, None), 50, 100
    yield "Potts, 729", (ricci.model("potts", N=6).matrix, None), 50, 100
    yield "exclusion on a ring, 924", (ricci.model("exclusion", N=12).matrix, None), 50, 100
    yield "Barabási-Albert (1,500, 9)", lazy_walk(nx.barabasi_albert_graph(1500, 9, seed=seed)), 50, 25


def fresh(P, d=None):
    """A chain that shares no work with an earlier one."""
    forget_kernels()
    return ricci.from_matrix(P, d)


def symmetry_share(P, d, seconds):
    """Of the time for the curve, how much went into looking for symmetry."""
    chain = fresh(P, d)
    graph = chain.metric.graph()
    looking, found = best_of(lambda: find_symmetry(chain.kernel.powers.rows, graph))
    return f"{looking / seconds:.1%}" + ("" if found else ", none found")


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
        ours, curve = best_of(lambda: ricci.curvature(fresh(P, d), range(1, last + 1)))  # noqa: B023
        theirs = baseline(ricci.from_matrix(P, d), last, samples, curve.contraction, seed)
        rows.append(
            (
                name,
                last,
                f"{theirs:,.3g} s" if theirs < 1000 else f"{theirs:,.0f} s",
                f"{ours:.3g} s",
                f"{theirs / ours:,.0f}×",
                symmetry_share(P, d, ours),
            )
        )
    show(
        "Whole curve",
        ("workload", "last k", "loop over `ot.emd2`", "ricci-gui", "ratio", "seeking symmetry"),
        rows,
    )


def large_symmetric():
    for name, size in (("bernoulli_laplace", 18), ("potts", 10), ("star_shuffle", 9)):
        P = ricci.model(name, N=size).matrix
        seconds, curve = best_of(lambda P=P: ricci.curvature(fresh(P), range(1, 51)), 3)
        assert curve.exact.all()
        report = timed(lambda P=P: ricci.report(fresh(P)))[0]
        found = curve.method.partition("; ")[2]
        yield f"`{name}`, N = {size}", f"{P.shape[0]:,}", found, f"{seconds:.2g} s", f"{report:.2g} s"


def reports(seed):
    drifting = sparse.diags_array([[0.3] * 1999, [0.8, *[0.5] * 1998, 0.7], [0.2] * 1999], offsets=[-1, 0, 1])
    for name, P in (
        (
            "`powerlaw_cluster_graph(3000, 4, 0.3)`",
            lazy_walk(nx.powerlaw_cluster_graph(3000, 4, 0.3, seed))[0],
        ),
        ("the lazy walk on a path of 2,000", lazy_walk(nx.path_graph(2000))[0]),
        ("a birth-death chain of 2,000, with a drift", drifting),
    ):
        start = time.process_time()
        seconds, report = timed(lambda P=P: ricci.report(fresh(P)))
        bounds = sum(row["bound"] is not None for row in report["bounds"])
        yield (
            name,
            f"{seconds:.2g} s",
            f"{time.process_time() - start:.2g} s",
            f"{bounds} of {len(report['bounds'])}",
        )


def run(seed):
    ricci.report(ricci.model("birth_death"))  # loads the compiled loops
    whole_curves(seed)
    header = "rule", "states", "found", "curve to k = 50", "full report"
    show("Large symmetric chains, from the bare matrix", header, large_symmetric())
    show("A full report of a user's chain", ("chain", "time", "CPU time", "bounds given"), reports(seed))
