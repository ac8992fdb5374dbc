"""Exact curvature of a ferromagnet from one function on its 2^N states.

The dynamics is monotone, so for neighbours x < y, W1(P^k_x, P^k_y) = g_k(y) − g_k(x), where
g_k = P^k g_0 and g_0 counts the up spins.
"""

import numpy as np

from ricci_gui.engine.curves.recursion import leaves_range
from ricci_gui.engine.curves.stepping import Stepper
from ricci_gui.engine.markov import spectrum
from ricci_gui.engine.models.spins.binary import BinaryChain
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled, vectorised
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW, Value

MOST_SITES = 20
_ERROR = 2 * ROUNDING  # of one step, as a share of the range of g
_TRANSIENT = 512  # steps, after which the curve is taken to fall at a steady rate


@vectorised
def _average(g: Array, fields: Array, up: Array, down: Array, is_sweep: bool) -> Array:
    """P g. A sweep updates site 1 first, so its operator K_1 acts last."""
    size = len(fields)
    out = g.copy() if is_sweep else np.zeros(len(g))
    source = out if is_sweep else g
    for site in range(size - 1, -1, -1):
        bit = np.uint32(1 << site)
        field = fields[site]
        low_bits = np.uint32(bit - 1)
        for pair in range(np.uint32(len(field))):
            low = np.uint32(pair + (pair & ~low_bits))
            high = np.uint32(low + bit)
            mean = down[field[pair]] * source[low] + up[field[pair]] * source[high]
            if is_sweep:
                out[low] = mean
                out[high] = mean
            else:
                out[low] += mean / size
                out[high] += mean / size
    return out


@vectorised
def _steepest(g: Array, size: int) -> float:
    largest = 0.0
    for site in range(size):
        bit = np.uint32(1 << site)
        low_bits = np.uint32(bit - 1)
        for pair in range(np.uint32(len(g) // 2)):
            low = np.uint32(pair + (pair & ~low_bits))
            largest = max(largest, g[np.uint32(low + bit)] - g[low])
    return largest


@compiled
def _early_errors(values: Array, ranges: Array, errors: Array, first: int, last: int, sites: int) -> None:
    """The rounding of step j is felt at step k through 1 − κ_{k−j}. All arrays are indexed by the step."""
    for k in range(first, last + 1):
        total = 0.0
        for j in range(1, k + 1):
            total += (ranges[j] + sites * errors[j - 1]) * (values[k - j] + errors[k - j])
        errors[k] = max(_ERROR * total, UNDERFLOW)


class Monotone(Stepper):
    """1 − κ_k = max g_k(y) − g_k(x), over neighbours x < y."""

    method = "exact, by monotonicity over all spin states"

    def __init__(self, chain: BinaryChain) -> None:
        self._chain = chain
        size = chain.size
        states = np.arange(1 << size, dtype=np.uint32)
        self._g = np.bitwise_count(states).astype(float)
        # Centring on the likeliest state keeps the relative accuracy under a strong field.
        self._home = -1 if chain.up[len(chain.up) // 2] >= 0.5 else 0
        self._fields = np.empty((size, len(states) // 2), np.uint8)
        for site in range(size):
            others = (
                np.delete(np.arange(size), site) if chain.bonds is None else chain.adjacency[[site]].indices
            )
            lower = states.reshape(-1, 2, 1 << site)[:, 0].ravel()
            ones = np.bitwise_count(lower & np.uint32(np.sum(1 << others.astype(np.int64))))
            self._fields[site] = 2 * ones + (len(chain.up) // 2 - len(others))
        self._values, self._ranges, self._errors = np.zeros((3, _TRANSIENT + 1))
        self._values[0] = 1.0
        self._late_error = 0.0  # relative
        self.step_cost = costs.monotone_step(size)
        self.consecutive = self.horizon = int(np.clip(1 / self.step_cost, 2000, 10**5))

    def apply(self, g: Array) -> Array:
        chain = self._chain
        g = _average(g, self._fields, chain.up, chain.down, chain.is_sweep)
        g -= g[self._home]
        return g

    def run(self, count: int) -> Array:
        return self.measure(count)[0]

    def measure(self, count: int) -> tuple[Array, Array]:
        """Each step rounds g, and that is set against the differences of g that are left."""
        values, ranges = np.zeros((2, count))
        for step in range(count):
            ranges[step] = abs(self._g[0] - self._g[-1])  # g rises from all down to all up
            self._g = self.apply(self._g)
            if leaves_range(_steepest(self._g, self._chain.size), self._g[:0], values[step:]):
                self._g[:] = 0.0
                break
        early = int(np.clip(_TRANSIENT - self.k, 0, count))
        steps = slice(self.k + 1, self.k + 1 + early)
        self._values[steps] = values[:early]
        self._ranges[steps] = ranges[:early]
        _early_errors(self._values, self._ranges, self._errors, self.k + 1, self.k + early, self._chain.size)
        self.k += count
        return values, np.r_[self._errors[steps], self._late_errors(values[early:], ranges[early:])]

    def _late_errors(self, values: Array, ranges: Array) -> Array:
        last = self._values[-1]
        error = self._errors[-1]
        if error >= last or not len(values):  # no contraction passes the number of sites
            return np.maximum(values, self._chain.size * (last + error))
        losses = np.divide(_ERROR * ranges, values, out=np.zeros(len(values)), where=values > UNDERFLOW)
        relative = self._late_error + np.cumsum(losses)
        self._late_error = relative[-1]
        return np.maximum((error / last + relative) * values, UNDERFLOW)


def absolute_gap(chain: BinaryChain) -> Value:
    """From the leading eigenvalue of P on functions up to a constant.

    Where rounding moves that eigenvalue, its modulus is at most (1 − κ_k)^{1/k} (Proposition 3.5).
    """
    jobs.afford(costs.spin_gap(chain.size, chain.is_sweep), "the spectral gap")
    gap = spectrum.operator_gap(Monotone(chain).apply, 1 << chain.size)
    if gap is not None:
        return gap
    curve = chain.curve(0).take(slice(1, None))
    return Value.at_least(max(1 - float(np.min(curve.safe_high ** (1 / curve.k))), 0.0))
