"""A figure as calls to matplotlib. The picture writer carries them out, and the script prints them."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.export.program import Call, Name, call
from ricci_gui.export.style import Style
from ricci_gui.plots import palette
from ricci_gui.plots.description import (
    Axis,
    Band,
    Dots,
    Figure,
    HeatMap,
    Item,
    Line,
    Panel,
    Rule,
    Scale,
    Segments,
    Side,
)
from ricci_gui.plots.layout import Cell, Layout
from ricci_gui.plots.markup import to_mathtext
from ricci_gui.plots.strokes import binned, broken_line, scale_colour
from ricci_gui.plots.ticks import ticks
from ricci_gui.plots.typeset import caption_mathtext

_DASHES = {
    "solid": "-",
    "dashed": (0, (4, 1.8)),
    "dotted": (0, (1, 1.5)),
    "dashdot": (0, (5, 1.5, 1, 1.5)),
    "none": "none",
}
_NEUTRAL = ("text", "muted", "faint", "grid")
_GREY_MARKERS = "osD^vPX*<>"


_POINTS_AN_INCH = 72
# Room, in units of the font size.
_AXIS_WIDTH, _AXIS_HEIGHT = 5, 7  # that labels and titles take from a panel
_TICK_WIDTH, _TICK_HEIGHT = 3.6, 2.4
_LETTER_WIDTH = 0.45
_NUMBER_WIDTH = 11  # of one headline number with its title
_LEGEND_LETTER, _LEGEND_HANDLE = 0.39, 4
_SMALL_TYPE = 0.9


def ink(item: Item, style: Style) -> str:
    return "#555555" if style.grey and item.colour not in _NEUTRAL else palette.colour(item.colour)


def _line_call(item: Line, panel: Panel, style: Style, rank: int) -> Call:
    weight = style.weight
    look = {"color": ink(item, style), "linewidth": item.width * weight, "linestyle": _DASHES[item.dash]}
    if item.marked:
        look |= {"marker": "o", "markersize": 5 * weight}
    # Without colour, a marker tells the bounds apart.
    if style.grey and item.label and item.colour not in _NEUTRAL and item.width > 1:
        look |= {
            "marker": _GREY_MARKERS[rank % len(_GREY_MARKERS)],
            "markersize": 6.5 * weight,
            "markerfacecolor": "white",
            "markeredgewidth": weight,
            "markevery": 1 if item.marked else (0.04 * (rank % 5), 0.2),
        }
    return _plot(panel.x.drawn(item.x), panel.y.drawn(item.y), **look)


def _plot(x: Array, y: Array, **look: Any) -> Call:
    return Call("axes.plot", (x, y), look, gives_list=True)


def _dots_call(item: Dots, style: Style) -> Call:
    colours: str | list[str] = ink(item, style)
    if item.values is not None and item.scale:
        colours = [
            scale_colour(item.scale, share, style.grey) for share in palette.shares(item.values, item.scale)
        ]
    look: dict[str, Any] = {"facecolors": colours, "linewidths": 0}
    if item.hollow:
        look = {"facecolors": "none", "edgecolors": colours, "linewidths": 1.6 * style.weight}
    return call("axes.scatter", item.x, item.y, (item.sizes * style.weight) ** 2, zorder=3, **look)


def _segment_calls(item: Segments, style: Style) -> list[Call]:
    width = item.width * style.weight
    if item.values is None or not item.scale:
        return [_plot(*broken_line(item, slice(None)), color=ink(item, style), linewidth=width)]
    return [
        _plot(*broken_line(item, chosen), color=scale_colour(item.scale, share, style.grey), linewidth=width)
        for share, chosen in binned(item)
        if chosen.any()
    ]


def _colours(scale: Scale, style: Style) -> dict[str, Call]:
    return {
        "norm": call("Normalize", float(scale.low), float(scale.high)),
        "cmap": call("LinearSegmentedColormap.from_list", "", palette.stops(scale, style.grey)),
    }


def _item_calls(item: Item, panel: Panel, style: Style, rank: int) -> list[Call]:
    """`rank` is its place in the legend."""
    if isinstance(item, Line):
        return [_line_call(item, panel, style, rank)]
    if isinstance(item, Dots):
        return [_dots_call(item, style)]
    if isinstance(item, Segments):
        return _segment_calls(item, style)
    if isinstance(item, Band):
        ends = panel.y.drawn(item.low), panel.y.drawn(item.high)
        return [
            call(
                "axes.fill_between",
                panel.x.drawn(item.x),
                *ends,
                alpha=0.2,
                linewidth=0,
                color=ink(item, style),
            )
        ]
    if isinstance(item, Rule):
        look = {"color": ink(item, style), "linewidth": 1.2 * style.weight, "linestyle": _DASHES[item.dash]}
        return [call("axes.axhline" if item.axis == "y" else "axes.axvline", float(item.at), **look)]
    assert isinstance(item, HeatMap)
    place = {"extent": tuple(map(float, item.extent)), "origin": "lower", "aspect": "auto"}
    return [call("axes.imshow", item.values, **place, interpolation="none", **_colours(item.scale, style))]


def _axis_calls(side: Side, axis: Axis, most_ticks: float) -> list[Call]:
    marks = ticks(axis, most_ticks)
    return [
        call(f"axes.set_{side}scale", "log" if axis.log else "linear"),
        call(f"axes.set_{side}ticks", [at for at, _ in marks], [to_mathtext(text) for _, text in marks]),
        call(f"axes.set_{side}lim", axis.limits),
        call(f"axes.set_{side}label", to_mathtext(axis.label), labelpad=2),
    ]


def _frame_calls(panel: Panel, style: Style, width: float, height: float) -> Iterator[Call]:
    """All of a panel but its items. Its size is in units of the font size."""
    fitting = 2.0 * (width - 3) / max(len(panel.title), 1)  # a long title is set smaller
    title_size = style.font_size * float(np.clip(fitting, 0.6, 1.05))
    yield call("axes.set_title", to_mathtext(panel.title), fontsize=title_size, pad=style.font_size / 2)
    if panel.message:
        text = "\n".join(map(to_mathtext, textwrap.wrap(panel.message, max(int(1.6 * width), 8))))
        yield call("axes.text", 0.5, 0.5, text, ha="center", va="center", color=palette.colour("muted"))
        yield call("axes.set_axis_off")
        return
    if panel.is_picture:
        yield call("axes.set_xlim", panel.x.limits)
        yield call("axes.set_ylim", panel.y.limits)
        yield call("axes.set_aspect", "equal")
        yield call("axes.set_axis_off")
        return
    yield from _axis_calls("x", panel.x, (width - _AXIS_WIDTH) / _TICK_WIDTH)
    yield from _axis_calls("y", panel.y, (height - _AXIS_HEIGHT) / _TICK_HEIGHT)
    yield call("axes.minorticks_off")
    yield call(
        "axes.tick_params",
        labelsize=_SMALL_TYPE * style.font_size,
        length=4 * style.weight,
        width=style.weight,
        pad=2,
    )
    yield call("axes.set_axisbelow", True)
    if not panel.is_map:
        yield call("axes.grid", color=palette.colour("grid"), linewidth=style.weight)
    for hidden, drawn in (("top", "bottom"), ("right", "left")):
        yield call(f"axes.spines.{hidden}.set_visible", False)
        yield call(f"axes.spines.{drawn}.set_linewidth", style.weight)


def _colour_bar_calls(scale: Scale, style: Style) -> Iterator[Call]:
    colours = call("ScalarMappable", **_colours(scale, style))
    bar = call(
        "figure.colorbar",
        colours,
        ax=Name("axes"),
        label=to_mathtext(scale.label),
        shrink=0.85,
        panchor=False,
    )
    yield replace(bar, result="bar")
    yield call("bar.solids.set_rasterized", False)
    yield call("bar.solids.set_edgecolor", "face")
    yield call("bar.outline.set_linewidth", style.weight)


def _legend_call(entries: dict[str, Name], style: Style) -> Call:
    """`entries` are by their labels."""
    look = {
        "fontsize": _SMALL_TYPE * style.font_size,
        "handlelength": 2.4,
        "columnspacing": 1.2,
        "labelspacing": 0.3,
    }
    contents = list(entries.values()), [to_mathtext(label) for label in entries]
    if style.legend == "right":
        return call("figure.legend", *contents, loc="outside right center", frameon=False, **look)
    if style.legend != "below":
        return call("axes.legend", *contents, loc=style.legend, frameon=True, **look)
    widest = _LEGEND_LETTER * max(map(len, entries)) + _LEGEND_HANDLE
    columns = max(1, int(_in_font_sizes(style.width, style) / widest))
    return call("figure.legend", *contents, loc="outside lower center", ncols=columns, frameon=False, **look)


def _in_font_sizes(inches: float, style: Style) -> float:
    return _POINTS_AN_INCH * inches / style.font_size


def _subplot_call(layout: Layout, cell: Cell) -> Call:
    """matplotlib numbers the cells from 1, row by row, and takes the two corners."""
    first = cell.row * layout.columns + cell.column + 1
    last = first + (cell.rows - 1) * layout.columns + cell.columns - 1
    return Call("figure.add_subplot", (layout.rows, layout.columns, (first, last)), result="axes")


def figure_calls(figure: Figure, style: Style) -> Iterator[Call]:
    layout = figure.layout
    ranks = {item.key: rank for rank, item in enumerate(item for item in figure.legend() if item.shown)}
    entries: dict[str, Name] = {}
    for panel, cell in zip(figure.panels, layout.cells, strict=True):
        yield _subplot_call(layout, cell)
        for item in () if panel.message else panel.visible():
            calls = _item_calls(item, panel, style, ranks.get(item.key, 0))
            if calls and item.label and item.label not in entries:
                entries[item.label] = Name(f"entry_{len(entries)}")
                calls[0] = replace(calls[0], result=entries[item.label].name)
            yield from calls
        width = _in_font_sizes(style.width * cell.columns / layout.columns, style)
        height = _in_font_sizes(style.height * cell.rows / layout.rows, style)
        yield from _frame_calls(panel, style, width, height)
        if scale := panel.scale():
            yield from _colour_bar_calls(scale, style)
    if entries and style.legend != "none":
        yield _legend_call(entries, style)


def heading_calls(figure: Figure, style: Style) -> Iterator[Call]:
    """The title, and the headline numbers."""
    width = _in_font_sizes(style.width, style)
    lines = [caption_mathtext(style.title, int(width / _LETTER_WIDTH))] if style.title else []
    per_line = max(1, int(width / _NUMBER_WIDTH))
    numbers = [to_mathtext(f"{title}: {text}") for title, text in figure.headline]
    lines += ["      ".join(numbers[first : first + per_line]) for first in range(0, len(numbers), per_line)]
    if table := figure.comparison:
        for line in table.lines:
            cells = (f"{name} {cell}" for name, cell in zip(table.header, line.cells, strict=True) if cell)
            lines.append(to_mathtext(f"{line.title}: {';  '.join(cells)}"))
    if lines:
        size = style.font_size * (1 if numbers else 1.15)
        yield call("figure.suptitle", "\n".join(lines), fontsize=size, y=1.02 if figure.rows else None)
