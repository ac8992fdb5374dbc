"""A burn-in and a length that guarantee P(|Z − E_π f| > ε) ≤ δ."""

import math
from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis, round_up
from ricci_gui.engine.bounds.declaration import BOUNDED_JUMPS
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import CanLump
from ricci_gui.engine.curves.curve import MOST_K, sample_points
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable

_LONGEST_RUN = 1e100  # so that n² is still a float


@dataclass(frozen=True)
class RunPlan:
    """Averaged after `burn_in`, to `length`, f errs by over `accuracy` with chance ≤ `risk`."""

    accuracy: float
    risk: float
    burn_in: int
    length: int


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


def half_width(a: Analysis, n: Array) -> Array:
    """The guaranteed error of the average of n steps after the burn-in, for each n."""
    return (
        a.L * a.A1 * np.min([alpha / np.sqrt(n) + beta / n for alpha, beta in _error_terms(a, a.t0)], axis=0)
    )


def plan_run(a: Analysis) -> RunPlan:
    """The shortest run whose guaranteed error is within the tolerance."""
    accuracy = a.settings.accuracy or round_up(a.deviation_scale / 4)
    risk = a.settings.risk
    if a.L == 0:
        return RunPlan(accuracy, risk, 0, 1)
    burn_in = sample_points(0 if a.start.is_stationary else int(min(a.envelope.first_below(1e-14), MOST_K)))
    with np.errstate(all="ignore"):
        terms = _error_terms(a, burn_in)
        allowed = accuracy / (a.L * a.A1)
        roots = [(alpha + np.sqrt(alpha**2 + 4 * beta * allowed)) / (2 * allowed) for alpha, beta in terms]
        lengths = burn_in + np.maximum(np.ceil(np.min(roots, axis=0) ** 2), 1)
    best = int(np.argmin(lengths))
    if not np.isfinite(lengths[best]):
        raise Unavailable("the length is beyond range, or needs a constant that is not given")
    return RunPlan(accuracy, risk, int(burn_in[best]), int(lengths[best]))


def length_by_variance(a: Analysis, plan: RunPlan) -> int:
    """A length that Chebyshev's inequality guarantees, from the exact bias and variance of this f."""
    lumping = ask(a.chain, CanLump).lumping(a.f, a.start)
    n = plan.length - plan.burn_in
    enough = math.inf
    for _ in range(5):  # the variance is nearly c / n, so rescaling n converges at once
        if n > _LONGEST_RUN:
            break
        bias, variance = lumping.moments(plan.burn_in, n)
        room = plan.accuracy - bias.magnitude().high
        excess = min(variance.high / room / room / plan.risk, _LONGEST_RUN) if room > 0 else 4.0
        if excess <= 1:
            enough = min(enough, n)
        if 0.9 < excess <= 1 or n == 1:
            break
        n = int(round_up(max(1.02 * n * excess, 1)))
    if math.isinf(enough):
        raise Unavailable("no length was found from the exact variance")
    return plan.burn_in + int(enough)
