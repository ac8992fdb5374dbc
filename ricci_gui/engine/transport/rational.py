"""1 − κ_k in whole numbers, for the few cases that doubles cannot settle.

Those are a metric whose distances span many orders of magnitude, a contraction that cancels to
almost nothing, and the sign of a κ_k that is within rounding of 0.
"""

import math
from fractions import Fraction

import numpy as np

from ricci_gui.engine.curves.stepping import Sample, Stepper
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.readings import Enclosure, Weights, readings_of, whole_numbers
from ricci_gui.engine.markov.whole_powers import FULL_BITS, WholeCosts, WholeLaws
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import lazy
from ricci_gui.engine.support.values import ROUNDING
from ricci_gui.engine.transport.simplex import exact_cost


class _OneReading:
    """The laws from the pairs' states, and the metric, in whole numbers."""

    def __init__(self, laws: WholeLaws, rows: Array, metric: Metric, lengths: Array) -> None:
        """`rows` gives each pair's two laws. `lengths` has the pairs' distances, and then the edges'."""
        self.laws = laws
        self._rows = rows
        self._metric = metric
        self._frame = metric.frame(0)
        self._distances, self._lengths = np.split(lengths, [len(rows)])

    def ratio(self, pair: int) -> Fraction:
        """W1(P^k_x, P^k_y) / d(x, y)."""
        first, second = self.laws.counts[self._rows[pair]]
        if self._metric.is_discrete:
            return Fraction(np.abs(first - second).sum(), 2 * self.laws.total)
        cost = exact_cost(self._metric.graph(), self._frame, self._lengths, first - second)
        return Fraction(cost, self.laws.total * self._distances[pair])


class RationalSearch(Stepper):
    """Solves every one of `pairs` at each k. It is slow, so callers first look at its costs."""

    method = "exact, by optimal transport in whole numbers"
    consecutive = 48
    per_doubling = 4

    def __init__(self, weights: Weights, metric: Metric, pairs: Array, bits: int = FULL_BITS) -> None:
        self._weights = weights
        self._metric = metric
        self._pairs = pairs
        self._bits = bits
        self.costs = WholeCosts.of(weights, min(metric.size, 2 * len(pairs)), bits)
        edges = 0 if metric.is_discrete else metric.pair_count()
        self.pair_cost = costs.whole_transport(metric.size, edges, bits)
        self.step_cost = self.costs.step + len(pairs) * self.pair_cost

    def jump_cost(self, steps: int) -> float:
        squares = (self.k // self.per_doubling).bit_length() - 1  # that the earlier jumps have made
        return self.costs.advancing(steps, max(squares, 0)) + len(self._pairs) * self.pair_cost

    def cost_of(self, k: Array) -> float:
        """Estimated seconds to sample a new search at the increasing k."""
        gaps = np.diff(k, prepend=0).tolist()
        whole = self.costs
        squares = int(max(gaps)).bit_length()
        by_strides = squares * whole.squaring + sum(whole.advancing(gap, squares) for gap in gaps)
        solving = len(k) * len(self._pairs) * self.pair_cost
        return whole.setting_up + min(k[-1] * whole.step, by_strides) + solving

    @lazy
    def _readings(self) -> list[_OneReading]:
        metric = self._metric
        states, rows = np.unique(self._pairs, return_inverse=True)
        starts = np.equal.outer(states, np.arange(metric.size)).astype(int).astype(object)
        lengths = np.r_[metric.between(self._pairs), () if metric.is_discrete else metric.graph().length]
        return [
            _OneReading(
                WholeLaws(self._weights.exactly(read), starts, self._bits, self.costs),
                rows.reshape(-1, 2),
                metric,
                whole_numbers(lengths, read),
            )
            for read in readings_of(self._weights.numbers(), lengths)
        ]

    def advance(self, steps: int) -> None:
        for reading in self._readings:
            reading.laws.advance(steps)
        self.k += steps

    def ratio(self, pair: int) -> Enclosure:
        """1 − κ_k(x, y) at the present k."""
        jobs.checkpoint()
        lost = max(reading.laws.lost_mass for reading in self._readings)
        error = 4 * lost * math.ceil(self._metric.stretch())  # from two laws, and across the whole space
        return Enclosure.of([reading.ratio(pair) for reading in self._readings], error)

    def contraction(self) -> Enclosure:
        """1 − κ_k at the present k."""
        return Enclosure.largest([self.ratio(pair) for pair in range(len(self._pairs))])

    def is_positive(self, suspects: list[int]) -> bool | None:
        """Whether κ_k > 0 at the present k; None if the rounding of the input decides.

        `suspects` holds all the pairs' numbers. One that shows κ_k ≤ 0 is moved to its front.
        """
        is_settled = True
        for place, pair in enumerate(suspects):
            ratio = self.ratio(pair)
            if ratio.low >= 1:
                suspects[:] = suspects[place:] + suspects[:place]
                return False
            is_settled &= ratio.high < 1
        return True if is_settled else None

    def jump(self, steps: int) -> Sample:
        self.advance(steps)
        found = self.contraction()
        value = float(found.centre)
        is_double = Fraction(value) == found.centre
        return Sample(value, float(found.radius) + (0.0 if is_double else 2 * ROUNDING * value))

    def measure(self, count: int) -> tuple[Array, Array]:
        values, errors, _ = np.transpose([self.jump(1) for _ in range(count)])
        return values, errors
