"""Axis ticks, the same on screen and on paper."""

import math
from dataclasses import replace

import numpy as np

from ricci_gui.plots.description import Axis
from ricci_gui.plots.markup import literal, unicode_scripts

_FEWEST = 2.6
# In units of the font size.
_DIGIT, _SPACE, _HEIGHT = 0.48, 0.6, 1.2
_USUAL_WIDTH, _USUAL_HEIGHT = 3.6, 2.4  # between two ticks


def _power(value: float) -> str:
    mantissa, exponent = f"{value:.9e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{'' if mantissa == '1' else mantissa + '×'}10^{{{int(exponent)}}}".replace("-", "−")


def _linear(low: float, high: float, most: float, whole: bool) -> list[tuple[float, str]]:
    rough = (high - low) / most
    if not 1e-300 < rough < 1e300:
        return []
    unit = 10.0 ** math.floor(math.log10(rough))
    step = max(
        next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.999), float(whole)
    )
    values = [
        index * step for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    if len(values) < 2 and most < 5:
        return _linear(low, high, 1.5 * most, whole)
    if not 1e-3 <= max(abs(low), abs(high)) < 1e6:
        return [(value, _power(value) if value else "0") for value in values]
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    return [(value, f"{value:,.{decimals}f}".replace("-", "−") if value else "0") for value in values]


def ticks(axis: Axis, most: float) -> list[tuple[float, str]]:
    """At most about so many positions, with their labels."""
    assert axis.limits
    low, high = axis.limits
    most = min(max(most, _FEWEST), 9)
    if not axis.has_numbers:
        return [(at, "") for at, _ in ticks(replace(axis, has_numbers=True), most)]
    if axis.names:
        return [
            (at, literal(axis.names[round(at)]))
            for at, _ in _linear(low, high, most, True)
            if 0 <= at < len(axis.names)
        ]
    if not axis.log:
        return _linear(low, high, most, axis.whole)
    first, last = math.log10(low), math.log10(high)
    if last - first < 0.8:
        return _linear(low, high, most, axis.whole)
    if last - first < 2.2 and most > 2 * (last - first):
        values = np.outer(10.0 ** np.arange(math.floor(first), last + 1), [1, 2, 5]).ravel()
        return [
            (value, f"{value:,.10g}" if low >= 1e-4 and high < 1e6 else _power(value))
            for value in values.tolist()
            if low <= value <= high
        ]
    return [(10**power, _power(10**power) if power else "1") for power, _ in _linear(first, last, most, True)]


def _collide(axis: Axis, marks: list[tuple[float, str]], length: float, is_upright: bool) -> bool:
    assert axis.limits
    places = np.array([at for at, _ in marks] + list(axis.limits))
    places = np.log(places) if axis.log else places
    along = length * places[:-2] / (places[-1] - places[-2])
    sizes = np.array(
        [_HEIGHT if is_upright else _DIGIT * len(unicode_scripts(text)) + _SPACE for _, text in marks]
    )
    return bool((np.diff(along) < (sizes[:-1] + sizes[1:]) / 2).any())


def fitting_ticks(axis: Axis, length: float, is_upright: bool) -> list[tuple[float, str]]:
    """Those whose labels stay apart on an axis of this length, in units of the font size."""
    numbered = replace(axis, has_numbers=True)
    most = length / (_USUAL_HEIGHT if is_upright else _USUAL_WIDTH)
    while _collide(axis, ticks(numbered, most), length, is_upright) and most > _FEWEST:
        most *= 0.8
    marks = ticks(numbered, most)
    while _collide(axis, marks, length, is_upright):
        marks = marks[::2]
    return marks if axis.has_numbers else [(at, "") for at, _ in marks]
