"""1 − κ_k in whole numbers, for the few cases that doubles cannot settle.

Those are a metric whose distances span many orders of magnitude, a contraction that cancels to
almost nothing, and the sign of a κ_k that is within rounding of 0.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import astuple
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.curves.stepping import Sample, Stepper
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.readings import Enclosure, Weights, readings_of, whole_numbers
from ricci_gui.engine.markov.whole_powers import FULL_BITS, WholeCosts, WholeLaws
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import ROUNDING
from ricci_gui.engine.transport.simplex import exact_cost


class Problem(NamedTuple):
    """Some pairs of a chain, or one pair on its quotient."""

    weights: Weights
    metric: Metric
    pairs: Array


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


class _Part:
    """One problem, in each reading of its numbers."""

    def __init__(self, problem: Problem, bits: int) -> None:
        self._problem = problem
        self._bits = bits
        weights, metric, pairs = problem
        self.costs = WholeCosts.of(weights, min(metric.size, 2 * len(pairs)), bits)
        edges = 0 if metric.is_discrete else metric.pair_count()
        self.solving_cost = len(pairs) * costs.whole_transport(metric.size, edges, bits)

    @cached_property
    def readings(self) -> list[_OneReading]:
        weights, metric, pairs = self._problem
        states, rows = np.unique(pairs, return_inverse=True)
        starts = np.equal.outer(states, np.arange(metric.size)).astype(int).astype(object)
        lengths = np.r_[metric.between(pairs), () if metric.is_discrete else metric.graph().length]
        return [
            _OneReading(
                WholeLaws(weights.exactly(read), starts, self._bits, self.costs),
                rows.reshape(-1, 2),
                metric,
                whole_numbers(lengths, read),
            )
            for read in readings_of(weights.numbers(), lengths)
        ]

    def ratio(self, pair: int) -> Enclosure:
        lost = max(reading.laws.lost_mass for reading in self.readings)
        error = 4 * lost * math.ceil(self._problem.metric.stretch())  # from two laws, across the whole space
        return Enclosure.of([reading.ratio(pair) for reading in self.readings], error)


class RationalSearch(Stepper):
    """Solves every pair of every problem at each k. It is slow, so callers first look at its costs."""

    method = "exact, by optimal transport in whole numbers"
    consecutive = 48
    per_doubling = 4

    def __init__(self, problems: Sequence[Problem], bits: int = FULL_BITS) -> None:
        self._parts = [_Part(problem, bits) for problem in problems]
        self._ends = list(accumulate((len(problem.pairs) for problem in problems), initial=0))
        self.pair_count = self._ends[-1]
        self.costs = WholeCosts(*map(sum, zip(*(astuple(part.costs) for part in self._parts), strict=True)))
        self._solving_cost = sum(part.solving_cost for part in self._parts)
        self.pair_cost = self._solving_cost / max(self.pair_count, 1)
        self.step_cost = self.costs.step + self._solving_cost

    def jump_cost(self, steps: int) -> float:
        squares = (self.k // self.per_doubling).bit_length() - 1  # that the earlier jumps have made
        return self.costs.advancing(steps, max(squares, 0)) + self._solving_cost

    def cost_of(self, k: Array) -> float:
        """Estimated seconds to sample a new search at the increasing k."""
        gaps = np.diff(k, prepend=0).tolist()
        whole = self.costs
        squares = int(max(gaps)).bit_length()
        by_strides = squares * whole.squaring + sum(whole.advancing(gap, squares) for gap in gaps)
        return whole.setting_up + min(k[-1] * whole.step, by_strides) + len(k) * self._solving_cost

    def advance(self, steps: int) -> None:
        for part in self._parts:
            for reading in part.readings:
                reading.laws.advance(steps)
        self.k += steps

    def ratio(self, pair: int) -> Enclosure:
        """1 − κ_k(x, y) at the present k. The pairs are numbered through all the problems."""
        jobs.checkpoint()
        part = bisect_right(self._ends, pair) - 1
        return self._parts[part].ratio(pair - self._ends[part])

    def contraction(self) -> Enclosure:
        """1 − κ_k at the present k."""
        return Enclosure.largest([self.ratio(pair) for pair in range(self.pair_count)])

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
