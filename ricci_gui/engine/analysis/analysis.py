"""One chain with the user's settings: the small interface that every bound reads."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.bootstrap import BootstrapBand, bootstrap_band
from ricci_gui.engine.analysis.curvature import Curvature, OneStepCurvature
from ricci_gui.engine.analysis.formula import Formula
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.chains.asking import landmarks, listing_of
from ricci_gui.engine.chains.chain import FROM_PI, STATIONARY, Chain, Start
from ricci_gui.engine.chains.continuous import Skeleton, duration, in_steps
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import Curve, thinned
from ricci_gui.engine.curves.envelope import Envelope
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import InputError, Unavailable, attempt
from ricci_gui.engine.support.parameters import pick

_NEARLY_CONTRACTED = 0.03  # plots end where 1 − κ_k falls to this
_LEAST_LAST_K = 6
_LEAST_SKIMMED_IN_VIEW = 6  # samples; a line through fewer would be mostly a guess
_LEAST_ACROSS = 50  # samples, spread evenly over a plot
_MOST_BOOTSTRAPPED = 40  # values of k
_LEAST_L, _MOST_L = 1e-80, 1e80  # or the square of L would leave the range of a double
_RUN_TO_SUM = 100  # the default length of a run, in units of κ_Σ^c
_CLEAR_OF_A_TIE = 1e-6  # in units of the second significant figure
_PLAIN_RUN, _LONGEST_DEFAULT_RUN = 1_000, 1e14


def _second_figure(number: float) -> float:
    """What a 1 in its second significant figure is worth."""
    return float(10.0 ** (math.floor(math.log10(number)) - 1))


def round_up(number: float) -> float:
    """To two significant figures."""
    unit = _second_figure(number)
    return float(f"{math.ceil(number / unit - 1e-9) * unit:.2g}")


def round_down(number: float) -> float:
    """To two significant figures, and strictly below, so that rounding does not decide a tie."""
    unit = _second_figure(number)
    return float(f"{math.floor(number / unit - _CLEAR_OF_A_TIE) * unit:.2g}")


@remembered
def _with_formula(f: Observable, text: str, formula_names: tuple[str, ...]) -> Observable:
    return f.mapped(text, Formula(text, formula_names))


class Analysis:
    """Lives for one plot or report; whatever is costly is remembered by the chain."""

    def __init__(
        self,
        chain: Chain,
        settings: Settings | None = None,
        f: Observable | None = None,
        start: Start | None = None,
        curvature: Curvature | None = None,
    ) -> None:
        """`f`, `start` and `curvature` take the place of those that the settings describe."""
        self.settings = settings or Settings()
        self.chain = in_steps(chain, self.settings.time_step)
        if isinstance(self.chain, Skeleton):
            self.settings = self.settings.in_steps(self.chain.step)
        self.curvature = curvature or Curvature(self.chain, self.settings.k_max, self.settings.K)
        self._given_f = f
        self._given_start = start
        self.truths: dict[Any, Any] = {}

    def with_settings(self, settings: Settings) -> Analysis:
        return Analysis(self.chain, settings, self._given_f, self._given_start)

    @cached_property
    def one_step(self) -> Analysis:
        """The same questions, about the same run, asked of 1 − κ_k ≤ (1 − κ_1)^k alone."""
        settings = replace(self.settings, length=self.length)
        other = Analysis(
            self.chain, settings, self._given_f, self._given_start, OneStepCurvature(self.curvature)
        )
        other.truths = self.truths
        return other

    def on(self, chain: Chain) -> Analysis:
        """The same observable on another chain with the same π."""
        return Analysis(chain, f=self.f, curvature=self.curvature.on(chain))

    @cached_property
    def uniformised(self) -> Analysis:
        """In continuous time, the same observable on U = I + Q/Λ."""
        assert isinstance(self.chain, Skeleton)
        return self.on(self.chain.uniformised)

    # The curve and its sums

    @property
    def curve(self) -> Curve:
        return self.curvature.curve

    @property
    def envelope(self) -> Envelope:
        return self.curvature.envelope

    @property
    def candidates(self) -> tuple[Array, Array]:
        return self.curvature.candidates

    @property
    def A1(self) -> float:
        """κ_Σ^c = Σ (1 − κ_k), from above."""
        if self.curvature.kappa_sum.kind == "beyond":
            raise Unavailable("κ_Σ^c is beyond the range of a double")
        return np.float64(self.curvature.kappa_sum.high)

    @property
    def A2(self) -> float:
        """Σ (1 − κ_k)², from above."""
        return np.float64(self.envelope.tail(0, 2))

    @property
    def M(self) -> float:
        """sup_k (1 − κ_k), from above."""
        return np.float64(self.envelope.peak.high)

    @cached_property
    def pair_field(self) -> Field:
        """V(x) ≥ Σ_y P(x, y) κ_Σ^c(x, y) d(x, y)², of (3.9)."""
        hat = self.local.sigma_hat2
        sums = attempt(self.curvature.pair_sums)
        if isinstance(sums, tuple) and hat.weights is not None:
            return Field.of(sums[0], hat.weights, float(listing_of(self.chain).metric.lipschitz(sums[0])))
        return Field(self.A1 * hat.largest, self.A1 * hat.mean, self.A1 * hat.lipschitz)

    # The range of k

    @cached_property
    def last_k(self) -> int:
        """Where plots end: by default past the dip and the crossing, with κ_k near 1."""
        if self.settings.k_max:
            return int(self.settings.k_max)
        curve = self.curve
        ended = curve.falls_to(_NEARLY_CONTRACTED)
        last = curve.k[-1] if ended is None else int(round_up(max(ended, _LEAST_LAST_K)))
        return int(min(last, curve.k[-1]))

    def shown_curve(self, last: int | None = None, most: int = 300) -> Curve:
        last = last or self.last_k
        count = int(np.searchsorted(self.curve.k, last, side="right"))
        k = self.curve.k
        if self.curve.is_skimmed and count < min(last + 1, _LEAST_SKIMMED_IN_VIEW):
            return self.curvature.contraction(np.arange(last + 1))
        if self.curve.is_skimmed and k[count - 1] < last:
            count = min(count + 1, len(k))  # so that the line reaches the plot's edge
        shown = thinned(count, most)
        # Late samples are few and far apart, and a line that skipped them would cut the corner.
        even = np.searchsorted(k[:count], np.linspace(0, k[count - 1], _LEAST_ACROSS))
        widths = np.diff(k[shown], prepend=0)[np.searchsorted(shown, even)]
        return self.curve.take(np.union1d(shown, even[widths > 2 * k[count - 1] / _LEAST_ACROSS]))

    @cached_property
    def cursor(self) -> int:
        """The chosen k, or a sample of the curve near it; by default a landmark, or the first positive k."""
        wanted = self.settings.k
        if wanted and isinstance(self.chain, ListedChain):
            # Its pairs are found at any k, and its samples may be far apart.
            return min(wanted, self.last_k)
        if wanted is None and landmarks(self.chain):
            wanted = landmarks(self.chain)[0]
        elif wanted is None:
            positive = self.curve.k[self.curve.is_positive]
            wanted = positive[0] if len(positive) and positive[0] > 1 else max(1, self.last_k // 10)
        index = np.searchsorted(self.curve.k, min(wanted, self.last_k), side="right") - 1
        return int(self.curve.k[max(index, 1)])

    def bootstrap(self, curve: Curve) -> BootstrapBand:
        """For an estimated chain, at some of a curve's k."""
        k = curve.k[thinned(len(curve.k), _MOST_BOOTSTRAPPED)]
        return bootstrap_band(self.chain, tuple(k.tolist()), self.settings.seed)

    # The observable

    @cached_property
    def f(self) -> Observable:
        if self._given_f is not None:
            return self._given_f
        names = self.chain.observable_names()
        text = self.settings.formula
        name = (text and Formula(text, names).observable) or self.settings.f or names[0]
        f = self.chain.observable(pick(name, names, "observable"), self.settings.state)
        return _with_formula(f, text, names) if text else f

    @property
    def L(self) -> float:
        """The Lipschitz constant of f, from above."""
        constant = self.f.lipschitz().high
        if constant and not _LEAST_L < constant < _MOST_L:
            raise Unavailable("the Lipschitz constant is beyond range: change the unit of f")
        return np.float64(constant)

    @cached_property
    def local(self) -> Local:
        return self.chain.local()

    @property
    def sigma_inf(self) -> float:
        """Half the largest diameter of the support of one step, from above."""
        return np.float64(self.local.sigma_inf.high)

    @cached_property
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

    @cached_property
    def start(self) -> Start:
        name = self.settings.start
        return self._given_start or (FROM_PI if name in (None, STATIONARY) else self.chain.start(name))

    @cached_property
    def length(self) -> int:
        """The last step of the run; by default long enough for the bounds to bite."""
        length = self.settings.length
        burn_in = self.settings.burn_in
        if length is None:
            scale = attempt(lambda: self.A1)
            if isinstance(scale, Unavailable):
                return burn_in + _PLAIN_RUN
            return int(burn_in + round_up(min(_RUN_TO_SUM * scale, _LONGEST_DEFAULT_RUN)))
        if length <= burn_in:
            end, start = (duration(self.chain, steps) for steps in (length, burn_in))
            name = "run time" if isinstance(self.chain, Skeleton) else "length"
            raise InputError(f"The {name} ({end}) must be greater than the burn-in ({start})")
        return int(length)

    @property
    def n(self) -> int:
        """How many steps are averaged."""
        return int(self.length - self.settings.burn_in)

    @property
    def t0(self) -> int:
        """The burn-in, which from π changes nothing."""
        return 0 if self.start.is_stationary else int(self.settings.burn_in)
