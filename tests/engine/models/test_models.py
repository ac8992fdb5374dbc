"""Each model against independent figures, against its own listing, and against its bounds."""

import json
import math

import brute
import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import value_of
from ricci_gui.engine.analysis.sampling import simulate
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.chains.asking import ask, listing_of
from ricci_gui.engine.chains.capabilities import CanLump, HasRarestState
from ricci_gui.engine.chains.chain import FROM_PI
from ricci_gui.engine.models import MODELS, split_merge
from ricci_gui.engine.models.forbidden_cube import Wall
from ricci_gui.engine.studies.report import build_report
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.parameters import Choice, Flag, Number
from ricci_gui.engine.support.values import Value

REFERENCE = brute.reference("models")


def reference_chain(case):
    if case["model"].startswith("ising"):
        return ricci.model("ising_1d", boundary=case["model"][6:], **case["params"])
    return ricci.model(case["model"], **case["params"])


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_reference_figures(case):
    chain = reference_chain(case)
    curve = ricci.curvature(chain, case["k"])
    assert curve.exact.all()
    assert curve.kappa == pytest.approx(case["kappa"], abs=case["abs_tol"], rel=0)
    a = Analysis(chain)
    for name in ("spectral_gap", "absolute_spectral_gap", "pseudo_spectral_gap", "mixing_time"):
        if case[name] is not None:
            assert value_of(a, name).known == pytest.approx(case[name], abs=1e-12, rel=0), name
    if "kappa_sigma_c" in case:
        assert a.curvature.kappa_sum.known == pytest.approx(case["kappa_sigma_c"], rel=1e-9)
    if "kappa_sigma_c_bracket" in case:
        assert a.curvature.kappa_sum.known == pytest.approx(case["kappa_sigma_c_bracket"][1], rel=1e-9)
    if "note" in case:
        assert 0 < value_of(a, "spectral_gap").known < 1e-13
    N, R = case["params"]["N"], case["params"].get("R", 0)
    assert chain.count() == (case.get("states") or sum(math.comb(N, ones) for ones in range(R, N + 1)))


def test_figure_1():
    chain, figure = ricci.model("forbidden_cube"), REFERENCE["figure1"]
    for name, wall in (
        ("exact", Wall.EXACT),
        ("printed", Wall.AS_PRINTED),
        ("corrected", Wall.BY_PROPOSITION_3_2),
    ):
        curve = chain.level_bound(wall, tuple(range(501)))
        assert np.argmax(curve < 1) == figure["first_positive_k"][name]
        for point in figure["min_over_j"]:
            assert 1 - curve[point["k"]] == pytest.approx(point[name], abs=1e-11)
        for point in figure["points"]:
            profile = chain.level_recursion(wall).profiles((point["k"],))[0]
            assert 1 - profile[point["j"] - 100] == pytest.approx(point[name], abs=1e-11)
    assert value_of(Analysis(chain), "first_positive") == Value.exact(113)


IN_TIME = {"contact", "tandem"}  # compared with the matrix exponential in test_continuous.py
SMALL = [
    *(("forbidden_cube", {"N": 5, "R": R}) for R in range(5)),
    ("hypercube", {"N": 4}),
    *(
        ("curie_weiss", {"N": N, "beta": beta, "h": h, "scan": scan})
        for N, beta, h in ((2, 0.6, 0), (5, 1.4, 0), (5, 0.7, -0.4))
        for scan in ("random", "systematic")
    ),
    *(
        ("ising_1d", {"N": N, "beta": 0.7, "h": h, "scan": scan, "boundary": ends})
        for N, h in ((3, 0), (5, 0), (5, 0.3))
        for scan in ("random", "systematic")
        for ends in ("free", "ring")
    ),
    *(
        ("ising_graph", {"rows": 2, "columns": 3, "h": 0.2, "scan": scan})
        for scan in ("random", "systematic")
    ),
    ("ising_graph", {"graph": "0,1,1,1;1,0,1,0;1,1,0,0;1,0,0,0", "scan": "systematic"}),
    ("ehrenfest", {"N": 9, "p": 0.2}),
    ("queue", {"N": 8}),
    ("cycle", {}),
    ("torus", {"N": 4}),
    ("tree", {"depth": 3}),
    ("barbell", {"N": 4}),
    ("random_graph", {"N": 16}),
    ("hard_core", {"columns": 3}),
    ("colourings", {}),
    *(("shuffle", {"N": 4, "shuffle": name}) for name in MODELS["shuffle"].parameters[1].options),
    ("double_well", {"N": 9}),
    ("double_well", {"N": 7, "lifted": True}),
    ("split_merge", {"N": 7}),
    ("imported", {}),
    *((name, {"N": 4}) for name in ("birth_death", "moran", "metropolis", "east", "exclusion", "voter")),
    *((name, {"N": 3}) for name in ("potts", "bernoulli_laplace", "star_shuffle")),
]


def test_every_model_that_can_be_listed_is_compared():
    assert set(MODELS) - {name for name, _ in SMALL} - IN_TIME == {"autoregression", "constants", "dobrushin"}


@pytest.mark.parametrize(("name", "parameters"), SMALL, ids=str)
def test_closed_forms_equal_the_listing(name, parameters):
    chain = ricci.model(name, **parameters)
    listing, (P, d) = listing_of(chain), brute.dense(chain)
    k = [1, 2, 3, 7]
    edges = listing.metric.graph().ends.tolist()
    expected = [brute.contraction(P, d, i, edges) for i in k]
    assert ricci.curvature(chain, k).contraction == pytest.approx(expected, abs=1e-11)
    assert P.sum(axis=1) == pytest.approx(1) and listing.stationary() @ P == pytest.approx(
        listing.stationary()
    )
    assert (chain.count(), chain.is_reversible()) == (len(P), listing.is_reversible())
    reversed_curves = (ricci.curvature(ricci.reversal(c), k).contraction for c in (chain, listing))
    assert next(reversed_curves) == pytest.approx(next(reversed_curves), abs=1e-10)
    assert ask(chain, HasRarestState).log_rarest() >= listing.kernel.log_rarest() - 1e-9
    for observable in chain.observable_names():
        ours, theirs = (Analysis(c, Settings().changed({"f": observable})) for c in (chain, listing))
        for quantity in (
            "kappa_sum",
            "absolute_spectral_gap",
            "pseudo_spectral_gap",
            "mixing_time",
            "diameter",
            "mean_distance",
            "eccentricity",
            "sigma",
            "sigma_hat",
            "sigma_inf",
            "spread_max",
            "spread_mean",
            "lipschitz",
            "mean",
            "variance",
            "average_variance",
        ):
            found, truth = value_of(ours, quantity), value_of(theirs, quantity)
            slack = 1e-7 * abs(truth.high) + 1e-12
            assert found.low - slack <= truth.high and truth.low <= found.high + slack, (observable, quantity)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("forbidden_cube", {"N": 9, "R": 4}),
        ("curie_weiss", {"N": 9, "beta": 1.2, "h": 0.1}),
        ("ising_1d", {"N": 9, "h": 0.2, "boundary": "ring"}),
        ("ising_1d", {"N": 8, "scan": "systematic"}),
        ("curie_weiss", {"N": 7, "scan": "systematic"}),
        ("ising_graph", {"h": -0.1}),
        ("double_well", {"lifted": True}),
    ],
    ids=str,
)
def test_simulation_meets_the_exact_mean_and_variance(name, parameters):
    chain = ricci.model(name, **parameters)
    f = chain.observable(chain.observable_names()[-1], None)
    for start in (FROM_PI, chain.start(chain.start_names()[0])):
        averages = simulate(chain, f, start, 3, 23, 3000, 1).averages
        bias, variance = ask(chain, CanLump).lumping(f, start).moments(3, 20)
        assert abs(averages.mean() - f.law().mean - bias.known) < 4.5 * math.sqrt(variance.known / 3000)
        assert averages.var() == pytest.approx(variance.known, rel=0.2)


@pytest.mark.parametrize("name", ["forbidden_cube", "curie_weiss", "ising_1d"])
def test_coupled_copies_attain_the_contraction(name):
    chain = ricci.model(name, **{"N": 20} | ({"R": 9} if name == "forbidden_cube" else {}))
    distances = np.concatenate([chain.coupling(15, 15, seed, None).distances[:, -1] for seed in range(15)])
    error = distances.mean() - ricci.curvature(chain, [15]).contraction[0]
    assert abs(error) < 4 * distances.std() / math.sqrt(len(distances))


def test_large_split_merge_agrees_with_the_listing_at_a_small_size():
    large, listed, k = split_merge.LargeSplitMerge(10), split_merge.listed(10), np.arange(30)
    bracket, truth = large.contraction(k), listed.contraction(k).high
    assert bracket.low[:11] == pytest.approx(truth[:11], rel=1e-11)
    assert (bracket.low <= truth * (1 + 1e-11)).all() and (truth <= bracket.high).all()
    assert large.count() == listed.count() and large.absolute_gap().known == pytest.approx(
        listed.kernel.absolute_gap().known
    )
    f, g = (chain.observable("number of parts", None) for chain in (large, listed))
    assert f.law().weights == pytest.approx(g.law().weights)
    assert large.start("one part").distance == pytest.approx(listed.start("10").distance)
    bias, variance = listed.lumping(g, listed.start("10")).moments(0, 12)
    averages = simulate(large, f, large.start("one part"), 0, 12, 3000, 0).averages
    assert abs(averages.mean() - g.law().mean - bias.known) < 4.5 * math.sqrt(variance.known / 3000)


def test_the_character_formula_feeds_no_theorem():
    report = ricci.report(ricci.model("split_merge", N=100), k=[50, 100])
    assert report["exact"] == [False, False] and report["kappa_sum"] == pytest.approx(100**2 / 2)
    assert 1 - ricci.curvature(ricci.model("split_merge", N=100), [50, 100]).low == pytest.approx(
        [0.0977, 0.6528], abs=1e-4
    )


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("curie_weiss", {"N": 60, "beta": 1.3, "h": 0.01}), ("ising_1d", {"N": 30, "beta": 2})],
)
def test_the_contour_and_its_sums_agree_with_stepping(name, parameters):
    chain = ricci.model(name, **parameters)
    curve = chain.curve(0)
    stepped = np.r_[1, chain.stepper().run(4 * int(curve.k[-1]))]
    assert len(curve.k) < curve.k[-1]
    assert curve.high == pytest.approx(stepped[curve.k], abs=3e-9)
    assert stepped.sum() <= Analysis(chain).A1 < 1.03 * stepped.sum()


@pytest.mark.parametrize("scan", ["random", "systematic"])
def test_dobrushin_bound_is_the_norm_of_the_matrix_power(scan):
    rng = np.random.default_rng(1)
    A = rng.random((6, 6)) * 0.35 * (1 - np.eye(6))
    step = (
        np.linalg.solve(np.eye(6) - np.tril(A), np.triu(A))
        if scan == "systematic"
        else (5 * np.eye(6) + A) / 6
    )
    curve = ricci.curvature(ricci.model("dobrushin", A=A, scan=scan), [1, 2, 30])
    assert curve.contraction == pytest.approx(
        [np.linalg.norm(np.linalg.matrix_power(step, k), 1) for k in curve.k]
    )
    assert not curve.exact.any()


def test_past_twenty_spins_the_curve_is_labelled_a_bound():
    for name, more in (("curie_weiss", {"scan": "systematic"}), ("ising_1d", {"h": 0.1})):
        assert ricci.curvature(ricci.model(name, N=20, **more), [1]).exact.all()
        curve = ricci.curvature(ricci.model(name, N=21, **more), [1, 5])
        assert curve.kind == "bound" and "Dobrushin" in curve.method


def test_autoregression():
    chain, A = ricci.model("autoregression", a=0.7, shear=2), np.array([[0.7, 2], [0, 0.7]])
    curve = ricci.curvature(chain, range(30))
    assert curve.contraction == pytest.approx(
        [np.linalg.norm(np.linalg.matrix_power(A, k), 2) for k in curve.k]
    )
    assert "bounded jumps" in brute.row(ricci.report(chain), "3.16", "tail")["reason"]
    f = chain.observable("first coordinate", None)
    assert chain.walker(f, FROM_PI, np.random.default_rng(0))(400_000).var() == pytest.approx(
        f.law().variance, rel=0.03
    )


def test_true_constants_give_true_bounds():
    chain = ricci.model("forbidden_cube", N=12, R=5)
    truth, curve = ricci.report(chain, t=[1, 3], length=400), ricci.curvature(chain, range(21))
    proved = {
        "K": 20,
        "kappa_K": curve.kappa[20],
        "M": curve.contraction.max(),
        "sigma_hat": 0.5**0.5,
        "S": 0.5,
    }
    report = ricci.report(ricci.model("constants", diameter=12, **proved), t=[1, 3], length=400)
    assert sum(row["bound"] is not None for row in report["bounds"]) > 35
    truths = {(row["quantity"], row["at"]): row["truth"] for row in truth["bounds"]}
    for row in report["bounds"]:
        assert row["truth"] == (0 if row["quantity"] == "average_bias" else None)  # the start is π
        row["truth"] = truths.get((row["quantity"], row["at"]))
    assert not brute.violations(report)
    sparse = ricci.report(ricci.model("constants", sigma_inf="", diameter="", reversible=False))
    assert brute.row(sparse, "3.13", "variance")["bound"] and brute.row(sparse, "3.16", "tail")["reason"]


def test_beyond_range_is_said():
    assert str(ricci.model("curie_weiss", N=10_000, beta=1.5).kappa_sum()) == "beyond range"


# The largest sizes of these models take minutes; the benchmark runs them.
LARGEST_TESTED = {
    ("split_merge", "N"): 100,
    ("shuffle", "N"): 5,
    ("random_graph", "N"): 150,
    ("torus", "N"): 12,
    ("cycle", "N"): 120,
    ("queue", "N"): 120,
    ("ehrenfest", "N"): 300,
    ("tree", "depth"): 6,
    ("tree", "branching"): 3,
    ("double_well", "N"): 80,
    ("colourings", "N"): 6,
    **{(name, "N"): 80 for name in ("birth_death", "moran", "metropolis")},
    **{(name, "N"): 7 for name in ("east", "exclusion", "bernoulli_laplace", "voter")},
    **{(name, "N"): 5 for name in ("potts", "star_shuffle", "contact")},
    ("potts", "q"): 3,
    ("tandem", "room"): 7,
    ("hard_core", "rows"): 3,
    ("hard_core", "columns"): 6,
}


def slider_ends():
    for model in MODELS.values():
        if model.name == "imported":
            continue
        defaults = model.values({})
        for parameter in model.own_parameters:
            values = ()
            if isinstance(parameter, Number):
                low, high = parameter.range(defaults)
                values = (
                    low,
                    LARGEST_TESTED.get((model.name, parameter.name), high),
                    *(parameter.slider or ()),
                )
            elif isinstance(parameter, Choice | Flag):
                values = getattr(parameter, "options", (True, False))
            for value in dict.fromkeys(values):
                yield model.name, {parameter.name: value}
    for name in ("curie_weiss", "ising_1d"):
        for N in (3, 8, 5000):
            for beta, h in ((0, 0), (1, 0), (10, 0), (2, 1), (10, -10)):
                yield from (
                    (name, {"N": N, "beta": beta, "h": h, "scan": scan}) for scan in ("random", "systematic")
                )
    yield from (
        ("forbidden_cube", {"N": N, "R": R}) for N, R in ((2, 0), (2, 1), (40, 4), (10, 1), (2000, 1999))
    )


def least_contraction(name, values, k):
    """Where the program has no truth, what a bound on 1 − κ_k must reach, by a plain route."""
    if name == "constants":  # a chain that rests for K − 1 steps, and then contracts by κ_K
        return math.exp(k // values["K"] * math.log1p(-min(values["kappa_K"], 1 - 1e-16))) - 1e-16
    if name == "dobrushin":  # spins whose means are linear in the others attain the bound
        A = np.array([[0, 0.1, 0.1, 0.1], *[[0.6, 0, 0, 0]] * 3])
        sweep = np.linalg.solve(np.eye(4) - np.tril(A), np.triu(A))
        step = (3 * np.eye(4) + A) / 4 if values["scan"] == "random" else sweep
        return np.linalg.matrix_power(step, k).sum(axis=0).max()
    if name in ("curie_weiss", "ising_1d", "ising_graph") and values["scan"] == "random":
        N = values.get("N") or values["rows"] * values["columns"]
        return (1 - 1 / N) ** k  # the differing site has not been updated
    return None


@pytest.mark.parametrize(("name", "parameters"), list(slider_ends()), ids=str)
def test_no_bound_is_violated_at_the_ends_of_the_sliders(name, parameters):
    fitted = {
        "forbidden_cube": {"R": 1} if "N" in parameters else {},
        "colourings": {"colours": 4} if "shape" in parameters else {},
    }
    if name == "constants" and {"d0", "diameter"} & set(parameters):
        fitted[name] = {"d0": None, "diameter": None}
    chain = ricci.model(name, **fitted.get(name, {}) | parameters)
    values = MODELS[name].values(fitted.get(name, {}) | parameters)
    for start in (None, *chain.start_names()[:1]):
        with jobs.with_effort(0.3):
            report = build_report(Analysis(chain, Settings(start=start, burn_in=5)))
        json.dumps(report, allow_nan=False)
        for row in report["bounds"]:
            if row["truth"] is None and row["quantity"] == "contraction":
                row["truth"] = least_contraction(name, values, int(row["at"]))
        assert not brute.violations(report)
        assert any(row["bound"] is not None and row["truth"] is not None for row in report["bounds"])
