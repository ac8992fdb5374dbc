"""The contraction 1 − κ_k at chosen k, as a bracket that may be closed."""

from dataclasses import dataclass, replace

import numpy as np

from ricci_gui.engine.compiled import Array
from ricci_gui.engine.values import EXACT_TO, Value

MOST_K = 10**15
HUGE = 1e300  # stands for "no upper bound" where infinity would breed NaN
# κ_k counts as positive only above rounding: on the lazy cycle κ_1 is 0, not 1e-16.
POSITIVE = 1 - 1e-13


@dataclass(frozen=True, eq=False)
class Curve:
    """1 − κ_k = sup W1(P^k_x, P^k_y) / d(x, y) lies in [low, high] (Definition 2.1)."""

    k: Array
    low: Array
    high: Array
    method: str
    growth: Array | None = None  # per sample, g with 1 − κ_{k+j} ≤ (1 − κ_k) e^{gj} for all j
    ceiling: float = HUGE  # a bound on the contraction at every k
    caps: Array | None = None  # per sample, a bound on the contraction at every later k
    low_source: str = ""  # what the lower end is, if it has a name

    @staticmethod
    def of(k: Array, contraction: Array, method: str) -> "Curve":
        return Curve(k, contraction, contraction, method)

    @property
    def contraction(self) -> Array:
        """1 − κ_k, to relative accuracy; where not exact, the safe (upper) end."""
        return self.high

    @property
    def kappa(self) -> Array:
        """κ_k; where not exact, the safe (lower) end."""
        return 1 - self.high

    @property
    def exact(self) -> Array:
        """For each k, whether the bracket is closed."""
        return self.high - self.low <= EXACT_TO * self.high

    @property
    def kind(self) -> str:
        if self.exact.all():
            return "exact"
        return "bracket" if self.low[self.k > 0].any() else "bound"

    def take(self, indices: Array) -> "Curve":
        growth, caps = (None if part is None else part[indices] for part in (self.growth, self.caps))
        low, high = self.low[indices], self.high[indices]
        return replace(self, k=self.k[indices], low=low, high=high, growth=growth, caps=caps)

    def as_bound(self, method: str, ceiling: float) -> "Curve":
        """This curve read as an upper bound on another chain's contraction."""
        low = (self.k == 0).astype(float)
        return Curve(self.k, low, np.minimum(self.high, ceiling), method, self.growth, ceiling)

    def kappa_value(self, index: int) -> Value:
        low, high = self.low[index], self.high[index]
        if self.exact[index]:
            return Value.exact(0.0 if abs(1 - high) <= 1 - POSITIVE else 1 - high)
        return Value(1 - high, 1 - low, "bracket") if low > 0 else Value.at_least(1 - high)


def thinned(count: int, most: int) -> Array:
    """About `most` indices below `count`: all the first ones, then spread for either axis scale."""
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


def submultiplied(curve: Curve, k: Array) -> Array:
    """An upper bound at any k from a_{k+l} ≤ a_k a_l (2.3), given a curve that starts 0, 1."""
    bound, rest = np.ones(len(k)), np.array(k, dtype=np.int64)
    with np.errstate(over="ignore", under="ignore"):
        while rest.any():
            index = np.maximum(np.searchsorted(curve.k, rest, side="right") - 1, 1)
            times, rest = np.divmod(rest, curve.k[index])
            bound = np.minimum(bound * np.minimum(curve.high[index] ** times, HUGE), HUGE)
    return np.minimum(bound, curve.ceiling)
