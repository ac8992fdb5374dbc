"""The search for the best metric, and the closed forms."""

import itertools

import brute
import networkx as nx
import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.metrics import search
from ricci_gui.engine.models.spins.lengths import level_kappa, level_resolvent

REFERENCE = brute.reference("metrics")


def true_kappa(chain, distance, K=1):
    return 1 - brute.contraction(listing_of(chain).matrix.toarray(), distance, K)


def assert_is_a_metric(d):
    assert np.allclose(d, d.T, rtol=1e-12) and ((d > 0) == ~np.eye(len(d), dtype=bool)).all()
    assert (d[:, None, :] <= (d[:, :, None] + d[None]) * (1 + 1e-12)).all()


@pytest.mark.parametrize("name", REFERENCE["metrics"])
def test_the_bracket_holds_the_reference_optimum(name):
    case = REFERENCE["metrics"][name]
    chain = ricci.from_matrix(case["P"])
    found = ricci.best_metric(chain)
    best = 1 - case["rho_all_pairs"]
    assert 0.95 * best <= found.kappa <= best + 1e-9
    assert best - 1e-9 <= found.ceiling <= 1.02 * best
    assert_is_a_metric(found.distance)
    assert found.kappa == pytest.approx(true_kappa(chain, found.distance), abs=1e-12)


def plainly_iterated(P, rounds=40):
    """The best κ_1 among the metrics d ← d + W1."""
    d = 1 - np.eye(len(P))
    best = -np.inf
    for _ in range(rounds):
        moved = np.zeros_like(d)
        for x, y in itertools.combinations(range(len(P)), 2):
            moved[x, y] = moved[y, x] = brute.w1(P[x] - P[y], d)
        best = max(best, 1 - np.max(moved / (d + np.eye(len(P)))))
        d = (d + moved) / (d + moved).max()
    return best


@pytest.mark.parametrize("seed", range(25))
def test_no_metric_passes_the_ceiling_on_random_chains(seed):
    P, d, _ = brute.random_chain(seed)
    chain = ricci.from_matrix(P, d)
    K = 1 + seed % 2
    if chain.obstacle():
        with pytest.raises(ricci.Unavailable, match=r"period|classes"):
            ricci.best_metric(chain, K)
        return
    found = ricci.best_metric(chain, K)
    assert found.kappa == pytest.approx(true_kappa(chain, found.distance, K), abs=1e-9)
    assert found.kappa >= max(0.9 * found.ceiling, true_kappa(chain, d, K) - 1e-12)
    assert plainly_iterated(np.linalg.matrix_power(P, K)) <= found.ceiling + 1e-9


@pytest.mark.parametrize(
    "make",
    [
        lambda: ricci.model("double_well", N=100, barrier=5),
        lambda: ricci.model("queue"),
        lambda: ricci.model("barbell"),
        lambda: ricci.model("cycle", N=30),
        lambda: ricci.model("tree"),
        lambda: ricci.model("split_merge"),
        lambda: ricci.from_graph(nx.karate_club_graph()),
        lambda: ricci.model("ising_graph", rows=2),
    ],
)
def test_a_reversible_chain_nearly_reaches_its_gap_and_its_bounds_hold(make):
    found = ricci.best_metric(make())
    report = ricci.report(found.chain, k=[1, 2, 3], t=[1])
    assert 0.9 * report["absolute_spectral_gap"] < found.kappa <= report["absolute_spectral_gap"]
    assert report["kappa"][0] == pytest.approx(found.kappa, abs=1e-11)
    assert not brute.violations(report)


def test_more_steps_help_a_chain_that_is_not_reversible():
    chain = ricci.model("double_well", N=9, lifted=True)
    gap = ricci.report(chain)["absolute_spectral_gap"]
    one, eight = (1 - (1 - ricci.best_metric(chain, K).kappa) ** (1 / K) for K in (1, 8))
    assert one < ricci.best_metric(chain).ceiling < 0.7 * gap < eight <= gap


@pytest.mark.parametrize("K", [1, 3])
def test_the_curve_of_a_found_metric_is_bracketed_where_it_is_not_followed(K):
    found = ricci.best_metric(ricci.model("random_graph", N=30, degree=8), K)
    curve = ricci.curvature(found.chain)
    truth = [1 - true_kappa(found.chain, found.distance, k) for k in range(8)]
    assert curve.kind == "bracket"
    assert (curve.low[:8] - 1e-9 <= truth).all() and (truth <= curve.high[:8] + 1e-9).all()


def test_a_symmetry_leaves_one_unknown_for_each_orbit():
    chain = ricci.model("cycle", N=30)
    stage = search.Stage(chain, chain.kernel.powers.rows, np.transpose(np.triu_indices(30, 1)))
    assert len(stage.leaders) == 15


def test_a_search_that_stops_short_leaves_the_bracket_open(monkeypatch):
    monkeypatch.setattr(search, "MOST_PAIRS", 50)
    found = ricci.best_metric(ricci.from_graph(nx.cycle_graph(20)))
    assert found.kappa < 1e-9 and found.ceiling == pytest.approx(np.sin(np.pi / 20) ** 2)


def test_the_recursions_give_the_reference_lengths():
    case = REFERENCE["cube"]
    recursion = ricci.model("forbidden_cube", N=case["N"], R=case["R"]).stepper()
    lengths = level_resolvent(recursion.bands, 1 - (1 - case["eta"]) * case["gap"], np.ones(6))
    assert [*lengths[3:], *2 * lengths[2::-1]] == pytest.approx(case["flip"] + case["swap"], rel=1e-8)
    assert level_kappa(recursion.bands, lengths) == pytest.approx(case["kappa_1"], rel=1e-8)
    case = REFERENCE["curie_weiss"]
    bands = ricci.model("curie_weiss", N=case["N"], beta=case["beta"]).stepper().bands
    lengths = level_resolvent(bands, 1 - (1 - case["eta"]) * case["gap"], np.ones(6))
    assert lengths == pytest.approx(case["weights"], rel=1e-8)


def test_the_cube_and_curie_weiss_reach_their_gaps_at_full_size():
    case = REFERENCE["cube_500_100"]
    found = ricci.best_metric(ricci.model("forbidden_cube", N=500, R=100))
    flip, swap = found.profile.lengths.values()
    assert found.kappa == pytest.approx(case["gap"], rel=1e-9) and found.distance is None
    assert flip.max() / flip.min() == pytest.approx(case["flip_ratio"], abs=case["tolerance"])
    assert swap[0] / flip[0] == pytest.approx(case["swap_over_flip_at_R"], abs=case["tolerance"])
    for name, parameters in [
        *(("forbidden_cube", {"R": R}) for R in (1, 170, 250, 499)),
        ("curie_weiss", {"N": 10_000, "beta": 1}),
        ("curie_weiss", {"beta": 1.3, "h": 0.01}),
        ("ising_1d", {}),
    ]:
        found = ricci.best_metric(ricci.model(name, **parameters))
        assert found.kappa == pytest.approx(found.ceiling, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("forbidden_cube", {"N": 5, "R": 1}),
        ("forbidden_cube", {"N": 6, "R": 3}),
        ("curie_weiss", {"N": 5, "beta": 1.6, "h": 0.2}),
        ("curie_weiss", {"N": 4, "beta": 0.5, "scan": "systematic"}),
        ("ising_1d", {"N": 5, "beta": 1}),
        ("ising_1d", {"N": 5, "beta": 0.4, "h": 0.3, "scan": "systematic"}),
    ],
)
def test_a_closed_form_is_on_the_safe_side_of_its_listing(name, parameters):
    model = ricci.model(name, **parameters)
    chain, kappa, _ = model.weighted(model.absolute_gap())
    listing = listing_of(chain)
    distance = listing.metric.table()
    assert kappa.low - 1e-12 <= true_kappa(model, distance) <= kappa.high + 1e-12
    if "scan" not in parameters:
        assert kappa.low == pytest.approx(true_kappa(model, distance), rel=1e-5)
    closed = ricci.report(chain, t=[1], start=model.start_names()[0])
    listed = ricci.report(listing)
    for quantity in ("diameter", "jump", "sigma", "sigma_hat", "sigma_inf", "spread_mean", "lipschitz"):
        assert closed["quantities"][quantity]["high"] >= listed["quantities"][quantity]["high"] - 1e-9
    assert distance[distance > 0].min() >= 1 - 1e-12 and not brute.violations(closed)


def test_the_models_own_metric_stays_if_it_is_the_best():
    cube = ricci.model("hypercube", N=50)
    assert ricci.best_metric(cube).chain is cube


def test_in_continuous_time_the_rate_is_found():
    chain = ricci.model("tandem", room=2)
    found = ricci.best_metric(chain)
    report = ricci.report(found.chain)
    assert report["curvature_rate"] == pytest.approx(found.kappa) and report["curvature_rate"] > 0
    assert found.ceiling <= report["decay_rate"] * (1 + 1e-9) and not brute.violations(report)


def test_under_a_drift_the_search_does_as_well_as_an_exponential_of_the_same_span():
    queue = ricci.model("queue", N=200, load=0.3)
    typed = ricci.with_metric(queue, "typed", move_length="exp(c*x)", metric_c=0.1)
    assert ricci.best_metric(queue).kappa > ricci.curvature(typed, [1]).kappa[0]


def test_a_nilpotent_sweep_gets_weights():
    assert ricci.best_metric(ricci.model("dobrushin", A="0,1;0,0", scan="systematic")).kappa > 0.98
