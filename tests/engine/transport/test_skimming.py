"""The first picture of a drag samples a long curve, and the picture at rest has all of it."""

import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.curves.stepping import trace
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.engine.support import jobs
from ricci_gui.engine.transport import earlier_trees
from ricci_gui.engine.transport.earlier_trees import recent_graphs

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
    assert first.high == pytest.approx(whole.high[first.k], rel=1e-9)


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
