"""A figure of a skeleton is built in steps. This turns its axes and its symbols into time."""

from dataclasses import replace

from ricci_gui.plots.description import Axis, Band, Dots, Figure, HeatMap, Item, Line, Panel, Rule, Segments
from ricci_gui.plots.markup import with_symbol


def _words(text: str) -> str:
    return with_symbol(text, "κ_k", "κ_t")


def _stretched(item: Item, step: float) -> Item:
    if isinstance(item, Line | Band | Dots):
        return replace(item, x=item.x * step)
    if isinstance(item, Segments):
        return replace(item, starts=item.starts * (step, 1), ends=item.ends * (step, 1))
    if isinstance(item, HeatMap):
        left, right, bottom, top = item.extent
        return replace(item, extent=(left * step, right * step, bottom, top))
    return replace(item, at=item.at * step) if isinstance(item, Rule) and item.axis == "x" else item


def _renamed(item: Item) -> Item:
    if isinstance(item, Dots | Segments | HeatMap) and item.scale:
        item = replace(item, scale=replace(item.scale, label=_words(item.scale.label)))
    return replace(item, label=_words(item.label))


def _panel(panel: Panel, step: float) -> Panel:
    x = panel.x
    items = tuple(map(_renamed, panel.items))
    if x.counts_steps:
        limits = x.limits and (x.limits[0] * step, x.limits[1] * step)
        x = Axis("time t", x.log, limits, meaning="time")
        items = tuple(_stretched(item, step) for item in items)
    y = replace(panel.y, label=_words(panel.y.label))
    return replace(panel, title=_words(panel.title), x=x, y=y, items=items)


def figure_in_time(figure: Figure, step: float) -> Figure:
    return replace(figure, panels=tuple(_panel(panel, step) for panel in figure.panels))
