"""Any reported quantity against one or two parameters, on all cores."""

import itertools
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import QUANTITIES, Quantity
from ricci_gui.engine.analysis.settings import BURN_IN, CURSOR, EPSILON, LENGTH, THEOREM_K, Settings
from ricci_gui.engine.bounds import GENERAL
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.studies.table import best_bound
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.cache import RecentCache, remembered
from ricci_gui.engine.support.errors import InputError, Refusal, quoted
from ricci_gui.engine.support.parameters import (
    Choice,
    Flag,
    Number,
    Parameter,
    Scope,
    Values,
    name_for,
    named,
    pick,
)
from ricci_gui.engine.support.values import Value

MOST_POINTS = 10_000


def _in_time(name: str) -> Quantity | None:
    timed = QUANTITIES[name].in_time
    if timed is None:
        return None
    return Quantity(f"bound on the {timed.title}", partial(best_bound, quantity=name))


SWEPT = QUANTITIES | {
    f"{name}_bound": Quantity(
        f"multi-step bound on the {QUANTITIES[name].title}",
        partial(best_bound, quantity=name),
        in_time=_in_time(name),
    )
    for name in dict.fromkeys(result.quantity for result in GENERAL if result.uses_curve)
    if name in QUANTITIES and name not in ("stationary_laws", "kappa_sum")
}
_SWEPT_SETTINGS = (CURSOR, THEOREM_K, EPSILON, BURN_IN, LENGTH)
_recent = RecentCache(most=16, most_bytes=20 * 2**20)


@dataclass(frozen=True)
class Varied:
    parameter: Parameter
    values: tuple[Any, ...]


def variables(model: Model) -> dict[str, Parameter]:
    """What a sweep may vary, by the names that reach them."""
    declared = [p for p in model.parameters if isinstance(p, Number | Choice | Flag)]
    return {name_for(parameter, model.parameters): parameter for parameter in (*declared, *_SWEPT_SETTINGS)}


def spaced(parameter: Number, low: float, high: float, count: int) -> tuple[float, ...]:
    points = (
        np.geomspace(low, high, count)
        if parameter.log and min(low, high) > 0
        else np.linspace(low, high, count)
    )
    return tuple(dict.fromkeys(round(x) if parameter.whole else float(f"{x:.6g}") for x in points))


def varied(model: Model, present: Values, name: str, text: str | None, count: int = 12) -> Varied:
    """`text` is a list such as 100,1000, or low:high, or low:high:count."""
    parameter = named(name, list(variables(model).values()))
    if text and ":" not in text:
        return Varied(
            parameter, tuple(dict.fromkeys(parameter.read(part) for part in text.split(",") if part.strip()))
        )
    if not isinstance(parameter, Number):
        return Varied(parameter, getattr(parameter, "options", (False, True)))
    if not text:
        low, high = parameter.slider or parameter.range(present)
        if parameter.whole and not parameter.per:  # sizes are costly, so stay near the present one
            now = present[parameter.name] if parameter.scope is Scope.MODEL else None
            high = min(high, max(now or 100, low + 4))
            low = max(low, high // 4)
        return Varied(parameter, spaced(parameter, low, high, count))
    parts = text.split(":")
    if len(parts) > 3 or not all(part.strip() for part in parts):
        raise InputError(f"Write the values of {name} as 1,2,5 or low:high:count, not {quoted(text)}")
    if len(parts) == 3:
        count = Number("count", "", "", 0, 1, MOST_POINTS, whole=True).read(parts[2])
    return Varied(parameter, spaced(parameter, parameter.read(parts[0]), parameter.read(parts[1]), count))


def at_point(
    parameters: Values, settings: Settings, axes: Sequence[Varied], point: Sequence[Any]
) -> tuple[Values, Settings]:
    for axis, value in zip(axes, point, strict=True):
        if axis.parameter.scope is Scope.MODEL:
            parameters = {**parameters, axis.parameter.name: value}
        else:
            settings = settings.with_values({axis.parameter.name: value})
    return parameters, settings


class Sweep:
    """`results` fills as points finish, and is kept if the work is cancelled."""

    def __init__(
        self,
        model: Model,
        parameters: Values,
        settings: Settings,
        axes: Sequence[Varied],
        shown: Sequence[str],
    ) -> None:
        self.model = model
        self.parameters = parameters
        self.settings = settings
        self.axes = axes
        self.shown = shown
        if not 0 < np.prod([len(axis.values) for axis in axes], dtype=float) <= MOST_POINTS:
            raise InputError(f"A sweep needs from 1 to {MOST_POINTS:,} points")
        if len({axis.parameter for axis in axes}) < len(axes):
            raise InputError("The two parameters of a sweep must differ")
        self.points = list(itertools.product(*(axis.values for axis in axes)))
        self.results: dict[tuple[Any, ...], list[Value | Refusal]] = {}

    def _evaluate(self, point: tuple[Any, ...], caller: jobs.Job) -> None:
        parameters, settings = at_point(self.parameters, self.settings, self.axes, point)
        found: list[Value | Refusal] = []
        analysis = None
        with jobs.running(jobs.Job(caller.effort, caller.cancelled)):
            for name in self.shown:
                try:
                    analysis = analysis or Analysis(self.model.passing_chain(parameters), settings)
                    found.append(SWEPT[name].value(analysis))
                except Refusal as reason:
                    found.append(reason.bare())
        self.results[point] = found

    @remembered
    def run(self) -> None:
        jobs.afford(jobs.USUAL, "the sweep")
        job = jobs.current()
        waiting = [point for point in reversed(self.points) if point not in self.results]
        running: set[Any] = set()
        with ThreadPoolExecutor(jobs.WORKERS) as pool, jobs.cancelling_on_interrupt():
            while waiting or running:
                while waiting and len(running) < 2 * jobs.WORKERS:
                    running.add(pool.submit(self._evaluate, waiting.pop(), job))
                done, running = wait(running, 0.1, FIRST_COMPLETED)
                for future in done:
                    future.result()
                jobs.checkpoint("Sweep", len(self.results) / len(self.points))
                jobs.offer(lambda: None)

    def column(self, index: int) -> list[Value | Refusal | None]:
        """One quantity at every point; None where it is still to come."""
        return [found[index] if (found := self.results.get(point)) else None for point in self.points]


def find_sweep(
    model: Model, parameters: Values, settings: Settings, axes: Sequence[Varied], shown: str
) -> Sweep:
    """A recent one comes back, even if a parameter that it varies has been moved since."""
    names = tuple(pick(name, SWEPT, "quantity") for name in shown.split(","))
    fixed_parameters, fixed_settings = at_point(parameters, settings, axes, [None] * len(axes))
    key = model, *fixed_parameters.values(), fixed_settings, *axes, names
    return _recent.get(key, lambda: Sweep(model, parameters, settings, axes, names))
