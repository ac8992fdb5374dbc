"""Every result beside its truth: the rows of the Bounds tab and of a report."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis, round_down, round_up
from ricci_gui.engine.analysis.quantities import FUNCTIONS, title_of, value_of, values_at
from ricci_gui.engine.bounds import averages, results_for
from ricci_gui.engine.bounds.declaration import Bound, Result, Source
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.chains.continuous import step_time
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import Value

ONCE = np.zeros(1)  # the points of a quantity that has none


@dataclass(frozen=True)
class Row:
    result: Result
    quantity_title: str
    at: float | None
    bound: float | None
    K: int | None
    one_step: float | None
    truth: Value | None
    reason: Unavailable | None  # why there is no bound
    source: Source | None = None

    @property
    def label(self) -> str:
        return f"{self.result.label}, for {self.source.value}" if self.source else self.result.label

    @property
    def variable(self) -> str:
        """The name of `at`."""
        is_time = self.source is not None and self.result.quantity == "contraction"
        return "t" if is_time else FUNCTIONS[self.result.quantity].variable

    @property
    def ratio(self) -> float | None:
        """How many times the bound is off: 1 if it is attained."""
        truth = self.truth.known if self.truth else None
        if self.bound is None or truth is None or min(self.bound, truth) <= 0:
            return None
        ratio = self.bound / truth if self.result.side == "upper" else truth / self.bound
        return ratio if math.isfinite(ratio) else None


def average_scale(a: Analysis) -> float:
    """The size of the average's error that the bounds allow: its standard deviation, and bias."""
    parts = [attempt(r.evaluate, a, ONCE) for r in (averages.e1, averages.bias_summed)]
    if isinstance(parts[0], Bound) and isinstance(parts[1], Bound):
        return math.sqrt(parts[0].value[0]) + parts[1].value[0] / 3 or a.deviation_scale
    return a.deviation_scale


def _usual_deviation(a: Analysis) -> float:
    """Three standard deviations, or less if f never strays so far, since a tail of 0 tests no bound."""
    usual = round_up(3 * a.deviation_scale)
    law = attempt(a.f.law)
    if isinstance(law, Unavailable) or not law.is_discrete or not 0 < law.deviations[-1] < usual:
        return usual
    return round_down(float(law.deviations[-1]))


def default_points(a: Analysis) -> dict[str, Array]:
    """For each quantity that has points, the k, p or t at which the table gives it."""
    t = a.settings.t
    steps = {1, a.cursor, *(k for k in asking.landmarks(a.chain) if k <= a.curve.k[-1])}
    return {
        "contraction": np.array(sorted(steps)),
        "moment": np.array([1.0, 2.0, 3.0]),
        "tail": np.array([_usual_deviation(a) if t is None else t]),
        "average_tail": np.array([round_up(4 * average_scale(a)) if t is None else t]),
    }


def _finite(bound: Bound | Unavailable | None, index: int) -> float | None:
    return float(bound.value[index]) if isinstance(bound, Bound) and np.isfinite(bound.value[index]) else None


def rows_for(a: Analysis, result: Result, at: Array) -> list[Row]:
    """One result at each of the points."""
    bound = attempt(result.evaluate, a, at)
    one_step = attempt(result.evaluate, a.one_step, at) if result.uses_curve else None
    is_function = result.quantity in FUNCTIONS
    truths = values_at(a, result.quantity, at) if is_function else value_of(a, result.quantity)
    is_time = result.quantity == "contraction" and a.chain.time is Time.CONTINUOUS
    rows = []
    for index, point in enumerate((at * step_time(a.chain) if is_time else at).tolist()):
        truth = truths if isinstance(truths, Value) else None
        if isinstance(truths, np.ndarray) and np.isfinite(truths[index]):
            truth = Value.exact(truths[index])
        value = _finite(bound, index)
        best_k = None
        reason = None
        if value is None:
            reason = bound if isinstance(bound, Unavailable) else Unavailable("it says nothing at this point")
        elif isinstance(bound, Bound) and bound.K is not None:
            best_k = int(bound.K[index])
        rows.append(
            Row(
                result,
                title_of(result.quantity, a.chain),
                point if is_function else None,
                value,
                best_k,
                _finite(one_step, index),
                truth,
                reason,
                result.source(a.chain),
            )
        )
    return rows


def all_rows(a: Analysis, points: Mapping[str, Array] | None = None) -> list[Row]:
    at = default_points(a) | dict(points or {})
    return [
        row for result in results_for(a.chain) for row in rows_for(a, result, at.get(result.quantity, ONCE))
    ]


def best_bound(a: Analysis, quantity: str) -> Value:
    """The best bound on a number that the curvature gives."""
    results = [result for result in results_for(a.chain, quantity) if result.uses_curve]
    found = [attempt(result.evaluate, a, ONCE) for result in results]
    values = [bound.value[0] for bound in found if isinstance(bound, Bound)]
    if not values:
        raise next(reason for reason in found if isinstance(reason, Unavailable))
    return Value.at_most(min(values)) if results[0].side == "upper" else Value.at_least(max(values))
