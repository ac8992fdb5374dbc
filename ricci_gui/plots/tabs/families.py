"""Whole curves for several values of a parameter, on an axis that a formula rescales."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasMixingTime
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.chains.continuous import step_time
from ricci_gui.engine.curves.curve import thinned
from ricci_gui.engine.studies.sweep import Varied, at_point, varied
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arithmetic import Arithmetic
from ricci_gui.engine.support.errors import InputError, Unavailable, quoted
from ricci_gui.engine.support.parameters import Values
from ricci_gui.plots.description import Axis, Item, Line, Note, Panel
from ricci_gui.plots.markup import literal
from ricci_gui.plots.palette import SERIES
from ricci_gui.plots.series import ZERO, Reasons, truth
from ricci_gui.plots.tabs.concentration import tail_line
from ricci_gui.plots.tabs.curvature import plotted
from ricci_gui.plots.tabs.declaration import Subject
from ricci_gui.plots.tabs.sweep_options import VIEW, SweepOptions, first_number

_USUAL_CURVES = 5
_DISTANCE_FLOOR = 0.02
_TAIL_REACH = 5  # standard deviations
_MOST_POINTS = 300
_OLD_AXIS = ("k", "t", "x")  # its names in a formula
_LARGEST_PLACE = 1e100  # on the new one


def _curvature(a: Analysis) -> Line:
    curve = a.shown_curve()
    kind = None if curve.kind != "bound" and curve.is_sharp.all() else "lower bound"
    return truth(curve.k * step_time(a.chain), plotted(curve.high, log=False), kind)


def _distance(a: Analysis) -> Line:
    curve = ask(a.chain, HasMixingTime).distance_curve(_DISTANCE_FLOOR)
    at = thinned(len(curve.t), _MOST_POINTS)
    return truth(
        curve.t[at] * step_time(a.chain), curve.distance[at], None if curve.is_exact else "lower bound"
    )


def _tail(a: Analysis) -> Line:
    return tail_line(a.f.law(), _TAIL_REACH * a.deviation_scale)


@dataclass(frozen=True)
class _Kind:
    title: str
    y: Axis
    line: Callable[[Analysis], Line]
    symbol: str  # of the horizontal axis
    is_over_time: bool = True


_KINDS = {
    "curvature": _Kind("Curvature", Axis("κ_k"), _curvature, "k"),
    "distance": _Kind("Distance from π", Axis("d(t)", limits=(0, 1.03)), _distance, "t"),
    "tail": _Kind("Tail of f", Axis("P(|f − E f| ≥ t)", log=True), _tail, "t", is_over_time=False),
}


def is_chosen(subject: Subject) -> bool:
    return subject.value(VIEW) in _KINDS


def _axis_label(kind: _Kind, a: Analysis) -> str:
    if not kind.is_over_time:
        return "deviation t"
    return "time t" if a.chain.time is Time.CONTINUOUS else f"{a.chain.time.value}s {kind.symbol}"


def _rescaled(line: Line, formula: str, parameters: Values) -> Line:
    """k and t both stand for the old axis, unless the model has a parameter of that name."""
    numbers = {name: value for name, value in parameters.items() if isinstance(value, int | float)}
    arithmetic = Arithmetic(formula, [*_OLD_AXIS, *numbers], "k, t, a parameter")
    if arithmetic.variables <= numbers.keys():
        free = next((name for name in _OLD_AXIS if name not in numbers), "x")
        raise InputError(f"The axis must depend on {free}, as in {free}/N")
    x = arithmetic.values(dict.fromkeys(_OLD_AXIS, line.x) | numbers, line.x.shape)
    is_usable = np.abs(x) < _LARGEST_PLACE
    if not is_usable.any():
        raise InputError(f"The axis {quoted(formula)} is undefined or too large")
    return replace(line, x=x[is_usable], y=line.y[is_usable])


def _member(subject: Subject, kind: _Kind, axis: Varied, value: Any) -> tuple[Line, str]:
    """One curve, and the label of its horizontal axis."""
    jobs.afford(jobs.USUAL, "the family of curves")
    parameters, settings = at_point(subject.parameters, subject.settings, [axis], [value])
    try:
        a = Analysis(subject.model.chain(parameters), settings)
        line = kind.line(a)
    except InputError as error:
        raise Unavailable(error.cause) from None
    if formula := SweepOptions.within(subject.options).rescale:
        return _rescaled(line, formula, parameters), literal(formula)
    return line, _axis_label(kind, a)


def panel(subject: Subject) -> Panel:
    name = subject.value(VIEW)
    kind = _KINDS[name]
    options = SweepOptions.within(subject.options)
    vary = options.vary or first_number(subject.model)
    axis = varied(subject.model, subject.parameters, vary, options.values, _USUAL_CURVES)
    places = np.unique(np.linspace(0, len(axis.values) - 1, len(SERIES)).round().astype(int))
    reasons = Reasons()
    items: list[Item] = [ZERO] if name == "curvature" else []
    label = ""
    for place, colour in zip(places if axis.values else (), SERIES, strict=False):
        value = axis.values[place]
        what = f"{axis.parameter.symbol} = {literal(value)}"
        if found := reasons.attempt(what, _member, subject, kind, axis, value):
            line, label = found
            told = replace(line, key=f"curve {value}", label=f"{what} ({line.label})", is_plain_truth=False)
            items.append(replace(told, colour=colour, dash="solid" if line.is_plain_truth else "dashed"))
    notes = reasons.notes()
    if len(places) < len(axis.values):
        notes += (Note(f"{len(places)} of the {len(axis.values):,} values are drawn."),)
    title = f"{kind.title}, for each {axis.parameter.symbol}"
    message = "" if label else "No curve is known."
    return Panel(
        f"family {name}", title, Axis(label, meaning=label), kind.y, tuple(items), message, notes=notes
    )
