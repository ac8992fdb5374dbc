"""The bound from the tilted matrix, the planner that uses it, and the asymptotic variance."""

from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import asymptotic_variance, lumping
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.bounds.averages import tilted
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.markov.poisson import Poisson
from ricci_gui.engine.markov.tilting import Tilts
from ricci_gui.engine.studies.planner import half_width, length_by_limit, run_by_tilting

REFERENCE = brute.reference("metrics")["chernoff"]


def analysis(chain, f, start=None, **settings):
    initial = None if start is None else chain.start_from(np.asarray(start, float))
    return Analysis(chain, Settings(**settings), chain.tabulated("f", np.asarray(f, float)), initial)


def exact_tail(P, f, start, burn_in, n, t):
    """By following (state, sum), for f with small whole values."""
    P = np.array(P)
    f = np.array(f, int)
    mean = np.linalg.lstsq(np.r_[P.T - np.eye(len(P)), [np.ones(len(P))]], np.eye(len(P) + 1)[-1])[0] @ f
    joint = np.zeros((len(P), n * f.max() + 1))
    joint[:, 0] = start @ np.linalg.matrix_power(P, burn_in)
    for _ in range(n):
        joint = np.array([np.roll(row, value) for row, value in zip(P.T @ joint, f, strict=True)])
    errors = np.abs(np.arange(joint.shape[1]) / n - mean)
    return np.array([joint[:, errors >= point - 1e-13].sum() for point in t])


@pytest.mark.parametrize("name", REFERENCE)
def test_the_plan_is_as_short_as_the_reference_and_keeps_its_promise(name):
    case = REFERENCE[name]
    chain = ricci.from_matrix(case["P"])
    last = len(case["P"]) - 1
    for key, start, law in (
        ("stationary", None, chain.stationary()),
        ("last_state", last, np.eye(last + 1)[-1]),
    ):
        report = ricci.report(chain, f=case["f"], start=start, accuracy=case["accuracy"], risk=case["risk"])
        plan = report["plan"]
        assert report["asymptotic_variance"] == pytest.approx(case["asymptotic_variance"], rel=1e-9)
        assert plan["clt_length"] < plan["length"] <= 1.01 * case[key]["length"]
        assert (plan["curvature_length"] is None) == (name == "periodic_4")
        assert exact_tail(case["P"], case["f"], law, 0, plan["length"], [case["accuracy"]]) <= case["risk"]


@pytest.mark.parametrize("name", REFERENCE)
def test_the_least_growth_is_the_log_of_the_perron_value(name):
    case = REFERENCE[name]
    chain = ricci.from_matrix(case["P"])
    f = np.array(case["f"]) - case["mean"]
    for sign in (1, -1):
        found = Tilts(Poisson(chain.matrix, chain.stationary(), f), sign).at(-24)
        perron = np.abs(np.linalg.eigvals(np.array(case["P"]) * np.exp(sign * f / 8))).max()
        assert np.log(perron) <= found.growth <= 1.002 * np.log(perron)


def awkward_chain(seed):
    """Sparse, and by turns periodic, with transient states, or neither."""
    rng = np.random.default_rng(seed)
    size = 2 * int(rng.integers(1, 4))
    P = rng.random((size, size)) ** 4 * (rng.random((size, size)) < 0.5) + np.roll(np.eye(size), 1, axis=1)
    if seed % 3 == 0:
        P *= np.add.outer(np.arange(size), np.arange(size)) % 2
    if seed % 3 == 1:
        P = np.block([[P, np.zeros((size, 2))], [rng.random((2, size)) / 20, rng.random((2, 2))]])
    return P / P.sum(axis=1, keepdims=True), rng


@pytest.mark.parametrize("batch", range(3))
def test_the_exact_law_never_passes_the_bound_or_the_band(batch):
    sharp = 0
    for seed in range(20 * batch, 20 * batch + 20):
        P, rng = awkward_chain(seed)
        chain = ricci.from_matrix(P)
        f = np.r_[0, 1, rng.integers(0, 3, len(P) - 2)]
        start = [None, np.eye(len(P))[-1], rng.dirichlet(np.ones(len(P)))][seed // 3 % 3]
        burn_in, n = int(rng.integers(0, 5)), int(rng.choice([1, 7, 40, 150]))
        a = analysis(chain, f, start, burn_in=burn_in, length=burn_in + n, risk=0.1)
        law = chain.stationary() if start is None else start
        t = np.linspace(0.02, 1.5, 25)
        truth = exact_tail(P, f, law, burn_in, n, t)
        bound = tilted.evaluate(a, t).value
        assert (truth <= bound * (1 + 1e-9)).all(), seed
        sharp += np.sum((truth > 0) & (bound < 0.01) & (bound < 100 * truth))
        width = half_width(a, np.array([n]))
        assert exact_tail(P, f, law, burn_in, n, width + 1e-9) <= 0.1, seed
    assert sharp > 20


def halves(graph):
    chain = ricci.from_graph(graph)
    return chain, chain.kernel.slowest_eigenfunction() > 0


def above(name, level, **parameters):
    chain = listing_of(ricci.model(name, **parameters))
    return chain, np.arange(chain.size) > level


@pytest.mark.parametrize(
    "make",
    [
        lambda: above("double_well", 50, N=100, barrier=5),
        lambda: above("queue", 3, N=500),  # only by giving up the rare, far states
        lambda: above("cycle", 14, N=30),
        lambda: above("curie_weiss", 63, N=7, beta=1),
        lambda: halves(nx.karate_club_graph()),
        lambda: halves(nx.barabasi_albert_graph(400, 3, seed=1)),  # by iteration
    ],
)
def test_the_plan_is_about_twice_the_length_by_the_central_limit_theorem(make):
    a = analysis(*make(), accuracy=0.05)
    assert 1.9 < run_by_tilting(a).length / length_by_limit(a) < 2.2


def test_a_long_queue_gets_a_plan_for_its_length():
    """The far end would allow only a small θ, if it were not left out."""
    for accuracy in (0.05, None):
        plan = ricci.report(ricci.model("queue", N=500, load=0.3), accuracy=accuracy)["plan"]
        assert plan["clt_length"] < plan["length"] < 8 * plan["clt_length"]


def test_a_model_that_lumps_plans_as_its_listing_does():
    model = ricci.model("forbidden_cube", N=7, R=3)
    lumped, listed = (ricci.report(chain, accuracy=0.1) for chain in (model, listing_of(model)))
    assert lumped["plan"]["length"] == pytest.approx(listed["plan"]["length"], rel=0.01)
    assert lumped["asymptotic_variance"] == pytest.approx(listed["asymptotic_variance"], rel=1e-9)


def test_the_band_closes_on_the_tolerance_at_the_planned_length():
    a = analysis(*above("cycle", 3), accuracy=0.05)
    length = run_by_tilting(a).length
    assert half_width(a, np.array([length / 4, length])) == pytest.approx([0.1, 0.05], rel=0.04)


@pytest.mark.parametrize("rare", [1e-3, 1e-9, 1e-13])
def test_the_asymptotic_variance_of_a_slow_chain(rare):
    """For two states it is pq (2 − p − q) / (p + q)³."""
    p, q = Fraction(rare), Fraction(3 * rare)
    chain = ricci.from_matrix([[1 - rare, rare], [3 * rare, 1 - 3 * rare]])
    found = asymptotic_variance(analysis(chain, [0, 1]))
    assert found.known == pytest.approx(float(p * q * (2 - p - q) / (p + q) ** 3), rel=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_the_asymptotic_variance_is_the_limit_of_the_exact_one(seed):
    P, _, rng = brute.random_chain(seed)
    a = analysis(ricci.from_matrix((P + np.eye(len(P))) / 2), rng.random(len(P)))
    n = 10**11
    assert asymptotic_variance(a).high == pytest.approx(
        n * lumping(a).moments(0, n).variance.high, 1e-6, 1e-9
    )


def test_a_wrong_solution_of_poissons_equation_is_not_called_exact(monkeypatch):
    chain, f = above("cycle", 3)
    truth = asymptotic_variance(analysis(chain, f)).known
    solve = Poisson._eliminated
    monkeypatch.setattr(Poisson, "_eliminated", lambda *arguments: 0.9 * solve(*arguments))
    found = Poisson(sparse.csr_array(chain.matrix), chain.stationary(), f - f.mean()).variance()
    assert found.kind == "bracket" and found.low < truth < found.high


def test_a_hopeless_chain_is_given_up_early(monkeypatch):
    solves = []
    solve = Poisson.solve
    monkeypatch.setattr(Poisson, "solve", lambda *given: solves.append(1) or solve(*given))
    with pytest.raises(ricci.Unavailable, match="mixes too slowly"):
        run_by_tilting(Analysis(ricci.model("curie_weiss", beta=2)))
    assert len(solves) < 900
