"""The tails E2 and E3, which serve both f(X) and averages.

With h_j the conditional mean of the remaining sum, nZ − E nZ is a martingale whose j-th step has
variance at most L² w² S and range 2 σ_∞ L w, where w is a window sum of 1 − κ_k. C2 = Σ w² and
C∞ = max w. For f(X) under π, n = 1, C2 = Σ (1 − κ_k)² and C∞ = M.
"""

from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.support.arrays import Array


def hoeffding(a: Analysis, t: Array, n: int, c2: float) -> Array:
    """2 exp(−(nt)² / (2 σ_∞² L² C2)), by the Azuma-Hoeffding inequality, at each t."""
    return 2 * np.exp(-((n * t) ** 2) / (2 * a.sigma_inf**2 * a.L**2 * c2))


def bennett(a: Analysis, t: Array, n: int, c2: float, c_inf: float) -> Array:
    """Bennett's 2 exp(−(v/b²) h(bt/v)), with h(u) = (1 + u) log(1 + u) − u, at each t.

    v = S_max C2 (L/n)² bounds the martingale's variance, and b = 2 σ_∞ L C∞ / n its steps.
    """
    variance = a.local.spread.largest * c2 * (a.L / n) ** 2
    width = 2 * a.sigma_inf * a.L * c_inf / n
    if variance == 0 or width == 0:
        return np.zeros_like(t)
    u = width * t / variance
    h = np.where(u < 1e-4, u**2 / 2 - u**3 / 6, (1 + u) * np.log1p(u) - u)
    return 2 * np.exp(-variance / width**2 * h)


def e2_tail(a: Analysis, t: Array, n: int, c2: float, c_inf: float) -> Array:
    """The lesser of the two bounds above."""
    return np.where(t > 0, np.fmin(hoeffding(a, t, n, c2), bennett(a, t, n, c2, c_inf)), 2.0)


def e3_constants(a: Analysis, n: int, c2: float, c_inf: float, eccentricity: Any) -> tuple[Any, float]:
    """D and λ for G."""
    spread = a.local.spread
    drift = c_inf**2 * spread.lipschitz * eccentricity * a.A1 if spread.lipschitz else 0.0
    scale = 32 / 3 * (a.L / n) ** 2 * (c2 * spread.mean + drift)
    return scale, n / (a.L * c_inf) * min(1 / (6 * a.sigma_inf), 3 / (8 * spread.lipschitz * a.A1))
