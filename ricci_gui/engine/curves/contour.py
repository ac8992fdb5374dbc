"""T^k 1 for a tridiagonal T ≥ 0 and a huge k, by quadrature of Cauchy's formula.

T^k = (1/2πi) ∮ λ^k (λ − T)⁻¹ dλ. With λ^k = e^{z−c}, where e^{−c} is the k-th power of T's largest
eigenvalue, z runs along a parabola round the negative axis (Trefethen, Weideman and Schmelzer,
Talbot quadratures and rational approximations, BIT 46, 2006). Taking e^{−c} out makes the error
relative. Each system is solved without cancellation, as in `rates`, so the error does not grow with k.
"""

import math
from functools import cached_property

import numpy as np
from scipy import sparse

from ricci_gui.engine.curves.rates import Rates
from ricci_gui.engine.curves.stepping import Sample
from ricci_gui.engine.support import costs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import vectorised
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW, Value

# A rule of n nodes errs by about 2.85^−n. The coarse one is only there to estimate the error.
_FINE_NODES, _COARSE_NODES = 32, 28
_VERTEX, _BEND, _WIDTH = 0.1309, 0.1194, 0.25  # the best parabola, from the paper cited above
_LEAST_ERROR = 1e-12  # relative, from rounding in the sum over the nodes
_LARGEST_EXPONENT = -math.log(UNDERFLOW)
_LARGEST_NODE = 100  # bounds |z|


def _parabola(count: int) -> tuple[Array, Array]:
    """The nodes z in the upper half-plane, and 2 e^z z′ / count; the others are their conjugates."""
    angle = (np.arange(count // 2) + 0.5) * 2 * math.pi / count
    z = count * (_VERTEX - _BEND * angle**2 + 1j * _WIDTH * angle)
    return z, 2 * np.exp(z) * (-2 * _BEND * angle + 1j * _WIDTH)


_NODES, _WEIGHTS = np.hstack([_parabola(_FINE_NODES), _parabola(_COARSE_NODES)])
_IS_FINE = np.arange(len(_NODES)) < _FINE_NODES // 2


@vectorised
def _quadratures(below: Array, above: Array, leak: Array, shift: Array, weights: Array) -> Array:
    """Σ_i Im(weights[r, i] · y_i) for each row r, where (shift_i + 1 − T) y_i = 1.

    Complex numbers are kept as real and imaginary parts, so that the loops over nodes vectorise.
    """
    size = len(leak)
    nodes = len(shift)
    ratio_re, ratio_im = np.zeros((size + 1, nodes)), np.zeros((size + 1, nodes))
    y_re, y_im = np.zeros((size + 2, nodes)), np.zeros((size + 2, nodes))
    shift_re, shift_im = shift.real.copy(), shift.imag.copy()
    passed_re, passed_im = np.zeros(nodes), np.zeros(nodes)  # the leak that elimination hands on
    for j in range(size):
        onward = below[j + 1] if j + 1 < size else 0.0
        for i in range(nodes):
            leak_re, leak_im = shift_re[i] + leak[j] + passed_re[i], shift_im[i] + passed_im[i]
            pivot_re = leak_re + onward
            norm = 1 / (pivot_re * pivot_re + leak_im * leak_im)
            inverse_re, inverse_im = pivot_re * norm, -leak_im * norm
            top_re, top_im = 1 + below[j] * y_re[j, i], below[j] * y_im[j, i]
            y_re[j + 1, i] = top_re * inverse_re - top_im * inverse_im
            y_im[j + 1, i] = top_re * inverse_im + top_im * inverse_re
            ratio_re[j + 1, i], ratio_im[j + 1, i] = above[j] * inverse_re, above[j] * inverse_im
            passed_re[i] = above[j] * (leak_re * inverse_re - leak_im * inverse_im)
            passed_im[i] = above[j] * (leak_re * inverse_im + leak_im * inverse_re)
    out = np.zeros((len(weights), size))
    weights_re, weights_im = weights.real.copy(), weights.imag.copy()
    for j in range(size, 0, -1):
        for i in range(nodes):
            y_re[j, i] += ratio_re[j, i] * y_re[j + 1, i] - ratio_im[j, i] * y_im[j + 1, i]
            y_im[j, i] += ratio_re[j, i] * y_im[j + 1, i] + ratio_im[j, i] * y_re[j + 1, i]
        for row in range(len(weights)):
            total = 0.0
            for i in range(nodes):
                total += weights_re[row, i] * y_im[j, i] + weights_im[row, i] * y_re[j, i]
            out[row, j - 1] = total
    return out


class Contour:
    """T(j, j − 1) = below_j and T(j, j + 1) = above_j, and column j of T sums to 1 − leak_j ≤ 1."""

    def __init__(self, below: Array, above: Array, leak: Array, leak_error: float = 0.0) -> None:
        """`leak_error` is absolute. The other numbers must have only relative errors."""
        self._below = below
        self._above = above
        self._leak = leak
        self._leak_error = leak_error
        self.cost = costs.contour_power(len(leak))

    @cached_property
    def slowest_rate(self) -> Value:
        """1 less the largest eigenvalue of T."""
        size = len(self._leak)
        moves = sparse.diags_array([self._above[:-1], self._below[1:]], offsets=[-1, 1], shape=(size, size))
        return Rates(moves, self._leak).eigenvalue(0)

    def power(self, k: int) -> tuple[Array, Sample]:
        """T^k 1, and its largest entry."""
        exponent = min(-k * math.log1p(-self.slowest_rate.low), _LARGEST_EXPONENT)
        shift = np.expm1((_NODES - exponent) / k)
        weight = _WEIGHTS * (1 + shift) / k
        fine = np.where(_IS_FINE, weight, 0)
        rows = np.array([fine, weight - fine, fine * shift])
        values, coarse, changes = _quadratures(self._below, self._above, self._leak, shift, rows)
        largest = max(float(values.max()), 0.0)
        rounding = _LEAST_ERROR + 16 * ROUNDING * exponent
        error = float(np.abs(values - coarse).max()) + rounding * max(largest, 1.0)
        growth = math.inf
        if values.min() > 2 * error:
            # T ≥ 0, so T D ≤ (1 + g) D holds ever after once it holds.
            highest_changes = changes + (_LARGEST_NODE + exponent) * error / k
            growth = max(float(np.max(highest_changes / (values - error))), 0.0) + self._leak_error
        error += (largest + error) * math.expm1(k * self._leak_error)
        scale = math.exp(-exponent)
        return np.maximum(values, 0) * scale, Sample(largest * scale, error * scale, growth)
