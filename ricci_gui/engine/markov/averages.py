"""The exact bias, variance and law of Z = (f(X_{t0+1}) + … + f(X_{t0+n})) / n, from X_0 ~ q."""

import contextlib
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from ricci_gui.engine.markov.observables import Law
from ricci_gui.engine.markov.poisson import Poisson
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.markov.readings import Enclosure, Weights, readings_of, whole_numbers
from ricci_gui.engine.markov.structure import exact_stationary_law
from ricci_gui.engine.markov.tilting import TiltedRun, Tilts
from ricci_gui.engine.markov.whole_powers import FULL_BITS, WholeCosts, WholeLaws
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW, Value

_LAW_ERROR = 16 * ROUNDING  # relative, in each entry of a law
_MOST_DIVISIONS = 2_000  # of the lattice on which f takes its values
_VALUES_TRIED = 50  # to find that lattice
_OFF_LATTICE = 1e-11
_UNSETTLED = 1e-6  # relative to f
_REMOTE = 1e-18  # of the mass
_MOST_SETTLINGS = 4  # a slow mode that is still there after so many leaves a bracket


@compiled
def _extend(rows: Rows, f: Array, mean: Array, variance: Array, steps: int, rise: Array) -> float:
    """Lengthen the sums whose mean and variance, given X_0, are held, by the law of total variance.

    `rise` gets the variance's last increase. Gives the mean's last change.
    """
    start, column, value = rows
    outcome = np.empty(len(f))
    earlier = np.empty(len(f))
    change = 0.0
    for _ in range(steps):
        for x in range(len(f)):
            outcome[x] = f[x] + mean[x]
            earlier[x] = variance[x]
        change = 0.0
        for x in range(len(f)):
            entries = range(np.uint64(start[x]), np.uint64(start[x + 1]))
            centre = 0.0
            total = 0.0
            for entry in entries:
                centre += value[entry] * outcome[column[entry]]
            for entry in entries:
                y = column[entry]
                total += value[entry] * (earlier[y] + (outcome[y] - centre) ** 2)
            change = max(change, abs(centre - mean[x]))
            mean[x] = centre
            rise[x] = total - earlier[x]
            variance[x] = total
    return change


@compiled
def _sum_means(rows: Rows, means: Array, home: int, steps: int, sums: Array) -> None:
    """Add P h, P² h, … to `sums`, for h = `means`. Each is less its value at home, to keep its digits."""
    start, column, value = rows
    moved = np.empty(len(means))
    for _ in range(steps):
        for x in range(len(means)):
            total = 0.0
            for entry in range(np.uint64(start[x]), np.uint64(start[x + 1])):
                total += value[entry] * means[column[entry]]
            moved[x] = total
        for x in range(len(means)):
            means[x] = moved[x] - moved[home]
            sums[x] += means[x]


class Moments(NamedTuple):
    bias: Value  # E Z − E_π f
    variance: Value


@dataclass(frozen=True, eq=False)
class Lumping:
    """A listed chain, with f, π and q on its states."""

    powers: Powers
    values: Array
    stationary: Array
    initial: Array
    weights: Weights | None = None  # of the chain, if they are known before rounding
    is_reversible: bool = False  # known to be

    @cached_property
    def _is_reached(self) -> Array:
        """For each state, whether a run can get there."""
        if self.stationary.all():
            return np.ones(len(self.values), bool)
        sources = np.flatnonzero(self.initial + self.stationary)
        return np.isfinite(
            csgraph.dijkstra(self.powers.matrix, indices=sources, unweighted=True, min_only=True)
        )

    def _centred(self) -> Array:
        """A huge value where the run never goes would swamp the others, so it is left out."""
        shifted = self.values - self.values[self.stationary.argmax()]
        return np.where(self._is_reached, shifted - self.stationary @ shifted, 0.0)

    def _poisson(self, f: Array) -> Poisson:
        reached = self._is_reached
        matrix = self.powers.matrix if reached.all() else self.powers.matrix[reached][:, reached]
        return Poisson(matrix, self.stationary[reached], f[reached])

    @cached_property
    def _plain_poisson(self) -> Poisson:
        return self._poisson(self._centred())

    def asymptotic_variance(self) -> Value:
        """σ² = lim n Var Z."""
        return self._plain_poisson.variance()

    @cached_property
    def _excess(self) -> float:
        """No X_t has a law above so many times π."""
        starts = self.initial > 0
        with np.errstate(divide="ignore", over="ignore"):
            return float(np.max(self.initial[starts] / self.stationary[starts]))

    @cached_property
    def _is_remote(self) -> Array:
        """The states that a run all but never sees. A large f there would allow only a small θ."""
        order = np.argsort(self.stationary)
        masses = np.empty(len(order))
        masses[order] = np.cumsum(self.stationary[order] + UNDERFLOW)
        return (masses <= _REMOTE / self._excess) & self._is_reached & (self._centred() != 0)

    @property
    def remote_chance(self) -> float:
        """A bound on the chance, at each step, of a state at which `tilted` takes f to be its mean."""
        return 2 * _REMOTE if self._is_remote.any() else 0.0

    @cached_property
    def _tilts(self) -> tuple[Tilts, Tilts]:
        poisson = (
            self._poisson(self._centred() * ~self._is_remote) if self.remote_chance else self._plain_poisson
        )
        return Tilts(poisson, 1), Tilts(poisson, -1)

    @remembered
    def tilted(self, burn_in: int) -> TiltedRun:
        return TiltedRun(self._tilts, self._after(burn_in)[self._is_reached], self._excess)

    def _after(self, burn_in: int) -> Array:
        if self.initial is self.stationary:
            return self.initial
        stepping = costs.vector_product(self.powers.matrix.nnz) * burn_in
        squaring = self.powers.product_cost(2**40) * 20  # about 40 products, which reach any burn-in
        jobs.afford(min(stepping, squaring), "the exact average")
        return self.powers.law_after(self.initial, burn_in)

    def _unsettled_steps(self, f: Array) -> float:
        """So many steps leave P^t f far from 0. With reversibility, its norm under π is log-convex in t."""
        now, later = (math.sqrt(self.stationary @ g**2) for g in (f, self.powers.matrix @ f))
        if not self.is_reversible or not 0 < later < now < math.inf:
            return 0.0
        return (math.log(now) - math.log(_UNSETTLED * np.abs(f).max())) / math.log1p((now - later) / later)

    @remembered
    def moments(self, burn_in: int, n: int) -> Moments:
        law = self._after(burn_in)
        f = self._centred()
        mean, variance, rise = np.zeros((3, len(f)))
        step_cost = costs.moments_step(self.powers.matrix.nnz)
        jobs.afford(min(n, self._unsettled_steps(f)) * step_cost, "the exact variance of the average")
        done = 0
        error = 0.0
        while done < n:
            count = min(n - done, max(64, min(done, int(jobs.BATCH_SECONDS / step_cost))))
            jobs.afford((done + count) * step_cost, "the exact variance of the average")
            jobs.checkpoint("Exact variance of the average")
            change = _extend(self.powers.rows, f, mean, variance, count, rise)
            done += count
            settled = change <= 1e-13 * np.abs(f).max() + 1e-15 * np.abs(mean).max()
            if settled and np.ptp(rise) <= 1e-11 * rise.max() + 4e-15 * variance.max():
                error = (n - done) * (np.ptp(rise) + ROUNDING * variance.max()) / n**2
                variance += (n - done) * (self.stationary @ rise)  # it now grows linearly
                break
        total = float(law @ mean)
        spread = float(law @ (variance + (mean - total) ** 2)) / n**2
        bias = self._bias(law, burn_in, n, done)
        if bias.kind != "exact":
            with contextlib.suppress(Unavailable):
                bias = self._exact_bias(burn_in, n)
        return Moments(bias, Value.around(spread, error).magnitude())

    def _exact_bias(self, burn_in: int, n: int) -> Value:
        """In whole numbers, for a bias that a symmetry or a long burn-in has put below rounding."""
        weights = self.weights
        support = np.flatnonzero(self.stationary)
        if weights is None or self.stationary[support].min() < UNDERFLOW**0.5:  # or π may have lost a state
            raise Unavailable("the chain is not known in whole numbers")
        whole = WholeCosts.of(weights, 1, FULL_BITS)
        size = len(self.values)
        solving = costs.whole_stationary_law(size, weights.matrix.nnz)
        jobs.afford(
            solving + whole.advancing(burn_in) + n * (whole.step + costs.WHOLE_MEAN), "the exact bias"
        )
        found = []
        error = Fraction(0)
        for read in readings_of(weights.numbers(), self.values, self.initial):
            chain = weights.exactly(read)
            f = np.array([read(value) for value in self.values.tolist()])
            laws = WholeLaws(chain, whole_numbers(self.initial, read)[None], FULL_BITS, whole)
            laws.advance(burn_in)
            whole_f = whole_numbers(np.r_[1.0, self.values], read)
            total = Fraction(0)
            for _ in range(n):
                laws.advance(1)
                total += Fraction(laws.counts[0] @ whole_f[1:], laws.total * whole_f[0])
            mean = exact_stationary_law(chain.fractions()[np.ix_(support, support)]) @ f[support]
            found.append(total / n - mean)
            error = max(error, laws.lost_mass * np.abs(f).max())
        return Enclosure.of(found, error).value()

    def _bias(self, law: Array, burn_in: int, n: int, settling: int) -> Value:
        """(law − π) · Σ_{k ≤ n} P^k f / n, for a chain that forgets its start in `settling` steps."""
        if self.initial is self.stationary:
            return Value.exact(0)
        means = self._centred()
        home = int(self.stationary.argmax())
        sums = np.zeros(len(means))
        done = 0
        left_out = math.inf
        while done < min(n, _MOST_SETTLINGS * settling) and left_out > ROUNDING * np.ptp(sums):
            jobs.checkpoint("Exact bias of the average")
            count = min(n - done, max(16, min(done // 4, 10**7 // self.powers.matrix.nnz)))
            _sum_means(self.powers.rows, means, home, count, sums)
            done += count
            left_out = (n - done) * float(np.ptp(means))  # the range of P^k f never grows
        difference = law / law.sum() - self.stationary
        # Each step of the burn-in rounds the law, and each step of the sums rounds those.
        law_error = _LAW_ERROR + ROUNDING * min(burn_in, settling)
        error = law_error * float((law + self.stationary) @ np.abs(sums))
        error += ROUNDING * done * float(np.abs(difference) @ np.abs(sums))
        error += float(np.abs(difference).sum()) * (left_out + _LAW_ERROR * float(np.ptp(self._centred())))
        return Value.around(float(difference @ sums) / n, error / n)

    @remembered
    def law(self, burn_in: int, n: int) -> Law:
        """The law of Z, if f takes values on a coarse lattice, by following (state, sum)."""
        low = self.values.min()
        span = np.ptp(self.values) or 1.0
        scaled = (self.values - low) / span
        distinct = np.unique(scaled)
        fractions = (Fraction(x).limit_denominator(_MOST_DIVISIONS) for x in distinct[:_VALUES_TRIED])
        divisions = math.lcm(*(fraction.denominator for fraction in fractions))
        places = distinct * min(divisions, _MOST_DIVISIONS)
        is_off = np.abs(places - np.rint(places)).max() > _OFF_LATTICE
        if divisions > _MOST_DIVISIONS or is_off or (np.diff(np.rint(places)) == 0).any():
            raise Unavailable("the exact tail of the average needs f on a lattice")
        jobs.afford(
            costs.law_of_average(self.powers.matrix.nnz, divisions, n), "the exact tail of the average"
        )
        levels = np.rint(scaled * divisions).astype(int)
        backward = self.powers.matrix.T.tocsr()
        joint = self._after(burn_in)[:, None]
        for step in range(n):
            jobs.checkpoint("Exact tail of the average", (step / n) ** 2)
            moved = backward @ joint
            moved[moved < UNDERFLOW] = 0.0
            joint = np.zeros((len(levels), moved.shape[1] + divisions))
            for level in np.unique(levels):
                joint[levels == level, level : level + moved.shape[1]] = moved[levels == level]
        averages = np.arange(joint.shape[1]) * span / (divisions * n)
        return Law(averages, joint.sum(axis=0), float(self.stationary @ (self.values - low)))
