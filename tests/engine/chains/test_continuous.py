"""Continuous time against the matrix exponential."""

import brute
import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm

import ricci_gui as ricci
from ricci_gui.cli import main
from ricci_gui.document import Document
from ricci_gui.engine.chains import continuous
from ricci_gui.engine.studies.sweep import Varied, find_sweep
from ricci_gui.engine.support import jobs
from ricci_gui.export import tables
from ricci_gui.plots.tabs import CHAIN_TABS
from ricci_gui.scenes.compose import compose
from ricci_gui.scenes.moves import moves_from
from ricci_gui.scenes.scene import scene_of, trace_curve
from ricci_gui.scenes.words import filled


def random_generator(seed):
    P, d, rng = brute.random_chain(seed)
    return (P - np.eye(len(P))) * rng.choice([0.003, 1, 700]), d, rng


@pytest.mark.parametrize("seed", range(15))
def test_curvature_rate_gap_and_mixing_time(seed):
    Q, d, _ = random_generator(seed)
    chain = ricci.from_generator(Q, d)
    unit = 1 / np.abs(Q).max()
    times = unit * np.array([0, 0.01, 1, 4.5])
    expected = [brute.contraction(expm(t * Q), d, 1) for t in times]
    assert ricci.curvature(chain, time=times).contraction == pytest.approx(expected, rel=1e-9)
    report = ricci.report(chain)
    slope = (1 - brute.contraction(np.eye(len(Q)) + 0.01 * unit * Q, d, 1)) / (0.01 * unit)
    assert report["quantities"]["curvature_rate"]["low"] == pytest.approx(slope, rel=1e-8, abs=1e-9 / unit)
    assert report["decay_rate"] == pytest.approx(-np.sort(np.linalg.eigvals(Q).real)[-2], rel=1e-7)
    distance = np.abs(expm(report["mixing_time"] * Q) - chain.stationary()).sum(axis=1).max() / 2
    assert distance == pytest.approx(0.25, rel=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_no_bound_is_on_the_wrong_side(seed):
    Q, d, rng = random_generator(seed)
    step = rng.choice([0.05, 0.4, 3]) / np.abs(Q).max()
    start = [None, 0][seed % 2]
    report = ricci.report(
        ricci.from_generator(Q, d), f=rng.integers(0, 3, len(Q)), start=start, length=30, time_step=step
    )
    assert not brute.violations(report)
    sources = {(row["quantity"], row["chain"]) for row in report["bounds"] if row["bound"] is not None}
    assert {("variance", "uniformised"), ("mixing_time", "skeleton"), ("contraction", "generator")} <= sources


@pytest.mark.parametrize("name", ["contact", "tandem"])
def test_the_gallery_in_continuous_time(name):
    chain = ricci.model(name)
    U, d = brute.dense(chain.uniformised)
    edges = chain.uniformised.pairs.edges().tolist()
    expected = brute.contraction(expm(2 * chain.rate * (U - np.eye(len(U)))), d, 1, edges)
    assert ricci.curvature(chain, time=[2]).contraction == pytest.approx([expected])


def test_two_states_in_closed_form_at_a_long_time():
    chain = ricci.from_generator([[0, 3], [1, 0]])
    assert ricci.curvature(chain, time=[100]).contraction == pytest.approx([np.exp(-400)], rel=1e-9, abs=0)
    report = ricci.report(chain, time_step=0.01)
    assert report["spectral_gap"] == pytest.approx(4) == report["curvature_rate"]
    assert report["mixing_time"] == pytest.approx(np.log(3) / 4)
    assert brute.row(report, "3.5", "absolute_spectral_gap")["bound"] == pytest.approx(4)
    assert brute.row(report, "3.3", "mixing_time")["bound"] == pytest.approx(np.log(4) / 4, abs=0.01)


@pytest.mark.parametrize(
    ("graph", "curvature"),
    [
        (nx.complete_graph(5), 5 / 4),
        (nx.cycle_graph(5), 1 / 2),
        (nx.cycle_graph(8), 0),
        (nx.hypercube_graph(3), 2 / 3),
    ],
)
def test_lin_lu_yau_curvature_of_known_graphs(graph, curvature):
    found = ricci.edge_curvature(ricci.from_graph(graph, walk="continuous"))
    assert list(found.values()) == pytest.approx([curvature] * len(graph.edges))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ricci.from_generator([[-1, 1], [-1, 1]]), "row 2, column 1 is negative"),
        (lambda: ricci.from_generator([[0.5, 0.5], [0.5, 0.5]]), "Row 1 sums to 1"),
        (lambda: ricci.from_generator([[0, 1], [1, 0]], idleness=0.5), "no meaning for rates"),
        (lambda: ricci.curvature(ricci.model("tandem"), [1]), "give time"),
        (lambda: ricci.curvature(ricci.model("cycle"), time=[1]), "give k"),
        (lambda: ricci.report(ricci.model("tandem"), time_step=1e50), "time step must be"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ricci.InputError, match=cause):
        call()


@pytest.mark.parametrize("tab", CHAIN_TABS)
def test_no_axis_counts_steps(tab):
    document = Document.of("contact", N=3).with_tab(tab)
    figure = compose(document)
    assert not [panel for panel in figure.panels if panel.message or panel.x.counts_steps]
    assert all(", for " in tables.cells(row).result for row in figure.rows)


@pytest.mark.parametrize("step", [None, 0.3])
def test_the_plotted_curve_is_against_time_whatever_the_step(step):
    document = Document.of("tandem").assign({"time_step": step})
    panel = compose(document).panels[0]
    line = next(item for item in panel.items if item.key == "exact")
    assert (panel.x.label, panel.y.label) == ("time t", "κ_t")
    assert line.y[[3, 20]] == pytest.approx(ricci.curvature(document.chain(), time=line.x[[3, 20]]).kappa)
    assert tables.graph_csv(document.analysis()).startswith("source,target,distance,time,kappa,rate\n")


def test_the_moves_of_a_state_have_their_rates():
    lines = moves_from(ricci.model("tandem"), "[1, 1]").splitlines()
    assert [line.split(maxsplit=1) for line in lines[1:]] == [
        ["2", "[1, 0]"],
        ["1.5", "[0, 2]"],
        ["1", "[2, 1]"],
    ]


def test_times_take_the_place_of_counts_of_steps():
    chain = ricci.model("tandem")
    by_time = ricci.report(chain, time_step=0.1, time=2, burn_in_time=1.04, run_time=5, theorem_time=3)
    assert by_time == ricci.report(chain, time_step=0.1, k=[20], burn_in=10, length=50, K=30) | {
        "quantities": by_time["quantities"]
    }
    assert by_time["quantities"]["kappa_k"]["high"] == pytest.approx(
        ricci.curvature(chain, time=[2]).kappa[0]
    )
    with pytest.raises(ricci.InputError, match=r"run time \(1\) must be greater than the burn-in \(2.5\)"):
        ricci.report(chain, burn_in_time=2.5, run_time=1)


def test_a_sweep_of_a_rate_keeps_its_time_while_the_step_changes():
    rates = 0.5, 2, 4
    assert len({ricci.model("contact", infection=rate).usual_step for rate in rates}) > 1
    document = Document.of("contact").assign({"time": 1})
    sweep = find_sweep(
        document.model,
        document.parameters,
        document.settings,
        [Varied(document.declaration("infection"), rates)],
        "kappa_k",
    )
    sweep.run()
    expected = [ricci.curvature(ricci.model("contact", infection=rate), time=[1]).kappa[0] for rate in rates]
    assert [sweep.results[(rate,)][0].high for rate in rates] == pytest.approx(expected)


@pytest.fixture
def carried(monkeypatch):
    """Small chains take the route of large ones. Gives the strides over which bounds were carried."""
    strides = []
    carry = continuous.Skeleton._carried
    for name, value in {"_COSTLY_STEP": 0, "_VERY_COSTLY_STEP": 0, "_CARRYING_TO_STEP": 1e9}.items():
        monkeypatch.setattr(continuous, name, value)
    monkeypatch.setattr(
        continuous.Skeleton, "_carried", lambda *given: strides.append(given[3]) or carry(*given)
    )
    return strides


@pytest.mark.parametrize("seed", range(8))
def test_bounds_that_are_carried_through_time_hide_no_pair(seed, carried):
    rng = np.random.default_rng(seed)
    graph = nx.grid_2d_graph(4, 4) if seed % 2 else nx.circular_ladder_graph(8)
    rates = nx.to_numpy_array(graph) * rng.uniform(0.1, 3, (16, 16))
    Q = rates - np.diag(rates.sum(axis=1))
    skeleton = ricci.from_generator(Q).skeleton()
    d = skeleton.metric.table()
    search = skeleton.stepper()
    for steps in (1, 1, 3, 32, 64):
        found = search.jump(steps)
        later = expm(search.k * skeleton.step * Q)
        each = np.array([brute.contraction(later, d, 1, [edge]) for edge in skeleton.pairs.edges().tolist()])
        assert found.value == pytest.approx(each.max(), rel=1e-9)
        assert (search._memory.upper >= each * (1 - 1e-9)).all()
    assert max(carried) > 1 and skeleton.uniformised.pairs.couplings() is not None


def test_on_a_monotone_chain_the_carried_bounds_spare_the_solves(carried):
    solves = []
    for is_carried in (False, True):
        search = ricci.model("tandem", room=7).skeleton().stepper()
        search.carry = search.carry if is_carried else None
        search.measure(40)
        solves.append(search._memory.next_slot.sum())
    assert solves[1] < solves[0] / 3


def test_the_first_picture_does_not_wait_for_the_curve_of_u(monkeypatch):
    document = Document.of("contact", N=8, infection=1.25)
    monkeypatch.setattr(document.chain().uniformised, "curve", lambda until: pytest.fail("it was traced"))
    with jobs.with_effort(jobs.QUICK) as job:
        notes = [note.text for panel in scene_of(document).figure.panels for note in panel.notes]
    assert any("the curve of U is being computed" in note for note in notes) and not job.spending.is_complete


def test_the_first_picture_finds_the_curve_of_a_small_u_beside_its_own(monkeypatch):
    document = Document.of("contact", infection=1.375)
    uniformised = document.chain().uniformised
    alone = ricci.model("contact", infection=1.375 + 1e-13).uniformised.curve(0)
    with jobs.with_effort(jobs.QUICK):
        trace_curve(document)
        monkeypatch.setattr(uniformised, "stepper", lambda: pytest.fail("it was traced again"))
        found = uniformised.curve(0)
    assert found.high == pytest.approx(alone.high[found.k], rel=1e-9)


@pytest.mark.parametrize("size", [5, 8])
@pytest.mark.parametrize("tab", ["overview", "curvature", "mixing", "concentration", "mcmc", "bounds"])
def test_the_curve_of_u_is_traced_ahead_only_if_the_picture_needs_it(tab, size, monkeypatch):
    document = Document.of("contact", N=size, infection=1.625).with_tab(tab)
    uniformised = document.chain().uniformised
    asked = []
    trace = uniformised.curve
    monkeypatch.setattr(uniformised, "curve", lambda until: (asked.append(until), trace(until))[1])
    with jobs.with_effort(jobs.QUICK):
        trace_curve(document)
        is_ahead = bool(asked)
        asked.clear()
        scene_of(document)
    assert is_ahead == bool(asked)


def test_no_bound_is_on_the_wrong_side_with_one_state():
    assert not brute.violations(ricci.report(ricci.from_generator([[0.0]])))


def test_the_cursor_is_at_its_time_on_a_sampled_curve(carried):
    a = Document.of("contact", infection=1.125).assign({"time": 3.02}).analysis()
    assert a.cursor * a.chain.step == pytest.approx(3.02) and a.cursor not in a.curve.k


def test_a_caption_gives_times_and_counts():
    document = Document.of("tandem").assign({"time": 200, "burn_in_time": 1, "length": 400})
    assert filled("[time] [k] [burn_in_time] [burn_in] [run_time] [K]", document) == "200 4,000 1 20 20 [K]"


def test_the_command_line_takes_a_time_only_in_continuous_time(capsys):
    kappa = ricci.curvature(ricci.model("tandem"), time=[2]).kappa[0]
    assert (
        main(["report", "tandem", "time=2", "k=5"]) == 0 and f"\n2  {kappa:.10f}" in capsys.readouterr().out
    )
    assert (
        main(["report", "cycle", "run_time=5"])
        and "needs a chain in continuous time" in capsys.readouterr().err
    )
