"""Linear recursions D_{k+1} = T D_k with T ≥ 0, whose largest entry is a contraction.

Nothing is subtracted, so the entries keep their relative accuracy.
"""

import numpy as np

from ricci_gui.engine.curves.contour import Contour
from ricci_gui.engine.curves.curve import HUGE
from ricci_gui.engine.curves.stepping import Sample, Stepper
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, entries_of
from ricci_gui.engine.support.jit import compiled, inner_vectorised
from ricci_gui.engine.support.values import EXACT_TO, UNDERFLOW

_JUMPS_FROM = 50  # steps for each level; the contour is not tried earlier


@compiled
def leaves_range(largest: float, vector: Array, rest: Array) -> bool:
    """Record a step's value; if it is out of range, it stands for all the later ones too."""
    rest[0] = largest
    if UNDERFLOW < largest < 1 / UNDERFLOW:
        return False
    if largest > 1:
        rest[:] = HUGE
        vector[:] = HUGE / 1e9
    elif largest > 0:
        rest[:] = UNDERFLOW
        vector[:] = UNDERFLOW / 1e9
    else:
        rest[:] = 0.0
    return True


class Recursion(Stepper):
    """A stepper whose state is a vector over levels."""

    vector: Array

    def profile(self) -> Array:
        return self.vector

    def profiles(self, k: tuple[int, ...]) -> Array:
        """The vector at each of the increasing k."""
        rows = []
        for target in k:
            if target > self.k:
                self.jump(target - self.k)
            rows.append(self.profile().copy())
        return np.array(rows)


@inner_vectorised
def _one_tridiagonal_step(bands: Array, old: Array, new: Array, first: int) -> float:
    """Gives the largest entry from `first` on. Both vectors have a zero at either end."""
    below = bands[0]
    centre = bands[1]
    above = bands[2]
    left = old[:-2]
    middle = old[1:-1]
    right = old[2:]
    target = new[1:-1]
    for j in range(len(centre)):
        target[j] = below[j] * left[j] + centre[j] * middle[j] + above[j] * right[j]
    # Doubles that are not negative are ordered as their bits are, and that vectorises.
    bits = target[first:].view(np.int64)
    largest = 0
    for j in range(len(bits)):
        largest = max(largest, bits[j])
    return np.int64(largest).view(np.float64)


@compiled
def _step_tridiagonal(bands: Array, vector: Array, first: int, out: Array) -> None:
    both = np.zeros((2, len(vector)))
    for j in range(len(vector)):
        both[0, j] = vector[j]
    done = 0
    while done < len(out) and (done == 0 or UNDERFLOW < out[done - 1] < 1 / UNDERFLOW):
        out[done] = _one_tridiagonal_step(bands, both[done % 2], both[1 - done % 2], first)
        done += 1
    for j in range(len(vector)):
        vector[j] = both[done % 2, j]
    if done:
        leaves_range(out[done - 1], vector[1:-1], out[done - 1 :])


class Tridiagonal(Recursion):
    """D′(j) = below_j D(j−1) + centre_j D(j) + above_j D(j+1), from D = 1."""

    per_doubling = 32
    most_stepping = 20.0  # seconds, to close a bracket that the contour left

    def __init__(self, bands: Array, method: str, first: int = 0, contour: Contour | None = None) -> None:
        """Only the entries from `first` on are levels; those before them are auxiliary.

        With a `contour` for the same bands, a large k is reached in one jump.
        """
        self.bands = np.ascontiguousarray(bands, float)
        self.first = first
        self._contour = contour
        self.method = method
        self._size = len(bands[0])
        self.vector = np.r_[0.0, np.ones(self._size), 0.0]
        self.step_cost = costs.tridiagonal_step(self._size)
        self._stepped = 0
        self._jumped: Array | None = None
        if contour:
            self.consecutive = max(_JUMPS_FROM * self._size, int(jobs.QUICK / self.step_cost))

    def profile(self) -> Array:
        return (self.vector[1:-1] if self._jumped is None else self._jumped)[self.first :]

    def run(self, count: int) -> Array:
        out = np.empty(count)
        _step_tridiagonal(self.bands, self.vector, self.first, out)
        self.k += count
        self._stepped = self.k
        self._jumped = None
        return out

    def _contour_for(self, k: int) -> Contour | None:
        return self._contour if k >= _JUMPS_FROM * self._size else None

    def jump_cost(self, steps: int) -> float:
        contour = self._contour_for(self.k + steps)
        return contour.cost if contour else steps * self.step_cost

    def jump(self, steps: int) -> Sample:
        k = self.k + steps
        contour = self._contour_for(k)
        stepping = (k - self._stepped) * self.step_cost
        if contour and (stepping > contour.cost or not self.must_be_exact):
            self._jumped, found = contour.power(k)
            is_exact = 2 * found.error <= EXACT_TO * found.value
            can_do_better = stepping < self.most_stepping and k * self.drift * found.value < found.error
            if is_exact or not (self.must_be_exact and can_do_better):
                self.k = k
                return found
        self.k = self._stepped
        return super().jump(k - self.k)


@compiled
def _step_sparse(rows: Rows, vector: Array, scale: Array, out: Array) -> None:
    start, column, value = rows
    for step in range(len(out)):
        old = vector.copy()
        largest = 0.0
        for row in range(len(vector)):
            total = 0.0
            for entry in entries_of(start, row):
                total += value[entry] * old[column[entry]]
            vector[row] = total
            largest = max(largest, total * scale[row])
        if leaves_range(largest, vector, out[step:]):
            break


class SparseRecursion(Recursion):
    """Any sparse T. The contraction is the largest ratio of D_k to D_0."""

    method = "a linear recursion"

    def __init__(self, rows: Rows, initial: Array) -> None:
        self._rows = rows
        self.vector = initial / initial.max()
        self._scale = 1 / self.vector
        self.step_cost = costs.sparse_step(len(initial), len(rows.value))

    def run(self, count: int) -> Array:
        out = np.empty(count)
        _step_sparse(self._rows, self.vector, self._scale, out)
        self.k += count
        return out
