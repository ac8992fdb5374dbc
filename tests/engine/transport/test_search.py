"""The general engine against brute force."""

import brute
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ricci_gui as ricci
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.envelope import Envelope
from ricci_gui.engine.curves.stepping import sample
from ricci_gui.engine.markov import metric
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import SolverError
from ricci_gui.engine.transport import near_pairs, pruning, routes, search, sweeping, sweeps
from ricci_gui.engine.transport.plan import optimal_plan


@given(st.integers(0, 10**6))
def test_curve_equals_brute_force(seed):
    P, d, _ = brute.random_chain(seed)
    k = [0, 1, 2, 3, 5, 9]
    curve = ricci.curvature(ricci.from_matrix(P, d), k)
    assert curve.exact.all()
    assert curve.contraction == pytest.approx([brute.contraction(P, d, i) for i in k], rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("threaded", [False, True])
@pytest.mark.parametrize(
    "graph",
    [nx.karate_club_graph(), nx.grid_2d_graph(5, 5, periodic=True), nx.barabasi_albert_graph(40, 2, 3)],
    ids=["karate", "torus", "preferential"],
)
def test_graphs_equal_brute_force(graph, threaded, monkeypatch):
    if threaded:
        monkeypatch.setattr(search, "THREADED_STEP", 0.0)
    chain = ricci.from_graph(graph)
    P, d = brute.dense(chain)
    edges = chain.pairs.edges().tolist()
    expected = [brute.contraction(P, d, k, edges) for k in range(1, 13)]
    assert ricci.curvature(chain, range(1, 13)).contraction == pytest.approx(expected, rel=1e-10)
    for k in (1, 4):
        found = list(ricci.edge_curvature(chain, k).values())
        assert found == pytest.approx([1 - brute.contraction(P, d, k, [e]) for e in edges], abs=1e-11)


@pytest.mark.parametrize("steps", [lambda k: [k], lambda k: range(1, k + 1)], ids=["jump", "step"])
@pytest.mark.parametrize("seed", range(4))
def test_relative_accuracy_far_below_rounding(seed, steps):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 9, (6, 6)) * (rng.random((6, 6)) < 0.6) + np.roll(np.eye(6, dtype=int), 1, 1)
    counts += 3 * np.eye(6, dtype=int)
    points = rng.random((6, 2))
    d = np.linalg.norm(points[:, None] - points, axis=2)
    expected = brute.exact_contraction(counts, d, 300)
    assert expected < 1e-30
    found = ricci.curvature(ricci.from_matrix(counts, d), steps(300)).contraction[-1]
    assert found == pytest.approx(expected, rel=1e-9, abs=0)


def test_relative_accuracy_under_a_drift():
    counts = np.diag([8] * 11, 1) + np.diag([1] * 11, -1) + np.eye(12, dtype=int)
    d = np.abs(np.subtract.outer(np.arange(12.0), np.arange(12.0)))
    found = ricci.curvature(ricci.from_matrix(counts), [250]).contraction[0]
    assert found == pytest.approx(brute.exact_contraction(counts, d, 250), rel=1e-9, abs=0)


def test_a_huge_k_is_reached_by_squaring():
    chain = ricci.from_matrix([[1 - 1e-9, 1e-9], [1e-9, 1 - 1e-9]])
    found = ricci.curvature(chain, [10**9, 10**15]).contraction
    assert found == pytest.approx([np.exp(-2), 0], rel=1e-6)


def test_the_streamed_bracket_holds_the_truth_and_closes():
    chain, seen = ricci.from_graph(nx.barabasi_albert_graph(150, 2, 1)), []

    def watch():
        seen.append(chain.curve(0))

    class Eager(jobs.Job):
        next_offer = property(lambda self: 0.0, lambda self, value: None)

    with jobs.running(Eager(on_provisional=watch)):
        truth = chain.curve(0)
    assert len(seen) > 2 and not seen[0].exact.all() and truth.exact.all()
    assert seen[0].exact.sum() < seen[-1].exact.sum()
    for bracket in seen:
        count = min(len(bracket.k), len(truth.k))
        assert (bracket.low[:count] <= truth.high[:count] * (1 + 1e-9)).all()
        assert (bracket.high[:count] >= truth.high[:count] * (1 - 1e-9)).all()


@pytest.mark.parametrize("limit", ["states", "pairs"])
@pytest.mark.parametrize("weights", ["ignore", "length"])
def test_past_the_limits_a_bracket_holds_the_truth(limit, weights, monkeypatch):
    graph, k = nx.karate_club_graph(), [1, 2, 5, 20, 3000]
    small = ricci.from_graph(graph, weights=weights)
    truth, edges = ricci.curvature(small, k).contraction, ricci.edge_curvature(small)
    monkeypatch.setattr(*((metric, "MOST_TABLE_STATES") if limit == "states" else (routes, "MOST_PAIRS")), 10)
    large = ricci.from_graph(graph, weights=weights)
    curve = ricci.curvature(large, k)
    assert curve.exact[0] and not curve.exact.all()
    assert (curve.low <= truth * (1 + 1e-9)).all() and (truth <= curve.high * (1 + 1e-9)).all()
    assert ricci.edge_curvature(large) == pytest.approx(edges, abs=1e-12)
    assert not brute.violations(ricci.report(large))


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_a_plan_comes_with_its_proof(seed, k):
    P, d, _ = brute.random_chain(seed)
    chain = ricci.from_matrix(P, d)
    plan = chain.pairs.transport((0, 1), k).plan
    assert (np.abs(np.subtract.outer(plan.potential, plan.potential)) <= d * (1 + 1e-9) + 1e-12).all()
    assert plan.mass @ (plan.potential[plan.source] - plan.potential[plan.sink]) == pytest.approx(plan.cost)
    assert plan.cost / d[0, 1] == pytest.approx(chain.pairs.own_curve((0, 1), (k,)).high[0], rel=1e-8)


@pytest.mark.filterwarnings("ignore:numItermax")
def test_an_unfinished_solve_is_an_error():
    rng = np.random.default_rng(0)
    difference = rng.random(60) - 0.5
    with pytest.raises(SolverError):
        optimal_plan(difference - difference.mean(), rng.random((60, 60)), most_pivots=2)


@given(st.integers(0, 10**6), st.integers(2, 40), st.booleans())
def test_the_envelope_of_a_short_or_sampled_curve_lies_above(seed, last, sampled):
    P, d, _ = brute.random_chain(seed)
    truth = ricci.curvature(ricci.from_matrix(P, d), range(400))
    k = np.arange(last + 1)
    prefix = truth.take(np.unique(np.r_[k[:5], 3 * k // 2]) if sampled else k)
    if prefix.high.min() > 0.999:
        return
    envelope, a = Envelope(Curve.of(prefix.k, prefix.high, "")), truth.high * (1 - 1e-9)
    assert (envelope.at(truth.k) >= a).all()
    assert (envelope.tail(truth.k) >= np.cumsum(a[::-1])[::-1]).all()
    assert envelope.peak.high >= a.max()
    windows = np.convolve(a, np.ones(7))[:400]
    assert envelope.window_sums(7, None)[0] >= windows @ windows
    weights, peaks = envelope.square_groups
    assert weights @ np.exp(peaks / a.max()) >= a**2 @ np.exp(a / a.max())
    level = envelope.first_below(1e-3)
    assert level >= 400 or a[int(level)] <= 1e-3


def test_published_figures():
    karate = brute.reference("published")["karate"]
    found = ricci.edge_curvature(ricci.from_graph(nx.karate_club_graph()))
    assert [found[tuple(edge)] for edge in karate["edges"]] == pytest.approx(karate["expected"], abs=1e-6)
    # Lin-Lu-Yau curvature is 2κ at idleness ½: 0 on the two Ricci-flat graphs, 1 on the cocktail party.
    for graph, kappa in (
        (nx.petersen_graph(), 0),
        (nx.dodecahedral_graph(), 0),
        (nx.octahedral_graph(), 0.5),
    ):
        values = list(ricci.edge_curvature(ricci.from_graph(graph)).values())
        assert values == pytest.approx([kappa] * graph.number_of_edges(), abs=1e-9)
    land_of_oz = [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]]
    assert ricci.report(ricci.from_matrix(land_of_oz))["stationary"] == pytest.approx([0.4, 0.2, 0.4])


@pytest.mark.parametrize("weights", ["ignore", "length"])
@pytest.mark.parametrize("seed", range(3))
def test_sweeps_leave_the_curve_as_it_is(seed, weights, monkeypatch):
    graph = nx.barabasi_albert_graph(70, 4, seed)
    for *_, data in graph.edges(data=True):
        data["weight"] = 1 + hash((seed, *_)) % 7 / 7
    monkeypatch.setattr(search, "THREADED_STEP", 0.0)
    monkeypatch.setattr(sweeping, "_LEAST_EDGES", 0)
    monkeypatch.setattr(sweeping, "_USUAL_SWEEPS", 0.01)
    bound, swept = sweeps.bound, []
    monkeypatch.setattr(sweeps, "bound", lambda *given: (swept.append(len(given[3])), bound(*given)))
    chain = ricci.from_graph(graph, weights=weights)
    found = ricci.curvature(chain, range(1, 13)).contraction
    P, d = brute.dense(chain)
    edges = chain.metric.graph().ends.tolist()
    assert found == pytest.approx([brute.contraction(P, d, k, edges) for k in range(1, 13)], rel=1e-10)
    assert sum(swept) >= sweeps.LANES


@given(st.integers(0, 10**6), st.integers(1, 9))
def test_the_bounds_of_sweeps_and_of_following_lie_above_and_close_in(seed, k):
    graph = nx.connected_watts_strogatz_graph(25, 4, 0.5, seed=seed)
    nx.set_edge_attributes(graph, {edge: 1 + hash((seed, *edge)) % 5 / 5 for edge in graph.edges}, "weight")
    chain = ricci.from_graph(graph, weights="length")
    edges = chain.metric.graph()
    engine = search.Search(chain.kernel.powers, chain.metric, edges.ends)
    earlier = engine.all_pairs(k) * edges.length
    truth = engine.all_pairs(k + 1) * edges.length
    course = sweeps.course_of(edges, engine._frame)
    for count, slack in (1, np.inf), (200, 1.01):
        upper = np.full(len(truth), np.inf)
        sweeps.bound(
            course, sweeps.new_lanes(course), engine._flows, edges.ends, 0 * truth, np.array([count]), upper
        )
        assert (truth <= upper).all() and np.median(upper / truth) < slack
    upper = np.full(len(truth), pruning.NO_BOUND)
    pruning.follow(
        engine._problem,
        upper,
        earlier,
        engine._buffers[1 - engine._side],
        engine._flows,
        np.arange(len(truth)),
    )
    assert (truth * (1 - 1e-12) <= upper).all() and (upper < 5 * truth).all()


@given(st.integers(0, 10**6))
def test_neighbours_at_one_step_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    graph = nx.powerlaw_cluster_graph(int(rng.integers(6, 26)), int(rng.integers(1, 5)), rng.random(), seed)
    weights = nx.to_numpy_array(graph) * (rng.random((len(graph),) * 2) if seed % 2 else 1)
    if seed % 3 == 0:  # some moves go one way only
        weights[np.triu(rng.random(weights.shape) < 0.3)] = 0
    weights += np.diag(weights.sum(axis=1) * rng.choice([0, 0.1, 1, 5]) + (weights.sum(axis=1) == 0))
    chain = ricci.from_matrix(weights, normalise=True, orientation="rows")
    P, d = brute.dense(chain)
    expected = [1 - brute.contraction(P, d, 1, [edge]) for edge in chain.pairs.edges().tolist()]
    assert list(ricci.edge_curvature(chain).values()) == pytest.approx(expected, abs=1e-13)
    assert ricci.curvature(chain, [1]).kappa[0] == pytest.approx(min(expected), abs=1e-13)


@pytest.mark.parametrize("most_words", [2**23, 300])
def test_hubs_whose_sets_take_several_words(most_words, monkeypatch):
    monkeypatch.setattr(near_pairs, "_MOST_WORDS", most_words)
    chain = ricci.from_graph(nx.expected_degree_graph([150] * 6 + [12] * 194, 1, selfloops=False))
    P, d = brute.dense(chain)
    edges = chain.pairs.edges().tolist()
    assert np.sort(np.count_nonzero(P, axis=1))[-2] > 100
    expected = [1 - brute.w1(P[x] - P[y], d) for x, y in edges[:700:3]]
    assert list(ricci.edge_curvature(chain).values())[:700:3] == pytest.approx(expected, abs=1e-13)


def line_with(up, down, order):
    P = np.diag(up, 1) + np.diag(down, -1)
    return (P + np.diag(1 - P.sum(axis=1)))[np.ix_(order, order)]


@pytest.mark.parametrize("seed", range(8))
def test_a_birth_death_chain_equals_the_general_search(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(16, 90))
    up, down = rng.uniform(0.2, 0.25, (2, size - 1)) * [[1.0], [rng.choice([0.3, 0.9, 1, 1.7])]]
    chain = ricci.from_matrix(line_with(up, down, rng.permutation(size)))
    k = np.array([1, 7, 60, 500, 5_000, 20_000])
    found = ricci.curvature(chain, k)
    general = sample(search.Search(chain.kernel.powers, chain.metric, chain.pairs.edges()), k)
    is_known = general.exact & (general.high > 1e-250)
    assert "line" in found.method and is_known[:4].all() and found.exact[is_known].all()
    assert found.contraction[is_known] == pytest.approx(general.high[is_known], rel=1e-9, abs=0)


def test_a_line_that_is_not_monotone_is_searched():
    chain = ricci.from_matrix(line_with([0.9, 0.05] * 10, [0.9, 0.05] * 10, np.arange(21)))
    P, d = brute.dense(chain)
    assert ricci.curvature(chain, [3]).contraction[0] == pytest.approx(brute.contraction(P, d, 3))


def test_a_long_path_has_its_bounds():
    report = ricci.report(ricci.from_graph(nx.path_graph(2000)))
    gap = brute.row(report, "3.5", "absolute_spectral_gap")
    assert gap["truth"] == pytest.approx((1 - np.cos(np.pi / 1999)) / 2) and 0.9 * gap["truth"] < gap["bound"]
    assert all(report["exact"]) and not brute.violations(report)


@pytest.mark.parametrize(("size", "up", "down", "k"), [(200, 3e-7, 1e-7, 10**9), (50, 9e-9, 1e-9, 6 * 10**9)])
def test_a_slow_drift_along_a_line_stays_exact(size, up, down, k):
    chain = ricci.from_matrix(line_with([up] * (size - 1), [down] * (size - 1), np.arange(size)))
    means = np.linalg.matrix_power(chain.matrix.toarray(), k) @ np.arange(size)
    found = ricci.curvature(chain, [k])
    assert found.exact[0] and found.contraction[0] == pytest.approx(np.diff(means).max(), rel=1e-4)
    assert np.max(chain.curve(0).high - chain.curve(0).low) < 1e-6 and chain.curve(0).high[-1] < 0.02


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_view_of_a_graph_is_read_as_its_copy(kind):
    graph = kind(nx.cycle_graph(5))
    graph.add_edge(0, 2, weight=3.0)
    graph.add_edge(1, 2, weight=2.0)
    view = nx.restricted_view(graph, [], [(0, 2, 0) if graph.is_multigraph() else (0, 2)])
    weights = nx.to_numpy_array(view)
    found = ricci.from_graph(view, idleness=0, weights="affinity").matrix.toarray()
    assert found == pytest.approx(weights / weights.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("name", "quick_floor", "floor"), [("east", 2e-2, 1e-3), ("curie_weiss", 1e-6, 1e-13)]
)
def test_a_first_picture_ends_early_and_leaves_the_later_curve_whole(name, quick_floor, floor):
    recent_chains.clear()
    chain = ricci.model(name)
    with jobs.with_effort(jobs.QUICK) as job:
        first = chain.curve(0)
    whole = chain.curve(0)
    assert whole.high[-1] <= floor < first.high[-1] <= quick_floor and not job.spending.is_complete
    assert first.high == pytest.approx(whole.high[first.k], rel=1e-12)
