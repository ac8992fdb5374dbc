"""Chains on which the obvious numerical route gives a wrong answer without a sign of it."""

import brute
import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.markov import structure
from ricci_gui.engine.transport import search


def birth_death(up, down):
    moves = np.diag(up[:-1], 1) + np.diag(down[1:], -1)
    return moves + np.diag(1 - moves.sum(axis=1))


def edge_recursion(up, down):
    """On a monotone birth-death chain, the edges' W1 obey a recursion with no subtraction."""
    return np.diag(1 - up[:-1] - down[1:]) + np.diag(up[1:-1], 1) + np.diag(down[1:-1], -1)


def winning_streak(n):
    P = np.zeros((n, n))
    P[:, 0], P[np.arange(n), np.minimum(np.arange(n) + 1, n - 1)] = 0.3, 0.7
    return P


@pytest.mark.parametrize(
    ("n", "k"),
    [
        (100, [700]),
        (100, [1100]),
        (300, [1592]),
        (300, [1846]),
        (300, [10, 1000, 3000]),
        (300, [*range(900), 2400]),
    ],
)
def test_a_jump_past_a_cutoff(n, k, monkeypatch):
    up, down = np.full(n, 0.1), np.full(n, 0.4)
    truth = np.linalg.matrix_power(edge_recursion(up, down), k[-1]).sum(axis=1).max()
    curve = ricci.curvature(ricci.from_matrix(birth_death(up, down)), k)
    assert curve.exact.all() and curve.contraction[-1] == pytest.approx(truth, rel=1e-9, abs=0)
    monkeypatch.setattr(search, "_MOST_REDONE", 0)
    bracket = ricci.curvature(ricci.from_matrix(birth_death(up, down)), k)
    assert bracket.low[-1] * (1 - 1e-9) <= truth <= bracket.high[-1] * (1 + 1e-9)


def test_sums_stay_tight_on_a_sampled_curve_with_a_high_peak():
    up = np.array([0.15] * 20 + [0.35] * 15)
    T, a = edge_recursion(up, 0.5 - up), Analysis(ricci.from_matrix(birth_death(up, 0.5 - up)))
    truth = np.linalg.solve(np.eye(34) - T, np.ones(34)).max()  # one edge is the worst nearly throughout
    assert len(a.curve.k) < a.curve.k[-1] and truth <= a.A1 < 3 * truth and a.M <= 34


@pytest.mark.parametrize(
    ("n", "above", "below", "k"), [(3, 0.8, 0.8, 2000), (200, 0.9, 0.2, 146_000), (200, 0.99, 0, 38_000)]
)
def test_a_supercritical_or_lopsided_dobrushin_matrix(n, above, below, k):
    A = above * np.eye(n, k=1) + below * np.eye(n, k=-1)
    truth = np.linalg.norm(np.linalg.matrix_power(((n - 1) * np.eye(n) + A) / n, k), 1)
    assert ricci.curvature(ricci.model("dobrushin", A=A), [k]).contraction[0] == pytest.approx(min(truth, n))


def test_the_radius_of_a_non_normal_dobrushin_matrix():
    nilpotent = ricci.model("dobrushin", A=0.6 * (np.eye(150, k=1) + np.eye(150, k=2)))
    assert nilpotent.dobrushin().radius().known == 0
    banded = ricci.model("dobrushin", A=0.8 * np.eye(150, k=2) + 0.2 * np.eye(150, k=-1))
    radius = banded.dobrushin().radius()
    assert radius.low <= 0.6 and radius.high >= 0.599


def test_a_defective_matrix_gets_a_bound_on_its_gap_and_not_noise():
    chain = ricci.from_matrix(winning_streak(50))
    assert chain.kernel.absolute_gap().kind == "lower bound" and not brute.violations(ricci.report(chain))


def test_a_large_stationary_law_keeps_its_small_entries(monkeypatch):
    monkeypatch.setattr(structure, "_ALWAYS_ELIMINATED", 1)
    law = ricci.from_matrix(winning_streak(1100)).stationary()
    assert law[1000] == pytest.approx(0.3 * 0.7**1000, rel=1e-10, abs=0)
    weakly_joined = [[0.5, 0.5, 0, 0], [0.5, 0.5, 1e-15, 0], [0, 0, 0.5, 0.5], [9e-15, 0, 0.5, 0.5]]
    assert ricci.from_matrix(weakly_joined).stationary()[:2].sum() == pytest.approx(0.9)


def test_distances_that_span_more_than_a_double_resolves():
    points = np.array([0, 1, 1e10, 1e17])
    chain = ricci.from_matrix(
        [[1, 1, 3, 3], [0, 3, 1, 4], [8, 0, 0, 0], [0, 4, 0, 4]], np.abs(points[:, None] - points)
    )
    assert ricci.curvature(chain, [1]).contraction[0] == pytest.approx(1.25e16)


def test_noise_is_not_called_a_truth():
    off_lattice = ricci.report(
        ricci.from_matrix([[1, 1, 0], [1, 1, 0], [0, 1, 0]]), f=[0, 1, 1e10], length=4, t=[0.3]
    )
    assert brute.row(off_lattice, "E2", "average_tail")["truth"] is None
    long_burn_in = ricci.report(
        ricci.from_matrix([[5, 5, 0], [2, 5, 3], [1, 4, 5]]), start=0, burn_in=100, length=110
    )
    bias = brute.exact_bias([[5, 5, 0], [2, 5, 3], [1, 4, 5]], [0, 1, 1], 0, 100, 110)
    assert 0 < bias < 1e-30 and brute.row(long_burn_in, "3.19", "average_bias")["truth"] == pytest.approx(
        bias, rel=1e-9, abs=0
    )
    for p in (1e-9, 1e-13, 1e-15):
        assert not brute.violations(ricci.report(ricci.from_matrix([[1 - p, p], [2 * p, 1 - 2 * p]])))
    tiny_f = ricci.report(ricci.from_matrix([[2, 1], [1, 2]], [[0, 1e59], [1e59, 0]]), f=[0, 1e-100])
    assert "beyond range" in brute.row(tiny_f, "3.13", "variance")["reason"]


def test_near_ties_do_not_invent_positive_curvature():
    # The queue is monotone, so W1 between neighbours is the difference of their mean lengths.
    chain = ricci.model("queue", N=120)
    P, mean, truth = chain.matrix.toarray().astype(np.longdouble), np.arange(121.0), []
    for _ in range(200):
        rises = mean[None, :] - mean[:, None]
        mean = mean + (P * rises).sum(axis=1)
        truth.append(float(1 - np.diff(mean).max()))
    kappa = ricci.curvature(chain, range(1, 201)).kappa
    assert kappa == pytest.approx(truth, abs=1e-13)
    assert kappa[:120].max() < 1e-13 < kappa[-1]
