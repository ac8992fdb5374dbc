"""The bias, variance and tail of the MCMC average Z over X_{t0+1}, …, X_{t0+n} (Section 3.5).

X_0 ~ q, as in the paper's proofs; its statements say X_1 ~ q.
"""

from collections.abc import Callable

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import lumping
from ricci_gui.engine.bounds import martingale
from ricci_gui.engine.bounds.concentration import G_NOTE
from ricci_gui.engine.bounds.declaration import (
    BOUNDED_JUMPS,
    ERGODIC,
    POSITIVE_K,
    Bound,
    Concerns,
    Hypothesis,
    best,
    gaussian_then_exponential,
    requires,
    result,
)
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.capabilities import CanLump
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.markov.generator import LAST_WEIGHT
from ricci_gui.engine.support.arrays import Array

_TAIL = r"\mathbb{P}(|Z-\mathbb{E}_\pi f| \geq t) \leq \mathbb{E}_q\,"
_CENTRE = (
    " The bound is about E_x Z from each start x, so t is first reduced by the bias bound b(x) = L E(x) w / "
    "n, where w = Σ(1 − κ_k) over the averaged steps."
)
_START_GROUPS = 16
_FROM_PI = requires("X_0 ~ π", lambda a: a.start.is_stationary, "needs a stationary start")


def _burn_in_indicator(a: Analysis) -> int:
    """1_{t0 > 0}, as the theorems write it."""
    return 1 if a.t0 > 0 else 0


def _last_window(a: Analysis) -> float:
    """w_N = Σ (1 − κ_k) over the averaged steps."""
    return float(a.envelope.window(a.t0 + a.n, a.n))


def window_sums(a: Analysis) -> tuple[float, float]:
    """C2 and C∞."""
    squares, largest = a.envelope.window_sums(a.n, None if a.start.is_stationary else a.t0 + a.n)
    return min(squares, a.n * a.A1**2), min(largest, a.A1)


def _about_mean(a: Analysis, t: Array, tail: Callable[[Array, float], Array]) -> Array:
    """Σ_x q(x) min(1, T_x(t − b(x))), given T_x as a function of t and E(x)."""
    weights = a.start.weights
    eccentricity = a.start.eccentricity
    if len(weights) > _START_GROUPS:  # each group of starts is charged as its worst
        order = np.argsort(eccentricity)
        cuts = np.linspace(0, len(weights), _START_GROUPS, endpoint=False).astype(int)
        weights = np.add.reduceat(weights[order], cuts)
        eccentricity = np.maximum.reduceat(eccentricity[order], cuts)
    shift = a.L * _last_window(a) / a.n
    terms = [q * np.minimum(tail(t - shift * e, e), 1) for q, e in zip(weights, eccentricity, strict=True)]
    return np.sum(terms, axis=0)


@result(
    "3.19",
    "Proposition 3.19",
    "average_bias",
    r"|\mathbb{E}_q Z-\mathbb{E}_\pi f| \leq L\,W_1(q,\pi)\,(1-\kappa_{t_0+1})\,\kappa_\Sigma^c/n",
    POSITIVE_K,
    status="corrected",
    constants="lipschitz start_distance kappa_sum",
    note="It needs X_0 ~ q. With X_1 ~ q as printed, a fair coin started at 0 with one step has bound 0 "
    "and bias ½.",
)
def bias(a: Analysis, _: Array) -> float:
    return a.L * a.start.distance * float(a.envelope.at(np.array(a.t0 + 1))) * a.A1 / a.n


@result(
    "3.19",
    "Proposition 3.19",
    "average_bias",
    r"|\mathbb{E}_q Z-\mathbb{E}_\pi f| \leq \dfrac{L\,W_1(q,\pi)}{n}\sum_{k=t_0+1}^{t_0+n}(1-\kappa_k)",
    POSITIVE_K,
    form="summed",
    status="derived",
    constants="lipschitz start_distance",
)
def bias_summed(a: Analysis, _: Array) -> float:
    return a.L * a.start.distance * _last_window(a) / a.n


def _stationary_variance(a: Analysis) -> Array:
    """L² S̄ B K / (n κ_K²) for each K, with B = Σ_{i<K} (1 − κ_i)²."""
    steps, rho = a.candidates
    return a.L**2 * a.local.spread.mean * a.envelope.between(0, steps, 2) * steps / (a.n * (1 - rho) ** 2)


@result(
    "3.20",
    "Theorem 3.20",
    "average_variance",
    r"\mathrm{Var}_q Z \leq \dfrac{L^2BK\,\mathbb{E}S}{n\kappa_K^2}\left(1+1_{t_0>0}\dfrac{KM^2}{n"
    r"\kappa_K}\right)+\dfrac{2L^2\|S\|WM^3K^2}{\kappa_K}(1-\kappa_K)^{t_0/K-3}+s(q)\dfrac{L^2w^2}{n^2}",
    POSITIVE_K,
    status="corrected",
    constants="lipschitz peak spread_mean spread_lipschitz start_distance",
    note="B sums (1 − κ_i)² over i < K, W = W_1(q, π), and w sums 1 − κ_k over the averaged steps. The last "
    "term is missing in print, and is 0 for a fixed start. On a four-point ladder with a spread-out start, "
    "the printed bound is 0.316 and the truth is 2475.",
)
def variance(a: Analysis, _: Array) -> Bound:
    steps, rho = a.candidates
    start = a.start
    total = _stationary_variance(a) * (1 + _burn_in_indicator(a) * steps * a.M**2 / (a.n * (1 - rho)))
    if a.local.spread.lipschitz and start.distance and a.L:
        decay = np.where(rho > 0, rho ** (a.t0 / steps - 3), np.where(a.t0 >= 3 * steps, 0.0, np.inf))
        total += (
            2
            * a.L**2
            * a.local.spread.lipschitz
            * start.distance
            * a.M**3
            * decay
            * steps
            * steps
            / (1 - rho)
        )
    return best(a, total + start.spread * (a.L * _last_window(a) / a.n) ** 2)


@result(
    "3.21",
    "Remark 3.21",
    "average_variance",
    r"\mathrm{Var}_\pi Z \leq \dfrac{L^2BK\,\mathbb{E}S}{n\,\kappa_K^2}",
    POSITIVE_K,
    _FROM_PI,
    constants="lipschitz spread_mean",
    note="B sums (1 − κ_i)² over i < K.",
)
def stationary_variance(a: Analysis, _: Array) -> Bound:
    return best(a, _stationary_variance(a))


@result(
    "2.5",
    "Remark 2.5",
    "average_variance",
    r"\mathrm{Var}_\pi Z \leq 4\,\mathrm{Var}_\pi f\,/\,(n\,\gamma_{\mathrm{ps}})",
    ERGODIC,
    _FROM_PI,
    constants="variance pseudo_spectral_gap",
    uses_curve=False,
)
def variance_from_pseudo_gap(a: Analysis, _: Array) -> float:
    return 4 * a.f.law().variance / (a.n * np.float64(max(asking.pseudo_gap(a.chain).low, 0)))


@result(
    "E1",
    "Martingale variance",
    "average_variance",
    r"\mathrm{Var}_q Z \leq \dfrac{L^2}{n^2}\left(\sum_{j=1}^{N} w_{N-j}^2\,\mathbb{E}_q "
    r"S(X_{j-1})+w_N^2\,s(q)\right)",
    POSITIVE_K,
    status="derived",
    constants="lipschitz kappa_sum spread_mean spread_max",
    is_main=True,
    note="N = t_0 + n, and w_m sums 1 − κ_k over the n steps up to m. From π it is at most (L κ_Σ^c)² E S "
    "/ n.",
)
def e1(a: Analysis, _: Array) -> float:
    spread = a.local.spread
    start = a.start
    steps = a.t0 + a.n
    squares = window_sums(a)[0]
    if start.is_stationary:
        return (a.L / a.n) ** 2 * squares * spread.mean
    early = np.empty(0)
    if start.law is not None and spread.values is not None:
        early = listing_of(a.chain).early_means(start, spread)[:steps]
    # Later, E_q S(X_j) is within ‖S‖ W1(q, π) (1 − κ_j) of its stationary mean.
    reach = min(a.M, float(a.envelope.at(np.array(len(early)))) * a.M)
    drift = spread.lipschitz * start.distance * reach if spread.lipschitz else 0.0
    later = min(spread.largest, spread.mean + drift)
    weights = a.envelope.window(steps - 1 - np.arange(len(early)), a.n) ** 2
    total = weights @ early + later * max(squares * (1 + 1e-14) - weights.sum(), 0)
    return (a.L / a.n) ** 2 * (total + start.spread * _last_window(a) ** 2)


def uniform_spread_constants(a: Analysis) -> tuple[Array, Array]:
    """D and λ of Theorem 3.22, for each K."""
    steps, rho = a.candidates
    kappa = 1 - rho
    squares = a.envelope.between(0, steps, 2)
    span = a.n + steps - 1 + _burn_in_indicator(a) * steps / kappa
    scale = 2 * np.exp(1 / 6) * a.L**2 * a.local.spread.largest * span * steps * squares / (a.n * kappa) ** 2
    return scale, a.n * kappa / (12 * a.M * steps * a.sigma_inf * a.L)


@result(
    "3.22",
    "Theorem 3.22",
    "average_tail",
    _TAIL + r"G\left(t-b;\ \dfrac{2e^{1/6}L^2S_{\max}KB\,(n+K-1+1_{t_0>0}K/\kappa_K)}{n^2\kappa_K^2},\ "
    r"\dfrac{n\kappa_K}{12MK\sigma_\infty L}\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="corrected",
    constants="lipschitz peak spread_max sigma_inf",
    is_main=True,
    note=G_NOTE
    + _CENTRE
    + " In print the centre is E f, and t_{max} lacks the factor S_{max}: for ten tosses of a "
    "coin with bias 0.0001 and t = 0.09, that gives 2.5e−149 and the truth is 0.001.",
)
def uniform_spread(a: Analysis, t: Array) -> Bound:
    scale, rate = (values[:, None] for values in uniform_spread_constants(a))
    return best(a, _about_mean(a, t, lambda t, _: gaussian_then_exponential(t, scale, rate)))


def variable_spread_constants(a: Analysis, eccentricity: float) -> tuple[Array, Array]:
    """D and λ of Theorem 3.23, for each K."""
    steps, rho = a.candidates
    spread = a.local.spread
    kappa = 1 - rho
    share = steps / (a.n * kappa)
    drift = 3 * a.M * spread.lipschitz * eccentricity if spread.lipschitz else 0.0
    inside = spread.mean * (1 + _burn_in_indicator(a) * 2 * share) + drift * share * (1 - kappa / 2) ** (
        a.t0 // steps - 3
    )
    rate = np.minimum(1 / (3 * a.sigma_inf), kappa / (4 * steps * a.M**2 * spread.lipschitz))
    return 64 * (a.M * a.L * share) ** 2 * a.n * inside, rate / (4 * share * a.M * a.L)


@result(
    "3.23",
    "Theorem 3.23",
    "average_tail",
    _TAIL + r"G\left(t-b;\ \dfrac{64M^2L^2K^2\,\tilde S}{n\kappa_K^2},\ \dfrac{n\kappa_K}{4KML}"
    r"\min\left(\dfrac{1}{3\sigma_\infty},\dfrac{\kappa_K}{4KM^2\|S\|}\right)\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="corrected",
    constants="lipschitz peak spread_mean spread_lipschitz sigma_inf start_distance",
    note=G_NOTE
    + _CENTRE
    + " The S with a tilde is E S plus terms for the burn-in and the start. In print the centre is E f, and "
    "the switch comes too early: from the far end of a four-point ladder the printed bound is 9.4e−7 "
    "and the truth is 1.",
)
def variable_spread(a: Analysis, t: Array) -> Bound:
    def tail(t: Array, eccentricity: float) -> Array:
        scale, rate = variable_spread_constants(a, eccentricity)
        return gaussian_then_exponential(t, scale[:, None], rate[:, None])

    return best(a, _about_mean(a, t, tail))


_WINDOWS = " C_2 and C_∞ are the sum of squares and the largest of the window sums of 1 − κ_k over n steps."


@result(
    "E2",
    "Hoeffding-Bennett",
    "average_tail",
    _TAIL + r"2\min\left(e^{-n^2u^2/(2\sigma_\infty^2L^2C_2)},\ e^{-(v/c^2)\,h(cu/v)}\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="derived",
    constants="lipschitz kappa_sum spread_max sigma_inf",
    is_main=True,
    note="u = t − b, v = S_{max} C_2 (L/n)², c = 2σ_∞L C_∞/n, and h(u) = (1 + u) log(1 + u) − u."
    + _WINDOWS
    + _CENTRE,
)
def e2(a: Analysis, t: Array) -> Array:
    sums = window_sums(a)
    return _about_mean(a, t, lambda t, _: martingale.e2_tail(a, t, a.n, *sums))


@result(
    "E3",
    "Bernstein, by mean spread",
    "average_tail",
    _TAIL + r"G\left(t-b;\ \dfrac{32L^2}{3n^2}(C_2\mathbb{E}S+C_\infty^2\|S\|E(x)\kappa_\Sigma^c),\ "
    r"\dfrac{n}{LC_\infty}\min\left(\dfrac{1}{6\sigma_\infty},\dfrac{3}{8\|S\|\kappa_\Sigma^c}\right)\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="derived",
    note=G_NOTE + _WINDOWS + _CENTRE,
    constants="lipschitz kappa_sum spread_mean spread_lipschitz sigma_inf",
)
def e3(a: Analysis, t: Array) -> Array:
    sums = window_sums(a)
    return _about_mean(
        a, t, lambda t, e: gaussian_then_exponential(t, *martingale.e3_constants(a, a.n, *sums, e))
    )


@result(
    "Chebyshev",
    "Chebyshev",
    "average_tail",
    r"\mathbb{P}(|Z-\mathbb{E}_\pi f| \geq t) \leq \mathrm{Var}_q Z\,/\,(t-|\mathrm{bias}|)^2",
    POSITIVE_K,
    status="classical",
    note="With the martingale variance, and the bias from Proposition 3.19.",
)
def chebyshev(a: Analysis, t: Array) -> Array:
    room = t - bias_summed.compute(a, t)
    return np.where(room > 0, e1.compute(a, t) / room**2, 1.0)


def left_out(a: Analysis, length: float) -> float:
    """The chance of what the tilted matrix leaves out: a remote state, or a move too rare for a skeleton."""
    rare_move = (
        2 * LAST_WEIGHT * max(a.chain.continuous.rate * a.chain.step, 1.0)
        if isinstance(a.chain, Skeleton)
        else 0.0
    )
    return length * (lumping(a).remote_chance + rare_move)


@result(
    "tilted",
    "Tilted matrix",
    "average_tail",
    r"\mathbb{P}(\pm(Z-\mathbb{E}_\pi f) \geq t) \leq \nu(e^w)\,e^{-c-n\,(\theta t-\max F)}"
    r"+\mathbb{P}(w(X_N)<c)",
    Hypothesis("the chain is listed or lumps, with one closed class", lumping),
    status="derived",
    constants="asymptotic_variance",
    concerns=Concerns(CanLump),
    is_main=True,
    uses_curve=False,
    note="For this f only, with no metric and no curvature. F(x) is the log of the mean of "
    "exp(±θ (f(y) − E f) + w(y) − w(x)) over one move from x, and ν is the law at the end of the burn-in. "
    "Any θ > 0, w and c will do, and the best are sought. The two tails are added.",
)
def tilted(a: Analysis, t: Array) -> Array:
    return lumping(a).tilted(a.t0).tail(tuple(t.tolist()), a.n) + left_out(a, a.length)
