"""Bounds on the contraction 1 − κ_k and on its sum (Sections 2 and 3.1)."""

import math

import numpy as np

from ricci_gui.engine.analysis import in_time
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import DISCRETE, ERGODIC, POSITIVE_K, Bound, Concerns, best, result
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasMixingTime, HasRecursion
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.chains.continuous import step_time
from ricci_gui.engine.curves.curve import HUGE, geometric
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import EXACT_TO


@result(
    "2.2",
    "Proposition 2.2",
    "stationary_laws",
    r"\kappa_K > 0 \Rightarrow \pi \mathrm{\ exists\ and\ is\ unique}",
    POSITIVE_K,
    constants="first_positive",
    note="Some κ_k is positive exactly when there is one closed class and it has no period.",
)
def unique_law(a: Analysis, _: Array) -> Bound:
    return Bound(1.0, a.candidates[0][0])


@result(
    "one-step",
    "One step",
    "contraction",
    r"1-\kappa_k \leq (1-\kappa_1)^k",
    ERGODIC,
    constants="kappa_1",
    is_main=True,
    uses_curve=False,
    status="classical",
    aside="Ollivier",
)
def one_step(a: Analysis, k: Array) -> Array:
    return a.curvature.one_step_powers(k)


@result(
    "rate",
    "Curvature rate",
    "contraction",
    r"1-\kappa_t \leq e^{-t\,\mathrm{rate}}",
    ERGODIC,
    constants="curvature_rate",
    concerns=Concerns(time=Time.CONTINUOUS),
    is_main=True,
    uses_curve=False,
    status="classical",
    note="The rate is the limit of κ_t / t as t falls to 0. It is Λ times the one-step curvature of U.",
)
def from_rate(a: Analysis, k: Array) -> Array:
    rate = in_time.curvature_rate(a).low
    exponent = (EXACT_TO * abs(rate) - rate) * step_time(a.chain) * k
    return np.exp(np.minimum(exponent, math.log(HUGE)))


@result(
    "(2.4)",
    "Inequality (2.4)",
    "contraction",
    r"1-\kappa_k \leq M\,(1-\kappa_K)^{\lfloor k/K \rfloor}",
    POSITIVE_K,
    constants="peak",
    note="The K shown has the least K / κ_K. M is computed, because the estimate of it that follows (2.4) in "
    "print, M ≤ (1 − κ)^{K−1}, is false when κ > 0: M is at least 1 − κ_0 = 1.",
)
def submultiplicative(a: Analysis, k: Array) -> Bound:
    steps, rho = a.candidates
    index = np.argmin(steps / (1 - rho))
    return Bound(geometric(rho[index], k // steps[index], a.M), steps[index])


@result(
    "3.2",
    "Recursion of Proposition 3.2",
    "contraction",
    r"W_1(P_x^{k+1},P_y^{k+1}) \leq \mathbb{E}\,W_1(P_X^k,P_Y^k)",
    ERGODIC,
    concerns=Concerns(HasRecursion, condition=lambda chain: chain.time is not Time.CONTINUOUS),
    is_main=True,
    uses_curve=False,
    note="(X, Y) is an optimal one-step coupling of neighbours x and y. The distance between X and Y "
    "is split along a shortest path of neighbouring pairs.",
)
def recursion(a: Analysis, k: Array) -> Array:
    return ask(a.chain, HasRecursion).recursion(tuple(k.tolist()))


@result(
    "3.3",
    "Proposition 3.3",
    "contraction",
    r"1-\kappa_k \leq \epsilon\,\mathrm{diam}/d_0 \mathrm{\ \ for\ \ } k \geq t_{\mathrm{mix}}(\epsilon/2)",
    ERGODIC,
    DISCRETE,
    form="converse",
    constants="diameter least_distance",
    uses_curve=False,
    note="Taken with the least ε that each k allows, which is 2 d(k).",
)
def from_mixing(a: Analysis, k: Array) -> Array:
    mixing = ask(a.chain, HasMixingTime).distance_curve(a.settings.epsilon)
    if not mixing.is_exact:
        raise Unavailable("needs the exact mixing time")
    distance = mixing.distance[np.searchsorted(mixing.t, k, side="right") - 1]
    distance = np.where(k >= mixing.t[-1], np.maximum(distance, a.settings.epsilon), distance)
    return np.where(k > 0, 2 * distance * a.chain.diameter().high / a.chain.least_distance().low, np.nan)


@result(
    "(3.5)",
    "Inequality (3.5)",
    "kappa_sum",
    r"\kappa_\Sigma^c \leq \sum_{i<K}(1-\kappa_i)\,/\,\kappa_K",
    POSITIVE_K,
    note="K must have κ_K > 0; the paper says any K.",
)
def sum_from_prefix(a: Analysis, _: Array) -> Bound:
    steps, rho = a.candidates
    return best(a, a.envelope.between(0, steps) / (1 - rho))


@result(
    "(3.5)",
    "Inequality (3.5)",
    "kappa_sum",
    r"\kappa_\Sigma^c \leq K M/\kappa_K",
    POSITIVE_K,
    form="with M",
    constants="peak",
)
def sum_from_peak(a: Analysis, _: Array) -> Bound:
    steps, rho = a.candidates
    return best(a, steps * a.M / (1 - rho))
