"""The variance, moments and tails of f(X) for X ~ π (Section 3.4)."""

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds import martingale
from ricci_gui.engine.bounds.declaration import (
    BOUNDED_JUMPS,
    BOUNDED_SIGMA_HAT,
    ONE_STEP,
    POSITIVE_K,
    REVERSIBLE,
    SUMMABLE,
    Bound,
    Concerns,
    best,
    gaussian_then_exponential,
    result,
)
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasDobrushin, HasRandomScan
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable, attempt

_TAIL = r"\mathbb{P}(|f-\mathbb{E}f| \geq t) \leq "
G_NOTE = "G(t; D, λ) is 2 exp(−t²/D) up to t = Dλ/2, and 2 exp(−λt + λ²D/4) beyond."


@result(
    "3.13",
    "Theorem 3.13",
    "variance",
    r"\mathrm{Var}_\pi f \leq L^2\,\mathbb{E}_\pi S\,\sum_k (1-\kappa_k)^2",
    POSITIVE_K,
    constants="lipschitz spread_mean square_sum",
    is_main=True,
)
def variance(a: Analysis, _: Array) -> float:
    return a.L**2 * a.A2 * a.local.spread.mean


@result(
    "spectral gap",
    "Poincaré's inequality",
    "variance",
    r"\mathrm{Var}_\pi f \leq L^2\,\mathbb{E}_\pi\hat\sigma^2/(2\gamma)",
    REVERSIBLE,
    status="classical",
    constants="lipschitz spectral_gap",
    uses_curve=False,
)
def poincare(a: Analysis, _: Array) -> float:
    return a.L**2 * a.local.sigma_hat2.mean / (2 * np.float64(max(asking.spectral_gap(a.chain).low, 0)))


@result(
    "3.14",
    "Theorem 3.14",
    "moment",
    r"\mathbb{E}|f-\mathbb{E}f|^{2p} \leq L^{2p}\,(c\,\kappa_\Sigma^c/2)^p\,\mathbb{E}_\pi\hat\sigma^{2p}",
    REVERSIBLE,
    SUMMABLE,
    status="corrected",
    constants="lipschitz kappa_sum sigma_hat",
    is_main=True,
    note="c = 2p − 1 as printed, except that c = 2 for 1 < p < 3/2. For independent tosses of a coin with "
    "bias 0.0001 and p = 1.25, the printed bound is 7.68e−5 and the truth is 1.00e−4.",
)
def moment(a: Analysis, p: Array) -> Array:
    c = np.where((p > 1) & (p < 1.5), 2.0, 2 * p - 1)
    return a.local.sigma_hat2.moment(p, a.L**2 * c * a.A1 / 2)


@result(
    "3.15",
    "Theorem 3.15",
    "tail",
    _TAIL + r"2\exp\left(-\dfrac{t^2}{L^2\,\kappa_\Sigma^c\,\hat\sigma_{\max}^2}\right)",
    REVERSIBLE,
    SUMMABLE,
    BOUNDED_SIGMA_HAT,
    constants="lipschitz kappa_sum sigma_hat",
    is_main=True,
)
def gaussian(a: Analysis, t: Array) -> Array:
    return 2 * np.exp(-(t**2) / (a.L**2 * a.A1 * a.local.sigma_hat2.largest))


def _bernstein_exponent(a: Analysis, t: Array) -> Array:
    field = a.pair_field
    u = t / a.L
    if field.mean == 0:
        return np.full(len(t), -np.inf)
    beta = field.lipschitz * np.sqrt(a.local.sigma_hat2.largest * a.A1 / (8 * field.mean))
    return -(u**2) / (4 * field.mean + 4 * beta * u)


_BERNSTEIN = "V(x) = Σ P(x, y) κ_Σ^c(x, y) d(x, y)², u = t/L, and β² = ‖V‖² σ̂² κ_Σ^c / (8 E V)."


@result(
    "3.15",
    "Theorem 3.15",
    "tail",
    _TAIL + r"2\exp\left(-\dfrac{u^2}{4\,\mathbb{E}V+4\beta u}\right)",
    REVERSIBLE,
    SUMMABLE,
    BOUNDED_SIGMA_HAT,
    form="form (3.10)",
    note=_BERNSTEIN,
    constants="lipschitz kappa_sum pair_sum sigma_hat",
)
def bernstein(a: Analysis, t: Array) -> Array:
    return 2 * np.exp(_bernstein_exponent(a, t))


@result(
    "3.15",
    "Theorem 3.15",
    "tail",
    _TAIL + r"2\exp\left(-\dfrac{u^2}{2\,\mathbb{E}V+2\beta u}\right)",
    REVERSIBLE,
    SUMMABLE,
    BOUNDED_SIGMA_HAT,
    form="(3.10) sharpened",
    status="derived",
    note=_BERNSTEIN,
    constants="lipschitz kappa_sum pair_sum sigma_hat",
)
def bernstein_doubled(a: Analysis, t: Array) -> Array:
    return 2 * np.exp(2 * _bernstein_exponent(a, t))


def rescaled_constants(a: Analysis, r: Array) -> tuple[Array, Array]:
    """D and λ of Theorem 3.16, applied to (r/L) f."""
    weights, peaks = a.envelope.square_groups
    total = np.exp(2 / 3 * r[:, None] * peaks) @ weights if a.local.spread.largest else 0 * r
    return 2 * a.L**2 * a.local.spread.largest * total, r / (3 * a.sigma_inf * a.L)


@result(
    "3.16",
    "Theorem 3.16",
    "tail",
    _TAIL
    + (
        r"G\left(t;\ 2L^2 S_{\max}\sum_k (1-\kappa_k)^2 e^{2L(1-\kappa_k)/3},\ \dfrac{1}{3\sigma_\infty}"
        r"\right)"
    ),
    POSITIVE_K,
    BOUNDED_JUMPS,
    constants="lipschitz spread_max sigma_inf square_sum",
    is_main=True,
    note=G_NOTE + " This form depends on the unit of f; the rescaled one does not.",
)
def without_reversibility(a: Analysis, t: Array) -> Bound:
    (scale,), (rate,) = rescaled_constants(a, np.array([a.L]))
    return Bound(gaussian_then_exponential(t, scale, rate), switch=scale * rate / 2)


@result(
    "3.16",
    "Theorem 3.16",
    "tail",
    _TAIL + r"2\min_{r>0}\exp\left(-\lambda(r)\,t+\lambda(r)^2 D(r)/4\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    form="rescaled",
    status="derived",
    constants="lipschitz spread_max sigma_inf square_sum",
    note="Theorem 3.16 for (r/L) f, which has λ(r) = r/(3σ_∞L), with the best r for each t.",
)
def rescaled(a: Analysis, t: Array) -> Array:
    if a.local.spread.largest == 0 or a.L == 0:
        return 0 * t
    # Each r is best for one t, by the first-order condition. Any r is valid, so interpolate.
    weights, peaks = a.envelope.square_groups

    def log_best_for(r: Array) -> Array:
        slope = (np.exp(2 / 3 * r[:, None] * peaks) * (1 + r[:, None] * peaks / 3)) @ weights
        return np.log(a.L * a.local.spread.largest * r * slope / (3 * a.sigma_inf))

    grid = np.r_[np.geomspace(1e-12, 0.01, 10, endpoint=False), np.geomspace(0.01, 60, 50)] / a.M
    table = (log_best_for(grid), np.log(grid))
    wanted = np.log(np.maximum(t, 1e-300))
    first = np.exp(np.interp(wanted, *table))
    chosen = np.exp(np.interp(2 * wanted - log_best_for(first), *table))  # corrects the interpolation
    return gaussian_then_exponential(t, *rescaled_constants(a, chosen))


def variable_spread_constants(a: Analysis) -> tuple[Array, Array]:
    """D and λ of Theorem 3.17, for each K."""
    steps, rho = a.candidates
    spread = a.local.spread
    kappa = 1 - rho
    scale = 16 * a.L**2 * spread.mean * a.M**2 * steps / (kappa - kappa**2 / 4)
    rate = np.minimum(1 / (6 * a.M * a.sigma_inf), kappa / (4 * steps * a.M**2 * spread.lipschitz))
    return scale, rate / a.L


@result(
    "3.17",
    "Theorem 3.17",
    "tail",
    _TAIL + r"G\left(t;\ \dfrac{16L^2M^2K\,\mathbb{E}S}{\kappa_K-\kappa_K^2/4},\ "
    r"\min\left(\dfrac{1}{6M\sigma_\infty L},\dfrac{\kappa_K}{4KM^2\|S\|L}\right)\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="corrected",
    constants="lipschitz peak spread_mean spread_lipschitz sigma_inf",
    note=G_NOTE
    + " The printed (3.14) switches at Theorem 3.16's t_{max}. For a coin with bias 0.01, f = 10x and "
    "t = 9, that gives less than 1e−300 and the truth is 0.01.",
)
def variable_spread(a: Analysis, t: Array) -> Bound:
    scale, rate = variable_spread_constants(a)
    found = best(a, gaussian_then_exponential(t, scale[:, None], rate[:, None]))
    return Bound(found.value, found.K, (scale * rate / 2)[a.candidates[0] == found.K[-1]][0])


@result(
    "E2",
    "Hoeffding-Bennett",
    "tail",
    _TAIL + r"2\min\left(e^{-t^2/(2\sigma_\infty^2L^2C_2)},\ e^{-(v/b^2)\,h(bt/v)}\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="derived",
    constants="lipschitz square_sum peak spread_max sigma_inf",
    note="C_2 = Σ(1 − κ_k)², v = S_{max} C_2 L², b = 2σ_∞LM, and h(u) = (1 + u) log(1 + u) − u.",
)
def e2(a: Analysis, t: Array) -> Array:
    return martingale.e2_tail(a, t, 1, a.A2, a.M)


@result(
    "E3",
    "Bernstein, by mean spread",
    "tail",
    _TAIL + r"G\left(t;\ \dfrac{32}{3}L^2C_2\,\mathbb{E}S,\ \dfrac{1}{LM}\min\left(\dfrac{1}{6\sigma_\infty},"
    r"\dfrac{3}{8\|S\|\kappa_\Sigma^c}\right)\right)",
    POSITIVE_K,
    BOUNDED_JUMPS,
    status="derived",
    note="C_2 = Σ(1 − κ_k)². " + G_NOTE,
    constants="lipschitz square_sum kappa_sum peak spread_mean spread_lipschitz sigma_inf",
)
def e3(a: Analysis, t: Array) -> Bound:
    scale, rate = martingale.e3_constants(a, 1, a.A2, a.M, 0.0)
    return Bound(gaussian_then_exponential(t, scale, rate), switch=scale * rate / 2)


@result(
    "one-step",
    "One step",
    "tail",
    r"\mathrm{Theorems\ 3.15\ and\ 3.16\ with\ } 1-\kappa_k \leq (1-\kappa_1)^k",
    ONE_STEP,
    BOUNDED_JUMPS,
    status="classical",
    constants="kappa_1 lipschitz",
    is_main=True,
    uses_curve=False,
    note="The better of the two theorems, given the one-step curvature alone.",
    aside="Ollivier",
)
def from_one_step(a: Analysis, t: Array) -> Array:
    found = (attempt(theorem.evaluate, a.one_step, t) for theorem in (gaussian, without_reversibility))
    return np.min([np.full(len(t), np.inf), *(b.value for b in found if isinstance(b, Bound))], axis=0)


@result(
    "random scan",
    "Theorem 3.15 by random scan",
    "tail",
    _TAIL + r"2\exp\left(-t^2/(L^2\,\kappa_\Sigma^c\,\hat\sigma_{\max}^2)\right)",
    concerns=Concerns(HasRandomScan, Time.SWEEP, lambda chain: not chain.is_reversible()),
    is_main=True,
    note="Random scan has the same π as the sweep, is reversible, and moves one site at a time. "
    "The constants are the random scan's.",
)
def from_random_scan(a: Analysis, t: Array) -> Bound:
    jobs.afford(
        costs.random_scan_curve(ask(a.chain, HasDobrushin).dobrushin().size), "the random scan's curve"
    )
    return gaussian.evaluate(a.on(ask(a.chain, HasRandomScan).random_scan()), t)


@result(
    "Chebyshev",
    "Chebyshev",
    "tail",
    _TAIL + r"\mathrm{Var}_\pi f\,/\,t^2",
    status="classical",
    constants="variance",
    uses_curve=False,
    note="With the exact variance where it is known, and otherwise with Theorem 3.13's.",
)
def chebyshev(a: Analysis, t: Array) -> Array:
    law = attempt(lambda: a.f.law())
    return (variance.evaluate(a, t).value if isinstance(law, Unavailable) else law.variance) / t**2
