"""Dobrushin's interdependence matrix, and the contraction that it bounds (Props 4.4 and 4.6).

A_ij is the most that the law of site i changes when site j does. The norm is the largest column
sum, so ‖M^k‖ is the largest entry of the row vector 1 M^k.
"""

import math

import numpy as np
from scipy import sparse

from ricci_gui.engine.curves.contour import Contour
from ricci_gui.engine.curves.curve import HUGE
from ricci_gui.engine.curves.recursion import Recursion, SparseRecursion, Tridiagonal, leaves_range
from ricci_gui.engine.curves.stepping import ClosedForm, Stepper, sample
from ricci_gui.engine.markov import spectrum
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, rows_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.values import ROUNDING, Value

_ENTRY_ERROR = 4 * ROUNDING  # relative, in a sum of entries of A
_MOST_LOPSIDED = 5.0  # the range of the log of the scaling that makes A symmetric


@compiled
def _sweep(rows: Rows, everywhere: float, vector: Array, moved: Array, out: Array) -> None:
    """c ← c B: for i from N down to 1, take c_i away and add it times row i of A."""
    start, column, value = rows
    for step in range(len(out)):
        later = 0.0
        for site in range(len(vector) - 1, -1, -1):
            moved[site] = vector[site] + everywhere * later
            later += moved[site]
            vector[site] = 0.0
            for entry in range(start[site], start[site + 1]):
                vector[column[entry]] += moved[site] * value[entry]
        earlier = 0.0
        largest = 0.0
        for site in range(len(vector)):
            vector[site] += everywhere * earlier
            earlier += moved[site]
            largest = max(largest, vector[site])
        if leaves_range(largest if largest < HUGE else HUGE, vector, out[step:]):
            break


class Sweeps(Recursion):
    """c_k = 1 B^k, with B = (I − L)⁻¹ U, in one pass over the sites for each k (Proposition 4.6)."""

    def __init__(self, matrix: Dobrushin) -> None:
        self._rows = rows_of(matrix.entries)
        self._everywhere = matrix.everywhere
        self.vector = np.ones(matrix.size)
        self.moved = np.zeros(matrix.size)
        self.step_cost = costs.sweep_step(matrix.size, matrix.entries.nnz)

    def run(self, count: int) -> Array:
        out = np.empty(count)
        _sweep(self._rows, self._everywhere, self.vector, self.moved, out)
        self.k += count
        return out


class _Uniform(ClosedForm, Recursion):
    """Random scan when all columns of A have the same sum."""

    def __init__(self, size: int, column_sum: float) -> None:
        shortfall = (1 - column_sum) / size
        rate = math.log1p(-shortfall) if shortfall < 1 else -1e4
        super().__init__(lambda k: np.exp(np.clip(rate * k, -1e4, math.log(HUGE))), "", rate <= 0)
        self._size = size
        self.drift = _ENTRY_ERROR * max(column_sum, abs(1 - column_sum)) / size

    def profile(self) -> Array:
        return np.repeat(self.formula(np.array([self.k])), self._size)


class Dobrushin:
    """A = entries + `everywhere` off the diagonal, with the scan that uses it."""

    def __init__(self, entries: sparse.csr_array, is_sweep: bool, everywhere: float = 0.0) -> None:
        self.entries = sparse.csr_array(entries)
        self.is_sweep = is_sweep
        self.everywhere = everywhere
        self.size = entries.shape[0]
        self._column_sums = self.entries.sum(axis=0) + everywhere * (self.size - 1)
        self.norm = float(self._column_sums.max())
        rows, columns = self.entries.nonzero()
        self._is_uniform = np.ptp(self._column_sums) <= 4e-16 * self.norm
        self._is_tridiagonal = not everywhere and bool((np.abs(rows - columns) == 1).all())
        self.proposition = "4.6" if is_sweep else "4.4"

    def reversed(self) -> Dobrushin:
        """For the sweep N, …, 1."""
        return Dobrushin(self.entries[::-1, ::-1].sorted_indices(), self.is_sweep, self.everywhere)

    def dense(self) -> Array:
        return self.entries.toarray() + self.everywhere * (1 - np.eye(self.size))

    def pulled(self, weights: Array) -> Array:
        """zA."""
        return weights @ self.entries + self.everywhere * (weights.sum() - weights)

    def swept(self, weights: Array) -> Array:
        """zB."""
        sweeps = Sweeps(self)
        sweeps.vector = weights.copy()
        sweeps.run(1)
        return sweeps.vector

    def sweep_matrix(self) -> Array:
        """B = (I − L)⁻¹ U, with L and U the strict lower and upper parts of A."""
        matrix = self.dense()
        return np.linalg.solve(np.eye(self.size) - np.tril(matrix), np.triu(matrix))

    def _contour(self, below: Array, above: Array) -> Contour | None:
        """For a tridiagonal A that is nearly symmetric, and has no row sum over 1."""
        leak = (1 - self.entries.sum(axis=1)) / self.size
        if min(below[1:].min(), above[:-1].min()) == 0 or leak.min() < 0:
            return None
        log_scaling = np.cumsum(np.r_[0, np.log(below[1:] / above[:-1])])
        if np.ptp(log_scaling) > _MOST_LOPSIDED:
            return None
        return Contour(below, above, leak, _ENTRY_ERROR / self.size)

    def recursion(self) -> Recursion:
        size = self.size
        method = f"Dobrushin's bound (Proposition {self.proposition})"
        stepper: Recursion
        if self.is_sweep:
            stepper = Sweeps(self)
        elif self._is_uniform:
            stepper = _Uniform(size, self.norm)
        elif self._is_tridiagonal:
            below, above = np.r_[0, self.entries.diagonal(1)], np.r_[self.entries.diagonal(-1), 0]
            bands = np.array([below, np.full(size, size - 1.0), above]) / size
            stepper = Tridiagonal(bands, method, contour=self._contour(bands[0], bands[2]))
        else:
            step = sparse.csr_array((self.entries.T + (size - 1) * sparse.eye_array(size)) / size)
            stepper = SparseRecursion(rows_of(step), np.ones(size))
        stepper.method = method
        return stepper

    def stepper(self) -> Stepper:
        """The recursion, stopped early if it will never contract."""
        stepper = self.recursion()
        if self.norm >= 1 and self.radius().low >= 1:
            stepper.horizon = 20 if self.is_sweep else 10 * self.size
        return stepper

    @remembered
    def bound(self, k: tuple[int, ...]) -> Array:
        """‖((N − 1) I / N + A / N)^k‖ for random scan, and ‖B^k‖ for sweeps."""
        stepper = self.recursion()
        jobs.afford(stepper.jump_cost(k[-1]) * costs.PLOTTED_BOUND_DISCOUNT, "Dobrushin's bound")
        return sample(stepper, np.array(k)).safe_high

    @remembered
    def radius(self) -> Value:
        """The spectral radius of A."""
        if self._is_uniform:
            return Value.exact(self.norm)
        if self._is_tridiagonal:
            products = self.entries.diagonal(1) * self.entries.diagonal(-1)
            return Value.exact(abs(spectrum.tridiagonal_eigenvalues(np.zeros(self.size), products, 1)[0]))
        return spectrum.perron_root(self.entries)

    def local(self, flip: float = 1.0, mean_flip: float = 1.0) -> Local:
        """Bounds in the Hamming metric, given bounds on the chance that an update changes a site.

        For a sweep, revealing the new values in turn gives s ≤ ¼ Σ c_i² with c = 1 (I − L)⁻¹.
        """
        size = self.size
        if not self.is_sweep:
            moves = Field(flip, min(mean_flip, flip), (1 + self.norm) / size)
            if flip <= mean_flip:
                moves = Field.constant(flip)
            spread_out = Field.constant(flip + flip**2)
            return Local(moves, moves, spread_out, moves, Value.at_most(min(size, 2) / 2))
        sweeps = Sweeps(self)
        sweeps.run(1)
        influence = np.minimum(np.nan_to_num(sweeps.moved, nan=HUGE), np.arange(size, 0, -1))
        spread = Field.constant(min(float(influence @ influence), size**2) / 4)
        jump = Field.constant(size * flip)
        square = Field.constant(size**2 * flip)
        return Local(jump, square, Field.constant(size**2 / 2), spread, Value.at_most(size / 2))
