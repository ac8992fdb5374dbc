"""The best metric that can be found for a chain, beside the ceiling that no metric can pass."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ricci_gui.engine.analysis.curvature import kappa_from
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import is_listable, listing_of, original_of
from ricci_gui.engine.chains.capabilities import Capability, HasClosedSum
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.derived import Remeasured
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.sandwich import Sandwich
from ricci_gui.engine.markov.metric import MOST_TABLE_STATES, Metric
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.metrics.search import GOOD_ENOUGH, search
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import ROUNDING, Value
from ricci_gui.engine.transport.first_step import first_contractions

LEAST_GAP = 1e-12  # below it, the rounding of 1 − κ would decide
_MOST_FOLLOWED_PAIRS = 70  # for a whole exact curve
_MOST_TIED_PAIRS, _MOST_TIED_STEPS = 5_000, 100  # for exact values at chosen k
_MOST_POWERED_STATES = 1_000
_NEAR = 0.9  # of the ceiling
_SAME = 1e-9  # relative, in a curvature


@dataclass(frozen=True)
class Profile:
    """Lengths against the level or the site."""

    title: str
    places: Array
    lengths: Mapping[str, Array]


@dataclass(frozen=True)
class Found:
    """`chain` is in the metric that was found. In continuous time the two numbers are rates."""

    chain: Chain
    K: int
    curvature: Value
    ceiling: float  # no metric has a larger κ_K
    profile: Profile | None = None

    @property
    def kappa(self) -> float:
        """κ_K; where rounding leaves a bracket, its lower end."""
        return self.curvature.low

    @property
    def is_near_the_ceiling(self) -> bool:
        return self.kappa >= _NEAR * self.ceiling

    @property
    def distance(self) -> Array | None:
        """All distances, if the states can be listed."""
        chain = self.chain.uniformised if isinstance(self.chain, ContinuousChain) else self.chain
        table = attempt(lambda: listing_of(chain).metric.table())
        return None if isinstance(table, Unavailable) else table.copy()


class HasLengths(Capability):
    """A model that knows a good metric in closed form."""

    @abstractmethod
    def weighted(self, decay_rate: Value | None) -> tuple[Chain, Value, Profile]:
        """The chain in that metric, its κ_1, and the lengths."""


class _InFoundMetric(Remeasured, HasClosedSum):
    """Nearly all its pairs tie, so that the search for the worst has little to rule out."""

    def __init__(self, original: Chain, listing: ListedChain, metric: Metric, sandwich: Sandwich) -> None:
        super().__init__(original, listing, metric)
        self._sandwich = sandwich
        self._is_followed = metric.pair_count() <= _MOST_FOLLOWED_PAIRS or self.pairs.is_birth_death()

    @remembered
    def curve(self, until: int) -> Curve:
        return super().curve(until) if self._is_followed else self._sandwich.curve(until)

    def contraction(self, k: Array) -> Curve:
        known = self._sandwich.at(k)
        is_soon = k[-1] <= _MOST_TIED_STEPS and self.metric.pair_count() <= _MOST_TIED_PAIRS
        return super().contraction(k) if (self._is_followed or is_soon) and not known.exact.all() else known

    def kappa_sum(self) -> Value:
        total = None if self._is_followed else self._sandwich.kappa_sum()
        if total is None:
            raise Unavailable("no closed form")
        return total


def _kappa(powers: Powers, metric: Metric, pairs: Array, error: float) -> Value:
    """Of one step of `powers`, whose entries may be off by this relative error."""
    ratios, errors = first_contractions(powers, metric, pairs)
    errors = errors + error * metric.diameter().high / metric.between(pairs) + 2 * ROUNDING
    low = 1 - float(np.max(ratios + errors))
    high = 1 - float(np.max(ratios - errors))
    return Value.within(low, high)


def _power(listing: ListedChain, K: int) -> Powers:
    powers = listing.kernel.powers
    if K == 1:
        return powers
    if listing.size > _MOST_POWERED_STATES:
        raise Unavailable(f"for more than one step, the search takes up to {_MOST_POWERED_STATES:,} states")
    return Powers(sparse.csr_array(powers.advance(powers.identity(), K)))


def _searched(chain: Chain, K: int, decay_rate: float, ceiling: float) -> Found:
    listing = listing_of(chain)
    if not listing.metric.has_table:
        raise Unavailable(f"the search takes up to {MOST_TABLE_STATES:,} states")
    powers = _power(listing, K)
    outcome = search(listing, powers, 1 - ceiling)
    metric = outcome.metric
    first = _kappa(listing.kernel.powers, metric, outcome.pairs, outcome.spread)
    kappa = first if K == 1 else _kappa(powers, metric, outcome.pairs, K * (outcome.spread + ROUNDING))
    if outcome.floor > 1 - ceiling:
        ceiling = 1 - outcome.floor
    sandwich = Sandwich(first, K, kappa, decay_rate, metric.stretch())
    return Found(_InFoundMetric(chain, listing, metric, sandwich), K, kappa, ceiling)


def _own(chain: Chain, K: int, ceiling: float) -> Found:
    kappa = kappa_from(chain, chain.contraction(np.array([K])))
    return Found(chain, K, kappa, ceiling)


def _found_in_steps(chain: Chain, K: int) -> Found:
    if obstacle := chain.obstacle():
        raise obstacle
    decay = attempt(asking.decay_rate, chain)
    rate = min(decay.high + 2 * ROUNDING, 1.0) if isinstance(decay, Value) else 1.0
    if rate < LEAST_GAP:
        raise Unavailable(f"the gap is below {LEAST_GAP:g}, where rounding would decide the search")
    ceiling = -math.expm1(K * math.log1p(-rate)) if rate < 1 else 1.0
    best = _own(chain, K, ceiling)
    if best.kappa >= ceiling * (1 - _SAME):
        return best
    others = []
    if isinstance(chain, HasLengths):
        weighted, first, profile = chain.weighted(decay if isinstance(decay, Value) else None)
        kappa = first if K == 1 else weighted.contraction(np.array([K])).kappa_value(0)
        others.append(Found(weighted, K, kappa, ceiling, profile))
    if not others or (is_listable(chain) and others[0].kappa < GOOD_ENOUGH * ceiling):
        others.append(_searched(chain, K, rate, ceiling))
    for other in others:
        is_better = other.kappa > best.kappa + _SAME * abs(best.kappa)
        best = replace(other if is_better else best, ceiling=other.ceiling)
    return best


@remembered
def _found(chain: Chain, K: int) -> Found:
    if not isinstance(chain, ContinuousChain):
        with jobs.with_effort(jobs.USUAL):  # the metric must not depend on who asks
            found = _found_in_steps(chain, K)
        return replace(found, ceiling=max(found.ceiling, found.kappa))
    if K != 1:
        raise Unavailable("in continuous time the search is for the curvature rate, so K must be 1")
    found = _found(chain.uniformised, 1)
    in_time = ContinuousChain(listing_of(found.chain), chain.rate)
    return Found(in_time, 1, found.curvature.times(chain.rate), found.ceiling * chain.rate)


def best_metric(chain: Chain, K: int = 1) -> Found:
    """The metric with the largest κ_K that can be found. It may take many seconds."""
    return _found(original_of(chain), K)


@remembered
def best_metric_at_rest(chain: Chain, K: int) -> Found:
    """The same, unless it would hold up a drag."""
    if is_listable(chain) or isinstance(chain, ContinuousChain):
        jobs.afford(jobs.USUAL, "the best metric")
    return best_metric(chain, K)
