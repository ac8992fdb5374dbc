"""Poisson's equation g − Pg = f − E_π f, and the asymptotic variance σ² = lim n Var Z."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ricci_gui.engine.markov import solving
from ricci_gui.engine.markov.observables import LAW_ERROR
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, entry_rows
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import ROUNDING, Value

_TOLERANCE = 1e-9
_MOST_ITERATIONS = 200  # a chain that needs more mixes slowly, and then has small cuts for elimination
_MOST_UNFACTORED_ITERATIONS = 2_000
_REFINEMENTS = 3
_PAIRWISE_DEPTH = 40  # NumPy adds in a tree, so no term of a long sum is rounded more often
_WHAT = "the asymptotic variance"


class Solution(NamedTuple):
    g: Array
    is_iterated: bool  # whether iteration is the quicker way to solve such systems
    seconds: float  # estimated, for one more


class Poisson:
    """For a chain with one closed class, and an f that is centred but for rounding."""

    def __init__(self, matrix: sparse.csr_array, stationary: Array, f: Array) -> None:
        self.matrix = matrix
        self.stationary = stationary
        self.f = f
        self.size = len(f)
        self.home = int(stationary.argmax())
        self.sources = entry_rows(matrix)

    def row_sums(self, entries: Array) -> Array:
        """Of a number for each move."""
        return np.add.reduceat(entries, self.matrix.indptr[:-1])

    def rises(self, values: Array) -> Array:
        """values(y) − values(x), for each move."""
        return values[self.matrix.indices] - values[self.sources]

    @cached_property
    def _loops(self) -> Array:
        return np.flatnonzero(self.sources == self.matrix.indices)

    def _moving(self, chances: Array) -> Array:
        """Without the loops. 1 less the chance of staying would lose the digits of a slow state."""
        moving = chances.copy()
        moving[self._loops] = 0.0
        return moving

    def _as_matrix(self, entries: Array) -> sparse.csr_array:
        return sparse.csr_array((entries, self.matrix.indices, self.matrix.indptr), self.matrix.shape)

    @cached_property
    def _home_column(self) -> sparse.csr_array:
        places = np.full(self.size, self.home), np.arange(self.size + 1)
        return sparse.csr_array((np.ones(self.size), *places), self.matrix.shape)

    def _eliminated(self, chances: Array, right: Array) -> Array:
        """Ones in the column of home turn the eigenvalue 0 of I − P into 1."""
        moving = self._moving(chances)
        if not solving.fills_in(self.size, self.matrix.nnz):
            leaving = sparse.diags_array(self.row_sums(moving), format="csr")
            return solving.eliminated(leaving - self._as_matrix(moving) + self._home_column, right)
        system = np.diag(self.row_sums(moving))
        system[self.sources, self.matrix.indices] -= moving
        system[:, self.home] += 1
        return solving.eliminated(system, right)

    def _iterated(
        self, chances: Array, right: Array, tolerance: float, most_steps: int
    ) -> tuple[Array, bool]:
        """Here π in every row does the same, and keeps a reversible chain's system self-adjoint."""
        moves = self._as_matrix(self._moving(chances))
        leaving = self.row_sums(moves.data)
        rate = self.stationary @ leaving

        def applied(u: Array) -> Array:
            return (leaving * u - moves @ u) / rate + self.stationary @ u

        return solving.iterated(applied, right / rate, tolerance, most_steps)

    def solve(self, chances: Array, right: Array, tolerance: float = _TOLERANCE) -> Array:
        """u with u − Pu = right − a constant, for the P that gives these chances to the same moves."""
        if self.solution().is_iterated:
            return self._iterated(chances, right, tolerance, _MOST_UNFACTORED_ITERATIONS)[0]
        return self._eliminated(chances, right)

    @remembered
    def solution(self) -> Solution:
        size = self.size
        entries = self.matrix.nnz
        is_tree_like = solving.is_tree_like(size, entries - len(self._loops))
        if size > solving.MOST_DENSE and not is_tree_like:
            steps = _MOST_ITERATIONS if size <= solving.MOST_FACTORED else _MOST_UNFACTORED_ITERATIONS
            seconds = costs.iterated_solve(size, entries)
            jobs.afford(seconds, _WHAT)
            g, has_converged = self._iterated(self.matrix.data, self.f, _TOLERANCE, steps)
            if has_converged:
                return Solution(g, True, seconds)
            if size > solving.MOST_FACTORED:
                raise Unavailable("Poisson's equation is out of reach for this large, slow chain")
        seconds = costs.eliminated_solve(size, entries, is_tree_like)
        jobs.afford(seconds, _WHAT)
        g = self._eliminated(self.matrix.data, self.f)
        if not np.isfinite(g).all():
            raise Unavailable("the chain mixes too slowly for Poisson's equation to be solved in doubles")
        return Solution(g, False, seconds)

    @remembered
    def largest_innovation(self) -> float:
        return float(np.abs(self.innovations()).max())

    def innovations(self) -> Array:
        """g(y) − Pg(x), for each move."""
        rises = self.rises(self.solution().g)
        return rises - self.row_sums(self.matrix.data * rises)[self.sources]

    @remembered
    def rough_variance(self) -> float:
        """σ² = E_π Var_{P_x} g, with no account of its error."""
        return float(self.stationary @ self.row_sums(self.matrix.data * self.innovations() ** 2))

    def _applied(self, values: Array) -> tuple[Array, Array]:
        """(I − P) values, and its rounding. Differences come first, since the values may be large."""
        terms = self.matrix.data * self.rises(values)
        terms_in_a_row = np.minimum(np.diff(self.matrix.indptr), _PAIRWISE_DEPTH)
        return -self.row_sums(terms), (4 + terms_in_a_row) * ROUNDING * self.row_sums(np.abs(terms))

    def _reach(self, sources: Array) -> Array:
        """A bound on |e − e(home)| for every e with |e − Pe| ≤ sources, by the maximum principle."""
        right = sources.copy()
        right[self.home] -= self.stationary @ sources / self.stationary[self.home]
        reach = self.solve(self.matrix.data, right)
        reach -= reach[self.home]
        applied, rounding = self._applied(reach)
        share = np.delete((applied - rounding) / sources, self.home).min(initial=1.0)
        if not share > 0:
            raise Unavailable("the chain mixes too slowly for the asymptotic variance to be found in doubles")
        return reach / share

    @remembered
    def variance(self) -> Value:
        """σ² = 2 E_π f̄g − E_π f̄². The corrections to g are kept apart, so that they keep their digits."""
        jobs.afford((_REFINEMENTS + 1) * self.solution().seconds, _WHAT)
        if not self.f.any():
            return Value.exact(0)
        parts = [self.solution().g]
        residual = self.f.copy()
        rounding = 2 * ROUNDING * np.abs(self.f)
        for _ in range(_REFINEMENTS):
            applied, error = self._applied(parts[-1])
            residual -= applied
            rounding += error
            parts.append(self.solve(self.matrix.data, residual))
        g = np.sum(parts[:-1], axis=0)
        g -= g[self.home]
        mean = self.stationary @ residual  # what was left of the mean of f
        misfit = np.abs(residual - mean) + rounding
        misfit += self.stationary @ misfit  # by which that mean may be off
        f = self.f - mean
        weights = 2 * self.stationary * np.abs(f)
        error = weights @ (self._reach(misfit) + LAW_ERROR * (np.abs(g) + np.abs(f)))
        error += 2 * (self.stationary * misfit) @ (np.abs(g) + np.abs(f))
        return Value.around(float(self.stationary @ (f * (2 * g - f))), float(error)).magnitude()
