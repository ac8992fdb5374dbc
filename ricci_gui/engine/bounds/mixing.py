"""Bounds on the mixing time and on the spectral gaps (Remark 2.5, and Section 3.2)."""

import math

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import (
    DISCRETE,
    ERGODIC,
    ONE_STEP,
    POSITIVE_K,
    Bound,
    Concerns,
    best,
    requires,
    result,
)
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasMixingTime, HasRarestState
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.curves.curve import Curve, submultiplied
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import attempt
from ricci_gui.engine.support.values import Value

_HAS_GAP = requires(
    "π is not one absorbing state",
    lambda a: not a.chain.is_absorbed(),
    "π sits on one absorbing state, where there is no gap: see the rate of decay",
)


def stretch(a: Analysis) -> float:
    """diam / d_0."""
    return a.chain.diameter().high / a.chain.least_distance().low


def _time_to_mix(a: Analysis, epsilon: float) -> float:
    return a.envelope.first_below(epsilon / stretch(a)) if stretch(a) else 0.0


def rate_bound(k: Array, contraction: Array) -> Array:
    """1 − (1 − κ_k)^{1/k}. A zero after many steps may be underflow, and is not trusted."""
    with np.errstate(divide="ignore"):
        return -np.expm1(np.log(np.maximum(contraction, np.where(k > 8, 1e-280, 0.0))) / k)


def pseudo_bound(curve: Curve, reversed_curve: Curve) -> Array:
    """(1 − (1 − κ_k)(1 − κ*_k)) / k at the curve's k, which must be positive."""
    with np.errstate(over="ignore"):
        return (1 - curve.high * submultiplied(reversed_curve, curve.k)) / curve.k


@result(
    "3.3",
    "Proposition 3.3",
    "mixing_time",
    r"t_{\mathrm{mix}}(\epsilon) \leq \min\{k : 1-\kappa_k \leq \epsilon\,d_0/\mathrm{diam}\}",
    POSITIVE_K,
    DISCRETE,
    constants="diameter least_distance",
    is_main=True,
)
def mixing_time(a: Analysis, _: Array) -> float:
    return _time_to_mix(a, a.settings.epsilon)


@result(
    "3.4",
    "Remark 3.4",
    "mixing_time",
    r"t_{\mathrm{mix}}(\epsilon) \leq \lceil \log(\epsilon\,d_0/\mathrm{diam})\,/\log(1-\kappa_1) \rceil",
    ONE_STEP,
    DISCRETE,
    constants="kappa_1 diameter least_distance",
    uses_curve=False,
    note="For κ_1 = 1 the bound is 1, where the formula's limit is 0.",
    aside="path coupling",
)
def path_coupling(a: Analysis, _: Array) -> float:
    return _time_to_mix(a.one_step, a.settings.epsilon)


@result(
    "2.5",
    "Remark 2.5",
    "mixing_time",
    r"t_{\mathrm{mix}}(1/4) \leq (1+2\log 2+\log(1/\pi_{\min}))\,/\,\gamma_{\mathrm{ps}}",
    ERGODIC,
    requires(
        "no transient state",
        lambda a: not a.chain.has_transient_states(),
        "speaks only of starts in the support of π",
    ),
    requires("ε ≥ 1/4", lambda a: a.settings.epsilon >= 0.25),
    constants="pseudo_spectral_gap",
    uses_curve=False,
)
def mixing_from_pseudo_gap(a: Analysis, _: Array) -> float:
    return (1 + 2 * math.log(2) + ask(a.chain, HasRarestState).log_rarest()) / np.float64(
        max(asking.pseudo_gap(a.chain).low, 0)
    )


@result(
    "3.5",
    "Proposition 3.5",
    "absolute_spectral_gap",
    r"\gamma^* \geq 1-(1-\kappa_K)^{1/K} \geq \kappa_K/K",
    POSITIVE_K,
    _HAS_GAP,
    side="lower",
    is_main=True,
    note="Reversibility is not needed. As K grows the bound tends to the gap itself.",
)
def absolute_gap(a: Analysis, _: Array) -> Bound:
    return best(a, rate_bound(*a.candidates), least=False)


decay_rate = result(
    "3.5",
    "Proposition 3.5",
    "decay_rate",
    r"1-|\lambda_2| \geq 1-(1-\kappa_K)^{1/K}",
    POSITIVE_K,
    side="lower",
    concerns=Concerns(condition=Chain.has_transient_states),
    is_main=True,
    status="derived",
    note="P^K shrinks the Lipschitz constant of an eigenfunction by |λ|^K, so the bound also holds for the "
    "eigenvalues of the transient states.",
)(absolute_gap.compute)


@result(
    "3.5",
    "Proposition 3.5",
    "pseudo_spectral_gap",
    r"\gamma_{\mathrm{ps}} \geq \left(1-(1-\kappa_K)(1-\kappa_K^*)\right)/K",
    POSITIVE_K,
    _HAS_GAP,
    side="lower",
    note="κ* is the curvature of the time reversal, on the support of π.",
)
def pseudo_gap(a: Analysis, _: Array) -> Bound:
    steps, rho = a.candidates
    return best(
        a, np.maximum(pseudo_bound(Curve.of(steps, rho, ""), a.curvature.reversed_curve), 0), least=False
    )


@result(
    "2.5",
    "Remark 2.5",
    "pseudo_spectral_gap",
    r"\gamma_{\mathrm{ps}} \geq 1/(2\,t_{\mathrm{mix}}(1/4))",
    ERGODIC,
    _HAS_GAP,
    side="lower",
    status="corrected",
    uses_curve=False,
    note="The printed inequality points the other way. For independent fair coin tosses t_{mix} = 1 and "
    "γ_{ps} = 1, which is not at most ½. Where the mixing time is not known, Proposition 3.3's bound "
    "stands in.",
)
def pseudo_gap_from_mixing(a: Analysis, _: Array) -> float:
    time = attempt(lambda: ask(a.chain, HasMixingTime).mixing_time(0.25))
    if isinstance(time, Value) and time.known is not None:
        return 0.5 / max(time.known, 1)
    DISCRETE.check(a)
    return 0.5 / max(_time_to_mix(a, 0.25), 1)
