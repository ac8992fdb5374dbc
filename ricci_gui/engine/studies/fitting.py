"""How a quantity grows with a size N: as N^a, as N^a log N or as e^{aN}, if one of these fits."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ricci_gui.engine.support.arrays import Array

_LEAST_POINTS = 3
_TOLERANCE = 0.02  # of each point from the law, relatively
_MOST_BEND = 0.05  # the change of a across the points, as a share of it (or of 1, for a power)
_LARGEST_LOG = 700
_NOISE = 1e-9  # in a residual
_LEAST_CORRECTED = 5  # points, to fit a law with a correction
_CLEARLY = 3  # times closer than a power, for another law to be preferred


class Growth(Enum):
    POWER = "{N}^{{{a}}}"
    POWER_LOG = "{N}^{{{a}}} log {N}"
    EXPONENTIAL = "e^{{{a}{N}}}"

    def straightened(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Coordinates in which this law is a line of slope a."""
        if self is Growth.EXPONENTIAL:
            return x, np.log(y)
        return np.log(x), np.log(y / np.log(x) if self is Growth.POWER_LOG else y)


@dataclass(frozen=True)
class Fit:
    """y ≈ factor · growth(x), from x = `start` on."""

    growth: Growth
    factor: float
    exponent: float
    residual: float  # the largest distance in log y of a fitted point
    start: float

    def at(self, x: Array) -> Array:
        across, offset = self.growth.straightened(x, np.ones(len(x)))
        return np.exp(np.log(self.factor) + self.exponent * across - offset)


def _bends(growth: Growth, across: Array, up: Array) -> bool:
    """Over a short range any smooth curve lies near a line, so a law must also keep its slope."""
    first, last = np.polynomial.Polynomial.fit(across, up, 2).deriv()(across[[0, -1]])
    scale = abs(last) if growth is Growth.EXPONENTIAL else max(abs(last), 1)
    return bool(abs(last - first) > _MOST_BEND * scale)


def _fit(growth: Growth, x: Array, y: Array) -> Fit | None:
    if growth is Growth.POWER_LOG:
        x, y = x[x > 1], y[x > 1]
    if len(x) < _LEAST_POINTS:
        return None
    across, up = growth.straightened(x, y)
    upper = slice(min(len(x) // 2, len(x) - _LEAST_POINTS), None)
    exponent, intercept = np.polyfit(across[upper], up[upper], 1)
    misses = np.abs(intercept + exponent * across - up)
    residual = float(misses[upper].max())
    if residual > _TOLERANCE or abs(intercept) > _LARGEST_LOG or _bends(growth, across[upper], up[upper]):
        return None
    followed = int(np.logical_and.accumulate(misses[::-1] <= _TOLERANCE).sum())
    return Fit(growth, float(np.exp(intercept)), float(exponent), residual, float(x[-followed]))


def _doubt(fit: Fit, x: Array, y: Array) -> float:
    """What ranks the laws. N − 6 bends as N^0.8 log N does, so each law is first allowed a term in 1/N."""
    count = max(len(x) // 2, _LEAST_CORRECTED)
    x, y = x[x > 1][-count:], y[x > 1][-count:]
    miss = fit.residual
    if len(x) >= _LEAST_CORRECTED:
        across, up = fit.growth.straightened(x, y)
        terms = np.c_[np.ones(len(x)), across / across.max(), x[0] / x]
        miss = float(np.abs(terms @ np.linalg.lstsq(terms, up, rcond=None)[0] - up).max())
    return max(miss, _NOISE) * (1 if fit.growth is Growth.POWER else _CLEARLY)


def fits(x: Array, y: Array) -> list[Fit]:
    """Those that fit the upper half of the points, the best first. y is positive or NaN."""
    usable = np.flatnonzero(np.isfinite(y))
    usable = usable[np.argsort(x[usable])]
    x, y = x[usable], y[usable]
    found = [fit for growth in Growth if (fit := _fit(growth, x, y))]
    return sorted(found, key=lambda fit: _doubt(fit, x, y))
