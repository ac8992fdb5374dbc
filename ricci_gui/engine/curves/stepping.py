"""Drives any route that advances in k: how far to go, when to sample, what to show meanwhile."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.curves.curve import HUGE, MOST_K, Curve, submultiplied
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW

_MOST_BATCH = 65_536  # steps
_CALL_SECONDS = 4e-4  # for fewer steps than take this long, asking is much of the cost
_CLOSE_STEPS = 64  # k that are this near each other are stepped through
_MOST_STEPPED = 2**22
_STALLED = 0.01  # a relative change over a doubling of k
_STEEP = 0.15  # a skimmed curve that moves by more over a doubling of k is sampled halfway too
_LEAST_SKIMMED = 16  # steps; over the first few, many pairs nearly tie, and each has to be solved
_SKIMMING_SHARE = 0.6  # the most that a sample may cost, beside the steps that it spares
_MOST_SECONDS = 3600.0
_MOST_ERROR = 1e-3  # relative; a curve is not followed further than this
# Go on until the contraction is below the floor, if that takes at most so many seconds in all.
# The highest still shows the dip, the crossing and the rise. At the last floor the sums over k are exact.
_USUAL_FLOOR = 1e-3
_PLOTTED_FLOOR = 2e-2
_FLOORS = ((1e-6, 0.006), (_USUAL_FLOOR, 3.0), (_PLOTTED_FLOOR, 30.0))
_LAST_FLOOR, _LAST_FLOOR_SECONDS = 1e-13, 0.012  # which the first picture of a drag goes without
_SOON_REDONE_SECONDS = 0.25  # up to here, that picture may end where the plots do
_FELT_TO_ESTIMATED = 4  # the time of a small chain's whole curve, beside the estimate for its plotted part
_USUAL_STEPS = 100  # in a curve, before its length is known


class Sample(NamedTuple):
    """The contraction at one k."""

    value: float
    error: float  # absolute
    growth: float = math.inf  # g with 1 − κ_{k+j} ≤ (1 − κ_k) e^{gj} for all j


class Stepper:
    """The state of a route at step k. Costs are estimated seconds."""

    method: str
    step_cost: float
    consecutive: int = 2**20  # past this k, samples stand in for every step
    per_doubling: int = 16
    horizon: int = MOST_K  # nothing more is to be seen past this k
    must_be_exact: bool = False  # spend seconds, if need be, to keep a sample exact
    patience: float = 0.5  # seconds, for one more doubling of k on a curve that has stalled
    drift: float = 2 * ROUNDING  # the relative error that each step adds
    is_skimming: bool = False  # whether its samples are only for the first picture of a drag
    k: int = 0

    def run(self, count: int) -> Array:
        """Take `count` steps, and give the contraction after each."""
        raise NotImplementedError

    def measure(self, count: int) -> tuple[Array, Array]:
        """As `run`, and also the absolute error of each contraction."""
        values = self.run(count)
        return values, self.errors(np.arange(self.k - count + 1, self.k + 1), values)

    def errors(self, k: Array, values: Array) -> Array:
        """A value of UNDERFLOW stands for any that is smaller."""
        growth = np.minimum(self.drift * k, 1.0)
        relative = growth * (1 + growth) + 2 * ROUNDING  # e^g − 1 ≤ g + g² up to g = 1
        return np.where(values == UNDERFLOW, values, relative * values)

    def jump_cost(self, steps: int) -> float:
        return steps * self.step_cost

    def skimming_cost(self) -> float:
        """Of one sample, if a jump by any power of two can cost the same."""
        return math.inf

    def hurry(self) -> bool:
        """This curve is for the first picture of a drag, so it may start from the work of the last one.

        Gives whether it looks so long that it should be skimmed from its first step.
        """
        return False

    @contextmanager
    def skimming(self) -> Iterator[None]:
        """While the last samples are taken, one or two to each doubling of k."""
        self.is_skimming = True
        yield

    def jump(self, steps: int) -> Sample:
        """Take `steps` steps, and give the contraction after the last."""
        value = 1.0
        error = 0.0
        end = self.k + steps
        while self.k < end and UNDERFLOW < value < HUGE:
            jobs.checkpoint()
            values, errors = self.measure(min(self.batch(), end - self.k))
            value = values[-1]
            error = errors[-1]
        self.k = end
        return Sample(value, error)

    def cap(self) -> float:
        """A bound on the contraction at every k from the present one on."""
        return HUGE

    def batch(self) -> int:
        return max(1, min(int(jobs.BATCH_SECONDS / self.step_cost), _MOST_BATCH))

    def outlook(self, known: Curve) -> Curve:
        """The known curve, continued by a bracket if the route has a cheap one."""
        return known


class _Record:
    """The samples of a stepper so far."""

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        self._values = [np.ones(1)]
        self._errors = [np.zeros(1)]
        self.jumps: list[tuple[int, float, float, float, float]] = []  # k, a Sample's fields, and the cap
        self.latest = 1.0
        self.latest_error = 0.0
        self.spent = 0.0
        self._first_cap = HUGE
        self._doubled_at = 0  # the k at which it last doubled
        self._at_doubling = self._at_doubling_before = 0.0  # the contraction then, and the time before

    def has_stalled(self) -> bool:
        """Whether the last doubling of k left the contraction where it was."""
        if self.stepper.k >= 2 * self._doubled_at:
            self._at_doubling_before = self._at_doubling if self._doubled_at else 0.0
            self._at_doubling = self.latest
            self._doubled_at = self.stepper.k
        return abs(self._at_doubling_before - self._at_doubling) < _STALLED * self._at_doubling

    def can_end_early(self) -> bool:
        """Whether to stop where the plots do, as a drag's first picture does if the rest is soon added."""
        if not _USUAL_FLOOR < self.latest <= _PLOTTED_FLOOR or self.spent >= _SOON_REDONE_SECONDS:
            return False
        return not jobs.can_afford(_FELT_TO_ESTIMATED * self.spent)

    def goes_on(self, until: int) -> bool:
        stepper = self.stepper
        if stepper.k < max(until, 2):
            return True
        if stepper.k >= stepper.horizon or self.latest >= HUGE:
            return False
        if self.latest_error > _MOST_ERROR * self.latest:
            return False  # the route has run out of accuracy
        if self.has_stalled() and stepper.jump_cost(stepper.k) > stepper.patience:
            return False
        if stepper.is_skimming:
            return self.latest > _PLOTTED_FLOOR
        if self.can_end_early():
            return False
        if any(self.latest > floor and self.spent < cost for floor, cost in _FLOORS):
            return True
        is_worth_it = self.latest > _LAST_FLOOR and self.spent < _LAST_FLOOR_SECONDS
        return is_worth_it and jobs.can_afford(_LAST_FLOOR_SECONDS)

    def report(self, until: int) -> None:
        k = self.stepper.k
        done = math.log(min(max(self.latest, _USUAL_FLOOR), 1.0)) / math.log(_USUAL_FLOOR)
        jobs.checkpoint(f"Curvature at k = {k:,}", k / until if until else done)

    def skimming_stride(self) -> int:
        """A doubling of k, or half of one if the curve moved much over the last and has as far to fall."""
        k = self.stepper.k
        earlier = [value for at, value, *_ in self.jumps if 2 * at <= k]
        before = earlier[-1] if earlier else math.inf
        is_steep = min(abs(self.latest - before), self.latest) > _STEEP
        return max(_stride(k, 2 if is_steep else 1), _LEAST_SKIMMED)

    def should_skim(self) -> bool:
        """Whether to go on by a few samples, as a drag's first picture does where they cost far less."""
        if self.jumps or self.spent <= jobs.QUICK:
            return False
        spared = self.skimming_stride() * self.stepper.step_cost
        pays = self.stepper.skimming_cost() < min(jobs.QUICK, _SKIMMING_SHARE * spared)
        return pays and not jobs.can_afford(self.spent)

    def run(self, count: int) -> None:
        values, errors = self.stepper.measure(count)
        self._values.append(values)
        self._errors.append(errors)
        self.latest = values[-1]
        self.latest_error = errors[-1]
        self.spent += count * self.stepper.step_cost

    def jump(self, steps: int) -> None:
        self.spent += self.stepper.jump_cost(steps)
        self._first_cap = self._first_cap if self.jumps else self.stepper.cap()
        found = self.stepper.jump(steps)
        self.latest = found.value
        self.latest_error = found.error
        self.jumps.append((self.stepper.k, *found, self.stepper.cap()))

    def curve(self) -> Curve:
        values = np.concatenate(self._values)
        errors = np.concatenate(self._errors)
        k = np.arange(len(values))
        if not self.jumps:
            return Curve.around(k, values, errors, self.stepper.method)
        far, far_values, far_errors, growth, caps = map(np.array, zip(*self.jumps, strict=True))
        growth, caps = (np.r_[np.full(len(k), math.inf), part] for part in (growth, caps))
        caps[len(k) - 1] = self._first_cap
        values = np.concatenate([values, far_values])
        errors = np.r_[errors, far_errors]
        curve = Curve.around(np.r_[k, far], values, errors, self.stepper.method)
        return replace(curve, growth=growth, caps=caps, is_skimmed=self.stepper.is_skimming)


def _stride(k: int, per_doubling: int) -> int:
    """A power of two, so that a matrix route needs one product for each sample."""
    return 1 << (max(k // per_doubling, 1).bit_length() - 1)


def _within(stride: int, k: int, until: int) -> int:
    """Shortened, if it would step over `until`."""
    return min(stride, until - k) if k < until else stride


def trace(stepper: Stepper, until: int, read: Callable[[Curve], Curve] = lambda curve: curve) -> Curve:
    """The curve from k = 0 until it has nearly reached 0, and at least to `until`, as `read` takes it."""
    record = _Record(stepper)
    _refuse_if_endless(stepper, until)
    can_skim = stepper.skimming_cost() < jobs.QUICK
    if can_skim and not jobs.can_afford(_USUAL_STEPS * stepper.step_cost) and stepper.hurry():
        _skim(record, until)
    while not stepper.is_skimming and record.goes_on(until):
        record.report(until)
        if record.should_skim():
            _skim(record, until)
        else:
            _take_more(record, until)
            jobs.offer(lambda: read(stepper.outlook(record.curve())))
    return read(_tightened(record.curve()))


def _take_more(record: _Record, until: int) -> None:
    stepper = record.stepper
    if stepper.k < stepper.consecutive:
        room = stepper.consecutive - stepper.k
        cheap = min(stepper.k, int(_CALL_SECONDS / stepper.step_cost))
        record.run(min(stepper.batch(), room, max(4, stepper.k // 4, cheap)))
    else:
        record.jump(_within(_stride(stepper.k, stepper.per_doubling), stepper.k, until))


def _skim(record: _Record, until: int) -> None:
    """The rest of the curve, at the powers of two and some points halfway between them."""
    stepper = record.stepper
    with stepper.skimming():
        if stepper.k == 0:
            record.run(1)  # every curve holds κ_1
        while record.goes_on(until):
            record.report(until)
            stride = record.skimming_stride()
            record.jump(_within(stride - stepper.k % stride, stepper.k, until))


def sample(stepper: Stepper, k: Array) -> Curve:
    """The curve at the given increasing k."""
    record = _Record(stepper)
    last = int(k[-1])
    stepper.must_be_exact = True
    _refuse_if_endless(stepper, last)
    # Step through a run of close k; jump over the gaps after it.
    is_close = np.diff(k, prepend=0) <= _CLOSE_STEPS
    close = min(int(np.max(k[np.logical_and.accumulate(is_close)], initial=min(last, 1))), _MOST_STEPPED)
    while stepper.k < close:
        jobs.checkpoint(f"Curvature at k = {stepper.k:,}", stepper.k / last)
        record.run(min(stepper.batch(), close - stepper.k))
    for target in k[k > close]:
        jobs.checkpoint(f"Curvature at k = {target:,}", stepper.k / last)
        record.jump(int(target) - stepper.k)
    curve = _tightened(record.curve())
    return curve.take(np.searchsorted(curve.k, k))


def _refuse_if_endless(stepper: Stepper, last: int) -> None:
    if last and stepper.jump_cost(last) > _MOST_SECONDS:
        raise InputError(f"k = {last:,} is out of reach for this chain: it would take hours")


def _tightened(curve: Curve) -> Curve:
    """Where the route lost accuracy, submultiplicativity still bounds the contraction."""
    loose = ~curve.exact
    if not loose.any():
        return curve
    is_trusted = ~loose | (curve.k <= 1)
    high = curve.high.copy()
    high[loose] = np.minimum(high[loose], submultiplied(curve.take(is_trusted), curve.k[loose]))
    return replace(curve, high=high, low=np.minimum(curve.low, high))


class ClosedForm(Stepper):
    """A contraction given by a formula in k."""

    consecutive = 2**16
    per_doubling = 128
    step_cost = costs.FORMULA_STEP
    drift = ROUNDING / 2  # that of a rounded number, raised to the power k

    def __init__(self, formula: Callable[[Array], Array], method: str, decreasing: bool) -> None:
        self.formula = formula
        self.method = method
        self.growth = 0.0 if decreasing else math.inf

    def run(self, count: int) -> Array:
        self.k += count
        return self.formula(np.arange(self.k - count + 1, self.k + 1))

    def jump_cost(self, steps: int) -> float:
        return costs.FORMULA_JUMP

    def jump(self, steps: int) -> Sample:
        self.k += steps
        k = np.array([self.k])
        values = self.formula(k)
        return Sample(float(values[0]), float(self.errors(k, values)[0]), self.growth)
