"""Where rounding could decide: every answer is the right value, or a bracket that holds it."""

import decimal
import math
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import floyd_warshall

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import value_of
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.values import Value

DOUBLES_ALONE = 0.0  # an effort that affords no exact arithmetic


def quantity(chain, name, **settings):
    return value_of(Analysis(chain, Settings().changed(settings)), name)


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=0)


def holds(low, high, truth):
    """To the promised 1e-9, and to the range of a double."""
    return low * (1 - 1e-9) - 1e-300 <= truth <= high * (1 + 1e-9) + 1e-300


def two_states(rate):
    return ricci.from_matrix([[1 - rate, rate], [rate, 1 - rate]])


def on_a_line(points):
    return np.abs(np.subtract.outer(points, points))


def stiff_chain(seed):
    """Whole weights and distances that span up to 2^50, often with states that move alike."""
    rng = np.random.default_rng(seed)
    n, kind = int(rng.integers(2, 7)), seed % 4
    scales = 2.0 ** rng.choice([0, 0, rng.integers(50), rng.integers(50)], (n, n))
    weights = rng.integers(1, 5, (n, n)) * scales * (rng.random((n, n)) < rng.choice([0.5, 1]))
    ring = np.roll(np.eye(n), 1, axis=1)
    weights += ring
    if kind == 0:  # nearly still
        weights = weights % 1000 + ring + 2.0 ** rng.integers(20, 50) * np.eye(n)
    elif kind == 1:  # nearly periodic
        weights = weights % 1000 + 2.0 ** rng.integers(10, 50) * ring
    elif kind == 2:  # two states that differ only between themselves
        weights[1] = weights[0]
        weights[1, :2] = weights[0, 1::-1]
        weights[1:] += ring[1:] * (rng.random() < 0.5)
        weights[0, 1] += not weights[0, 1]
    lengths = rng.integers(1, 4, (n, n)) * 2.0 ** rng.choice([0, rng.integers(48)], (n, n))
    lengths[0, 1] = 1
    d = (
        on_a_line(np.cumsum(lengths[0]))
        if rng.random() < 0.4
        else floyd_warshall(np.triu(lengths, 1), directed=False)
    )
    steps = {1, 2, int(rng.integers(3, 60)), *(int(10 ** rng.uniform(2, 15)) for _ in range(2))}
    return weights, d, sorted(steps)


@pytest.mark.parametrize("batch", range(6))
def test_stiff_chains_with_wide_metrics_against_rational_arithmetic(batch):
    closed = []
    for seed in range(12 * batch, 12 * batch + 12):
        weights, d, steps = stiff_chain(seed)
        truths = [brute.long_contraction(weights, d, k) for k in steps]
        for effort in (DOUBLES_ALONE, jobs.USUAL):
            with jobs.running(jobs.Job(effort)):
                chain = ricci.from_matrix(weights, d, normalise=True)
                curve, kappa = ricci.curvature(chain, steps), quantity(chain, "kappa_1")
            assert all(map(holds, curve.low, curve.high, truths, strict=True)), (seed, effort)
            slack = 1e-9 * abs(kappa.high) * (kappa.kind == "exact") + 1e-300
            assert kappa.low - slack <= 1 - truths[0] <= kappa.high + slack, (seed, effort)
        closed += curve.exact.tolist()
    assert all(closed)


@pytest.mark.parametrize("seed", range(12))
def test_no_bound_on_a_stiff_chain_is_below_the_rational_truth(seed):
    weights, d, steps = stiff_chain(seed)
    report = ricci.report(ricci.from_matrix(weights, d, normalise=True), k=steps)
    truths = {k: brute.long_contraction(weights, d, k) for k in steps}
    rows = [row for row in report["bounds"] if row["quantity"] == "contraction" and row["bound"] is not None]
    assert rows and all(holds(0, row["bound"], truths[row["at"]]) for row in rows)


def first_positive_in_rationals(weights, d):
    return next(k for k in range(1, 100) if brute.long_contraction(weights, d, k) < 1 - Fraction(1, 10**350))


@pytest.mark.parametrize(
    ("chain", "first"),
    [
        (lambda: ricci.model("queue", N=100), 50),
        (lambda: ricci.model("queue", N=500), 250),
        (lambda: two_states(1e-15), 1),
        (lambda: two_states(1e-40), 1),
        (lambda: ricci.model("cycle", N=200), 50),  # the first k with 2k + 1 > N/2
        (lambda: ricci.from_graph(nx.path_graph(120)), 60),
        (lambda: ricci.from_graph(nx.cycle_graph(60)), 15),
        (lambda: ricci.model("forbidden_cube", N=50, R=2), 2),
    ],
)
def test_the_first_positive_k(chain, first):
    assert quantity(chain(), "first_positive") == Value.exact(first)


@pytest.mark.parametrize(
    "graph", [nx.path_graph(7), nx.cycle_graph(9), nx.ladder_graph(4), nx.grid_2d_graph(3, 3)], ids=str
)
def test_the_first_positive_k_of_a_flat_graph_against_rationals(graph):
    joined = nx.to_numpy_array(graph)
    weights = joined + 2.0**40 * np.diag(joined.sum(axis=1))
    first = first_positive_in_rationals(weights, nx.floyd_warshall_numpy(graph))
    assert quantity(ricci.from_matrix(weights), "first_positive") == Value.exact(first)


def test_without_exact_arithmetic_the_first_positive_k_is_only_bounded():
    with jobs.running(jobs.Job(DOUBLES_ALONE)):
        found = quantity(ricci.model("queue", N=101), "first_positive")
    assert found.kind == "upper bound" and found.high > 51


def test_a_tiny_curvature_is_not_zero():
    assert quantity(two_states(1e-15), "kappa_1").known == close(2e-15)
    queue = ricci.model("queue", N=100)
    assert quantity(queue, "kappa_k", k=49) == Value.exact(0)
    # The queue is monotone, so W1 between neighbours is the difference of their mean lengths.
    means = np.arange(101).astype(object)
    for _ in range(50):
        rises = np.diff(means)
        served = np.r_[Fraction(5, 32) * rises[:1], Fraction(5, 16) * rises[1:]]
        means = means + np.r_[Fraction(3, 16) * rises, 0] - np.r_[0, served]
    assert quantity(queue, "kappa_k", k=50).known == close(float(1 - np.diff(means).max()))
    assert quantity(ricci.model("cycle", N=40), "kappa_1") == Value.exact(0)
    ring = quantity(ricci.model("ising_1d", N=9, beta=10, boundary="ring"), "kappa_1")
    assert (
        ring.kind == "bracket"
        and ring.low < 2 * math.exp(-40) / 9 < ring.high
        and str(ring).startswith("0 ± ")
    )


@pytest.mark.parametrize(("N", "beta", "h"), [(7, 1.1, 0.3), (8, 0.5, 0), (3000, 1, 0)])
def test_the_closed_form_of_curie_weiss_at_one_step(N, beta, h):
    chain = ricci.model("curie_weiss", N=N, beta=beta, h=h)
    assert chain.exact_kappa(1).known == pytest.approx(ricci.curvature(chain, [1]).kappa[0], abs=1e-15)


@pytest.mark.parametrize("R", [0, 1, 2, 5, 9])
def test_the_closed_form_of_the_cube_at_one_step(R):
    chain = ricci.model("forbidden_cube", N=10, R=R)
    assert chain.exact_kappa(1).known == pytest.approx(ricci.curvature(chain, [1]).kappa[0], abs=1e-15)


def test_a_tiny_mean_is_not_zero():
    queue = ricci.model("queue", N=120, servers=1)
    mean = quantity(queue, "mean", f="indicator of a state", state="120")
    assert mean.known == close(0.4 * 0.6**120 / (1 - 0.6**121))
    beyond = quantity(ricci.model("queue", N=300, load=0.01), "mean", f="indicator of a state", state="300")
    assert beyond.kind == "bracket" and 0 < beyond.high < 1e-280


def test_a_mean_that_cancels_is_zero_only_by_a_symmetry():
    assert quantity(ricci.model("curie_weiss"), "mean", f="mean spin") == Value.exact(0)
    nearly = quantity(ricci.model("curie_weiss", N=10, beta=0, h=1e-14), "mean")
    assert nearly.kind == "bracket" and nearly.low < 1e-13 < nearly.high


def test_a_tiny_distance_from_a_frozen_state_is_not_zero():
    chain = ricci.model("curie_weiss", N=5, beta=10, h=10)
    flipped = 5 * math.exp(-2 * (10 + 10 * 4 / 5))
    assert quantity(chain, "mean_distance").known == close(2 * flipped)
    assert quantity(chain, "start_distance", start="all up").high == close(flipped)


@pytest.mark.parametrize("short", [1e-6, 1e-12, 1e-15, 1e-40])
def test_two_short_edges_on_k4(short):
    graph = nx.complete_graph(4)
    nx.set_edge_attributes(
        graph, {edge: short if edge in ((0, 1), (2, 3)) else 1 for edge in graph.edges}, "weight"
    )
    chain = ricci.from_graph(graph, weights="length")
    curve, whole = ricci.curvature(chain, [1, 2, 100]), ricci.curvature(chain)
    assert curve.exact.all() and curve.contraction == close(3.0**-curve.k)
    assert whole.contraction == close(3.0**-whole.k)
    for k in (1, 3):
        assert list(ricci.edge_curvature(chain, k).values()) == close([1 - 3.0**-k] * 6)
    assert not brute.violations(ricci.report(chain))


FAR = on_a_line(np.array([0, 1, 2, 3, 1e32]))


def test_a_far_state():
    chain = ricci.from_matrix([[0.4, 0.1, 0.2, 0.1, 0.2], *[[0.1, 0.2, 0.1, 0.4, 0.2]] * 4], FAR)
    assert quantity(chain, "kappa_1").known == close(0.2)
    assert chain.pairs.transport((0, 1), 1).plan.cost == close(0.8)


def test_an_answer_that_the_last_digits_of_the_input_decide_is_a_bracket():
    chain = ricci.from_matrix(
        [[0.1, 0.2, 0, 0, 0.7], *[[0.15, 0.15, 0, 0, 0.7]] * 2, *[[0, 0, 0.1, 0.2, 0.7]] * 2], FAR
    )
    curve = ricci.curvature(chain, [1])
    assert not curve.exact[0] and curve.low[0] <= 0.65 <= curve.high[0]
    with pytest.raises(ricci.Unavailable, match="last digits"):
        ricci.edge_curvature(chain)


def test_nearly_periodic_chains_on_a_wide_line_are_solved():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        weights = np.roll(np.eye(6), 1, axis=1) + 10.0 ** rng.uniform(-9, -2, (6, 6))
        d = on_a_line(np.cumsum(10.0 ** rng.uniform(-5, 5, 6)))
        curve = ricci.curvature(ricci.from_matrix(weights, d, normalise=True), range(1, 30))
        power = brute.long_power(weights, 29)
        flows = np.abs(np.diff(np.cumsum(power, axis=1)[:, :-1], axis=0))
        flows = (flows / 10**brute.DIGITS).astype(float)
        assert holds(curve.low[-1], curve.high[-1], np.max(flows @ d.diagonal(1) / d.diagonal(1)))


def curie_weiss_contraction(N, beta, h, k):
    """The largest rise of the mean number of up spins, with 200 digits."""
    with decimal.localcontext(prec=200):
        fields = (2 * (decimal.Decimal(h) + decimal.Decimal(beta) * (2 * m - N + 1) / N) for m in range(N))
        up = np.array([1 / (1 + (-field).exp()) for field in fields])
        levels = np.arange(N + 1).astype(object)
        P = np.diag((N - levels[:-1]) * up / N, 1) + np.diag(levels[1:] * (1 - up) / N, -1)
        P += np.diag(1 - P.sum(axis=1))
        return float(np.diff(np.linalg.matrix_power(P, k) @ levels).max())


@pytest.mark.parametrize(
    ("N", "beta", "h", "k"),
    [
        (10, 5, 0, 2 * 10**10),
        (5, 10, 0, 10**12),
        (12, 6, 0.1, 10**12),
        (9, 10, 0, 10**15),
        (2, 10, 0, 10**6),
        (20, 2, 0.5, 5000),
    ],
)
def test_curie_weiss_at_a_huge_k(N, beta, h, k):
    curve = ricci.curvature(ricci.model("curie_weiss", N=N, beta=beta, h=h), [k])
    assert curve.exact[0] and curve.contraction[0] == close(curie_weiss_contraction(N, beta, h, k))


@pytest.mark.parametrize("beta", [3, 6, 8.5])
def test_the_cold_ising_ring_at_a_huge_k(beta):
    rate = 2 / (1 + math.exp(4 * beta)) / 5
    k = int(min(3 / rate, 1e15))
    chain, truth = ricci.model("ising_1d", N=5, beta=beta, boundary="ring"), math.exp(k * math.log1p(-rate))
    curve = ricci.curvature(chain, [k])
    assert holds(curve.low[0], curve.high[0], truth)
    rows = [row for row in ricci.report(chain, k=[k])["bounds"] if row["at"] == k and row["bound"]]
    assert len(rows) > 2 and all(holds(0, row["bound"], truth) for row in rows)


def test_a_contraction_that_underflows_is_not_called_zero():
    curve = ricci.curvature(ricci.model("hypercube", N=4), [2400])
    assert not curve.exact[0] and 0.75**2400 <= curve.high[0] < 1e-280


def test_the_one_step_bound_at_a_huge_k():
    row = brute.row(ricci.report(two_states(2e-16), k=[10**15]), "one-step", "contraction")
    assert row["truth"] == close(math.exp(-0.4)) and math.exp(-0.4) <= row["bound"] < 0.6704


def test_proved_constants_at_a_huge_k():
    for kappa in (1e-12, 2e-12, 3e-12, 7e-12):
        bound = ricci.curvature(ricci.model("constants", K=1, kappa_K=kappa), [10**12]).contraction[0]
        assert 1 <= bound / math.exp(10**12 * math.log1p(-kappa)) < 1.001


def birth_death(size, up, down):
    moves = sparse.diags_array([np.full(size - 1, down), np.full(size - 1, up)], offsets=[-1, 1])
    return ricci.from_matrix(moves + sparse.diags_array(1 - moves.sum(axis=1)))


@pytest.mark.parametrize("size", [1000, 1700, 6500, 40_000])
def test_the_gaps_of_a_long_lazy_path(size):
    chain, gap = ricci.from_graph(nx.path_graph(size)), math.sin(math.pi / (2 * size - 2)) ** 2
    assert [chain.kernel.spectral_gap().known, chain.kernel.absolute_gap().known] == close([gap, gap])


def test_the_slowest_eigenfunction_of_a_long_path():
    values = ricci.from_graph(nx.path_graph(2500)).observable("slowest eigenfunction", None).values
    assert values == pytest.approx(np.cos(np.pi * np.arange(2500) / 2499), abs=1e-6)


def test_gaps_among_crowded_eigenvalues():
    drift = 0.5 - 2 * math.sqrt(0.1 * 0.4) * math.cos(math.pi / 3000)
    assert birth_death(3000, 0.1, 0.4).kernel.spectral_gap().known == close(drift)
    odd_cycle = ricci.from_graph(nx.cycle_graph(2001), idleness=0)
    assert odd_cycle.kernel.spectral_gap().known == close(2 * math.sin(math.pi / 2001) ** 2)
    assert odd_cycle.kernel.absolute_gap().known == close(2 * math.sin(math.pi / 4002) ** 2)
    assert two_states(1e-30).kernel.spectral_gap().known == close(2e-30)


@pytest.mark.parametrize(
    "graph",
    [
        nx.ladder_graph(31),
        nx.cycle_graph(40),
        nx.grid_2d_graph(7, 7),
        nx.barbell_graph(6, 3),
        nx.balanced_tree(3, 3),
        nx.hypercube_graph(5),
    ],
    ids=str,
)
def test_a_tiny_gap_where_symmetry_makes_a_pivot_vanish(graph):
    P = ricci.from_graph(graph).matrix
    gap = 1 - np.linalg.eigvalsh(np.sqrt(P.toarray() * P.toarray().T))[-2]
    slow, frozen = (
        ricci.from_matrix(speed * P + (1 - speed) * sparse.eye_array(len(graph))) for speed in (1e-8, 1e-40)
    )
    assert slow.kernel.spectral_gap().known == close(1e-8 * gap)
    found = frozen.kernel.spectral_gap()
    assert found.low < 1e-40 * gap < found.high < 1.00001 * found.low


ABSORBED = [[0.98, 0.02, 0], [0.05, 0.9, 0.05], [0, 0, 1]]


def test_an_absorbed_chain_has_a_rate_of_decay_and_no_gap():
    report = ricci.report(ricci.from_matrix(ABSORBED))
    assert report["decay_rate"] == close(0.06 - math.sqrt(0.0026)) and report["mixing_time"] == 163
    assert [
        report[name]
        for name in ("spectral_gap", "absolute_spectral_gap", "pseudo_spectral_gap", "reversible")
    ] == [None] * 4
    assert all(row["bound"] is None for row in report["bounds"] if row["quantity"].endswith("gap"))
    assert 0 < brute.row(report, "3.5", "decay_rate")["bound"] <= report["decay_rate"]


def test_gaps_on_the_support_say_so():
    report = ricci.report(ricci.from_matrix([[0.99, 0.01, 0], [0, 0.5, 0.5], [0, 0.25, 0.75]]))
    assert (report["decay_rate"], report["absolute_spectral_gap"]) == close((0.01, 0.75))
    assert report["quantities"]["absolute_spectral_gap"]["title"].endswith("on the support of π")


@pytest.mark.parametrize("seed", range(40))
def test_the_rate_of_decay_equals_the_second_eigenvalue(seed):
    P, d, _ = brute.random_chain(5 * seed + 2 * (seed % 4 > 0))
    second = np.sort(np.abs(np.linalg.eigvals(P)))[-2]
    found = ricci.from_matrix(P, d).kernel.decay_rate()
    assert found.low - 1e-9 <= 1 - second <= found.high + 1e-9 and found.kind == "exact"


def test_the_rate_of_decay_of_a_drifting_ruin_and_of_a_rare_escape():
    P = birth_death(1000, 0.1, 0.4).matrix.toarray()
    P[0] = np.eye(1000)[0]
    P[-1, -1], P[-1, 0] = 0.5, 0.1
    assert ricci.from_matrix(P).kernel.decay_rate().known == close(0.5 - 0.4 * math.cos(math.pi / 1000))
    rare = ricci.from_matrix([[0.5, 0.5, 0], [0.5, 0.5, 1e-25], [0, 0, 1]])
    assert rare.kernel.decay_rate().known == close(5e-26)


def test_the_gap_of_a_sweep_that_rounding_moves_is_only_bounded():
    size, beta = 16, 0.01
    gap = ricci.model("ising_graph", rows=1, columns=size, beta=beta, scan="systematic").absolute_gap()
    truth = ricci.model("ising_1d", N=size, beta=beta, scan="systematic").absolute_gap().known
    assert truth == close(0.99961361, 1e-8) and 0.9 < gap.low <= truth <= gap.high


@pytest.mark.parametrize(
    ("model", "parameters", "k", "truth"),
    [
        ("curie_weiss", {"N": 2, "beta": 1e-5, "h": -10}, 2, 7.005e-41),
        ("ising_1d", {"N": 4, "beta": 0.5, "h": 8}, 6, 3.647e-61),
        ("ising_1d", {"N": 4, "beta": 0.5, "h": 8}, 7, 1.716e-74),
        ("ising_1d", {"N": 4, "beta": 0.01, "h": 0.5}, 11, 2.5916637703e-37),
        ("ising_1d", {"N": 4, "beta": 0, "h": 0.5}, 1, 0),
    ],
)
def test_a_sweep_that_forgets_almost_at_once(model, parameters, k, truth):
    """The truths are from 300-digit arithmetic."""
    curve = ricci.curvature(ricci.model(model, scan="systematic", **parameters), [k])
    assert curve.low[0] <= truth <= curve.high[0] <= 1e20 * truth


def average(weights, f, name, **run):
    return ricci.report(ricci.from_matrix(weights, normalise=True), f=f, start=0, **run)["quantities"][name]


@pytest.mark.parametrize("burn_in", [10, 1000, 10**4])
def test_the_bias_after_a_long_burn_in(burn_in):
    found = average(
        [[0.99, 0.01], [0.02, 0.98]], [0, 1], "average_bias", burn_in=burn_in, length=burn_in + 10**6
    )
    assert (
        holds(found["low"], found["high"], 0.97 ** (burn_in + 1) / 0.03 / 3 / 10**6) and found["high"] < 1e-4
    )
    assert (found["kind"] == "exact") == (burn_in == 10)


def test_the_bias_from_a_faint_slow_mode():
    weights = [[0.5, 0.5, 1e-9, 0], [0.5, 0.5, 0, 0], [1e-9, 0, 0.5, 0.5], [0, 0, 0.5, 0.5]]
    found = average(weights, [0, 1, 1e-14, 1], "average_bias", length=10**9)
    assert found["low"] <= 1.58e-15 <= found["high"] < 1e-13


def test_the_variance_of_an_average_beside_huge_values_or_after_cancelling():
    closed = [[0.999, 0.001], [0.001, 0.999]]
    entered = [[0.999, 0.001, 0], [0.001, 0.999, 0], [0.25, 0.25, 0.5]]
    truth = average(closed, [0, 1], "average_variance", length=10**5)["high"]
    found = average(entered, [0, 1, 1e12], "average_variance", length=10**5)
    assert found["kind"] == "exact" and found["high"] == close(truth) and truth == close(0.0024788, 1e-5)
    telescoping = average(
        [[0, 1, 0], [0, 0, 1], [0.3, 0, 0.7]], [1, -1, 0], "average_variance", length=10**12
    )
    assert holds(telescoping["low"], telescoping["high"], 1.5234375e-25) and telescoping["high"] < 1e-23


def test_a_tiny_gap_beside_a_nearly_equal_rate():
    rate, other = 1e-12, 1.000001e-12
    weights = [[1, rate, rate], [rate, 1, other], [rate, other, 1]]
    gap = ricci.from_matrix(weights, normalise=True).kernel.spectral_gap()
    assert holds(gap.low, gap.high, 3e-12) and gap.high < 1.00001 * gap.low


@pytest.mark.parametrize("rate", [1e-12, 1e-20])
def test_a_tiny_curvature_in_every_array(rate):
    chain = two_states(rate)
    assert ricci.edge_curvature(chain)[0, 1] == close(2 * rate)
    assert ricci.curvature(chain, [1, 3]).kappa == close([2 * rate, 6 * rate])
    assert ricci.report(chain, k=[1])["kappa"] == close([2 * rate])


def test_differences_that_cancel_are_brackets():
    step = 2.0**-30
    slope = quantity(ricci.from_matrix([[0.5, 0.5], [0.5 - step, 0.5 + step]]), "spread_lipschitz")
    assert slope.low <= step**2 <= slope.high < 1e-14
    report = ricci.report(ricci.from_matrix([[0.9, 0.1], [0.2, 0.8]]), start=[2 / 3, 1 / 3])
    distance = report["quantities"]["start_distance"]
    assert distance["kind"] == "bracket" and distance["low"] == 0 < distance["high"] < 1e-13


def test_a_mixing_time_at_a_tie():
    assert quantity(two_states(0.25), "mixing_time") == Value.exact(1)
    for chain in (ricci.model("curie_weiss", N=2, beta=1e-12), two_states(0.25 - 1e-14)):
        assert quantity(chain, "mixing_time") == Value(1, 2, "bracket")
