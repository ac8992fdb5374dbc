"""Tails of an average from the tilted matrix P(x, y) e^{θ f̄(y)}, with f̄ = f − E_π f. No metric enters.

For any θ > 0 and any vector w, put F(x) = log Σ_y P(x, y) exp(θ f̄(y) + w(y) − w(x)). If X_{t0} ~ ν, then

    P(Z − E_π f ≥ t) ≤ ν(e^w) exp(−c − n (θ t − max F)) + P(w(X_N) < c)

for any c. The proof is in docs/corrections.md. So the search for θ and w decides only how sharp the bound is.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.markov.observables import LAW_ERROR
from ricci_gui.engine.markov.poisson import Poisson
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, rows_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW

LONGEST_RUN = 1e100  # so that n² is still a float
_RUNGS = 8  # values of θ in each doubling
_COARSE = _RUNGS // 2  # rungs in a stride, along a curve; that costs at most 3% of an exponent
_MOST_IN_A_CURVE = 10  # values of θ
_MOST_STRIDES, _MOST_HALVINGS = 60, 20
_FAR = 8  # standard deviations
_NEGLIGIBLE = math.log(1e-9)
_STEEPEST = 256.0  # θ max |f̄|
_LEAST_GAIN = 1e-3  # relative, for the search to go on
_MOST_NEWTON_STEPS = 20
_MOST_IDLE_STEPS = 3  # in a row, that leave F no flatter
_FLAT = 1e-3  # the range of F beside its height, at which Newton's method stops
_NEWTON_TOLERANCE = 1e-4
_CUTS = np.array([0.0, 1e-12, 1e-9, 1e-6, 1e-4, 1e-3])  # of the mass in rare, far states that is given up
_SOLVES_FOR_A_POINT, _SOLVES_FOR_A_CURVE = 36, 50  # usual numbers, for both tails
_WHAT = "the bound from the tilted matrix"


@dataclass(frozen=True)
class Tilt:
    theta: float
    w: Array
    growth: float  # max F, from above


@dataclass(frozen=True)
class Certificate:
    """P(Z − E_π f ≥ t) ≤ exp(offset − n (θ t − growth)) + given_up, for each entry of the two arrays."""

    theta: float
    growth: float
    offset: Array
    given_up: Array

    def log_tail(self, t: Array, n: float) -> Array:
        exponent = self.offset[:, None] - n * (self.theta * t - self.growth)
        with np.errstate(divide="ignore"):
            return np.logaddexp(exponent, np.log(self.given_up)[:, None]).min(axis=0)

    def needed(self, risk: float) -> float:
        """The least n (θ t − growth) that brings the bound down to the risk."""
        is_usable = self.given_up < risk
        return float(np.min(self.offset[is_usable] - np.log(risk - self.given_up[is_usable])))

    def deviation(self, risk: float, n: Array) -> Array:
        return (self.needed(risk) / n + self.growth) / self.theta


@compiled
def _tilt_rows(rows: Rows, pull: Array, w: Array, heights: Array, tilted: Array) -> float:
    """Fill in F and the chances of the tilted chain, for pull = θ f̄. Gives a bound on the rounding of F."""
    start, column, value = rows
    rounding = 0.0
    for x in range(len(w)):
        moves = range(start[x], start[x + 1])
        highest = -np.inf
        lowest = np.inf
        for move in moves:
            tilted[move] = pull[column[move]] + (w[column[move]] - w[x])
            highest = max(highest, tilted[move])
            lowest = min(lowest, tilted[move])
        # Where the exponents are small so is F, and it must keep its digits.
        is_small = highest < 1 and lowest > -1
        total = 0.0
        size = 0.0
        for move in moves:
            exponent = tilted[move]
            factor = math.expm1(exponent) if is_small else math.exp(exponent - highest)
            total += value[move] * factor
            tilted[move] = value[move] * (1 + factor if is_small else factor)
            size += max(value[move] * is_small, tilted[move]) * (2 * abs(pull[column[move]]) + abs(exponent))
        heights[x] = math.log1p(total) if is_small else highest + math.log(total)
        total += is_small
        for move in moves:
            tilted[move] /= total
        size = size / total + abs(heights[x]) + (0.0 if is_small else 1 + abs(highest))
        rounding = max(rounding, (8 + len(moves)) * ROUNDING * size)
    return rounding


class Tilts:
    """The best w for each θ = 2^{rung/8}, for the upper tail of f or of −f. They serve every run."""

    def __init__(self, poisson: Poisson, sign: int) -> None:
        self.poisson = poisson
        self.f = sign * poisson.f
        self._sign = sign
        self._rows = rows_of(poisson.matrix)
        self._found: dict[int, Tilt] = {}

    def _newton(self, theta: float) -> Tilt:
        """From w = θ P g, which is right to first order. Every iterate is valid, and so is w = 0."""
        poisson = self.poisson
        w = theta * (self._sign * poisson.solution().g - self.f)
        best = Tilt(theta, np.zeros(len(w)), theta * float(self.f.max()) * (1 + ROUNDING))
        heights = np.empty(len(w))
        tilted = np.empty(poisson.matrix.nnz)
        least_range = math.inf
        idle_steps = 0
        for _ in range(_MOST_NEWTON_STEPS):
            jobs.checkpoint("Tilted matrix")
            w = w - w[poisson.home]
            rounding = _tilt_rows(self._rows, theta * self.f, w, heights, tilted)
            if not np.isfinite(heights).all():
                break
            if heights.max() + rounding < best.growth:
                best = Tilt(theta, w, float(heights.max() + rounding))
            height_range = np.ptp(heights)
            idle_steps = 0 if height_range < least_range else idle_steps + 1
            least_range = min(least_range, height_range)
            if height_range <= _FLAT * abs(heights.max()) + 2 * rounding or idle_steps == _MOST_IDLE_STEPS:
                break
            w = w + poisson.solve(tilted, heights - heights[poisson.home], _NEWTON_TOLERANCE)
        return best

    def at(self, rung: int) -> Tilt:
        if rung not in self._found:
            with np.errstate(all="ignore"):
                self._found[rung] = self._newton(2.0 ** (rung / _RUNGS))
        return self._found[rung]


class _Side:
    """One tail of a run that has the law ν at the end of its burn-in."""

    def __init__(self, tilts: Tilts, law: Array, excess: float) -> None:
        """No X_t has a law above `excess` times π."""
        self._tilts = tilts
        self._log_law = np.log(law * (1 + LAW_ERROR) + UNDERFLOW)
        self._masses = excess * (tilts.poisson.stationary * (1 + LAW_ERROR) + UNDERFLOW)
        self.furthest = float(tilts.f.max())
        self._top = math.floor(_RUNGS * math.log2(_STEEPEST / np.abs(tilts.f).max()))
        self._certificates: dict[int, Certificate] = {}

    def certificate(self, rung: int) -> Certificate:
        if rung not in self._certificates:
            tilt = self._tilts.at(rung)
            order = np.argsort(tilt.w)
            below = np.r_[0.0, np.cumsum(self._masses[order[:-1]])]
            cuts = np.searchsorted(below, _CUTS, side="right") - 1
            log_mean = np.logaddexp.reduce(self._log_law + tilt.w)
            offset = log_mean - tilt.w[order[cuts]] + len(order) * ROUNDING * np.abs(tilt.w).max()
            self._certificates[rung] = Certificate(tilt.theta, tilt.growth, offset, below[cuts])
        return self._certificates[rung]

    def _first_rung(self, t: float) -> int:
        """Bernstein's choice of θ, or less if with that the bound would not fall as the run goes on."""
        poisson = self._tilts.poisson
        scale = poisson.rough_variance() + t * poisson.largest_innovation()
        rung = min(_RUNGS * round(math.log2(t) - math.log2(scale)), self._top) if scale > 0 else self._top
        for _ in range(_MOST_HALVINGS):
            tilt = self._tilts.at(rung)
            if tilt.growth < tilt.theta * t:
                break
            rung -= _RUNGS
        return rung

    def climb(self, t: float, score: Callable[[Certificate], float], finest: int) -> int:
        """The rung with the least score, by doubling θ and then halving the stride."""
        rung = self._first_rung(t)
        stride = _RUNGS
        for _ in range(_MOST_STRIDES):
            present = score(self.certificate(rung))
            enough = present - _LEAST_GAIN * abs(present)
            others = (other for other in (rung + stride, rung - stride) if other <= self._top)
            better = next((other for other in others if score(self.certificate(other)) < enough), None)
            if better is None and stride <= finest:
                break
            if better is None:
                stride //= 2
            else:
                rung = better
        return rung

    def between(self, first: int, last: int) -> list[Certificate]:
        """Those of two rungs, and of some in between."""
        low, high = sorted((first, last))
        stride = _COARSE * -(-(high - low + 1) // (_COARSE * _MOST_IN_A_CURVE))
        return [self.certificate(rung) for rung in (*range(low, high, stride), high)]


class TiltedRun:
    """Bounds on |Z − E_π f|, for the average of the n steps after a burn-in."""

    def __init__(self, tilts: tuple[Tilts, Tilts], law: Array, excess: float) -> None:
        """`law` is that of X_{t0}. No X_t has a law above `excess` times π."""
        self._poisson = poisson = tilts[0].poisson
        self._sides = [_Side(side, law, excess) for side in tilts] if poisson.f.any() else []
        self._mean_error = 2 * LAW_ERROR * float(poisson.stationary @ np.abs(poisson.f))

    def _afford(self, solves: int) -> None:
        step = self._poisson.solution().seconds + costs.tilted_step(self._poisson.matrix.nnz)
        jobs.afford(solves * step * costs.PLOTTED_BOUND_DISCOUNT, _WHAT)

    def _lessened(self, t: Array) -> Array:
        """By what the mean of f may be off."""
        return t * (1 - 2 * LAW_ERROR) - self._mean_error

    def _side_tail(self, side: _Side, t: Array, n: int) -> Array:
        tail = np.where(t > side.furthest, 0.0, 1.0)
        is_open = (t > 0) & (t <= side.furthest)
        if not is_open.any():
            return tail
        points = t[is_open]
        # Within a standard deviation there is nothing to gain.
        deviation = math.sqrt(self._poisson.rough_variance() / n)
        nearest, far = np.clip([deviation, _FAR * deviation], points.min(), points.max())

        def best_rung(point: float) -> int:
            return side.climb(
                point,
                lambda found: float(found.log_tail(np.array([point]), n)[0]) - 1,
                1 if len(points) == 1 else _COARSE,
            )

        last = best_rung(far)
        certificates = side.between(best_rung(nearest), last)
        if side.certificate(last).log_tail(np.array([far]), n)[0] > _NEGLIGIBLE:
            certificates += side.between(last, best_rung(points.max()))
        log_tail = np.min([found.log_tail(points, n) for found in certificates], axis=0)
        tail[is_open] = np.exp(np.clip(log_tail, math.log(UNDERFLOW), 0.0))
        return tail

    @remembered
    def tail(self, t: tuple[float, ...], n: int) -> Array:
        """An upper bound on P(|Z − E_π f| ≥ t)."""
        self._afford(_SOLVES_FOR_A_POINT if len(t) == 1 else _SOLVES_FOR_A_CURVE)
        lessened = self._lessened(np.array(t))
        return sum((self._side_tail(side, lessened, n) for side in self._sides), np.zeros(len(t)))

    def _side_width(self, side: _Side, n: Array, risk: float) -> Array:
        def best_rung(length: float) -> int:
            guess = math.sqrt(2 * self._poisson.rough_variance() * math.log(1 / risk) / length)
            guess = max(guess, np.abs(self._poisson.f).max() / length)
            return side.climb(guess, lambda found: float(found.deviation(risk, np.array(length))), _COARSE)

        certificates = side.between(best_rung(n[0]), best_rung(n[-1]))
        return np.minimum(np.min([found.deviation(risk, n) for found in certificates], axis=0), side.furthest)

    @remembered
    def half_width(self, n: tuple[float, ...], risk: float) -> Array:
        """For each of the increasing n, an error that Z passes with chance at most `risk`."""
        self._afford(_SOLVES_FOR_A_POINT if len(n) == 1 else _SOLVES_FOR_A_CURVE)
        widths = [self._side_width(side, np.array(n), risk / 2) for side in self._sides]
        return np.max([np.zeros(len(n)), *widths], axis=0) + self._mean_error

    @remembered
    def length(self, accuracy: float, risk: float) -> int:
        """The least n at which the two tails sum to at most `risk`. Every longer run is covered too."""
        self._afford(_SOLVES_FOR_A_POINT)
        t = float(self._lessened(np.array(accuracy)))
        if t <= 0:
            raise Unavailable("the tolerance is below the rounding of the mean of f")

        def speed(found: Certificate) -> float:
            return (found.growth - found.theta * t) / found.needed(risk / 2)

        sides = [side for side in self._sides if t <= side.furthest]
        chosen = [side.certificate(side.climb(t, speed, 1)) for side in sides]
        if not all(speed(found) < -1 / LONGEST_RUN for found in chosen):
            raise Unavailable("the chain mixes too slowly for the tilted matrix to give a length in doubles")
        too_short = 0
        enough = 1 + max((math.ceil(-1 / speed(found)) for found in chosen), default=0)
        while enough - too_short > 1 + enough * ROUNDING:
            n = (too_short + enough) // 2
            if sum(math.exp(min(found.log_tail(np.array([t]), float(n))[0], 0)) for found in chosen) <= risk:
                enough = n
            else:
                too_short = n
        return enough
