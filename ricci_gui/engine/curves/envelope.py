"""Rigorous sums over all k, from a curve that is finite and perhaps sampled.

Write a_k = 1 − κ_k. The envelope is an explicit sequence that is at least a_k for every k. Up to
the curve's last point T it is constant between samples, by a_{k+j} ≤ a_k a_j (2.3). After T its
last K terms repeat, times a_K each round. Every sum below is a sum of that one sequence.
"""

import math
from functools import cached_property

import numpy as np

from ricci_gui.engine.curves.curve import HUGE, Curve, sample_points, thinned
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.values import Value

_LARGEST = 1e100  # keeps squares finite; a sum this large bounds nothing anyway


class Envelope:
    """Needs a curve that starts at k = 0 and has a positive κ_k."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self.last = int(curve.k[-1])
        self._edges = np.r_[curve.k, self.last + 1]
        self._counts = np.diff(self._edges)
        self._spread = _spread_between_samples(curve, self._counts)
        self._values = np.minimum(curve.high * self._spread, min(curve.ceiling, _LARGEST))
        self._from_end = {
            power: np.r_[np.cumsum((self._values**power * self._counts)[::-1])[::-1], 0.0] for power in (1, 2)
        }
        self._positive = np.flatnonzero(curve.is_positive)
        self._rounds = {power: self._best_round(power) for power in (1, 2)}

    def _block(self, k: Array) -> Array:
        if len(self._counts) == self.last + 1:
            return k
        return np.searchsorted(self._edges, k, side="right") - 1

    def _to_last(self, k: Array, power: int) -> Array:
        """Σ_{k ≤ i ≤ T} a_i^power."""
        block = self._block(k)
        inside = (self._edges[block + 1] - k) * self._values[block] ** power
        return self._from_end[power][block + 1] + inside

    def _best_round(self, power: int) -> tuple[int, float, float]:
        """The K that leaves the least remainder, a_K, and that remainder."""
        period, rho = self.candidates
        window = self._to_last(self.last - period + 1, power)
        remainder = window * rho**power / (1 - rho**power)
        best = int(np.argmin(remainder))
        return int(period[best]), float(rho[best]), float(remainder[best])

    def _fold(self, k: Array, power: int) -> tuple[Array, Array]:
        """The index up to T that k repeats, and the factor."""
        period, rho, _ = self._rounds[power]
        k = np.asarray(k, dtype=np.int64)
        rounds = np.maximum(-((self.last - k) // period), 0)
        with np.errstate(under="ignore"):
            return k - rounds * period, rho ** (power * rounds.astype(float))

    @cached_property
    def candidates(self) -> tuple[Array, Array]:
        """The K with κ_K > 0 among which the best is sought, and a_K."""
        chosen = self._positive[thinned(len(self._positive), 300)]
        return self.curve.k[chosen], self.curve.take(chosen).safe_high

    def at(self, k: Array) -> Array:
        """An upper bound on a_k."""
        index, factor = self._fold(k, 1)
        block = self._block(index)
        sampled = self._edges[block] == index
        return factor * np.where(sampled, self.curve.high[block], self._values[block])

    def tail(self, k: Array | int, power: int = 1) -> Array:
        """Σ_{i ≥ k} a_i^power, for power 1 or 2."""
        index, factor = self._fold(np.asarray(k), power)
        return factor * (self._to_last(index, power) + self._rounds[power][2])

    def between(self, start: Array | int, stop: Array | int, power: int = 1) -> Array:
        """Σ_{start ≤ i < stop} a_i^power; the margin covers the subtraction's rounding."""
        return self.tail(start, power) * (1 + 1e-14) - self.tail(stop, power)

    def total(self, power: int) -> Value:
        """κ_Σ^c = Σ a_k for power 1, and Σ a_k² for power 2."""
        high = float(self.tail(0, power))
        if self.curve.kind == "bound":
            return Value.at_most(high)
        # Between samples, a_k ≥ a_next / a_{next − k}.
        later = np.r_[self.curve.low[1:], 0.0] / self._spread
        low = float(np.sum(self.curve.low**power + (self._counts - 1) * later**power))
        return Value.between(low, high)

    @cached_property
    def peak(self) -> Value:
        """M = sup a_k, which is reached before the first positive κ_k."""
        before = slice(0, self._positive[0])
        return Value.between(self.curve.low[before].max(), self._values[before].max())

    def first_below(self, level: float) -> float:
        """A k with a_k ≤ level: the least, if the curve holds every k up to it."""
        level *= 1 + 1e-12
        hits = np.flatnonzero(self.curve.high <= level)
        if len(hits):
            return float(self.curve.k[hits[0]])
        # a_{qK + r} ≤ a_K^q a_r, over sampled K and r.
        period, rho = self.candidates
        rest = thinned(len(self.curve.k), 300)
        rounds = np.ceil(np.log(level / self.curve.high[rest, None]) / np.log(rho) - 1e-12)
        return float((rounds * period + self.curve.k[rest, None]).min())

    @cached_property
    def square_groups(self) -> tuple[Array, Array]:
        """Groups of consecutive k: Σ a_k² over each, and the largest a_k in it."""
        starts = thinned(len(self._counts), 300)
        weights = np.add.reduceat(self._values**2 * self._counts, starts)
        peaks = np.maximum.reduceat(self._values, starts)
        period, rho, remainder = self._rounds[2]
        if remainder > 0:
            top = self._values[self._block(np.array(self.last - period + 1)) :].max()
            rounds = np.unique(np.ceil(np.linspace(0, -5 / math.log(rho), 200)))
            later = np.r_[remainder * rho ** (2 * rounds), 0.0]
            weights = np.r_[weights, -np.diff(later)]
            peaks = np.r_[peaks, top * rho * rho**rounds]
        return weights, peaks

    def window(self, m: Array | int, n: int) -> Array:
        """w_m = a_{max(0, m−n+1)} + … + a_m."""
        return self.between(np.maximum(np.asarray(m) - n + 1, 0), np.asarray(m) + 1)

    @remembered
    def window_sums(self, n: int, steps: int | None) -> tuple[float, float]:
        """C2 = Σ w_m² and C∞ = max w_m, over m < steps, or over all m if steps is None."""
        end = n + min(max(64 * self.last, 10**4), 10**17) if steps is None else steps
        grid = sample_points(end, 1024, 32)
        edges = np.unique(np.minimum(np.r_[grid, n + grid], end))
        # Every window that ends inside a group lies within the group's span.
        spans = self.between(np.maximum(edges[:-1] - n + 1, 0), edges[1:])
        spans = np.minimum(spans, n * self.peak.high)
        squares = float(np.diff(edges) @ spans**2)
        largest = float(spans.max())
        if steps is None:
            rest = float(self.tail(end - n + 1))
            squares = squares + n * rest**2
            largest = max(largest, rest)
        return min(squares, n * float(self.tail(0)) ** 2), largest


def _spread_between_samples(curve: Curve, counts: Array) -> Array:
    """For each sample k, a bound on a_{k+j} / a_k until the next sample."""
    spread = np.ones(len(counts))
    gaps = np.flatnonzero(counts > 1)
    if not len(gaps):
        return spread
    peaks = np.maximum.accumulate(curve.high)  # of a_j up to the end of each block, so far
    reach = np.searchsorted(curve.k, counts[gaps] - 1, side="right") - 1
    growth = math.inf
    if curve.k[1] == 1:  # then a_{k+j} ≤ a_k a_1^j
        growth = math.log(max(curve.safe_high[1], 1.0))
    cap = HUGE
    for index, block in zip(gaps.tolist(), reach.tolist(), strict=True):
        known = peaks[block] if block < index or peaks[1] <= 1 <= index else HUGE
        if curve.growth is not None:
            growth = min(growth, curve.growth[index])
        grown = math.exp(min(max(growth, 0.0) * float(counts[index]), 700.0))
        spread[index] = min(known, curve.ceiling, grown, _LARGEST)
        if curve.caps is not None and curve.high[index] > 0:
            cap = min(cap, curve.caps[index])
            spread[index] = min(spread[index], max(cap / max(curve.high[index], cap / _LARGEST), 1.0))
        inside = min(float(curve.high[index]) * float(spread[index]), curve.ceiling)
        if inside > peaks[index]:
            peaks[index:] = np.maximum(peaks[index:], inside)
    return spread
