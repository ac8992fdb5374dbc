"""One chain with the user's settings: the small interface that every bound reads."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ricci_gui.engine.analysis.formula import Formula
from ricci_gui.engine.analysis.settings import SETTINGS
from ricci_gui.engine.chains.chain import FROM_PI, STATIONARY, Chain, Start
from ricci_gui.engine.curves.curve import HUGE, MOST_K, Curve, geometric, thinned
from ricci_gui.engine.curves.envelope import Envelope
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import lazy, remembered
from ricci_gui.engine.support.errors import InputError, Remedy, Unavailable
from ricci_gui.engine.support.parameters import Values, pick, read_values
from ricci_gui.engine.support.values import EXACT_TO, Value

Outcome = TypeVar("Outcome")
_SMALL_KAPPA = 1e-4


def attempt(compute: Callable[..., Outcome], *arguments: Any) -> Outcome | Unavailable:
    """The value, or the reason why there is none."""
    try:
        return compute(*arguments)
    except Unavailable as reason:
        return reason.with_traceback(None)


def round_up(number: float) -> float:
    """To two significant figures."""
    unit = 10.0 ** (math.floor(math.log10(number)) - 1)
    return float(f"{math.ceil(number / unit - 1e-9) * unit:.2g}")


def with_tiny_kappas(chain: Chain, curve: Curve) -> Curve:
    """With each κ_k near 0 taken from exact arithmetic, as long as that is quick."""
    is_tiny = curve.is_sharp & (curve.k > 0) & (2 * curve.rounding > EXACT_TO * np.abs(curve.kappa))
    if not is_tiny.any():
        return curve
    settled = np.full(len(curve.k), np.nan)
    with jobs.running(jobs.Job(jobs.QUICK, jobs.current().cancelled)):
        for index in np.flatnonzero(is_tiny)[::-1]:  # the dearest first, so that a refusal comes at once
            found = attempt(chain.exact_kappa, int(curve.k[index]))
            if isinstance(found, Unavailable):
                break
            if found.kind == "exact":
                settled[index] = found.high
    return replace(curve, settled=settled)


@remembered
def _with_formula(f: Observable, text: str, formula_names: tuple[str, ...]) -> Observable:
    return f.mapped(text, Formula(text, formula_names))


@remembered
def _one_step_envelope(curve: Curve) -> Envelope:
    k = np.arange(3)
    return Envelope(Curve.of(k, geometric(curve.safe_high[1], k), "").as_bound("", math.inf))


class Analysis:
    """Lives for one plot or report; whatever is costly is remembered by the chain."""

    def __init__(
        self,
        chain: Chain,
        settings: Values | None = None,
        f: Observable | None = None,
        start: Start | None = None,
    ) -> None:
        self.chain, self.settings = chain, read_values(SETTINGS, settings or {})
        self._given_f, self._given_start = f, start
        self._is_one_step = False
        self.truths: dict[Any, Any] = {}

    def with_settings(self, changes: Values) -> "Analysis":
        return Analysis(self.chain, {**self.settings, **changes}, self._given_f, self._given_start)

    # The curve and its sums

    @lazy
    def _until(self) -> int:
        last, wanted = self.chain.curve(0).k[-1], self.settings["k_max"] or 0
        # A power of two, so that dragging the end of the range seldom recomputes.
        until = min(1 << (wanted - 1).bit_length(), MOST_K) if wanted > last else 0
        return max(until, self.settings["K"]) if (self.settings["K"] or 0) > last else until

    @lazy
    def curve(self) -> Curve:
        return self.chain.curve(self._until)

    def contraction(self, k: Array) -> Curve:
        index = np.minimum(np.searchsorted(self.curve.k, k), len(self.curve.k) - 1)
        known = self.curve.take(index)
        # A whole curve is made sharp enough to plot, and no sharper.
        could_be_closer = known.is_sharp & ~known.exact
        return self.chain.contraction(k) if (known.k != k).any() or could_be_closer.any() else known

    def kappa(self, k: int) -> Value:
        """κ_k, by exact arithmetic if it is so near 0 that the contraction leaves it few digits."""
        sample = self.contraction(np.array([k]))
        rough = sample.kappa_value(0)
        if rough.kind == "exact" or not sample.is_sharp[0]:
            return rough
        found = attempt(self.chain.exact_kappa, k)
        is_closer = isinstance(found, Value) and found.high - found.low < rough.high - rough.low
        return found if isinstance(found, Value) and is_closer else rough

    def one_step_powers(self, k: Array) -> Array:
        """(1 − κ_1)^k from above. A rounding of 1 − κ_1 would be felt k times, so a tiny κ_1 is used."""
        powers, kappa = geometric(self.curve.safe_high[1], k), self.kappa(1).low
        if not abs(kappa) < _SMALL_KAPPA:
            return powers
        log_rate = math.log1p(EXACT_TO * abs(kappa) - kappa)
        return np.minimum(powers, np.exp(np.minimum(k * log_rate, math.log(HUGE))))

    @lazy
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
        narrowed = attempt(self.chain.first_positive, least, most) if is_hidden_by_rounding else None
        low, high = narrowed if isinstance(narrowed, tuple) else (float(least), most)
        if math.isinf(high):
            raise self._none_positive()
        if low == high:
            return Value.exact(high)
        return Value(float(low), high, "bracket") if low > 1 else Value.at_most(high)

    @lazy
    def envelope(self) -> Envelope:
        if obstacle := self.chain.obstacle():
            raise obstacle
        if self._is_one_step:
            if not self.curve.is_positive[1]:
                raise Unavailable(f"one-step curvature is {self._not_positive(1)}")
            return _one_step_envelope(self.curve)
        envelope = self.chain.envelope(self._until)
        if envelope is None:
            raise self._none_positive()
        return envelope

    def _none_positive(self) -> Unavailable:
        last = int(self.curve.k[-1])
        if self.curve.kind == "bound":
            return Unavailable(f"the bound on κ_k is not positive up to k = {last:,}")
        further = (
            [Remedy("Go further", {"k_max": 10 * last})]
            if self.curve.kind == "exact" and last < 10**7
            else []
        )
        positive = "positive" if self.curve.is_not_positive.all() else "shown to be positive"
        return Unavailable(f"no κ_k is {positive} up to k = {last:,}", further)

    def _not_positive(self, k: int) -> str:
        """Why the theorems cannot use κ_k."""
        kappa = self.kappa(k)
        if kappa.high <= 0:
            return "not positive"
        return "too near 0 to use" if kappa.low > 0 else "not shown to be positive"

    @lazy
    def one_step(self) -> "Analysis":
        """The same questions, asked of 1 − κ_k ≤ (1 − κ_1)^k alone."""
        other = self.with_settings({"K": None, "k_max": None})
        other._is_one_step, other.truths = True, self.truths
        other.__dict__["curve"] = self.curve
        if not isinstance(attempt(lambda: self.length), Unavailable):
            other.settings["length"] = self.length
        return other

    def on(self, chain: Chain) -> "Analysis":
        """The same observable on another chain with the same π."""
        other = Analysis(chain, f=self.f)
        other._is_one_step = self._is_one_step
        return other

    @lazy
    def candidates(self) -> tuple[Array, Array]:
        """The K among which each theorem takes its best, and 1 − κ_K."""
        envelope, chosen = self.envelope, self.settings["K"]
        if self._is_one_step:
            return np.array([1]), self.curve.safe_high[1:2]
        if chosen is None:
            return envelope.candidates
        at_chosen = self.contraction(np.array([chosen]))
        if not at_chosen.is_positive[0]:
            raise Unavailable(
                f"κ_K is {self._not_positive(chosen)} at K = {chosen:,}",
                [Remedy("Take the best K", {"K": "best"})],
            )
        return at_chosen.k, at_chosen.safe_high

    @lazy
    def kappa_sum(self) -> Value:
        closed_form = None if self._is_one_step else attempt(self.chain.kappa_sum)
        return closed_form if isinstance(closed_form, Value) else self.envelope.total(1)

    @property
    def A1(self) -> float:
        """κ_Σ^c = Σ (1 − κ_k), from above."""
        if self.kappa_sum.kind == "beyond":
            raise Unavailable("κ_Σ^c is beyond the range of a double")
        return np.float64(self.kappa_sum.high)

    @property
    def A2(self) -> float:
        """Σ (1 − κ_k)², from above."""
        return np.float64(self.envelope.tail(0, 2))

    @property
    def M(self) -> float:
        return np.float64(self.envelope.peak.high)

    @lazy
    def pair_field(self) -> Field:
        """V(x) ≥ Σ_y P(x, y) κ_Σ^c(x, y) d(x, y)², of (3.9)."""
        hat = self.local.sigma_hat2
        sums = None if self._is_one_step else attempt(lambda: self.chain.pair_sums(self.curve))
        if isinstance(sums, tuple) and hat.weights is not None:
            return Field.of(sums[0], hat.weights, float(self.chain.listing().metric.lipschitz(sums[0])))
        return Field(self.A1 * hat.largest, self.A1 * hat.mean, self.A1 * hat.lipschitz)

    @lazy
    def reversed_curve(self) -> Curve:
        """The curve of the time reversal, on the support of π."""
        reversal = self.chain.reversal()
        if reversal is self.chain:
            return self.curve
        jobs.afford(min(3e-7 * min(reversal.count() or 1000, 10**4) ** 2, 60.0), "the time reversal's curve")
        return reversal.curve(0)

    # The range of k

    @lazy
    def last_k(self) -> int:
        """Where plots end: by default past the dip and the crossing, with κ_k near 1."""
        if self.settings["k_max"]:
            return int(self.settings["k_max"])
        curve = self.curve
        story = curve.high if curve.kind == "bound" else np.where(curve.low > 0, curve.low, curve.high)
        ended = np.flatnonzero(story <= 0.03)
        last = int(round_up(max(curve.k[ended[0]], 6))) if len(ended) else curve.k[-1]
        return int(min(last, curve.k[-1]))

    def shown_curve(self, last: int | None = None, most: int = 300) -> Curve:
        count = int(np.searchsorted(self.curve.k, last or self.last_k, side="right"))
        return self.curve.take(thinned(count, most))

    @lazy
    def cursor(self) -> int:
        """The chosen k, moved to a sample of the curve; by default, a telling one."""
        wanted = self.settings["k"]
        if wanted is None and self.chain.figure_steps:
            wanted = self.chain.figure_steps[0]
        elif wanted is None:
            positive = self.curve.k[self.curve.is_positive]
            wanted = positive[0] if len(positive) and positive[0] > 1 else max(1, self.last_k // 10)
        index = np.searchsorted(self.curve.k, min(wanted, self.last_k), side="right") - 1
        return int(self.curve.k[max(index, 1)])

    # The observable

    @lazy
    def f(self) -> Observable:
        if self._given_f is not None:
            return self._given_f
        names, text = self.chain.observable_names(), self.settings["formula"]
        name = (text and Formula(text, names).observable) or self.settings["f"] or names[0]
        f = self.chain.observable(pick(name, names, "observable"), self.settings["state"])
        return _with_formula(f, text, names) if text else f

    @property
    def L(self) -> float:
        constant = self.f.lipschitz().high
        if constant and not 1e-80 < constant < 1e80:  # its square would leave the range of a double
            raise Unavailable("the Lipschitz constant is beyond range: change the unit of f")
        return np.float64(constant)

    @lazy
    def local(self) -> Local:
        return self.chain.local()

    @property
    def sigma_inf(self) -> float:
        return np.float64(self.local.sigma_inf.high)

    @lazy
    def deviation_scale(self) -> float:
        """The standard deviation of f under π, or a bound on it, or failing that 1."""
        for variance in (
            lambda: self.f.law().variance,
            lambda: self.L**2 * self.A2 * self.local.spread.mean,
            lambda: self.L**2 * self.A1 * self.local.sigma_hat2.largest / 2,
        ):
            with np.errstate(all="ignore"):
                found = attempt(variance)
            if not isinstance(found, Unavailable) and 0 < found < math.inf:
                return math.sqrt(found)
        return 1.0

    # The run

    @lazy
    def start(self) -> Start:
        name = self.settings["start"]
        return self._given_start or (FROM_PI if name in (None, STATIONARY) else self.chain.start(name))

    @lazy
    def length(self) -> int:
        """The last step of the run; by default long enough for the bounds to bite."""
        length, burn_in = self.settings["length"], self.settings["burn_in"]
        if length is None:
            scale = attempt(lambda: self.A1)
            return int(burn_in + round_up(1000 if isinstance(scale, Unavailable) else min(100 * scale, 1e14)))
        if length <= burn_in:
            raise InputError(f"The length ({length:,}) must be greater than the burn-in ({burn_in:,})")
        return int(length)

    @property
    def n(self) -> int:
        """How many steps are averaged."""
        return int(self.length - self.settings["burn_in"])

    @property
    def t0(self) -> int:
        """The burn-in, which from π changes nothing."""
        return 0 if self.start.is_stationary else int(self.settings["burn_in"])
