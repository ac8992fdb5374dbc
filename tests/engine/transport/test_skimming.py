"""The first picture of a drag samples a long curve, and the picture at rest has all of it."""

import networkx as nx
import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.curves.stepping import trace
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import Pending
from ricci_gui.engine.transport import earlier_trees
from ricci_gui.engine.transport.earlier_trees import recent_graphs
from ricci_gui.plots.strokes import smoothed
from ricci_gui.plots.tabs.state_graph import positions
from ricci_gui.scenes.compose import compose

ADOPT = earlier_trees.adopt


@pytest.mark.parametrize("p", [0.35, 0.45])
def test_the_samples_agree_with_every_step(p):
    recent_chains.clear()
    chain = ricci.model("east", p=p)
    with jobs.with_effort(jobs.QUICK):
        first = Analysis(chain).curve
    whole = Analysis(chain).curve
    assert len(first.k) < first.k[-1] / 3 and (np.diff(whole.k) == 1).all()
    assert first.high[-1] < 0.02 and first.exact.all()
    further = chain.curve(int(first.k[-1]))
    assert first.high == pytest.approx(further.high[first.k], rel=1e-9)


def first_picture(p, monkeypatch):
    """The curve, and how many trees the simplex had to find for it."""
    recent_chains.clear()
    chain = ricci.model("east", p=p)
    stepper = chain.stepper()
    adopted = []
    monkeypatch.setattr(earlier_trees, "adopt", lambda *given: (adopted.append(len(given[1])), ADOPT(*given)))
    with jobs.with_effort(jobs.QUICK):
        curve = trace(stepper, 0)
    return curve, stepper._memory.next_slot.sum() - sum(adopted)


@pytest.mark.parametrize(("before", "p", "share"), [(0.48, 0.49, 0.4), (0.2, 0.7, 1.5)])
def test_the_last_frame_spares_solves_and_changes_no_value(before, p, share, monkeypatch):
    recent_graphs.clear()
    cold, cold_solves = first_picture(p, monkeypatch)
    recent_graphs.clear()
    first_picture(before, monkeypatch)
    warm, warm_solves = first_picture(p, monkeypatch)
    assert warm_solves < share * cold_solves
    assert warm.high == pytest.approx(cold.high, rel=1e-10)


def test_the_curve_at_rest_does_not_depend_on_earlier_frames():
    recent_graphs.clear()
    alone = trace(ricci.model("east", N=7).stepper(), 0)
    for p in (0.48, 0.49):
        with jobs.with_effort(jobs.QUICK):
            trace(ricci.model("east", N=7, p=p).stepper(), 0)
    assert np.array_equal(trace(ricci.model("east", N=7).stepper(), 0).high, alone.high)


def first_and_whole(chain, **settings):
    with jobs.with_effort(jobs.QUICK):
        first = Analysis(chain, Settings(**settings))
        assert first.curve.kind == "exact"
    return first, Analysis(chain, Settings(**settings))


def mid_sized_chain(seed):
    """A lazy walk with uneven weights and no symmetry, whose curvature is negative at first."""
    rng = np.random.default_rng(seed)
    weights = nx.to_numpy_array(nx.grid_2d_graph(12, 14)) * rng.uniform(0.2, 1, (168, 168))
    weights += np.diag(weights.sum(axis=1))
    return ricci.from_matrix(weights / weights.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("seed", range(3))
def test_a_long_curve_is_sampled_from_its_first_step_and_its_sums_stay_safe(seed):
    first, whole = first_and_whole(mid_sized_chain(seed))
    assert first.curve.k[:3].tolist() == [0, 1, 16]
    assert first.curve.high == pytest.approx(whole.curve.high[first.curve.k], rel=1e-9)
    assert (first.envelope.at(whole.curve.k) >= whole.curve.high * (1 - 1e-9)).all()
    rough, fine = (a.curvature.kappa_sum for a in (first, whole))
    assert rough.low <= fine.low <= fine.high <= rough.high < 1e3 * fine.high


def test_a_short_curve_keeps_its_first_steps():
    first, _ = first_and_whole(ricci.from_graph(nx.gnm_random_graph(200, 1000, seed=1)))
    assert first.curve.k[:10].tolist() == list(range(10))


def test_the_cursor_stays_where_it_was_set():
    recent_chains.clear()
    first, _ = first_and_whole(ricci.model("east", p=0.44), k=10)
    assert first.cursor == 10 and 10 not in first.curve.k


def test_the_bound_on_the_distance_falls_during_a_drag_and_stays_above_it():
    recent_chains.clear()
    document = Document.of("east", p=0.3).with_tab("mixing")
    with jobs.with_effort(jobs.QUICK):
        bound = next(item for item in compose(document).panels[0].items if item.result)
    chain = document.chain()
    for t, high in list(zip(bound.x, bound.y, strict=True))[::5]:
        laws = np.linalg.matrix_power(chain.matrix.toarray(), t)
        assert np.abs(laws - chain.stationary()).sum(axis=1).max() / 2 <= high
    assert bound.y[-1] <= 0.25


def test_a_drag_does_not_wait_for_the_sum_of_every_pair():
    recent_chains.clear()
    with jobs.with_effort(jobs.QUICK), pytest.raises(Pending):
        Analysis(ricci.model("split_merge", N=12)).curvature.pair_sums()


@pytest.mark.parametrize("p", [0.28, 0.4, 0.5, 0.7])
def test_the_line_through_the_samples_and_its_axes_are_nearly_those_at_rest(p):
    recent_chains.clear()
    document = Document.of("east", p=p)
    with jobs.with_effort(jobs.QUICK):
        first = compose(document).panels[0]
    whole = compose(document).panels[0]
    rough, fine = (next(item for item in panel.items if item.key == "exact") for panel in (first, whole))
    assert rough.is_smooth and not fine.is_smooth and len(rough.x) < 20
    late = fine.x >= 16
    assert np.interp(fine.x[late], *smoothed(rough.x, rough.y)) == pytest.approx(fine.y[late], abs=0.04)
    assert first.x.limits == pytest.approx(whole.x.limits, rel=0.05)
    assert first.y.limits == pytest.approx(whole.y.limits, abs=0.05)


@pytest.mark.parametrize("last", [3, 8, 40])
def test_a_short_range_shows_every_step_during_a_drag(last):
    recent_chains.clear()
    document = Document.of("east", p=0.3).with_settings({"k_max": last})
    with jobs.with_effort(jobs.QUICK):
        first = compose(document).panels[0]
    whole = compose(document).panels[0]
    rough, fine = (next(item for item in panel.items if item.key == "exact") for panel in (first, whole))
    assert rough.x.tolist() == list(range(last + 1)) and not rough.is_smooth
    assert rough.y == pytest.approx(fine.y, rel=1e-9)


def test_the_discrete_metric_is_skimmed_too():
    recent_chains.clear()
    first, whole = first_and_whole(ricci.model("east", p=0.41, metric="discrete"))
    assert first.curve.is_skimmed
    assert first.curve.high[1:] == pytest.approx(whole.chain.contraction(first.curve.k[1:]).high, rel=1e-9)


def test_a_drag_reaches_a_last_k_that_is_no_power_of_two():
    recent_chains.clear()
    chain = ricci.model("east", p=0.6)
    with jobs.with_effort(jobs.QUICK):
        first = chain.curve(1003)
    assert first.is_skimmed and first.k[-1] == 1003
    assert first.high == pytest.approx(chain.curve(1003).high[first.k], rel=1e-9)


def test_every_pair_starts_from_the_last_frame_and_at_rest_owes_it_nothing(monkeypatch):
    recent_graphs.clear()
    recent_chains.clear()
    alone = ricci.model("east", p=0.42).pairs.contractions(40)
    recent_chains.clear()
    adopted = []
    monkeypatch.setattr(earlier_trees, "adopt", lambda *given: (adopted.append(len(given[1])), ADOPT(*given)))
    before, now = (ricci.model("east", p=p).pairs for p in (0.41, 0.42))
    with jobs.running(jobs.Job(jobs.QUICK, final_effort=jobs.USUAL)):
        before.contractions(39)
        first = now.contractions(40)
    assert adopted == [len(alone)]
    assert first == pytest.approx(alone, rel=1e-10)
    assert np.array_equal(now.contractions(40), alone) and len(adopted) == 1


def test_the_states_are_laid_out_once_for_a_whole_drag():
    first, second = (positions(ricci.model("east", N=5, p=p)) for p in (0.3, 0.31))
    assert first is second


def test_the_error_at_a_power_of_two_owes_nothing_to_the_samples_before_it():
    def error_after(*strides):
        stepper = ricci.model("east", p=0.3).stepper()
        with stepper.skimming():
            return [stepper.jump(stride) for stride in strides][-1].error, stepper.pair_errors()

    (direct, by_pair), (stepped, stepped_by_pair) = error_after(256), error_after(16, 16, 32, 128, 64)
    assert np.array_equal(by_pair, stepped_by_pair) and 0 < direct == pytest.approx(stepped, rel=1e-6)
