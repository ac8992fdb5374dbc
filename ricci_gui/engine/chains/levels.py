"""The levels j of a listed chain, over which the profiles κ_k(j) run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import quoted

_HIGHEST = 2**31


@dataclass(frozen=True)
class Levels:
    title: str
    values: Array  # a whole number for each state


def _along_a_line(metric: Metric, labels: Sequence[Any]) -> Levels | None:
    order = metric.line_order()
    if order is None:
        return None
    if all(type(label) is int and abs(label) < _HIGHEST for label in labels):
        values = np.array(list(labels))
        if abs(np.sign(np.diff(values[order])).sum()) == metric.size - 1:
            return Levels("state j", values)
    return Levels("place j along the line", np.argsort(order))


def levels_of(metric: Metric, labels: Sequence[Any], observables: Mapping[str, Array]) -> Levels | None:
    """The place on a line, or else the first observable with whole values."""
    if line := _along_a_line(metric, labels):
        return line
    for name, values in observables.items():
        if np.ptp(values) and np.abs(values).max() < _HIGHEST and not (values % 1).any():
            return Levels(f"level j of {quoted(name)}", values.astype(np.int64))
    return None
