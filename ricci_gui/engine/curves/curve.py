"""The contraction 1 − κ_k at chosen k, as a bracket that may be closed."""

import functools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import EXACT_TO, ROUNDING, Value

MOST_K = 10**15
HUGE = 1e300  # stands for "no upper bound" where infinity would breed NaN
_FORMULA_ERROR = 4 * ROUNDING  # relative, of a short formula in doubles


@dataclass(frozen=True, eq=False)
class Curve:
    """1 − κ_k = sup W1(P^k_x, P^k_y) / d(x, y) lies in [low, high] (Definition 2.1).

    Where the bracket is closed, the last digits may still be off by `error`. That matters when κ_k
    is near 0, so signs, powers and quotients are taken from `safe_low` and `safe_high`.
    """

    k: Array
    low: Array
    high: Array
    method: str
    growth: Array | None = None  # per sample, g with 1 − κ_{k+j} ≤ (1 − κ_k) e^{gj} for all j
    ceiling: float = HUGE  # a bound on the contraction at every k
    caps: Array | None = None  # per sample, a bound on the contraction at every later k
    low_source: str = ""  # what the lower end is, if it has a name
    error: Array | None = None  # per sample, and absolute; by default that of a short formula
    settled: Array | None = None  # per sample, a κ_k near 0 from exact arithmetic, or NaN
    time: Array | None = None  # per sample, t, where a script has asked about continuous time
    is_skimmed: bool = False  # whether its few samples are only for the first picture of a drag

    @staticmethod
    def of(k: Array, contraction: Array, method: str) -> Curve:
        return Curve(k, contraction, contraction, method)

    @staticmethod
    def around(k: Array, contraction: Array, error: Array, method: str) -> Curve:
        """Computed values, each with a bracket wherever its absolute error is not small beside it."""
        width = np.where(2 * error <= EXACT_TO * contraction, 0.0, error)
        low = np.maximum(contraction - width, 0.0)
        high = np.minimum(contraction + width, HUGE)
        return Curve(k, low, high, method, error=error - width)

    @property
    def contraction(self) -> Array:
        """1 − κ_k, to relative accuracy; where not exact, the safe (upper) end."""
        return self.high

    @property
    def kappa(self) -> Array:
        """κ_k; where not exact, the safe (lower) end."""
        if self.settled is None:
            return 1 - self.high
        return np.where(np.isnan(self.settled), 1 - self.high, self.settled)

    @cached_property
    def exact(self) -> Array:
        """For each k, whether the bracket on 1 − κ_k is closed."""
        return self.high - self.low <= EXACT_TO * self.high

    @cached_property
    def is_sharp(self) -> Array:
        """For each k, whether the bracket is closed on the scale of κ_k's own plot."""
        return self.high - self.low <= EXACT_TO * np.maximum(self.high, 1.0)

    @property
    def rounding(self) -> Array:
        """For each k, how far the last digits of `low` and `high` may be off."""
        if self.error is None:
            return np.where(self.k > 0, _FORMULA_ERROR * self.high, 0.0)
        return self.error

    @property
    def safe_low(self) -> Array:
        return np.maximum(self.low - self.rounding, 0.0)

    @cached_property
    def safe_high(self) -> Array:
        return self.high + self.rounding

    @cached_property
    def is_positive(self) -> Array:
        """For each k, whether κ_k > 0 beyond doubt."""
        return self.safe_high < 1

    @property
    def is_not_positive(self) -> Array:
        """For each k, whether κ_k ≤ 0 beyond doubt."""
        return self.safe_low >= 1

    @property
    def hopeful(self) -> Array:
        """The lower end where there is one, since the safe end of a wide bracket may be far off."""
        return np.where(self.low > 0, self.low, self.high)

    @cached_property
    def kind(self) -> Literal["exact", "bracket", "bound"]:
        if self.is_sharp.all():
            return "exact"
        return "bracket" if self.low[self.k > 0].any() else "bound"

    def take(self, indices: Array | slice) -> Curve:
        parts = {
            name: getattr(self, name) for name in ("k", "low", "high", "growth", "caps", "error", "settled")
        }
        return replace(self, **{name: part[indices] for name, part in parts.items() if part is not None})

    def falls_to(self, level: float) -> int | None:
        """The first k with 1 − κ_k ≤ level, for a plot's range. Between skimmed samples it is a guess."""
        below = np.flatnonzero(self.hopeful <= level)
        if not len(below):
            return None
        first = below[0]
        if not self.is_skimmed or self.hopeful[first] == 0:
            return int(self.k[first])
        around = [first, first - 1]
        return int(np.ceil(np.interp(np.log(level), np.log(self.hopeful[around]), self.k[around])))

    def narrowed(self, indices: Array, other: Curve) -> Curve:
        """With the samples at `indices` taken from another route, wherever that knows more."""
        is_better = other.high - other.low < (self.high - self.low)[indices]
        better = other.take(is_better)
        at = indices[is_better]
        low = self.low.copy()
        high = self.high.copy()
        error = self.rounding.copy()
        low[at] = better.low
        high[at] = better.high
        error[at] = better.rounding
        return replace(self, low=low, high=high, error=error)

    def without_noise_above_one(self) -> Curve:
        """Where only rounding makes κ_k negative it reads 0, and its error grows by as much."""
        is_noise = (self.low == self.high) & (self.high > 1) & (self.safe_low <= 1)
        if not is_noise.any():
            return self
        excess = np.where(is_noise, self.high - 1, 0.0)
        return replace(self, low=self.low - excess, high=self.high - excess, error=self.rounding + excess)

    def as_bound(self, method: str, ceiling: float) -> Curve:
        """This curve read as an upper bound on another chain's contraction."""
        low, high = (self.k == 0).astype(float), np.minimum(self.high, ceiling)
        error = np.where(high < self.high, 0.0, self.rounding)
        return Curve(self.k, low, high, method, self.growth, ceiling, error=error)

    def kappa_value(self, index: int) -> Value:
        """κ_k. Near 0 it is a bracket, since the subtraction from 1 leaves few digits."""
        low = self.low[index]
        high = self.high[index]
        error = self.rounding[index]
        if self.is_sharp[index]:
            return Value.around(1 - (low + high) / 2, error + (high - low) / 2)
        if low == 0:
            return Value.at_least(float(1 - high - error))
        return Value(float(1 - high - error), float(1 - low + error), "bracket")


@functools.lru_cache(32)
def thinned(count: int, most: int) -> Array:
    """About `most` indices below `count`: all the first ones, then spread for either axis scale.

    Callers share the array, and must not change it.
    """
    if count <= most:
        return np.arange(count)
    spread = np.r_[np.linspace(0, count - 1, most // 2), np.geomspace(1, count - 1, most // 2)]
    return np.unique(np.rint(spread).astype(np.int64))


def sample_points(last: int, consecutive: int = 4096, per_doubling: int = 64) -> Array:
    """0, 1, …, `consecutive`, then a geometric progression to `last`."""
    if last <= consecutive:
        return np.arange(last + 1)
    count = int(per_doubling * np.log2(last / consecutive)) + 2
    spread = np.rint(np.geomspace(consecutive, last, count)[:-1]).astype(np.int64)
    return np.unique(np.r_[np.arange(consecutive), spread, last])


def geometric(rate: float, k: Array, factor: float = 1.0) -> Array:
    """factor · rate^k, held below HUGE."""
    with np.errstate(over="ignore", under="ignore"):
        return np.minimum(factor * np.float64(rate) ** k, HUGE)


def geometric_above(rate: float, k: Array, factor: float = 1.0) -> Array:
    """An upper bound on factor · rate^k, where `rate` is rounded: its error is felt k times."""
    return geometric(rate * (1 + _FORMULA_ERROR), k, factor)


def submultiplied(curve: Curve, k: Array) -> Array:
    """An upper bound at any k from a_{k+l} ≤ a_k a_l (2.3), given a curve that starts 0, 1."""
    bound = np.ones(len(k))
    rest = np.array(k, dtype=np.int64)
    factors = curve.safe_high
    with np.errstate(over="ignore", under="ignore"):
        while rest.any():
            index = np.maximum(np.searchsorted(curve.k, rest, side="right") - 1, 1)
            times, rest = np.divmod(rest, curve.k[index])
            bound = np.minimum(bound * np.minimum(factors[index] ** times, HUGE), HUGE)
    return np.minimum(bound, curve.ceiling)
