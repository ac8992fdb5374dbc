"""A spin model in a metric that weights its moves: by the level, or by the site."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ricci_gui.engine.chains.asking import Listable, is_listable, listing_of, own
from ricci_gui.engine.chains.capabilities import CanLump, CanWalk, HasClosedSum, HasOriginal, Walker
from ricci_gui.engine.chains.chain import Chain, Start, Structure, Time
from ricci_gui.engine.chains.derived import Remeasured
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.sandwich import Sandwich
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.observables import Observable, Tabulated
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import Value


class Climbs(NamedTuple):
    """For each level, the chances of a step up and down, and its mass under π."""

    up: Array
    down: Array
    law: Array


class Weighted(Chain, HasOriginal, Listable, HasClosedSum, CanWalk, CanLump):
    """Its least distance is 1, and none is over `longest` times Hamming's."""

    def __init__(self, original: Chain, longest: float, kappa: Value, decay_rate: Value | None) -> None:
        self.original = original
        self.why_unlisted = original.why_unlisted
        self.longest = longest
        rate = min(decay_rate.high, 1.0) if decay_rate else 1.0
        self._sandwich = Sandwich(kappa, 1, kappa, max(rate, kappa.low), self.diameter().high)

    @abstractmethod
    def _metric(self, listing: ListedChain) -> Metric: ...

    @property
    def time(self) -> Time:
        return self.original.time

    def count(self) -> int | None:
        return self.original.count()

    def structure(self) -> Structure | None:
        return self.original.structure()

    def is_reversible(self) -> bool:
        return self.original.is_reversible()

    @remembered
    def curve(self, until: int) -> Curve:
        return self._sandwich.curve(until)

    def contraction(self, k: Array) -> Curve:
        return self._sandwich.at(k)

    def kappa_sum(self) -> Value:
        total = self._sandwich.kappa_sum()
        if total is None:
            raise Unavailable("no closed form")
        return total

    def diameter(self) -> Value:
        return Value.at_most(self.longest * self.original.diameter().high)

    def least_distance(self) -> Value:
        return Value.at_least(1)

    def observable_names(self) -> tuple[str, ...]:
        return self.original.observable_names()

    def start_names(self) -> tuple[str, ...]:
        return self.original.start_names()

    @remembered
    def start(self, name: Any) -> Start:
        start = self.original.start(name)
        return Start.at_point(start.name, self.longest * start.distance)

    def is_small(self) -> bool:
        return is_listable(self.original)

    @remembered
    def listing(self) -> ListedChain:
        listing = listing_of(self.original)
        return Remeasured(self.original, listing, self._metric(listing))

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        return own(self.original, CanWalk).walker(f, start, rng)

    def lumping(self, f: Observable, start: Start) -> Lumping:
        return own(self.original, CanLump).lumping(f, start)

    @property
    def updates_per_step(self) -> int:  # type: ignore[override]
        return own(self.original, CanWalk).updates_per_step


class BySite(Weighted):
    """d(x, y) = Σ z_i 1{x_i ≠ y_i}."""

    def __init__(self, original: Chain, weights: Array, kappa: Value, decay_rate: Value | None) -> None:
        super().__init__(original, float(weights.max()), kappa, decay_rate)
        self._weights = weights

    def _metric(self, listing: ListedChain) -> Metric:
        flips = listing.metric.graph().ends  # a state's number has its spins for bits
        return Metric(listing.size, flips, self._weights[np.log2(flips[:, 0] ^ flips[:, 1]).astype(int)])

    def local(self) -> Local:
        def stretched(field: Field, power: int) -> Field:
            factor = self.longest**power
            return Field(factor * field.largest, factor * field.mean, factor * field.lipschitz)

        local = self.original.local()
        return Local(
            stretched(local.jump, 1),
            stretched(local.sigma_hat2, 2),
            stretched(local.sigma2, 2),
            stretched(local.spread, 2),
            Value.at_most(self.longest * local.sigma_inf.high),
        )

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        """No distance is below Hamming's, so f keeps its Lipschitz constant as a bound."""
        f = self.original.observable(name, state)
        if not isinstance(f, Tabulated):
            return f
        in_hamming = f.statistic.lipschitz_of
        statistic = replace(f.statistic, lipschitz_of=lambda values: Value.at_most(in_hamming(values).high))
        return replace(f, statistic=statistic)


class ByLevel(Weighted):
    """A flip between j and j + 1 ones has a length of its own, and so may a swap of two sites at j ones."""

    def __init__(
        self,
        original: Chain,
        climbs: Climbs,
        flips: Array,
        swaps: Array | None,
        kappa: Value,
        decay_rate: Value,
    ) -> None:
        super().__init__(original, float(flips.max()), kappa, decay_rate)
        self._climbs = climbs
        self._flips = flips
        self._swaps = swaps

    def _metric(self, listing: ListedChain) -> Metric:
        level = next(iter(listing.observables.values()))
        level = np.unique(level, return_inverse=True)[1]
        ends = listing.metric.graph().ends
        lengths = self._flips[level[ends].min(axis=1)]
        if self._swaps is not None:
            swapped = np.argwhere(np.triu((listing.metric.table() == 2) & (level[:, None] == level)))
            ends = np.r_[ends, swapped]
            lengths = np.r_[lengths, self._swaps[level[swapped[:, 0]]]]
        return Metric(listing.size, ends, lengths)

    def _steepest(self, values: Array) -> float:
        """The Lipschitz constant of a function of the level, which no swap changes."""
        return float(np.max(np.abs(np.diff(values)) / self._flips))

    @remembered
    def local(self) -> Local:
        """With J and σ̂² from the lengths of the moves, s ≤ σ̂² and σ² ≤ σ̂² + J²."""
        up, down, law = self._climbs
        above = np.r_[self._flips, 0.0]
        below = np.r_[0.0, self._flips]
        jump = up * above + down * below
        square = up * above**2 + down * below**2
        fields = (jump, square, square + jump**2, square)
        first, second, third, fourth = (
            Field.of(field, law, self._steepest(field), False) for field in fields
        )
        return Local(first, second, third, fourth, Value.at_most(self.longest))

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        f = self.original.observable(name, state)
        assert isinstance(f, Tabulated)
        statistic = replace(f.statistic, lipschitz_of=lambda values: Value.exact(self._steepest(values)))
        return replace(f, statistic=statistic)
