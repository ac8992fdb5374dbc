"""A burn-in and a length that guarantee P(|Z − E_π f| > ε) ≤ δ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis, round_up
from ricci_gui.engine.analysis.quantities import asymptotic_variance, lumping
from ricci_gui.engine.bounds.averages import left_out
from ricci_gui.engine.bounds.declaration import BOUNDED_JUMPS
from ricci_gui.engine.curves.curve import MOST_K, sample_points
from ricci_gui.engine.markov.tilting import LONGEST_RUN
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Deferred, Unavailable, attempt

_TOO_LONG = "the run is so long that chances below 1e-18 would decide"


class Run(NamedTuple):
    """f is averaged after `burn_in`, up to `length`."""

    burn_in: int
    length: int


@dataclass(frozen=True)
class RunPlan:
    """Runs whose average errs by over `accuracy` with chance at most `risk`."""

    accuracy: float
    risk: float
    by_tilting: Run | Unavailable  # for this f
    by_curvature: Run | Unavailable  # for every f with its Lipschitz constant
    by_limit: int | Unavailable  # the length by the central limit theorem, which guarantees nothing

    @property
    def shortest(self) -> Run:
        runs = [run for run in (self.by_curvature, self.by_tilting) if isinstance(run, Run)]
        return min(runs, key=lambda run: run.length)


def _error_terms(a: Analysis, burn_in: Array | int) -> list[tuple[float, Array]]:
    """Pairs (α, β) such that the error is at most L κ_Σ^c (α/√n + β/n), with probability 1 − δ.

    With ℓ = log(2/δ), E2 gives α = σ_∞ √(2ℓ) by Hoeffding, or α = √(2 S_max ℓ) and a term
    2 σ_∞ ℓ / 3 in β by Bernstein. The bias adds E(x) (1 − κ_{t0+1}) to β (Proposition 3.19).
    """
    bias = a.start.eccentricity.max() * np.maximum(a.envelope.at(np.asarray(burn_in) + 1), 1e-300)
    BOUNDED_JUMPS.check(a)
    log_risk = math.log(2 / a.settings.risk)
    return [
        (a.sigma_inf * math.sqrt(2 * log_risk), bias),
        (math.sqrt(2 * a.local.spread.largest * log_risk), bias + 2 * a.sigma_inf * log_risk / 3),
    ]


def _width_by_curvature(a: Analysis, n: Array) -> Array:
    widths = [alpha / np.sqrt(n) + beta / n for alpha, beta in _error_terms(a, a.t0)]
    return a.L * a.A1 * np.min(widths, axis=0)


def _risk_left(a: Analysis, length: float) -> float:
    """For the tilted matrix, of the risk that the user allows."""
    risk = a.settings.risk - left_out(a, length)
    if risk <= 0:
        raise Unavailable(_TOO_LONG)
    return risk


def _width_by_tilting(a: Analysis, n: Array) -> Array:
    return lumping(a).tilted(a.t0).half_width(tuple(n.tolist()), _risk_left(a, a.length))


def half_width(a: Analysis, n: Array) -> Array:
    """The guaranteed error of the average of n steps after the burn-in, for each of the increasing n."""
    found = [attempt(width, a, n) for width in (_width_by_curvature, _width_by_tilting)]
    widths = [width for width in found if not isinstance(width, Unavailable)]
    if not widths:
        raise _first_reason(found)
    return np.fmin.reduce(widths)


def _first_reason(found: Sequence[object]) -> Unavailable:
    """One that is only a matter of waiting comes first."""
    reasons = [reason for reason in found if isinstance(reason, Unavailable)]
    return min(reasons, key=lambda reason: not isinstance(reason, Deferred))


def accuracy_of(a: Analysis) -> float:
    return a.settings.accuracy or round_up(a.deviation_scale / 4)


def _run_by_curvature(a: Analysis) -> Run:
    if a.L == 0:
        return Run(0, 1)
    burn_in = sample_points(0 if a.start.is_stationary else int(min(a.envelope.first_below(1e-14), MOST_K)))
    with np.errstate(all="ignore"):
        terms = _error_terms(a, burn_in)
        allowed = accuracy_of(a) / (a.L * a.A1)
        roots = [(alpha + np.sqrt(alpha**2 + 4 * beta * allowed)) / (2 * allowed) for alpha, beta in terms]
        lengths = burn_in + np.maximum(np.ceil(np.min(roots, axis=0) ** 2), 1)
    best = int(np.argmin(lengths))
    if not np.isfinite(lengths[best]):
        raise Unavailable("the length is beyond range, or needs a constant that is not given")
    return Run(int(burn_in[best]), int(lengths[best]))


def run_by_tilting(a: Analysis) -> Run:
    """The start costs so little here that there is no burn-in."""
    run = lumping(a).tilted(0)
    length = run.length(accuracy_of(a), a.settings.risk)
    if left_out(a, length):
        longer = run.length(accuracy_of(a), _risk_left(a, 2 * length))
        if longer > 2 * length:
            raise Unavailable(_TOO_LONG)
        length = longer
    return Run(0, length)


def length_by_limit(a: Analysis) -> int:
    """n = z² σ² / ε², where a standard Gaussian passes ±z with chance δ."""
    quantile = NormalDist().inv_cdf(a.settings.risk / 2)
    length = asymptotic_variance(a).high * (quantile / accuracy_of(a)) ** 2
    if not length < LONGEST_RUN:
        raise Unavailable("the length is beyond range")
    return max(math.ceil(length), 1)


def plan_run(a: Analysis) -> RunPlan:
    """It has at least one run that is guaranteed."""
    by_curvature = attempt(_run_by_curvature, a)
    by_tilting = attempt(run_by_tilting, a)
    if not isinstance(by_curvature, Run) and not isinstance(by_tilting, Run):
        raise _first_reason([by_curvature, by_tilting])
    return RunPlan(accuracy_of(a), a.settings.risk, by_tilting, by_curvature, attempt(length_by_limit, a))
