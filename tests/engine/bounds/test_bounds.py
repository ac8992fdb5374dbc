"""Every bound against independent figures, against the truth, and against the counterexamples."""

import itertools
import json

import brute
import numpy as np
import pytest
from brute import row

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.bounds import averages, concentration, mixing
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import CanLump
from ricci_gui.engine.curves.envelope import Envelope
from ricci_gui.engine.markov.local import largest_variance, lipschitz_vertices
from ricci_gui.engine.studies.planner import plan_run

REFERENCE = brute.reference("bounds")
CHAINS = {name: case for name, case in REFERENCE["chains"].items() if case["K"]}
WRONG = REFERENCE["counterexamples"]
cases = pytest.mark.parametrize("case", CHAINS.values(), ids=CHAINS)


def near(expected, rel=1e-9):
    return pytest.approx(np.array(expected, float), rel=rel, abs=1e-12)


def analysis(case, q=None, **settings):
    chain = ricci.from_matrix(case["P"], case["d"])
    start = None if q is None else chain.start_from(np.array(q, float))
    return Analysis(
        chain, Settings(K=case.get("K"), **settings), chain.tabulated("f", np.array(case["f"])), start
    )


@cases
def test_reference_quantities(case):
    a = analysis(case)
    chain, local = a.chain, a.local
    assert chain.stationary() == near(case["pi"]) and chain.is_reversible() == case["reversible"]
    assert ricci.curvature(chain, range(13)).kappa == near(case["kappa_k_from_k0"])
    assert ricci.curvature(ricci.reversal(chain), range(13)).kappa == near(
        case["kappa_k_time_reversal_from_k0"]
    )
    assert [a.M, a.A1, a.A2, a.L, a.sigma_inf] == near(
        [case[key] for key in ("M", "A1", "A2", "L", "sigma_inf")]
    )
    assert local.sigma2.values == near(case["sigma_squared"]) and local.sigma_hat2.values == near(
        case["sigma_hat_squared"]
    )
    assert local.spread.values == near(case["s"]) and local.spread.lipschitz == near(case["lip_S"])
    assert local.dimension().known == near(min(n for n in case["local_dimension"] if n))
    assert [chain.start(x).distance for x in chain.labels] == near(case["eccentricity"])
    for x, y, kappa in case["kappa_1_pairwise"]:
        assert chain.pairs.own_curve((x, y), (1,)).kappa[0] == near(kappa)
        assert ricci.pair_sum(chain, x, y) == near(case["A1_pairwise"][x][y])
    assert [asking.absolute_gap(chain).known, asking.pseudo_gap(chain).known] == near(
        [case["gamma_star"], case["gamma_ps"]]
    )
    assert chain.kernel.mixing_time(0.25).known == case["t_mix_quarter"]
    prefix = Envelope(ricci.curvature(chain, range(7)))
    assert [prefix.tail(0), prefix.tail(0, 2)] == near(
        [case["A1_upper_from_prefix_T6"], case["A2_upper_from_prefix_T6"]]
    )
    curve = ricci.curvature(chain, range(1, 7))
    assert mixing.rate_bound(curve.k, curve.high) == near(case["prop3_5_from_k1"]["gamma_star_lower"])
    assert mixing.pseudo_bound(curve, a.curvature.reversed_curve) == near(
        case["prop3_5_from_k1"]["gamma_ps_lower"]
    )
    if case["reversible"]:
        assert a.pair_field.values == near(case["V"])
    with np.errstate(all="ignore"):
        assert np.ravel(concentration.rescaled_constants(a, np.array([a.L]))) == near(
            list(case["thm3_16"].values())
        )
        assert np.ravel(concentration.variable_spread_constants(a)) == near(list(case["thm3_17"].values()))


@cases
def test_reference_bounds(case):
    chain, tails = ricci.from_matrix(case["P"], case["d"]), case["stationary_tails"]
    report = ricci.report(chain, f=case["f"], t=[tail["t"] for tail in tails], K=case["K"])
    expected = {
        ("3.3", "mixing_time"): case["prop3_3"]["t_mix_quarter_upper"],
        ("3.4", "mixing_time"): case["remark3_4_t_mix_quarter_upper"],
        ("(3.5)", "kappa_sum"): case["eq3_5_bounds"][0],
        ("(3.5)", "kappa_sum", "with M"): case["eq3_5_bounds"][1],
        ("3.7", "diameter"): case["prop3_7_diam_upper"][0],
        ("3.7", "diameter", "J_1"): case["prop3_7_diam_upper"][1],
        ("3.9", "mean_distance"): case["prop3_9"]["mean_distance_upper"],
        ("3.9", "eccentricity"): max(case["prop3_9"]["eccentricity_upper"]),
        ("3.13", "variance"): case["thm3_13"]["bound"],
        ("2.5", "pseudo_spectral_gap"): case["remark2_5"]["gamma_ps_lower"],
        ("2.5", "mixing_time"): case["remark2_5"]["t_mix_upper_on_support_of_pi"]
        if min(case["pi"])
        else None,
    }
    for moment in case.get("thm3_14") or ():
        expected["3.14", "moment", None, moment["p"]] = moment["bound"]
    for key, value in expected.items():
        assert row(report, *key)["bound"] == (None if value is None else near(value)), key
    assert chain.kernel.mixing_time(case["prop3_3"]["eps"] / 2).known == case["prop3_3"]["from_k"]
    for tail in tails:
        assert row(report, "3.16", "tail", at=tail["t"])["truth"] == near(tail["true"])
        for result, title, value in (
            ("3.16", None, tail["thm3_16"]),
            ("3.16", "rescaled", tail["thm3_16_best_rescaling"]),
            ("3.17", None, tail["thm3_17"]),
            ("E2", None, min(tail["E2_hoeffding"], tail["E2_bennett"])),
            ("E3", None, tail["E3"]),
            ("3.15", None, tail.get("eq3_8")),
            ("3.15", "form", tail.get("eq3_10")),
            ("3.15", "sharpened", tail.get("eq3_10_doubled_exponent")),
        ):
            found = row(report, result, "tail", title, tail["t"])["bound"]
            assert found == (
                None if value is None else near(min(value, 1), 1e-6 if title == "rescaled" else 1e-9)
            )


@cases
def test_reference_averages(case):
    chain = ricci.from_matrix(case["P"], case["d"])
    for run in case["mcmc"]:
        q, tails = None if run["start"] == "stationary" else run["q"], run["tails_about_mean_f_capped_at_1"]
        report = ricci.report(
            chain, None, case["f"], [t["t"] for t in tails], q, run["t0"], run["N"], case["K"]
        )
        assert row(report, "3.19", "average_bias")["truth"] == near(run["bias_true"])
        assert row(report, "E1", "average_variance")["truth"] == near(run["variance_true"])
        for key, name in {
            ("3.19", "average_bias"): "prop3_19",
            ("3.19", "average_bias", "summed"): "bias_sharper",
            ("3.20", "average_variance"): "thm3_20_corrected",
            ("E1", "average_variance"): "E1",
        }.items():
            assert row(report, *key)["bound"] == near(run[name]), (run["start"], key)
        for tail, (result, name) in itertools.product(
            tails, {"3.22": "thm3_22", "3.23": "thm3_23", "E2": "E2", "E3": "E3"}.items()
        ):
            found = row(report, result, "average_tail", at=tail["t"])
            assert [found["bound"], found["truth"]] == near([tail[name], tail["true"]]), (
                run["start"],
                result,
            )
        a = analysis(case, q, burn_in=run["t0"], length=run["N"])
        assert averages.window_sums(a) == near([run["C2"], run["C_inf"]])
        assert np.ravel(averages.uniform_spread_constants(a)) == near(list(run["thm3_22"].values()))
    for plan in case["planner_from_last_state"]:
        found = plan_run(analysis(case, np.eye(len(case["P"]))[-1], accuracy=plan["eps"], risk=plan["delta"]))
        assert found.by_curvature == (plan["t0"], plan["N"])


def test_a_periodic_chain_gets_reasons():
    case = REFERENCE["chains"]["periodic_3_cycle"]
    report = ricci.report(ricci.from_matrix(case["P"], case["d"]), k=range(13), f=case["f"])
    assert report["kappa"] == near(case["kappa_k_from_k0"])
    assert (report["kappa_sum"], report["mixing_time"], report["pseudo_spectral_gap"]) == (None, None, 0)
    assert "add laziness" in row(report, "3.13", "variance")["reason"]


def case_report(case, **more):
    chain = ricci.from_matrix(case["P"], case["d"])
    t = [case["t"]] if "t" in case else None
    return ricci.report(
        chain, None, case.get("f"), t, case.get("q"), case.get("t0", 0), case.get("N"), case.get("K"), **more
    )


@pytest.mark.parametrize(
    ("name", "result", "quantity"),
    [
        ("remark2_5", "2.5", "pseudo_spectral_gap"),
        ("prop3_19_with_X1_distributed_as_q", "3.19", "average_bias"),
        ("eq3_14_with_t_max_of_thm3_16", "3.17", "tail"),
        ("thm3_22_t_max_without_S_max", "3.22", "average_tail"),
        ("eq3_20_with_t_max_of_thm3_22", "3.23", "average_tail"),
        ("thm3_20_spread_start", "3.20", "average_variance"),
        ("thm3_22_centred_on_mean_f", "3.22", "average_tail"),
        ("thm3_23_centred_on_mean_f", "3.23", "average_tail"),
        ("thm3_22_recentred_spread_start", "3.22", "average_tail"),
        ("thm3_23_recentred_spread_start", "3.23", "average_tail"),
    ],
)
def test_the_corrected_form_survives_its_counterexample(name, result, quantity):
    case = WRONG[name]
    report = case_report(case)
    found = row(report, result, quantity)
    assert case["printed_bound"] < case["true_value"] and found["status"] == "corrected"
    assert found["truth"] is not None and not brute.violations(report)
    # The others' truths are under the printed conventions, X_1 ~ q and the centre E_q Z.
    if "recentred" not in name and "X1" not in name:
        assert found["truth"] == near(case["true_value"])


def test_the_other_counterexamples():
    assert case_report(WRONG["eq2_4_M"])["quantities"]["peak"]["high"] == WRONG["eq2_4_M"]["corrected_bound"]
    case = WRONG["thm3_14_non_integer_p"]
    assert concentration.moment.evaluate(analysis(case), np.array([case["p"]])).value == near(
        [case["corrected_bound"]]
    )
    assert (
        "not reversible"
        in row(case_report(WRONG["thm3_14_without_reversibility"]), "3.14", "moment")["reason"]
    )
    assert (
        "not reversible" in row(case_report(WRONG["eq3_8_without_reversibility"]), "3.15", "tail")["reason"]
    )


def test_the_switch_point_of_theorem_3_23():
    """The death chain on 0..10,000 has κ_1 = 1/m, S̄ = 0 and σ_∞ = ½, and its S is (1/m)-Lipschitz."""
    from ricci_gui.engine.chains.chain import Start
    from ricci_gui.engine.markov.local import Field

    case, m = WRONG["thm3_23_switch_point"], 10_000
    chain = ricci.model("constants", K=1, kappa_K=1 / m, sigma_inf=0.5, diameter=m)
    a = Analysis(chain, Settings(K=1, length=case["N"]), start=Start.at_point("m", m))
    a.local = type(a.local)(**vars(a.local) | {"spread": Field(0.25, 0.0, (1 - 1 / m) / m)})
    scale, rate = averages.variable_spread_constants(a, m)
    bound = concentration.gaussian_then_exponential(np.array([case["t"]]), scale, rate)
    assert (
        bound == near([case["corrected_bound"]], 1e-6) and bound[0] > case["true_value_by_fourier_inversion"]
    )


def test_printed_claims_for_the_models_fail_and_ours_hold():
    ising = ricci.model("ising_1d", N=3, beta=1)
    assert ricci.curvature(ising, [1]).kappa[0] == pytest.approx(-0.1744, abs=1e-4)
    pair = ricci.model("ising_1d", N=2, beta=0.5, scan="systematic")
    assert row(ricci.report(pair, k=[1]), "4.13", "contraction")["bound"] == pytest.approx(
        1 - 0.324, abs=1e-3
    )
    ring = ricci.model("ising_1d", N=3, beta=0.5, boundary="ring", scan="systematic")
    assert ring.pseudo_gap().known == pytest.approx(0.473, abs=1e-3)
    sweeps = ricci.model("curie_weiss", N=2000, beta=1.5, scan="systematic")
    assert any("β(N − 1)/N ≤ 1" in (found["reason"] or "") for found in ricci.report(sweeps, k=[3])["bounds"])
    assert ricci.curvature(sweeps, [3]).contraction[0] > 17.62
    for chain in (ising, pair, ring, ricci.model("split_merge", N=2)):
        assert not brute.violations(ricci.report(chain, t=[0.5]))


@pytest.mark.parametrize("batch", range(10))
def test_no_bound_is_on_the_wrong_side_on_random_chains(batch):
    compared = 0
    for seed in range(40 * batch, 40 * batch + 40):
        P, d, rng = brute.random_chain(seed)
        f = rng.integers(0, 4, len(P)) * rng.choice([0.01, 1, 50])
        start = [None, int(rng.integers(len(P))), rng.dirichlet(np.full(len(P), 0.5))][seed % 3]
        burn_in, K = int(rng.integers(0, 20)), [None, None, int(rng.integers(1, 9))][int(rng.integers(3))]
        t = np.array([0.05, 0.3, 0.6, 0.95]) * (np.ptp(f) or 1)
        report = ricci.report(
            ricci.from_matrix(P, d), [1, 2, 9], f, t, start, burn_in, burn_in + int(rng.integers(1, 60)), K
        )
        json.dumps(report, allow_nan=False)
        assert not brute.violations(report), seed
        compared += sum(
            found["bound"] is not None and found["truth"] is not None for found in report["bounds"]
        )
    assert compared > 2000


@pytest.mark.parametrize("seed", range(12))
def test_a_planned_run_keeps_its_promise(seed):
    P, d, _ = brute.random_chain(5 * seed)
    case = {"P": (P + np.eye(len(P))) / 2, "d": d, "f": np.arange(len(P)) % 2}
    a = analysis(case, np.eye(len(P))[0])
    a = a.with_settings(Settings(accuracy=a.L * a.A1 * a.sigma_inf / 4, risk=0.1))
    plan = plan_run(a)
    for burn_in, length in (plan.by_curvature, plan.by_tilting):
        law = ask(a.chain, CanLump).lumping(a.f, a.start).law(burn_in, length - burn_in)
        assert law.tail(np.array([plan.accuracy]))[0] <= 0.1


@pytest.mark.parametrize("seed", range(8))
def test_largest_variance_equals_a_polytope_enumeration(seed):
    from scipy.spatial import HalfspaceIntersection

    rng = np.random.default_rng(seed)
    points, mass = rng.random((5, 3)), rng.dirichlet(np.ones(5))
    d = np.linalg.norm(points[:, None] - points, axis=2)
    walls = [
        np.r_[(np.eye(5)[i] - np.eye(5)[j])[1:], -d[i, j]] for i, j in itertools.permutations(range(5), 2)
    ]
    vertices = np.pad(HalfspaceIntersection(np.array(walls), np.zeros(4)).intersections, ((0, 0), (1, 0)))
    found = largest_variance(lipschitz_vertices(d), mass)
    assert found == pytest.approx(np.max(vertices**2 @ mass - (vertices @ mass) ** 2))


def test_new_settings_recompute_no_curvature(monkeypatch):
    chain = ricci.model("split_merge", N=9)
    ricci.report(chain)
    monkeypatch.setattr(chain, "stepper", None)
    report = ricci.report(chain, f="largest part", t=[2], burn_in=7, start="9", epsilon=0.1)
    assert row(report, "3.15", "tail")["bound"] <= 1


def test_formulas():
    chain = ricci.model("curie_weiss", N=10)
    report = ricci.report(chain, formula="number_of_up_spins^2")
    assert report["quantities"]["lipschitz"]["high"] == 19
    assert ricci.report(chain, formula="abs(x) + (x > 0) - (x > 0)")["quantities"]["lipschitz"]["high"] == 2


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "x.real",
        "x[0]",
        "9^9^9^9",
        "1/x",
        "log(x)",
        "y",
        "2x",
        "'a'",
        "abs",
        "abs(x, x)",
        "0<x<1",
        "(" * 400,
    ],
)
def test_a_bad_formula_is_refused(text):
    with pytest.raises(ricci.InputError, match="formula"):
        ricci.report(ricci.model("curie_weiss", N=10), formula=text)
