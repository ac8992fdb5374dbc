"""From a document to its finished figure: the tab, the pins' ghosts, and the user's view of it."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ricci_gui.document import Document, Pin
from ricci_gui.engine.analysis.analysis import Analysis, attempt
from ricci_gui.engine.studies.sweep import variables
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import pick
from ricci_gui.plots.description import (
    Axis,
    Band,
    Dots,
    Figure,
    HeatMap,
    Item,
    Line,
    Note,
    Panel,
    Rule,
    Segments,
)
from ricci_gui.plots.markup import literal
from ricci_gui.plots.palette import GHOSTS
from ricci_gui.plots.tabs import BUILDERS
from ricci_gui.plots.tabs.sweep import sweep_of

_NAMES: dict[str, tuple[str, Callable[[Analysis], object]]] = {
    "state": ("state", lambda a: a.chain.listing().index(a.settings["state"])),
    "f": ("observable", lambda a: pick(a.settings["f"], a.chain.observable_names(), "observable")),
    "start": ("start", lambda a: a.start),
}


def job_for(document: Document) -> jobs.Job:
    """The effort that the document asks for, within the present job."""
    return jobs.Job(
        jobs.PATIENT if document.settings["patient"] else jobs.USUAL,
        jobs.current().cancelled,
        jobs.current().on_progress,
    )


def forgiving_analysis(document: Document) -> tuple[Analysis, tuple[Note, ...]]:
    """A slider may change the states under a chosen name; the default then stands in, with a note."""
    a, notes = document.analysis(), []
    for setting, (what, look_up) in _NAMES.items():
        try:
            if a.settings[setting] is not None:
                attempt(look_up, a)
        except InputError:
            notes.append(
                Note(f"This chain has no {what} {literal(a.settings[setting])}, so the default is shown.")
            )
            a = a.with_settings({setting: None})
    return a, tuple(notes)


def _ghost(line: Line, pin: Pin, index: int, rank: int) -> Line:
    """Exact ghosts of one pin share a legend entry; any other says what it is."""
    what = "" if line.label == "exact" else f": {line.label}"
    return replace(
        line,
        key=f"pin {index}{what}",
        label=f"{literal(pin.name)} (pinned{what})",
        colour=GHOSTS[index % len(GHOSTS)],
        dash="dashdot" if rank else line.dash,
        width=1.8,
        is_truth=False,
        choose=None,
    )


def _with_room(y: Axis, ghosts: list[Line], window: tuple[float, float] | None) -> Axis:
    """A linear axis that was fitted to the present chain alone would hide the ghosts."""
    values = np.concatenate([[], *(_extent(ghost, "y", window) for ghost in ghosts)])
    if y.log or y.limits is None or not ((values < y.limits[0]) | (values > y.limits[1])).any():
        return y
    return replace(y, limits=_limits(np.r_[y.limits, values], False, 0.05))


def _ghosts(document: Document, figure: Figure) -> Figure:
    panels, notes = {panel.name: panel for panel in figure.panels}, []
    for index, pin in enumerate(document.pins):
        past = replace(pin.state, options=document.options, tab=document.tab)
        if document.tab == "sweep":  # left automatic, each model would take its own first parameter
            name = sweep_of(document).axes[0].parameter.name
            if name not in variables(past.model):
                notes.append(
                    Note(f"The pin {literal(pin.name)} is not drawn: its model has no {literal(name)}.")
                )
                continue
            past = past.with_options({"vary": name})
        past = past.with_settings({name: document.settings[name] for name in ("k", "epsilon")})
        try:
            drawn = BUILDERS[document.tab](past, forgiving_analysis(past)[0])
        except InputError as error:
            notes.append(Note(f"The pin {literal(pin.name)} is not drawn: {literal(error.cause)}"))
            continue
        for panel in drawn.panels:
            # Figure 1's last panel is the curve itself.
            twin = {"curvature": "profile d", "profile d": "curvature"}.get(panel.name, "")
            target = panels.get(panel.name) or panels.get(twin)
            if target is None or target.message:
                continue
            truths = [line for line in panel.items if isinstance(line, Line) and line.is_truth]
            if truths and not (panel.x.means_the_same_as(target.x) and panel.y.means_the_same_as(target.y)):
                notes.append(
                    Note(f"The pin {literal(pin.name)} is left out where its axes mean something else.")
                )
                continue
            ghosts = [_ghost(line, pin, index, rank) for rank, line in enumerate(truths)]
            y = _with_room(target.y, ghosts, target.x.limits)
            panels[target.name] = replace(target, y=y, items=(*ghosts, *target.items))
    return replace(figure, panels=tuple(panels.values()), remarks=(*figure.remarks, *notes))


def _extent(item: Item, axis: str, window: tuple[float, float] | None) -> Array:
    """The coordinates that an item covers; for y, only within the window of x."""
    index = "xy".index(axis)
    if isinstance(item, Line | Dots | Band):
        inside = (item.x >= window[0]) & (item.x <= window[1]) if window else slice(None)
        return (
            item.x
            if axis == "x"
            else np.r_[item.low[inside], item.high[inside]]
            if isinstance(item, Band)
            else item.y[inside]
        )
    if isinstance(item, Segments):
        return np.r_[item.starts[:, index], item.ends[:, index]]
    if isinstance(item, HeatMap):
        return np.array(item.extent[2 * index : 2 * index + 2])
    return np.array([item.at] if isinstance(item, Rule) and item.axis == axis else [])


def _limits(values: Array, log: bool, margin: float) -> tuple[float, float]:
    values = values[(np.abs(values) < 1e280) & ((values > 1e-280) | (not log))].astype(float)
    if not len(values):
        return (0.1, 1.0) if log else (0.0, 1.0)
    low, high = (math.log10(end) if log else float(end) for end in (values.min(), values.max()))
    pad = margin * (high - low) if high - low > 1e-9 * max(abs(low), abs(high)) else 0.1 * abs(high) or 0.5
    return (10 ** max(low - pad, -300), 10 ** min(high + pad, 300)) if log else (low - pad, high + pad)


def _settled(document: Document, panel: Panel) -> Panel:
    """With the user's choices applied, and every limit a number, so that all outputs agree."""
    panel = replace(
        panel,
        items=tuple(
            replace(item, shown=document.shown[item.key]) if item.key in document.shown else item
            for item in panel.items
        ),
    )
    is_map, axes = panel.is_map, dict[str, Axis]()
    for name, axis in (("x", panel.x), ("y", panel.y)):
        key = f"{panel.name}:{name}"
        log = document.logs.get(key, axis.log) and not (is_map or panel.is_picture)
        limits = document.ranges.get(key, axis.limits)
        if limits is None or (log and limits[0] <= 0):
            window = axes["x"].limits if axes and not panel.is_picture else None
            values = np.concatenate(
                [[], *(_extent(item, name, window) for item in panel.visible() if item.sets_range or limits)]
            )
            found = _limits(
                values, log, 0.0 if is_map else 0.12 if panel.is_picture else 0.05 if axes else 0.025
            )
            limits = (found[0], limits[1]) if limits and found[0] < limits[1] else found
        elif axis.log and not log and key not in document.ranges:
            limits = (0.0, min(limits[1], 1.05) if limits[1] <= 2 else limits[1])
        axes[name] = replace(axis, log=log, limits=(float(limits[0]), float(limits[1])))
    return replace(panel, x=axes["x"], y=axes["y"])


def compose(document: Document, a: Analysis | None = None, remarks: tuple[Note, ...] = ()) -> Figure:
    if a is None:
        a, remarks = forgiving_analysis(document)
    figure = BUILDERS[document.tab](document, a)
    if document.pins and any(
        isinstance(item, Line) and item.is_truth for panel in figure.panels for item in panel.items
    ):
        figure = _ghosts(document, figure)
    wanted = (document.options["plots"] or "").replace(" ", "").split(",")
    panels = [panel for number, panel in enumerate(figure.panels, 1) if str(number) in wanted]
    return replace(
        figure,
        titles=tuple(panel.title for panel in figure.panels),
        panels=tuple(_settled(document, panel) for panel in panels or figure.panels),
        remarks=(*remarks, *figure.remarks),
    )
