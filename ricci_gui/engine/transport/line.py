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
from ricci_gui.engine.support.arrays import Array, Rows, rows_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.values import EXACT_TO, UNDERFLOW, Value

_NOT_A_LINE = "the chain is not monotone on a line, with κ_1 ≥ 0"
_NEGLIGIBLE = 1e-305
_MOST_STEPS = 10**5  # each adds a rounding


def _along_line(metric: Metric) -> tuple[Array, Array]:
    """Each state's place on the line, and the lengths of the gaps."""
    order = metric.line_order()
    if order is None:
        raise Unavailable(_NOT_A_LINE)
    place = np.argsort(order)
    graph = metric.graph()
    return place, graph.length[np.argsort(place[graph.ends].min(axis=1))]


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


@compiled
def _kappas(rows: Rows, first: Array, k: int) -> Array:
    """κ_k(·), from T and κ_1(·). Subnormal numbers would be slow, and are far below what is reported."""
    start, column, value = rows
    kappa = np.zeros(len(first))
    earlier = np.zeros(len(first))
    for _ in range(k):
        kappa, earlier = earlier, kappa
        for gap in range(len(first)):
            total = first[gap]
            for entry in range(np.uint64(start[gap]), np.uint64(start[gap + 1])):
                total += value[entry] * earlier[column[entry]]
            kappa[gap] = total if total > _NEGLIGIBLE else 0.0
    return kappa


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
        least = [float(_kappas(rows_of(step), self._first, k).min()) for step in self._steps]
        if max(least) < UNDERFLOW:
            return Value(0.0, UNDERFLOW, "below")
        return Value.around(least[0], EXACT_TO / 4 * least[0] + np.ptp(least))
