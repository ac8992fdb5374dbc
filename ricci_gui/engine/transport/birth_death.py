"""1 − κ_k of a monotone birth-death chain, by a recursion over the gaps between neighbours.

Let p_j and q_j be the chances of a step up and down from j. If p_j + q_{j+1} ≤ 1, two copies need never
cross, so D(j) = W1(P^k_j, P^k_{j+1}) is a difference of means, and

    D′(j) = q_j D(j−1) + (1 − p_j − q_{j+1}) D(j) + p_{j+1} D(j+1).
"""

import numpy as np
from scipy import sparse

from ricci_gui.engine.curves.contour import Contour
from ricci_gui.engine.curves.recursion import Tridiagonal
from ricci_gui.engine.curves.stepping import Sample
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.support.arrays import Array, entry_rows
from ricci_gui.engine.support.values import EXACT_TO, ROUNDING

_LEAST_STATES = 16
_LEAST_CENTRE = 0.05  # it comes from a subtraction, and a smaller one would have too few digits


class _AlongTheLine(Tridiagonal):
    must_be_exact = True  # under a strong drift the contour fails, and steps are few
    patience = 5.0  # the curve of a long line stays at 1 for very long, and then always falls

    def __init__(self, bands: Array, contour: Contour) -> None:
        super().__init__(bands, "exact, by the recursion along the line", contour=contour)
        self.drift += ROUNDING / (2 * bands[1].min())
        self.most_stepping = self.step_cost * EXACT_TO / self.drift  # more steps would not be exact either
        self._error = 0.0  # of each D(j), at the last jump

    def jump(self, steps: int) -> Sample:
        found = super().jump(steps)
        self._error = found.error
        return found

    def cap(self) -> float:
        """Σ D(j) is W1 between the laws from the two ends, and it never rises."""
        gaps = self.profile()
        return min(float(np.sum(gaps + self._error)) * (1 + 1e-9), len(gaps))


class BirthDeath:
    def __init__(self, up: Array, down: Array) -> None:
        """For each gap, the chances of crossing it."""
        below = np.r_[0.0, down[:-1]]
        above = np.r_[up[1:], 0.0]
        leak = np.zeros(len(up))
        leak[0] = up[0]
        leak[-1] = down[-1]
        self._bands = np.array([below, 1 - up - down, above])
        self._contour = Contour(below, above, leak)

    def stepper(self) -> Tridiagonal:
        return _AlongTheLine(self._bands, self._contour)


def birth_death(matrix: sparse.csr_array, metric: Metric) -> BirthDeath | None:
    """None unless the chain is irreducible and lazy, and moves to neighbours on an evenly spaced line."""
    if metric.size < _LEAST_STATES or matrix.nnz > 3 * metric.size:
        return None
    order = metric.line_order()
    if order is None or not metric.graph().uniform:
        return None
    place = np.argsort(order)
    sources = place[entry_rows(matrix)]
    steps = place[matrix.indices] - sources
    if np.abs(steps).max() > 1:
        return None
    up = np.bincount(sources, matrix.data * (steps > 0))[:-1]
    down = np.bincount(sources, matrix.data * (steps < 0))[1:]
    is_suited = up.all() and down.all() and (up + down).max() <= 1 - _LEAST_CENTRE
    return BirthDeath(up, down) if is_suited else None
