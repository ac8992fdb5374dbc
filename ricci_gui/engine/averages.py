"""The exact bias, variance and law of Z = (f(X_{t0+1}) + … + f(X_{t0+n})) / n, from X_0 ~ q."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ricci_gui.engine import jobs
from ricci_gui.engine.cache import remembered
from ricci_gui.engine.compiled import Array, kernel
from ricci_gui.engine.errors import Unavailable
from ricci_gui.engine.observables import Law
from ricci_gui.engine.powers import Powers
from ricci_gui.engine.transport.one_step import Rows


@kernel
def _extend(rows: Rows, f: Array, mean: Array, variance: Array, steps: int, rise: Array) -> float:
    """Lengthen the sums whose mean and variance, given X_0, are held, by the law of total variance.

    `rise` gets the variance's last increase. Gives the mean's last change.
    """
    start, column, value = rows
    change = 0.0
    for _ in range(steps):
        outcome, earlier, change = f + mean, variance.copy(), 0.0
        for x in range(len(f)):
            centre, total = 0.0, 0.0
            for entry in range(start[x], start[x + 1]):
                centre += value[entry] * outcome[column[entry]]
            for entry in range(start[x], start[x + 1]):
                y = column[entry]
                total += value[entry] * (earlier[y] + (outcome[y] - centre) ** 2)
            change = max(change, abs(centre - mean[x]))
            mean[x], rise[x], variance[x] = centre, total - earlier[x], total
    return change


@dataclass(frozen=True, eq=False)
class Lumping:
    """A listed chain, with f, π and q on its states."""

    powers: Powers
    values: Array
    stationary: Array
    initial: Array

    def _centred(self) -> Array:
        shifted = self.values - self.values[self.stationary.argmax()]
        return shifted - self.stationary @ shifted

    def _after(self, burn_in: int) -> Array:
        if self.initial is self.stationary:
            return self.initial
        stepping = 2e-9 * self.powers.matrix.nnz * burn_in
        jobs.afford(min(stepping, self.powers.product_cost(2**40) * 20), "the exact average")
        return self.powers.law_after(self.initial, burn_in)

    @remembered
    def moments(self, burn_in: int, n: int) -> tuple[float, float]:
        """E Z − E_π f, and Var Z."""
        law, f = self._after(burn_in), self._centred()
        mean, variance, rise = np.zeros((3, len(f)))
        step_cost, done = 2e-7 + 3e-9 * self.powers.matrix.nnz, 0
        while done < n:
            count = min(n - done, max(64, min(done, int(0.02 / step_cost))))
            jobs.afford((done + count) * step_cost, "the exact variance of the average")
            jobs.checkpoint("Exact variance of the average")
            change = _extend(self.powers.rows, f, mean, variance, count, rise)
            done += count
            settled = change <= 1e-13 * np.abs(f).max() + 1e-15 * np.abs(mean).max()
            if settled and np.ptp(rise) <= 1e-11 * rise.max() + 4e-15 * variance.max():
                variance += (n - done) * (self.stationary @ rise)  # it now grows linearly
                break
        total = float(law @ mean)
        is_noise = self.initial is self.stationary or abs(total / n) < 2e-14 * np.abs(f).max()
        bias = 0.0 if is_noise else total / n
        return bias, float(law @ (variance + (mean - total) ** 2)) / n**2

    @remembered
    def law(self, burn_in: int, n: int) -> Law:
        """The law of Z, if f takes values on a coarse lattice, by following (state, sum)."""
        low, span = self.values.min(), np.ptp(self.values) or 1.0
        scaled = (self.values - low) / span
        distinct = np.unique(scaled)
        divisions = math.lcm(*(Fraction(x).limit_denominator(2000).denominator for x in distinct[:50]))
        places = distinct * min(divisions, 2000)
        if (
            np.abs(places - np.rint(places)).max() > 1e-11
            or (np.diff(np.rint(places)) == 0).any()
            or divisions > 2000
        ):
            raise Unavailable("the exact tail of the average needs f on a lattice")
        cost = 1e-9 * self.powers.matrix.nnz * divisions * float(n) ** 2 + 2e-5 * n
        jobs.afford(4 * cost, "the exact tail of the average")
        levels = np.rint(scaled * divisions).astype(int)
        backward = self.powers.matrix.T.tocsr()
        joint = self._after(burn_in)[:, None]
        for step in range(n):
            jobs.checkpoint("Exact tail of the average", (step / n) ** 2)
            moved = backward @ joint
            moved[moved < 1e-290] = 0.0
            joint = np.zeros((len(levels), moved.shape[1] + divisions))
            for level in np.unique(levels):
                joint[levels == level, level : level + moved.shape[1]] = moved[levels == level]
        averages = np.arange(joint.shape[1]) * span / (divisions * n)
        return Law(averages, joint.sum(axis=0), float(self.stationary @ (self.values - low)))
