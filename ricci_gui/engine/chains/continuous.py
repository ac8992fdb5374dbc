"""A chain in continuous time, and the two discrete chains through which it is studied.

With Λ = 2 max |Q(x, x)|, the uniformised chain U = I + Q/Λ has the same π and only local jumps. The
skeleton P_h = exp(hQ) is the chain as it is seen at the times h, 2h, ….
"""

import math
import weakref
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from scipy import optimize

from ricci_gui.engine.chains.capabilities import HasReversal
from ricci_gui.engine.chains.chain import Chain, Start, Structure, Time
from ricci_gui.engine.chains.derived import Derived
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import MOST_K, Curve
from ricci_gui.engine.curves.stepping import Stepper
from ricci_gui.engine.markov.generator import LARGEST_MEAN, exponential, mixture_times
from ricci_gui.engine.markov.local import Local
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.markov.structure import Classes
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import RecentCache, remembered
from ricci_gui.engine.support.errors import InputError, Unavailable, attempt
from ricci_gui.engine.support.values import EXACT_TO, Value
from ricci_gui.engine.symmetry.orbits import Symmetry
from ricci_gui.engine.transport.search import Search

_USUAL_TICKS = 0.5  # Λh at most, by default
_ROUND_DIGITS = 0.5, 1, 2, 5  # the first, in case log10 rounds up
_TICKS = 1e-12, 1e15  # the range of Λh
_DISTANCE_ERROR = 1e-13  # absolute, in d(t) within one step
_CROSSING_PRODUCTS = 300  # with U, to find where d(t) crosses ε
_COSTLY_STEP, _VERY_COSTLY_STEP = 2e-4, 4e-3  # seconds
_CARRYING_TO_STEP = 4  # where many pairs nearly tie, a step with no carried bounds costs more than that
_FEW_STEPS = 16  # are taken one by one, if they are very costly
_PATIENCE = 5.0  # seconds; at the bottom of a dip, a doubling of t changes little
_NO_EXACT_ARITHMETIC = "exp(hQ) is not rational, so there is no exact arithmetic in continuous time"


def rate_from_gap(gap: Any, step: float) -> Any:
    """The r with 1 − gap = exp(−r h)."""
    with np.errstate(divide="ignore"):
        return -np.log1p(-np.minimum(gap, 1.0)) / step


class _SkeletonKernel(Kernel):
    """Whatever P_h shares with U is taken from U, whose entries are the rates themselves."""

    def __init__(self, uniformised: Kernel, ticks: float) -> None:
        super().__init__(exponential(uniformised.matrix, ticks), cures=uniformised.cures)
        self._uniformised = uniformised
        self._ticks = ticks

    @cached_property
    def classes(self) -> Classes:
        return self._uniformised.classes

    def symmetry(self) -> Symmetry | None:
        return self._uniformised.symmetry()

    def _balanced_log_law(self) -> Array | None:
        return self._uniformised._balanced_log_law()

    def stationary(self) -> Array:
        return self._uniformised.stationary()

    def _exact_weights(self) -> None:
        return None

    def _gap(self, absolute: bool) -> Value:
        if self.size == 1 or not self.is_reversible():
            return super()._gap(absolute)
        return self._uniformised.spectral_gap().mapped(lambda gap: -math.expm1(-self._ticks * gap))


_living: weakref.WeakValueDictionary[tuple[Kernel, float], _SkeletonKernel] = weakref.WeakValueDictionary()


def _skeleton_kernel(uniformised: Kernel, ticks: float) -> Kernel:
    """Chains that differ only in their metric share it."""
    found = _living.get((uniformised, ticks))
    if found is None:
        found = _living[uniformised, ticks] = _SkeletonKernel(uniformised, ticks)
    return found


class Skeleton(Derived):
    time = Time.CONTINUOUS

    def __init__(self, continuous: ContinuousChain, step: float) -> None:
        base = continuous.uniformised
        kernel = _skeleton_kernel(base.kernel, continuous.rate * step)
        super().__init__(base, kernel, base.metric, base.symmetries)
        self.continuous = continuous
        self.uniformised = base
        self.step = step
        self.provenance = continuous.provenance

    def observable(self, name: str, state: Any) -> Observable:
        return self.uniformised.observable(name, state)

    def trace_beside_uniformised(self) -> None:
        """Its own curve and U's at once, if U's is quick enough for the first picture of a drag."""
        if costs.another_curve(self.size) <= jobs.QUICK:
            self.symmetry()  # which the two share
            with jobs.preparing(partial(self.uniformised.curve, 0)):
                self.curve(0)

    def stepper(self) -> Stepper:
        stepper = super().stepper()
        if isinstance(stepper, Search) and stepper.step_cost > _COSTLY_STEP:
            stepper.carry = partial(self._carried, _CARRYING_TO_STEP * stepper.step_cost)
            if stepper.step_cost > _VERY_COSTLY_STEP:  # κ_t is smooth, and one step is a short time
                stepper.consecutive = _FEW_STEPS
                stepper.patience = _PATIENCE
        return stepper

    def _carried(self, seconds: float, bounds: Array, steps: int) -> Array | None:
        """Bounds on the pairs' W1, so many steps later, if that takes no more than `seconds`.

        U's couplings Φ carry them over one tick of the clock (Proposition 3.2), so exp(Λt (Φ − I)) does
        over a time t. For a monotone chain nothing is lost, and only the leading pair needs solving.
        """
        couplings = self.uniformised.pairs.couplings()
        ticks = self.continuous.rate * self.step * steps
        if couplings is None or costs.mixture(couplings.nnz, ticks) > seconds:
            return None
        parts = math.ceil(ticks / LARGEST_MEAN)
        with np.errstate(over="ignore"):
            for _ in range(parts):
                bounds = mixture_times(couplings, ticks / parts, bounds)
        return bounds

    def reversal(self) -> ListedChain:
        return self.continuous.reversal().skeleton(self.step)

    def exact_kappa(self, k: int) -> Value:
        raise Unavailable(_NO_EXACT_ARITHMETIC)

    def first_positive(self, least: int, most: float) -> tuple[float, float]:
        raise Unavailable(_NO_EXACT_ARITHMETIC)

    @remembered
    def local(self) -> Local:
        """In any time the chain can go anywhere, though the matrix leaves out chances below 1e-19."""
        return replace(super().local(), sigma_inf=Value.at_most(self.diameter().high / 2))

    @remembered
    def time_to_mix(self, epsilon: float) -> Value:
        """inf {t : d(t) ≤ ε}. Since d falls, it lies within the step in which the skeleton mixes."""
        steps = self.kernel.mixing_time(epsilon)
        bracket = Value.between(max(steps.low - 1, 0) * self.step, steps.high * self.step)
        if steps.known is None or bracket.kind == "exact":
            return bracket
        share = attempt(self._crossing, int(steps.known) - 1, epsilon)
        return (
            bracket if isinstance(share, Unavailable) else Value.exact((steps.known - 1 + share) * self.step)
        )

    def _crossing(self, before: int, epsilon: float) -> float:
        """The share of a step after which d falls to ε."""
        ticks = self.continuous.rate * self.step
        base = self.uniformised.kernel.powers
        jobs.afford(
            _CROSSING_PRODUCTS * (base.product_cost(1) + costs.ONE_PAIR_STEP), "the exact mixing time"
        )
        if ticks > 1:
            raise Unavailable("the step is too long to search")
        rows = self.kernel.powers.advance(base.identity(), before)

        @cache  # the root finder asks for the two ends again
        def excess(share: float) -> float:
            later = mixture_times(base.matrix, ticks * share, rows)
            return float(np.abs(later - self.stationary()).sum(axis=1).max() / 2 - epsilon)

        if not excess(0.0) > 0 > excess(1.0):
            raise Unavailable("rounding decides")
        share = float(optimize.brentq(excess, 0.0, 1.0, xtol=1e-14))
        margin = EXACT_TO * (before + share) / 2
        if min(excess(max(share - margin, 0.0)), -excess(share + margin)) < _DISTANCE_ERROR:
            raise Unavailable("rounding decides")
        return share


class ContinuousChain(Chain, HasReversal):
    """Q = Λ (U − I). Where a question needs steps, they are those of the default skeleton."""

    time = Time.CONTINUOUS
    why_unlisted = "this needs a chain in discrete time"

    def __init__(self, uniformised: ListedChain, rate: float) -> None:
        self.uniformised = uniformised
        self.rate = rate
        self.labels = uniformised.labels
        self.provenance = uniformised.provenance
        self._skeletons = RecentCache(most=8, most_bytes=100 * 2**20)

    @cached_property
    def usual_step(self) -> float:
        """A round number, short enough for curves to look smooth."""
        longest = _USUAL_TICKS / self.rate
        power = math.floor(math.log10(longest))
        round_steps = [float(f"{digit}e{power}") for digit in _ROUND_DIGITS]
        return max(step for step in round_steps if step <= longest)

    def skeleton(self, step: float | None = None) -> Skeleton:
        step = step or self.usual_step
        if not _TICKS[0] <= self.rate * step <= _TICKS[1]:
            low, high = (ticks / self.rate for ticks in _TICKS)
            raise InputError(f"For these rates the time step must be between {low:.3g} and {high:.3g}")
        return self._skeletons.get(step, lambda: Skeleton(self, step))

    def contraction_at(self, times: Array) -> Curve:
        """1 − κ_t. Each t is reached in short steps, which keep the digits of a small contraction."""
        counts = np.ceil(times / self.usual_step)
        if counts.max() > MOST_K:
            raise InputError(f"For these rates the time must be at most {MOST_K * self.usual_step:.3g}")
        parts = []
        for time, count in zip(times.tolist(), counts.astype(np.int64).tolist(), strict=True):
            skeleton = Skeleton(self, time / count) if count else self.uniformised
            parts.append(skeleton.contraction(np.array([count])))
        k, low, high, error = np.concatenate([(p.k, p.low, p.high, p.rounding) for p in parts], axis=1)
        return Curve(k.astype(np.int64), low, high, parts[-1].method, error=error, time=times)

    def edge_rates(self) -> Array:
        """lim κ_t(x, y) / t = Λ κ_1(U)(x, y), for each edge.

        For the simple walk on a graph it is the curvature of Lin, Lu and Yau, Tohoku Math. J. 63 (2011).
        """
        return self.rate * self.uniformised.pairs.kappas(1)

    def gap(self) -> Value:
        """min −Re λ over the eigenvalues of Q other than 0, on the support of π."""
        if self.is_reversible():
            return self.uniformised.kernel.spectral_gap().times(self.rate)
        return self._as_rate(self.skeleton().kernel.absolute_gap())

    def decay_rate(self) -> Value:
        """The same, transient states included."""
        if self.obstacle() or self.has_transient_states():
            return self._as_rate(self.skeleton().kernel.decay_rate())
        return self.gap()

    def _as_rate(self, gap: Value) -> Value:
        return gap.mapped(lambda end: rate_from_gap(end, self.usual_step))

    @remembered
    def reversal(self) -> ContinuousChain:
        return ContinuousChain(self.uniformised.reversal(), self.rate)

    def stationary(self) -> Array:
        return self.uniformised.stationary()

    def count(self) -> int:
        return self.uniformised.size

    def structure(self) -> Structure:
        return self.uniformised.structure()

    def is_reversible(self) -> bool:
        return self.uniformised.is_reversible()

    def curve(self, until: int) -> Curve:
        return self.skeleton().curve(until)

    def contraction(self, k: Array) -> Curve:
        return self.skeleton().contraction(k)

    def diameter(self) -> Value:
        return self.uniformised.diameter()

    def least_distance(self) -> Value:
        return self.uniformised.least_distance()

    def local(self) -> Local:
        return self.skeleton().local()

    def observable_names(self) -> tuple[str, ...]:
        return self.uniformised.observable_names()

    def observable(self, name: str, state: Any) -> Observable:
        return self.uniformised.observable(name, state)

    def start_names(self) -> tuple[str, ...]:
        return self.uniformised.start_names()

    def start(self, name: Any) -> Start:
        return self.uniformised.start(name)


def in_steps(chain: Chain, step: float | None) -> Chain:
    """The chain itself, or its skeleton if it runs in continuous time."""
    return chain.skeleton(step) if isinstance(chain, ContinuousChain) else chain


def time_step_of(chain: Chain) -> float | None:
    """None in discrete time."""
    return chain.step if isinstance(chain, Skeleton) else None


def step_time(chain: Chain) -> float:
    """How long one step takes."""
    return time_step_of(chain) or 1.0


def duration(chain: Chain, steps: int) -> str:
    """So many steps, or in continuous time how long they take."""
    return f"{steps * chain.step:.10g}" if isinstance(chain, Skeleton) else f"{steps:,}"


def step_symbol(chain: Chain) -> str:
    return "t" if isinstance(chain, Skeleton) else "k"


def moment(chain: Chain, steps: int) -> str:
    """Such as "k = 5", or "t = 0.25"."""
    return f"{step_symbol(chain)} = {duration(chain, steps)}"
