"""Slow, plain routes that share no code with the program, and random chains to try them on."""

import decimal
import json
from fractions import Fraction
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
import ot
from scipy.sparse.csgraph import shortest_path

from ricci_gui.engine.chains.asking import listing_of


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def w1(difference, d):
    mass = np.abs(difference).sum() / 2
    if mass < 1e-200 or not (difference > 0).any() or not (difference < 0).any():
        return 0.0
    gain, loss = np.maximum(difference, 0), np.maximum(-difference, 0)
    cost, log = ot.emd2(gain / gain.sum(), loss / loss.sum(), d / d.max(), log=True)
    assert log["result_code"] == 1
    return cost * mass * d.max()


def contraction(P, d, k, pairs=None):
    power = np.linalg.matrix_power(P, k)
    return max(w1(power[x] - power[y], d) / d[x, y] for x, y in pairs or combinations(range(len(P)), 2))


def exact_contraction(counts, d, k):
    """With P^k in rational arithmetic, so that differences of rows lose nothing."""
    P = np.array([[Fraction(int(c), int(sum(row))) for c in row] for row in counts])
    power = np.linalg.matrix_power(P, k)
    return max(
        w1((power[x] - power[y]).astype(float), d) / d[x, y] for x, y in combinations(range(len(P)), 2)
    )


def dense(chain):
    listing = listing_of(chain)
    return listing.matrix.toarray(), listing.metric.table()


def random_chain(seed):
    """Reversible or not, perhaps periodic or with transient states, on one of four kinds of metric."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 8))
    weights = rng.random((n, n)) ** rng.choice([1, 4]) * (rng.random((n, n)) < rng.choice([0.3, 1]))
    weights[np.arange(n), (np.arange(n) + 1) % n] += 0.05 + rng.random(n)
    kind = seed % 5
    if kind in (0, 1):
        weights += weights.T
    if kind == 2 and n > 2:
        weights[1:, 0] = 0
        weights[-1, 1] += 0.3
    if kind == 3 and seed % 3 == 0:
        weights = np.roll(np.eye(n), 1, axis=1)
    elif rng.random() < 0.5:
        weights += np.diag(weights.sum(axis=1))
    points = rng.random((n, int(rng.integers(1, 3))))
    d = [
        np.linalg.norm(points[:, None] - points, axis=2),
        1 - np.eye(n),
        shortest_path(weights > 0, directed=False, unweighted=True),
        shortest_path(np.triu(0.1 + rng.random((n, n)), 1), directed=False),
    ][int(rng.integers(4))]
    return weights / weights.sum(axis=1, keepdims=True), d * rng.choice([0.01, 1, 100]), rng


def violations(report):
    """The rows whose bound is on the wrong side of the truth, beyond rounding."""
    wrong = []
    for row in report["bounds"]:
        assert (row["bound"] is None) == (row["reason"] is not None), row
        if row["bound"] is not None and row["truth"] is not None:
            excess = (row["truth"] - row["bound"]) * (1 if row["side"] == "upper" else -1)
            if excess > 1e-8 * abs(row["truth"]) + 1e-13:
                wrong.append(row)
    return wrong


def row(report, result, quantity, title=None, at=None):
    return next(
        found
        for found in report["bounds"]
        if (found["result"], found["quantity"]) == (result, quantity)
        and (title is None or title in found["title"])
        and (at is None or found["at"] == at)
    )


def rational_matrix(weights):
    return np.array(
        [[Fraction(w) / sum(map(Fraction, row)) for w in row] for row in np.asarray(weights).tolist()]
    )


def exact_bias(weights, f, start, burn_in, length):
    """Of the average of f, for a chain that has mixed to 1e-100 by step 4096."""
    P = rational_matrix(weights)
    means = [np.linalg.matrix_power(P, k)[start] @ f for k in (*range(burn_in + 1, length + 1), 4096)]
    return float(abs(sum(means[:-1]) / (length - burn_in) - means[-1]))


DIGITS = 400


def long_power(weights, k):
    """P^k, rounded to so many decimal digits, in units of the last."""
    with decimal.localcontext(prec=DIGITS, Emin=-(10**9)):
        P = np.array(
            [[decimal.Decimal(p.numerator) / p.denominator for p in row] for row in rational_matrix(weights)]
        )
        return np.array(
            [[int(p.scaleb(DIGITS)) for p in row] for row in np.linalg.matrix_power(P, k)], object
        )


def whole_w1(difference, d):
    """Send mass along cheapest paths, found by Bellman and Ford, until none is left."""
    left, states = list(difference), range(len(d))
    left[0] -= sum(left)  # the rounding of the last digits
    moved = np.zeros(d.shape, object)
    while any(left):
        reach, before = [0 if mass > 0 else None for mass in left], {}
        for _, x, y in product(states, states, states):
            cost = -d[x, y] if moved[y, x] else d[x, y]
            if reach[x] is not None and (reach[y] is None or reach[x] + cost < reach[y]):
                reach[y], before[y] = reach[x] + cost, x
        path = [min((y for y in states if left[y] < 0), key=reach.__getitem__)]
        while path[0] in before:
            path.insert(0, before[path[0]])
        mass = min(left[path[0]], -left[path[-1]], *(moved[y, x] for x, y in pairwise(path) if moved[y, x]))
        for x, y in pairwise(path):
            moved[(y, x) if moved[y, x] else (x, y)] += -mass if moved[y, x] else mass
        left[path[0]] -= mass
        left[path[-1]] += mass
    return (moved * d).sum()


def long_contraction(weights, d, k):
    """1 − κ_k as a Fraction, right to 1e-350, for distances that are whole numbers."""
    power, d = long_power(weights, k), np.array([[int(x) for x in row] for row in d], object)
    pairs = combinations(range(len(d)), 2)
    return max(Fraction(whole_w1(power[x] - power[y], d), d[x, y] * 10**DIGITS) for x, y in pairs)
