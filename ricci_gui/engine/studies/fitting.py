"""A power law through the points of a sweep, if one fits."""

from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.support.arrays import Array

_LEAST_POINTS = 3
_TOLERANCE = 0.02  # of each point from the law, relatively
_MOST_BEND = 0.05  # the change of the exponent across the points, as a share of it or of 1
_LARGEST_LOG = 700


@dataclass(frozen=True)
class PowerLaw:
    """y ≈ factor · x^exponent, from x = `start` on."""

    factor: float
    exponent: float
    start: float


def _misfit(x: Array, y: Array) -> float:
    """The largest distance of y from its least-squares line."""
    return float(np.abs(np.polynomial.Polynomial.fit(x, y, 1)(x) - y).max())


def _is_power_law(x: Array, y: Array) -> bool:
    """Over a short range any smooth curve lies near a line, so it must also not bend, nor be exponential."""
    log_x = np.log(x)
    log_y = np.log(y)
    misfit = _misfit(log_x, log_y)
    slope = np.polynomial.Polynomial.fit(log_x, log_y, 2).deriv()
    first, last = slope(log_x[[0, -1]])
    is_straight = misfit <= _TOLERANCE and abs(last - first) <= _MOST_BEND * max(abs(last), 1)
    return is_straight and misfit <= _misfit(x, log_y) + 1e-9


def power_law(x: Array, y: Array) -> PowerLaw | None:
    """By least squares on the upper half of the points, which are positive or NaN."""
    usable = np.flatnonzero(np.isfinite(y))
    x, y = x[usable], y[usable]
    x, y = np.sort(x), y[np.argsort(x)]
    upper = slice(min(len(x) // 2, len(x) - _LEAST_POINTS), None)
    if len(x) < _LEAST_POINTS or not _is_power_law(x[upper], y[upper]):
        return None
    exponent, intercept = np.polyfit(np.log(x[upper]), np.log(y[upper]), 1)
    if abs(intercept) > _LARGEST_LOG:
        return None
    is_near = np.abs(intercept + exponent * np.log(x) - np.log(y)) <= _TOLERANCE
    followed = int(np.logical_and.accumulate(is_near[::-1]).sum())
    return PowerLaw(float(np.exp(intercept)), float(exponent), float(x[-max(followed, _LEAST_POINTS)]))
