"""A quantity against one parameter, or a phase diagram over two."""

import contextlib
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.metrics.choices import OF_THE_METRIC
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.studies.fitting import Fit, Growth, fits
from ricci_gui.engine.studies.sweep import SWEPT, Sweep, Varied, find_sweep, variables, varied
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Deferred, InputError, Refusal, counted
from ricci_gui.engine.support.parameters import Number, Values
from ricci_gui.engine.support.values import Value, number_text
from ricci_gui.plots.description import (
    Axis,
    Changes,
    Dots,
    Figure,
    HeatMap,
    Item,
    Line,
    Note,
    Panel,
    Rule,
    Scale,
)
from ricci_gui.plots.markup import plain, unicode_scripts
from ricci_gui.plots.series import ZERO, sentence, truth
from ricci_gui.plots.tabs import families
from ricci_gui.plots.tabs.declaration import TAB_KEY, Hint, Hints, Preset, Subject, Tab
from ricci_gui.plots.tabs.sweep_options import (
    ALSO,
    RESCALE,
    SHOW,
    VALUES_TOO,
    VARY,
    VARY_TOO,
    VIEW,
    SweepOptions,
    first_number,
)

_COLOURS = (("text", "blue"), ("red", "amber"))  # of each quantity, and of its fit
_MOST_MARKED = 40  # points
_FIT_POINTS = 50
_NO_RESIDUAL = 1e-9
_CLOSE_SECOND = 10  # a law whose residual is within this factor of the best's is named too
_QUANTITY_TITLES = {name: unicode_scripts(quantity.title) for name, quantity in SWEPT.items()}
_TOPICS = {name: str(quantity.topic) for name, quantity in SWEPT.items()}


def _preset(title: str, model: str, options: SweepOptions, **parameters: Any) -> Preset:
    changes = {parameter.full_name: getattr(options, parameter.name) for parameter in options.parameters()}
    return Preset(title, model, parameters | changes | {TAB_KEY: "sweep"})


_GAP_BOUND = "absolute_spectral_gap_bound"
_PRESETS = (
    _preset(
        "Critical Curie-Weiss: the sum grows as N to the 1.5",
        "curie_weiss",
        SweepOptions("kappa_sum", vary="N", values="10:10000:13"),
        beta=1,
    ),
    _preset(
        "Split-merge: one step against many",
        "split_merge",
        SweepOptions("kappa_1", _GAP_BOUND, vary="N", values="4:20:9"),
    ),
    _preset(
        "The cube: when curvature turns positive",
        "forbidden_cube",
        SweepOptions("first_positive", vary="R", values="10:240:24"),
    ),
    _preset(
        "Curie-Weiss over (β, h)",
        "curie_weiss",
        SweepOptions("kappa_sum", vary="beta", values="0:2:21", vary_too="h", values_too="-0.5:0.5:21"),
        N=40,
    ),
    _preset(
        "Curie-Weiss sweeps: where one step fails",
        "curie_weiss",
        SweepOptions("kappa_1", _GAP_BOUND, vary="beta", values="0.4:1.2:33"),
        N=14,
        scan="systematic",
    ),
)


def sweep_of(subject: Subject) -> Sweep:
    model = subject.model
    options = SweepOptions.within(subject.options)
    axes = [varied(model, subject.parameters, options.vary or first_number(model), options.values)]
    shown = options.show
    if options.vary_too:
        axes.append(varied(model, subject.parameters, options.vary_too, options.values_too))
    elif options.also:
        shown += f",{options.also}"
    return find_sweep(model, subject.parameters, subject.settings, axes, shown)


def _numbers(column: list[Value | Refusal | None]) -> Array:
    numbers = np.array([value.plotted if isinstance(value, Value) else np.nan for value in column])
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _spans_decades(values: Array) -> bool:
    return len(values) > 0 and 0 < 100 * values.min() < values.max()


def _kind(column: list[Value | Refusal | None]) -> str:
    """What the plotted numbers are; a bracket is plotted by its upper end."""
    kinds = {value.kind for value in column if isinstance(value, Value)} - {"exact", "below", "beyond"}
    return " or ".join(sorted({"upper bound" if kind == "bracket" else kind for kind in kinds})) or "exact"


def _gaps(sweep: Sweep) -> tuple[Note, ...]:
    causes = [
        value.cause if isinstance(value, Refusal) else str(value)
        for index in range(len(sweep.shown))
        for value in sweep.column(index)
        if isinstance(value, Refusal) or (value and value.kind in ("below", "beyond"))
    ]
    return (
        (Note(f"No value at {counted(len(causes), 'point')}. At the first: {causes[0]}."),) if causes else ()
    )


def _crossings(x: Array, y: Array, title: str, label: str) -> list[Item]:
    """Where the quantity first changes sign, by interpolation."""
    return [
        Rule(
            key=f"zero of {title}",
            label=f"{title} = 0 near {label} = {number_text(at, 3)}",
            axis="x",
            at=at,
            colour="blue",
            dash="dotted",
        )
        for i in np.flatnonzero(np.sign(y[:-1]) * np.sign(y[1:]) < 0)[:1]
        for at in [x[i] + (x[i + 1] - x[i]) * y[i] / (y[i] - y[i + 1])]
    ]


def _law(fit: Fit, label: str) -> str:
    digits = number_text(fit.exponent, 3) if fit.growth is Growth.EXPONENTIAL else f"{fit.exponent:.3f}"
    law = fit.growth.value.format(N=label, a=digits.replace("-", "−"))
    residual = number_text(float(f"{100 * fit.residual:.2g}"), 2) if fit.residual > _NO_RESIDUAL else "0"
    return f"{number_text(fit.factor, 3)} {law} (residual {residual}%)"


def _fit_line(fit: Fit, x: Array, name: str, label: str, colour: str) -> Line:
    """Drawn only over the points that follow it."""
    x = np.geomspace(fit.start, x.max(), _FIT_POINTS)
    return Line(
        key=f"fit {name}",
        label=f"fit: {_law(fit, label)}",
        x=x,
        y=fit.at(x),
        colour=colour,
        dash="dotted",
        sets_range=False,
    )


def _fit_notes(found: list[Fit], title: str, label: str) -> list[Note]:
    if not found:
        laws = ", ".join(growth.value.format(N=label, a="a") for growth in Growth)
        return [Note(f"None of {laws} fits the {title}.")]
    others = [fit for fit in found[1:] if fit.residual <= _CLOSE_SECOND * found[0].residual]
    return [Note(f"The {title} also fits {_law(fit, label)}.") for fit in others]


def _x_axis(sweep: Sweep) -> tuple[Axis, Array]:
    """The axis, and each point's place on it. Choices are placed by rank and named."""
    (axis,) = sweep.axes
    parameter = axis.parameter
    label = parameter.symbol
    if not isinstance(parameter, Number) or None in axis.values:
        names = tuple(map(str, axis.values))
        return Axis(label, whole=True, names=names, meaning=(parameter.full_name, label)), np.arange(
            len(names), dtype=float
        )
    x = np.array(axis.values, float)
    if parameter.per:
        x /= sweep.parameters[parameter.per]
        label = f"{label} / {parameter.per}"
    is_size = parameter.whole and not parameter.per and bool(x.min() > 0)
    return Axis(label, log=is_size, meaning=(parameter.full_name, label)), x


def _curves(sweep: Sweep, chain: Chain) -> Panel:
    (axis,) = sweep.axes
    x_axis, x = _x_axis(sweep)
    order = np.argsort(x)
    columns = [sweep.column(index) for index in range(len(sweep.shown))]
    values = np.array([_numbers(column)[order] for column in columns])
    x = x[order]
    is_positive = not (values <= 0).any()
    items: list[Item] = [] if is_positive else [ZERO]
    notes = list(_gaps(sweep))

    def load(point: int) -> Changes:
        return axis.parameter.set_to(axis.values[order[point]]) | {TAB_KEY: "overview"}

    for name, column, y, (colour, fit_colour) in zip(sweep.shown, columns, values, _COLOURS, strict=False):
        title = SWEPT[name].title_in(chain.time)
        kind = _kind(column)
        dash = "solid" if kind == "exact" else "dashed"
        items.append(
            truth(
                x,
                y,
                f"{title} ({kind})",
                key=name,
                colour=colour,
                marked=len(x) < _MOST_MARKED,
                dash=dash,
                choose=load,
            )
        )
        if not x_axis.names:
            items += _crossings(x, y, title, x_axis.label)
        if x_axis.log and is_positive and None not in column:
            found = fits(x, y)
            items += [_fit_line(best, x, name, x_axis.label, fit_colour) for best in found[:1]]
            notes += _fit_notes(found, title, x_axis.label)
    titles = [SWEPT[name].title_in(chain.time) for name in sweep.shown]
    is_log = is_positive and (x_axis.log or _spans_decades(values[np.isfinite(values)]))
    y_axis = Axis(titles[0] if len(titles) == 1 else "", is_log)
    title = sentence(f"{' and '.join(titles)}, against {x_axis.label}")
    return Panel("sweep", title, x_axis, y_axis, tuple(items), notes=tuple(notes))


def _cell_axis(axis: Varied) -> tuple[Axis, Array]:
    """The axis, and the centres of its cells. Uneven values are placed by rank and named."""
    values = axis.values
    if all(isinstance(value, int | float) for value in values) and len(values) > 2:
        gaps = np.diff(np.array(values, float))
        if gaps.min() > 0 and np.ptp(gaps) < 1e-3 * gaps.min():
            return Axis(axis.parameter.symbol), np.array(values, float)
    return Axis(axis.parameter.symbol, whole=True, names=tuple(map(str, values))), np.arange(
        len(values), dtype=float
    )


def _phase_diagram(sweep: Sweep, subject: Subject, chain: Chain) -> Panel:
    (x_axis, x), (y_axis, y) = map(_cell_axis, sweep.axes)
    column = sweep.column(0)
    label = title_of_cell = SWEPT[sweep.shown[0]].title_in(chain.time)
    values = _numbers(column).reshape(len(x), len(y)).T
    title = sentence(f"{label} ({_kind(column)})")
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.ones(1)
    if _spans_decades(known):
        values = np.log10(values)
        known = np.log10(known)
        label = f"{label}, as a power of 10"
    reach = np.abs(known).max()
    scale = (
        Scale(label, -reach, reach, True)
        if known.min() < 0 < known.max()
        else Scale(label, known.min(), max(known.max(), known.min() + 1e-9 * (reach or 1)))
    )

    def point(cell: int) -> dict[str, Any]:
        return {
            axis.parameter.full_name: axis.values[at]
            for axis, at in zip(sweep.axes, (cell % len(x), cell // len(x)), strict=True)
        }

    def describe(cell: int) -> str:
        value = column[cell % len(x) * len(y) + cell // len(x)]
        place = ", ".join(
            f"{axis.parameter.symbol} = {at}"
            for axis, at in zip(sweep.axes, point(cell).values(), strict=True)
        )
        return f"{place}\n{unicode_scripts(title_of_cell)}: {value or '…'}\nClick to load this point"

    half_x, half_y = (np.diff(centres).mean() / 2 if len(centres) > 1 else 0.5 for centres in (x, y))
    extent = x[0] - half_x, x[-1] + half_x, y[0] - half_y, y[-1] + half_y
    items: list[Item] = [
        HeatMap(key="phase", values=values, extent=extent, scale=scale, describe=describe, choose=point)
    ]
    present = [subject.value(axis.parameter) for axis in sweep.axes]
    if all(value in axis.values for value, axis in zip(present, sweep.axes, strict=True)):
        i, j = (axis.values.index(value) for value, axis in zip(present, sweep.axes, strict=True))
        items.append(
            Dots(
                key="present",
                label="present setting",
                x=x[[i]],
                y=y[[j]],
                sizes=np.array([11.0]),
                hollow=True,
                colour="red",
                sets_range=False,
            )
        )
    return Panel("phase", title, x_axis, y_axis, tuple(items), notes=_gaps(sweep))


def figure(subject: Subject, a: Analysis) -> Figure:
    if families.is_chosen(subject):
        return Figure((families.panel(subject),))
    sweep = sweep_of(subject)
    with contextlib.suppress(Deferred):
        sweep.run()
    return Figure(
        (_curves(sweep, a.chain) if len(sweep.axes) == 1 else _phase_diagram(sweep, subject, a.chain),)
    )


def _early_hints(subject: Subject) -> Hints:
    names = {
        name: plain(parameter.symbol) + ("" if name == parameter.name else " (setting)")
        for name, parameter in variables(subject.model).items()
        if parameter not in OF_THE_METRIC or parameter.relevant(subject.parameters)
    }
    is_family = families.is_chosen(subject)
    is_diagram = bool(SweepOptions.within(subject.options).vary_too)
    return {
        SHOW: Hint(names=_QUANTITY_TITLES, headings=_TOPICS, is_used=not is_family),
        ALSO: Hint(names=_QUANTITY_TITLES, headings=_TOPICS, is_used=not is_diagram and not is_family),
        VARY: Hint(first_number(subject.model), names=names),
        VARY_TOO: Hint(names=names, is_used=not is_family),
        VALUES_TOO: Hint(is_used=is_diagram and not is_family),
        RESCALE: Hint(is_used=is_family),
    }


def _options_for_pin(subject: Subject, model: Model) -> Values:
    """Left automatic, each model would be swept over its own first parameter."""
    parameter = sweep_of(subject).axes[0].parameter
    if all(other.full_name != parameter.full_name for other in variables(model).values()):
        raise InputError(f"its model has no {parameter.name}.")
    return {VARY.name: parameter.full_name}


TAB = Tab(
    "sweep",
    "Sweep",
    figure,
    controls=SweepOptions.parameters(),
    occasional=(SHOW, ALSO, VARY_TOO, VALUES_TOO, RESCALE),
    view=VIEW,
    early_hints=_early_hints,
    needs_curve=False,
    presets=_PRESETS,
    options_for_pin=_options_for_pin,
)
