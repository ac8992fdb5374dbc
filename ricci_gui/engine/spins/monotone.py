"""Exact curvature of a ferromagnet from one function on its 2^N states.

The dynamics is monotone, so for neighbours x < y, W1(P^k_x, P^k_y) = g_k(y) − g_k(x), where
g_k = P^k g_0 and g_0 counts the up spins.
"""

import numpy as np

from ricci_gui.engine import jobs, spectrum
from ricci_gui.engine.compiled import Array, vector_kernel
from ricci_gui.engine.recursion import leaves_range
from ricci_gui.engine.spins.binary import BinaryChain
from ricci_gui.engine.stepping import Stepper
from ricci_gui.engine.values import ROUNDING, UNDERFLOW, Value

MOST_SITES = 20
_ERROR = 2 * ROUNDING  # of one step, as a share of the range of g


@vector_kernel
def _average(g: Array, fields: Array, up: Array, down: Array, is_sweep: bool) -> Array:
    """P g. A sweep updates site 1 first, so its operator K_1 acts last."""
    size = len(fields)
    out = g.copy() if is_sweep else np.zeros(len(g))
    source = out if is_sweep else g
    for site in range(size - 1, -1, -1):
        bit, field = np.uint32(1 << site), fields[site]
        low_bits = np.uint32(bit - 1)
        for pair in range(np.uint32(len(field))):
            low = np.uint32(pair + (pair & ~low_bits))
            high = np.uint32(low + bit)
            mean = down[field[pair]] * source[low] + up[field[pair]] * source[high]
            if is_sweep:
                out[low], out[high] = mean, mean
            else:
                out[low] += mean / size
                out[high] += mean / size
    return out


@vector_kernel
def _steepest(g: Array, size: int) -> float:
    largest = 0.0
    for site in range(size):
        bit = np.uint32(1 << site)
        low_bits = np.uint32(bit - 1)
        for pair in range(np.uint32(len(g) // 2)):
            low = np.uint32(pair + (pair & ~low_bits))
            largest = max(largest, g[np.uint32(low + bit)] - g[low])
    return largest


class Monotone(Stepper):
    method = "exact, by monotonicity over all spin states"

    def __init__(self, chain: BinaryChain) -> None:
        self._chain, size = chain, chain.size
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
        self._relative_error, self._has_underflowed = 0.0, False
        self.step_cost = 4e-6 + 1e-9 * size * len(states)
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
        values, sizes, chain = np.zeros(count), np.zeros(count), self._chain
        for step in range(count):
            sizes[step] = abs(self._g[0] - self._g[-1])  # g rises from all down to all up
            self._g = self.apply(self._g)
            if leaves_range(_steepest(self._g, chain.size), self._g[:0], values[step:]):
                self._g[:] = 0.0
                break
        self.k += count
        losses = np.divide(_ERROR * sizes, values, out=np.zeros(count), where=values > UNDERFLOW)
        relative = self._relative_error + np.cumsum(losses)
        self._relative_error = relative[-1]
        self._has_underflowed |= UNDERFLOW in values
        if self._has_underflowed:
            values = np.maximum(values, UNDERFLOW)
        return values, np.where(values == UNDERFLOW, values, relative * values)


def absolute_gap(chain: BinaryChain) -> Value:
    """From the leading eigenvalue of P on functions up to a constant."""
    jobs.afford(
        0.05 + (40 if chain.is_sweep else 150) * 2e-9 * chain.size * 2**chain.size, "the spectral gap"
    )
    value, _ = spectrum.leading(Monotone(chain).apply, 1 << chain.size, "LM", False)
    return Value.gap(1 - abs(value))
