"""The limits of a panel's axes, as numbers, so that the screen and every export agree."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ricci_gui.document import View
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import EXACT_TO
from ricci_gui.plots.description import (
    SIDES,
    Axis,
    Band,
    Dots,
    HeatMap,
    Item,
    Labels,
    Line,
    Panel,
    Rule,
    Segments,
    Side,
)

# Room round the data, as shares of its range.
_SIDE_MARGIN = 0.025
_TOP_MARGIN = 0.05
_PICTURE_MARGIN = 0.12
_DRAWABLE = 1e280  # and its inverse, on a log axis
_LARGEST_EXPONENT = 300
_PROBABILITY_TOP = 2  # a log axis that ends at most here is one of probabilities

Window = tuple[float, float] | None


def _extent(item: Item, side: Side, window: Window) -> Array:
    """The coordinates that an item covers; for y, only within the window of x."""
    index = SIDES.index(side)
    if isinstance(item, Line | Dots | Band | Labels):
        if side == "x":
            return item.x
        inside = (item.x >= window[0]) & (item.x <= window[1]) if window else np.full(len(item.x), True)
        if isinstance(item, Line) and item.is_smooth:  # its next point may lie well past the edge
            inside[1:] |= inside[:-1].copy()
        return np.r_[item.low[inside], item.high[inside]] if isinstance(item, Band) else item.y[inside]
    if isinstance(item, Segments):
        return np.r_[item.starts[:, index], item.ends[:, index]]
    if isinstance(item, HeatMap):
        return np.array(item.extent[2 * index : 2 * index + 2])
    return np.array([item.at] if isinstance(item, Rule) and item.axis == side else [])


def _covered(items: Iterable[Item], side: Side, window: Window) -> Array:
    return np.concatenate([[], *(_extent(item, side, window) for item in items)])


def _around(values: Array, log: bool, margin: float) -> tuple[float, float]:
    values = values[np.abs(values) < _DRAWABLE].astype(float)
    if log:
        values = np.log10(values[values > 1 / _DRAWABLE])
    if not len(values):
        return (0.1, 1.0) if log else (0.0, 1.0)
    low, high = float(values.min()), float(values.max())
    is_flat = high - low <= EXACT_TO * max(abs(low), abs(high))
    pad = (0.1 * abs(high) or 0.5) if is_flat else margin * (high - low)
    if log:
        return 10 ** max(low - pad, -_LARGEST_EXPONENT), 10 ** min(high + pad, _LARGEST_EXPONENT)
    return low - pad, high + pad


def _margin(panel: Panel, side: Side) -> float:
    if panel.is_map:
        return 0.0
    if panel.is_picture:
        return _PICTURE_MARGIN
    return _SIDE_MARGIN if side == "x" else _TOP_MARGIN


def with_room_for(panel: Panel, lines: list[Line]) -> Axis:
    """The y axis. If it is linear and was fitted without the lines, it would hide them."""
    y = panel.y
    values = _covered(lines, "y", panel.x.limits)
    if y.log or y.limits is None or not ((values < y.limits[0]) | (values > y.limits[1])).any():
        return y
    return replace(y, limits=_around(np.r_[y.limits, values], False, _TOP_MARGIN))


def settled_axis(view: View, panel: Panel, side: Side, window: Window = None) -> Axis:
    """With the user's choices applied."""
    axis = panel.axis(side)
    key = panel.key(side)
    log = view.logs.get(key, axis.log) and not (panel.is_map or panel.is_picture or panel.is_table)
    limits = view.ranges.get(key, axis.limits)
    if limits is None or (log and limits[0] <= 0):
        items = (item for item in panel.visible() if item.sets_range or limits)
        # A margin before the first step would show the line that runs on to k = 0.
        margin = 0.0 if limits and side == "x" else _margin(panel, side)
        found = _around(_covered(items, side, window), log, margin)
        limits = (found[0], limits[1]) if limits and found[0] < limits[1] else found
    elif axis.log and not log and key not in view.ranges:
        top = limits[1]
        limits = 0.0, min(top, 1 + _TOP_MARGIN) if top <= _PROBABILITY_TOP else top
    return replace(axis, log=log, limits=(float(limits[0]), float(limits[1])))
