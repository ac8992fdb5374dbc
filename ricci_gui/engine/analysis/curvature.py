"""The source of curves that the theorems read: every κ_k, or for comparison κ_1 alone."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ricci_gui.engine.analysis.settings import LAST_K, THEOREM_K, set_steps
from ricci_gui.engine.chains.asking import own, reversal_of
from ricci_gui.engine.chains.capabilities import HasClosedSum, HasExactKappa, HasPairSums
from ricci_gui.engine.chains.chain import Chain, Time
from ricci_gui.engine.chains.continuous import duration, moment, step_symbol, time_step_of
from ricci_gui.engine.curves.curve import HUGE, MOST_K, Curve, geometric
from ricci_gui.engine.curves.envelope import Envelope
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Remedy, Unavailable, attempt
from ricci_gui.engine.support.values import EXACT_TO, Value

_SMALL_KAPPA = 1e-4
_UNCOUNTED_STATES = 1_000  # a chain with no count is charged as one of so many
_FURTHER, _FURTHEST = 10, 10**7  # the factor by which a remedy lengthens a curve, and up to what k


def with_tiny_kappas(chain: Chain, curve: Curve) -> Curve:
    """With each κ_k near 0 taken from exact arithmetic, as long as that is quick."""
    is_tiny = curve.is_sharp & (curve.k > 0) & (2 * curve.rounding > EXACT_TO * np.abs(curve.kappa))
    if not is_tiny.any() or not isinstance(chain, HasExactKappa):
        return curve
    settled = np.full(len(curve.k), np.nan)
    with jobs.with_effort(jobs.QUICK):
        for index in np.flatnonzero(is_tiny)[::-1]:  # the dearest first, so that a refusal comes at once
            found = attempt(chain.exact_kappa, int(curve.k[index]))
            if isinstance(found, Unavailable):
                break
            if found.kind == "exact":
                settled[index] = found.high
    return replace(curve, settled=settled)


def kappa_from(chain: Chain, sample: Curve) -> Value:
    """κ_k at one sample, by exact arithmetic if it is so near 0 that the contraction has few digits of it."""
    rough = sample.kappa_value(0)
    if rough.kind == "exact" or not sample.is_sharp[0]:
        return rough
    found = attempt(lambda: own(chain, HasExactKappa).exact_kappa(int(sample.k[0])))
    is_closer = isinstance(found, Value) and found.high - found.low < rough.high - rough.low
    return found if isinstance(found, Value) and is_closer else rough


@remembered
def _envelope_of(curve: Curve) -> Envelope | None:
    return Envelope(curve) if curve.is_positive.any() else None


@remembered
def _one_step_envelope(curve: Curve) -> Envelope:
    k = np.arange(3)
    return Envelope(Curve.of(k, geometric(curve.safe_high[1], k), "").as_bound("", math.inf))


class Curvature:
    """A chain's whole curve, and what follows from it."""

    def __init__(self, chain: Chain, last_k: int | None = None, chosen_k: int | None = None) -> None:
        """The curve reaches `last_k`. `chosen_k` is the theorems' K; by default each takes its best."""
        self.chain = chain
        self._last_k = last_k
        self._chosen_k = chosen_k

    def on(self, chain: Chain) -> Curvature:
        """The same kind of source, for another chain."""
        return Curvature(chain)

    @cached_property
    def curve(self) -> Curve:
        usual = self.chain.curve(0)
        last = usual.k[-1]
        until = 0
        if self._last_k and self._last_k > last:
            # A power of two, so that dragging the end of the range seldom recomputes.
            until = min(1 << (self._last_k - 1).bit_length(), MOST_K)
        if self._chosen_k and self._chosen_k > last:
            until = max(until, self._chosen_k)
        return self.chain.curve(until) if until else usual

    def contraction(self, k: Array) -> Curve:
        index = np.minimum(np.searchsorted(self.curve.k, k), len(self.curve.k) - 1)
        known = self.curve.take(index)
        # A whole curve is made sharp enough to plot, and no sharper.
        could_be_closer = known.is_sharp & ~known.exact
        return self.chain.contraction(k) if (known.k != k).any() or could_be_closer.any() else known

    def kappa(self, k: int) -> Value:
        return kappa_from(self.chain, self.contraction(np.array([k])))

    def one_step_powers(self, k: Array) -> Array:
        """(1 − κ_1)^k from above. A rounding of 1 − κ_1 would be felt k times, so a tiny κ_1 is used."""
        powers = geometric(self.curve.safe_high[1], k)
        kappa = self.kappa(1).low
        if not abs(kappa) < _SMALL_KAPPA:
            return powers
        log_rate = math.log1p(EXACT_TO * abs(kappa) - kappa)
        return np.minimum(powers, np.exp(np.minimum(k * log_rate, math.log(HUGE))))

    @cached_property
    def first_positive(self) -> Value:
        """The least k with κ_k > 0, as a bracket unless the sign is known at every earlier k."""
        if obstacle := self.chain.obstacle():
            raise obstacle
        curve = self.curve
        is_ruled_out = (curve.k == np.arange(len(curve.k))) & curve.is_not_positive
        least = int(np.logical_and.accumulate(is_ruled_out).sum())
        most = float(curve.k[curve.is_positive].min()) if curve.is_positive.any() else math.inf
        is_hidden_by_rounding = (
            least < min(most, len(curve.k)) and curve.k[least] == least and curve.is_sharp[least]
        )
        narrowed = None
        if is_hidden_by_rounding and isinstance(self.chain, HasExactKappa):
            narrowed = attempt(self.chain.first_positive, least, most)
        low, high = narrowed if isinstance(narrowed, tuple) else (float(least), most)
        if math.isinf(high):
            raise self._none_positive()
        if low == high:
            return Value.exact(high)
        return Value(float(low), high, "bracket") if low > 1 else Value.at_most(high)

    @cached_property
    def envelope(self) -> Envelope:
        """Rigorous sums over all k."""
        if obstacle := self.chain.obstacle():
            raise obstacle
        return self._envelope()

    def _envelope(self) -> Envelope:
        envelope = _envelope_of(self.curve)
        if envelope is None:
            raise self._none_positive()
        return envelope

    def _none_positive(self) -> Unavailable:
        last = int(self.curve.k[-1])
        kappa = f"κ_{step_symbol(self.chain)}"
        until = moment(self.chain, last)
        if self.curve.kind == "bound":
            return Unavailable(f"the bound on {kappa} is not positive up to {until}")
        remedies = []
        if self.curve.kind == "exact" and last < _FURTHEST:
            further = set_steps(LAST_K, _FURTHER * last, time_step_of(self.chain))
            remedies.append(Remedy("Go further", further))
        positive = "positive" if self.curve.is_not_positive.all() else "shown to be positive"
        return Unavailable(f"no {kappa} is {positive} up to {until}", remedies)

    def _not_positive(self, k: int) -> str:
        """Why the theorems cannot use κ_k."""
        kappa = self.kappa(k)
        if kappa.high <= 0:
            return "not positive"
        return "too near 0 to use" if kappa.low > 0 else "not shown to be positive"

    @cached_property
    def candidates(self) -> tuple[Array, Array]:
        """The K among which each theorem takes its best, and 1 − κ_K."""
        return self._candidates(self.envelope)

    def _candidates(self, envelope: Envelope) -> tuple[Array, Array]:
        chosen = self._chosen_k
        if chosen is None:
            return envelope.candidates
        at_chosen = self.contraction(np.array([chosen]))
        if not at_chosen.is_positive[0]:
            symbol = "t" if self.chain.time is Time.CONTINUOUS else "K"
            cause = f"κ_{symbol} is {self._not_positive(chosen)} at {symbol} = {duration(self.chain, chosen)}"
            raise Unavailable(cause, [Remedy("Take the best K", THEOREM_K.set_to("best"))])
        return at_chosen.k, at_chosen.safe_high

    @cached_property
    def kappa_sum(self) -> Value:
        """κ_Σ^c = Σ_k (1 − κ_k)."""
        closed_form = attempt(self._closed_sum)
        return closed_form if isinstance(closed_form, Value) else self.envelope.total(1)

    def _closed_sum(self) -> Value:
        return own(self.chain, HasClosedSum).kappa_sum()

    def pair_sums(self) -> tuple[Array, Array]:
        return own(self.chain, HasPairSums).pair_sums(self.curve)

    @cached_property
    def reversed_curve(self) -> Curve:
        """The curve of the time reversal, on the support of π."""
        reversal = reversal_of(self.chain)
        if reversal is self.chain:
            return self.curve
        jobs.afford(costs.another_curve(reversal.count() or _UNCOUNTED_STATES), "the time reversal's curve")
        return reversal.curve(0)


class OneStepCurvature(Curvature):
    """Gives the theorems only 1 − κ_k ≤ (1 − κ_1)^k, as in Ollivier, J. Funct. Anal. 256 (2009)."""

    def __init__(self, whole: Curvature) -> None:
        super().__init__(whole.chain)
        self._whole = whole

    def on(self, chain: Chain) -> Curvature:
        return OneStepCurvature(Curvature(chain))

    @cached_property
    def curve(self) -> Curve:
        return self._whole.curve

    def _envelope(self) -> Envelope:
        if not self.curve.is_positive[1]:
            raise Unavailable(f"one-step curvature is {self._not_positive(1)}")
        return _one_step_envelope(self.curve)

    def _candidates(self, envelope: Envelope) -> tuple[Array, Array]:
        return np.array([1]), self.curve.safe_high[1:2]

    def _closed_sum(self) -> Value:
        return self.envelope.total(1)

    def pair_sums(self) -> tuple[Array, Array]:
        raise Unavailable("one step says nothing of single pairs")
