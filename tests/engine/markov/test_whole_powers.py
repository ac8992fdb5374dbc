"""Laws in whole numbers, against fractions."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import ricci_gui as ricci
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.markov.whole_powers import WholeCosts, WholeLaws
from ricci_gui.engine.transport.settling import Settling

ONLY_STEPS = WholeCosts(setting_up=0, step=0, stride=1, squaring=1)


@pytest.mark.parametrize("bits", [70, 150, 600])
@pytest.mark.parametrize("seed", range(6))
def test_no_more_mass_is_lost_than_is_owned_up_to(seed, bits):
    rng = np.random.default_rng(seed)
    matrix = rng.random((5, 5)).round([1, 17][seed % 2]) * 10.0 ** rng.integers(-seed, 1, (5, 5)) + np.eye(5)
    P = np.array([[Fraction(entry) for entry in row] for row in matrix])
    P /= P.sum(axis=1, keepdims=True)
    truth = np.eye(5, dtype=int).astype(object)
    laws = WholeLaws(Weights(sparse.csr_array(matrix)).exactly(Fraction), truth, bits, ONLY_STEPS)
    for _ in range(12):
        laws.advance(1)
        truth = truth @ P
        missing = truth - laws.counts * Fraction(1, laws.total)
        assert (missing >= 0).all() and missing.sum(axis=1).max() <= laws.lost_mass
    assert laws.lost_mass < Fraction(1000, 2**bits)


@pytest.mark.parametrize(("N", "k", "kind"), [(50, 411, "exact"), (80, 680, "bracket")])
def test_a_small_kappa_takes_only_the_bits_that_help(N, k, kind, monkeypatch):
    asked = []
    search = Settling._search
    monkeypatch.setattr(Settling, "_search", lambda *given: asked.append(given[2]) or search(*given))
    chain = ricci.model("moran", N=N)
    kappa = chain.exact_kappa(k)
    assert max(asked) < 200 and kappa.kind == kind
    assert kappa.high == pytest.approx(ricci.curvature(chain, [k]).kappa[0], rel=1e-7)
