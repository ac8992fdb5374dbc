"""The sign and the size of a tiny κ_k, for a monotone chain on a line with κ_1 ≥ 0.

Number the gaps between neighbours, with lengths ℓ. For the gap e between x and x′, let

    T(e, g) = (P(x′, beyond g) − P(x, beyond g)) ℓ_g / ℓ_e.

The chain is monotone if T ≥ 0. Then W1 is a difference of means, so 1 − κ_k(·) = T^k 1, and

    κ_{k+1}(·) = κ_1(·) + T κ_k(·).

If no κ_1(e) is negative, nothing is subtracted. So κ_k(e) is exactly 0 until T leads from e to a gap
with κ_1 > 0, and it keeps its relative accuracy afterwards.
"""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.readings import Enclosure, Reading, Weights, readings_of, whole_numbers
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import EXACT_TO, UNDERFLOW, Value

_NOT_A_LINE = "the chain is not monotone on a line, with κ_1 ≥ 0"
_MOST_STEPS = 10**5  # each adds a rounding


def _along_line(metric: Metric) -> tuple[Array, Array]:
    """Each state's place on the line, and the lengths of the gaps."""
    if metric.pair_count() != metric.size - 1:
        raise Unavailable(_NOT_A_LINE)
    degrees = np.diff(metric.graph().start)
    if degrees.max() > 2:
        raise Unavailable(_NOT_A_LINE)
    if metric.is_discrete:
        return np.arange(metric.size), metric.graph().length
    frame = metric.frame(int(degrees.argmin()))
    return np.argsort(frame.order), frame.length[frame.order[1:]]


def _recursion(
    weights: Weights, place: Array, gaps: Array, read: Reading
) -> tuple[list[Fraction], sparse.csr_array]:
    """κ_1(e) exactly, and T in doubles."""
    whole = weights.exactly(read)
    lengths = whole_numbers(gaps, read).tolist()
    totals = whole.totals[np.argsort(place)].tolist()
    rows = [defaultdict[int, int](int) for _ in place]
    for x, y, count in zip(
        place[whole.sources].tolist(), place[whole.targets].tolist(), whole.counts, strict=True
    ):
        rows[x][y] += count
    kappa = []
    entries = []
    for gap, length in enumerate(lengths):
        left, right = rows[gap], rows[gap + 1]
        unit = totals[gap] * totals[gap + 1] * length
        beyond = 0
        cost = 0
        for other in range(min(*left, *right), max(*left, *right)):
            beyond += left.get(other, 0) * totals[gap + 1] - right.get(other, 0) * totals[gap]
            if beyond < 0:
                raise Unavailable(_NOT_A_LINE)
            if beyond:
                cost += beyond * lengths[other]
                entries.append((beyond * lengths[other] / unit, gap, other))
        kappa.append(Fraction(unit - cost, unit))
    values, *places = np.reshape(entries, (-1, 3)).T
    return kappa, sparse.csr_array((values, np.array(places, int)), (len(gaps), len(gaps)))


class MonotoneLine:
    """Raises `Unavailable` for a chain of any other kind."""

    def __init__(self, weights: Weights, metric: Metric) -> None:
        place, gaps = _along_line(metric)
        moves = weights.matrix.tocoo()
        reach = 2 + 2 * int(np.abs(place[moves.row] - place[moves.col]).max())
        jobs.afford(costs.line_set_up(metric.size, reach), "the sign of the curvature")
        found = [_recursion(weights, place, gaps, read) for read in readings_of(weights.numbers(), gaps)]
        first = [Enclosure.of(both) for both in zip(*(kappa for kappa, _ in found), strict=True)]
        steps = [step for _, step in found]
        is_same_pattern = np.array_equal(steps[0].indices, steps[-1].indices)
        if not is_same_pattern or not all(kappa.is_exact and kappa.centre >= 0 for kappa in first):
            raise Unavailable(_NOT_A_LINE)
        self._steps = steps
        self._first = np.array([float(kappa.centre) for kappa in first])
        self._curved = np.flatnonzero([kappa.centre > 0 for kappa in first])

    @remembered
    def first_positive(self) -> float:
        """The least k with κ_k > 0, or infinity."""
        if not len(self._curved):
            return math.inf
        back = sparse.csr_array(self._steps[0].T, copy=True)
        back.data[:] = 1.0
        return 1 + float(csgraph.dijkstra(back, indices=self._curved, min_only=True).max())

    def kappa(self, k: int) -> Value:
        if k < self.first_positive():
            return Value.exact(0)
        if k > _MOST_STEPS:
            raise Unavailable("there are too many steps to take one by one")
        jobs.afford(k * costs.line_step(self._steps[0].nnz), "the size of the curvature")
        least = []
        for step in self._steps:
            kappa = self._first
            for _ in range(k - 1):
                kappa = self._first + step @ kappa
            least.append(float(kappa.min()))
        if max(least) < UNDERFLOW:
            return Value(0.0, UNDERFLOW, "below")
        return Value.around(least[0], EXACT_TO / 4 * least[0] + np.ptp(least))
