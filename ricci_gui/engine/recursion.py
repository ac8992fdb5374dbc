"""Linear recursions D_{k+1} = T D_k with T ≥ 0, whose largest entry is a contraction.

Nothing is subtracted, so the entries keep their relative accuracy.
"""

import math

import numpy as np

from ricci_gui.engine.compiled import Array, kernel, vector_kernel
from ricci_gui.engine.curve import HUGE, MOST_K
from ricci_gui.engine.stepping import Stepper
from ricci_gui.engine.transport.one_step import Rows

_CONTOUR_NODES = 32
_CONTOUR_ERROR = 1e-9  # twice the largest absolute error seen against stepping
_CONTOUR_EXACT_ABOVE = 1e-6


@kernel
def leaves_range(largest: float, vector: Array, rest: Array) -> bool:
    """Record a step's value; if it is out of range, it stands for all the later ones too."""
    rest[0] = largest
    if 1e-290 < largest < 1e290:
        return False
    rest[:] = HUGE if largest > 1 else 0.0
    vector[:] = 1e291 if largest > 1 else 0.0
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


@vector_kernel
def _step_tridiagonal(bands: Array, vector: Array, first: int, out: Array) -> None:
    below, centre, above = bands[0], bands[1], bands[2]
    old, new = vector, np.zeros(len(vector))
    for step in range(len(out)):
        left, middle, right, target = old[:-2], old[1:-1], old[2:], new[1:-1]
        for j in range(len(centre)):
            target[j] = below[j] * left[j] + centre[j] * middle[j] + above[j] * right[j]
        # Doubles that are not negative are ordered as their bits are, and that vectorises.
        bits, largest = target[first:].view(np.int64), 0
        for j in range(len(bits)):
            largest = max(largest, bits[j])
        old, new = new, old
        if leaves_range(np.int64(largest).view(np.float64), old[1:-1], out[step:]):
            break
    vector[:] = old.copy()


@vector_kernel
def _contour(bands: Array, loss: Array, shift: Array, weight: Array) -> Array:
    """Σ Im(weight · y) and Σ Im(weight · shift · y), where (shift + 1 − T) y = 1, by elimination."""
    below, above, size, nodes = bands[0], bands[2], len(loss), len(shift)
    ratio_re, ratio_im = np.zeros((size + 1, nodes)), np.zeros((size + 1, nodes))
    y_re, y_im = np.zeros((size + 1, nodes)), np.zeros((size + 1, nodes))
    shift_re, shift_im = shift.real.copy(), shift.imag.copy()
    for j in range(size):
        for i in range(nodes):
            re = shift_re[i] + (loss[j] - below[j] * ratio_re[j, i])
            im = shift_im[i] - below[j] * ratio_im[j, i]
            norm = 1 / (re * re + im * im)
            re, im = re * norm, -im * norm
            top_re, top_im = 1 + below[j] * y_re[j, i], below[j] * y_im[j, i]
            ratio_re[j + 1, i], ratio_im[j + 1, i] = above[j] * re, above[j] * im
            y_re[j + 1, i], y_im[j + 1, i] = top_re * re - top_im * im, top_re * im + top_im * re
    out, slope = np.zeros((2, size)), weight * shift
    weights = np.stack((weight.real, weight.imag, slope.real, slope.imag))
    for j in range(size, 0, -1):
        if j < size:
            for i in range(nodes):
                y_re[j, i] += ratio_re[j, i] * y_re[j + 1, i] - ratio_im[j, i] * y_im[j + 1, i]
                y_im[j, i] += ratio_re[j, i] * y_im[j + 1, i] + ratio_im[j, i] * y_re[j + 1, i]
        value, change = 0.0, 0.0
        for i in range(nodes):
            value += weights[0, i] * y_im[j, i] + weights[1, i] * y_re[j, i]
            change += weights[2, i] * y_im[j, i] + weights[3, i] * y_re[j, i]
        out[0, j - 1], out[1, j - 1] = value, change
    return out


class Tridiagonal(Recursion):
    """D′(j) = below_j D(j−1) + centre_j D(j) + above_j D(j+1), from D = 1.

    Given `loss` = 1 − centre without cancellation, a large k is reached in one jump, by quadrature
    of Cauchy's formula for T^k on a parabola. Its error is absolute, and observed, not proved.
    """

    per_doubling = 32

    def __init__(self, bands: Array, method: str, first: int = 0, loss: Array | None = None) -> None:
        """Only the entries from `first` on are levels; those before them are auxiliary."""
        self._bands, self._first, self._loss = np.ascontiguousarray(bands, float), first, loss
        self.method, size = method, len(bands[0])
        self.vector = np.r_[0.0, np.ones(size), 0.0]
        self.step_cost, self._contour_cost = 3e-8 + 3e-10 * size, 4e-5 + 6e-8 * size
        self._stepped, self._jumped = 0, None
        if loss is not None:
            self.consecutive = max(50 * size, int(0.004 / self.step_cost))
            # Rounding in T is felt k times.
            self.horizon = int(min(1e8 / loss.max(), MOST_K))

    def profile(self) -> Array:
        return (self.vector[1:-1] if self._jumped is None else self._jumped)[self._first :]

    def run(self, count: int) -> Array:
        out = np.empty(count)
        _step_tridiagonal(self._bands, self.vector, self._first, out)
        self.k += count
        self._stepped, self._jumped = self.k, None
        return out

    def _can_jump(self, k: int) -> bool:
        return self._loss is not None and k >= 50 * len(self._loss)

    def jump_cost(self, steps: int) -> float:
        return self._contour_cost if self._can_jump(self.k + steps) else steps * self.step_cost

    def jump(self, steps: int) -> tuple[float, float, float]:
        k = self.k + steps
        stepping = (k - self._stepped) * self.step_cost
        if self._can_jump(k) and (stepping > self._contour_cost or not self.insist):
            low, high, growth = self._jump_to(k)
            if low == high or not self.insist or stepping > 20:
                return low, high, growth
        self.k = self._stepped
        return super().jump(k - self.k)

    def _jump_to(self, k: int) -> tuple[float, float, float]:
        assert self._loss is not None
        angle = (np.arange(_CONTOUR_NODES // 2) + 0.5) * 2 * math.pi / _CONTOUR_NODES
        z = _CONTOUR_NODES * (0.1309 - 0.1194 * angle**2 + 0.25j * angle)
        weight = 2 / k * np.exp(z + z / k) * (-0.2388 * angle + 0.25j)
        values, changes = _contour(self._bands, self._loss, np.expm1(z / k), weight)
        self.k, self._jumped = k, np.maximum(values, 0)
        value = float(self._jumped.max())
        error = _CONTOUR_ERROR + 4e-16 * k * self._loss.max() * max(value, _CONTOUR_ERROR)
        growth = math.inf
        if values.min() > 2 * error:
            # T ≥ 0, so T D ≤ (1 + g) D holds ever after once it holds.
            growth = float(np.max((changes + 100 * error / k) / (values - error)))
        if value > _CONTOUR_EXACT_ABOVE and k <= self.horizon:
            return value, value, growth
        return max(value - error, 0.0), value + error, growth


@vector_kernel
def _step_sparse(rows: Rows, vector: Array, scale: Array, out: Array) -> None:
    start, column, value = rows
    for step in range(len(out)):
        old, largest = vector.copy(), 0.0
        for row in range(len(vector)):
            total = 0.0
            for entry in range(start[row], start[row + 1]):
                total += value[entry] * old[column[entry]]
            vector[row] = total
            largest = max(largest, total * scale[row])
        if leaves_range(largest, vector, out[step:]):
            break


class SparseRecursion(Recursion):
    """Any sparse T. The contraction is the largest ratio of D_k to D_0."""

    method = "a linear recursion"

    def __init__(self, rows: Rows, initial: Array) -> None:
        self._rows, self.vector = rows, initial / initial.max()
        self._scale = 1 / self.vector
        self.step_cost = 1e-7 + 1e-9 * len(rows.value) + 3e-9 * len(initial)

    def run(self, count: int) -> Array:
        out = np.empty(count)
        _step_sparse(self._rows, self.vector, self._scale, out)
        self.k += count
        return out
