"""The first picture of a drag samples a long curve, and the picture at rest has all of it."""

import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.engine.support import jobs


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
