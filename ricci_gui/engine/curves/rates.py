"""The slowest rates of a chain, to relative accuracy however small they are.

Write A = diag(Σ_y R(x, y) + leak(x)) − R, for rates R ≥ 0 between distinct states. Gaussian
elimination can keep A in that form, so that no pivot comes from subtracting nearly equal numbers
(Grassmann, Taksar and Heyman, Oper. Res. 33, 1985). The signs of the pivots of A − σ count the
eigenvalues below σ (Sylvester's law of inertia), and bisection on σ does the rest.
"""

import math
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.values import UNDERFLOW, Value

_RESOLUTION = 1e-14  # relative
# Past a negative pivot, a band wider than a line's loses half the digits of a repeated eigenvalue.
_INDEFINITE_RESOLUTION = 1e-6
_BISECTIONS = 57  # that take the range of a double to that resolution
_LARGEST_RATE = 2.5  # above every eigenvalue of I − P
_MOST_BAND_ENTRIES = 4e7


@compiled
def _has_more_below(band: Array, leak: Array, level: float, count: int) -> bool:
    """Whether over `count` eigenvalues lie below `level`. band[x, width + y − x] holds R(x, y)."""
    band = band.copy()
    leak = leak - level
    size = len(band)
    width = band.shape[1] // 2
    below = 0
    for x in range(size):
        reach = min(width, size - 1 - x)
        pivot = leak[x]
        for step in range(1, reach + 1):
            pivot += band[x, width + step]
        if pivot <= 0:
            below += 1
            if below > count:
                return True
            pivot = min(pivot, -1e-17 * level)
        for step in range(1, reach + 1):
            share = band[x + step, width - step] / pivot
            if share != 0:
                leak[x + step] += share * leak[x]
                for other in range(1, reach + 1):  # a move back to the same state is never read
                    band[x + step, width + other - step] += share * band[x, width + other]
    return False


class Rates:
    """The matrix A, with its states in an order that keeps R near the diagonal."""

    def __init__(self, moves: sparse.sparray, leak: Array) -> None:
        """R is `moves` without its diagonal."""
        moves = sparse.coo_array(moves)
        self._size = moves.shape[0]
        place = np.arange(self._size)
        if np.abs(moves.row - moves.col).max(initial=0) > 1:
            pattern = sparse.csr_array((np.ones(moves.nnz), (moves.row, moves.col)), moves.shape)
            place = np.argsort(csgraph.reverse_cuthill_mckee(pattern))
        self._rows = place[moves.row]
        self._offsets = place[moves.col] - place[moves.row]
        self._values = moves.data
        self._leak = leak[np.argsort(place)]
        self._width = int(np.abs(self._offsets).max(initial=0))

    @property
    def cost(self) -> float:
        """Estimated seconds for one eigenvalue."""
        if self._size * self._width > _MOST_BAND_ENTRIES:
            return math.inf
        return _BISECTIONS * costs.band_elimination(self._size, self._width)

    @cached_property
    def _band(self) -> Array:
        band = np.zeros((self._size, 2 * self._width + 1))
        band[self._rows, self._width + self._offsets] = self._values
        return band

    def has_more_below(self, level: float, count: int) -> bool:
        """Whether over `count` eigenvalues of A lie below `level`."""
        return _has_more_below(self._band, self._leak, level, count)

    def eigenvalue(self, rank: int) -> Value:
        """The least eigenvalue of A for rank 0. For rank 1 the next, if R is reversible."""
        low, high = UNDERFLOW, _LARGEST_RATE
        if self.has_more_below(low, rank):
            return Value(0.0, UNDERFLOW, "below")
        is_stable = rank == 0 or self._width <= 1
        while high - low > (_RESOLUTION if is_stable else _INDEFINITE_RESOLUTION) * high:
            jobs.checkpoint("Spectral gap")
            middle = math.sqrt(low) * math.sqrt(high)
            if self.has_more_below(middle, rank):
                high = middle
            else:
                low = middle
        if is_stable:
            return Value(low, high, "exact")
        return Value(low * (1 - _INDEFINITE_RESOLUTION), high * (1 + _INDEFINITE_RESOLUTION), "bracket")
