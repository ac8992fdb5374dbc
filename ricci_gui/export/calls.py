"""A figure as calls to matplotlib. The picture writer carries them out, and the script prints them."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.export.legends import legend_width
from ricci_gui.export.program import Call, Name, call
from ricci_gui.export.style import AXIS_WIDTH, Style
from ricci_gui.plots import palette
from ricci_gui.plots.description import (
    Axis,
    Band,
    Dots,
    Figure,
    HeatMap,
    Item,
    Labels,
    Line,
    Panel,
    Rule,
    Scale,
    Segments,
    Side,
)
from ricci_gui.plots.layout import Cell, Layout
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.plots.strokes import binned, broken_line, scale_colour
from ricci_gui.plots.ticks import fitting_ticks
from ricci_gui.plots.typeset import caption_mathtext, set_label

_DASHES = {
    "solid": "-",
    "dashed": (0, (4, 1.8)),
    "dotted": (0, (1, 1.5)),
    "dashdot": (0, (5, 1.5, 1, 1.5)),
    "none": "none",
}
_NEUTRAL = ("text", "muted", "faint", "grid")
_GREY_MARKERS = "osD^vPX*<>"


# Room, in units of the font size.
_AXIS_HEIGHT, _BAR_WIDTH = 6, 5  # that labels and titles take from a panel
_LINE_HEIGHT = 1.35
_LETTER_WIDTH = 0.45
_TWO_LINE_MARGIN = 0.92
_SMALL_TYPE, _SMALLEST_TYPE = 0.9, 0.78
_PREFER_A_COMMA = 16  # letters by which the two lines of a title may then differ more
_BETWEEN_NUMBERS = " " * 6
_OUTSIDE = "below", "right"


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


def _label_calls(item: Labels, style: Style) -> list[Call]:
    look = {
        "ha": item.align,
        "va": "center",
        "color": ink(item, style),
        "fontsize": _SMALL_TYPE * style.font_size,
    }
    if item.is_backed:
        look["bbox"] = {"facecolor": "white", "edgecolor": "none", "pad": 0.6, "alpha": 0.85}
    places = zip(item.x.tolist(), item.y.tolist(), item.texts, strict=True)
    return [
        call("axes.text", x, y, set_label(text), zorder=4, in_layout=False, **look) for x, y, text in places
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
    if isinstance(item, Labels):
        return _label_calls(item, style)
    assert isinstance(item, HeatMap)
    place = {"extent": tuple(map(float, item.extent)), "origin": "lower", "aspect": "auto"}
    return [call("axes.imshow", item.values, **place, interpolation="none", **_colours(item.scale, style))]


def _axis_calls(side: Side, axis: Axis, length: float) -> list[Call]:
    marks = fitting_ticks(axis, max(length, 1.0), side == "y")
    return [
        call(f"axes.set_{side}scale", "log" if axis.log else "linear"),
        call(f"axes.set_{side}ticks", [at for at, _ in marks], [set_label(text) for _, text in marks]),
        call(f"axes.set_{side}lim", axis.limits),
        call(f"axes.set_{side}label", set_label(axis.label), labelpad=2),
    ]


def _in_two_lines(text: str) -> str:
    """Broken at the space that is nearest to the middle, outside any formula."""
    spaces = [found.start() for found in re.finditer(r"\\\$|\$.*?\$|( )", text) if found[1]]
    if not spaces:
        return text
    at = min(
        spaces, key=lambda space: abs(2 * space - len(text)) - _PREFER_A_COMMA * (text[space - 1] in ",:")
    )
    return f"{text[:at]}\n{text[at + 1 :]}"


def _frame_calls(panel: Panel, style: Style, width: float, height: float) -> Iterator[Call]:
    """All of a panel but its items. Its size is in units of the font size."""
    title = set_label(panel.title)
    fitting = 2.2 * (width - 3 - _BAR_WIDTH * bool(panel.scale())) / max(len(unicode_scripts(panel.title)), 1)
    if fitting < _SMALL_TYPE and (broken := _in_two_lines(title)) != title:
        fitting *= _TWO_LINE_MARGIN * len(title) / max(map(len, broken.splitlines()))
        title = broken
    title_size = style.font_size * float(np.clip(fitting, 0.6, 1.05))
    yield call("axes.set_title", title, fontsize=title_size, pad=style.font_size / 2)
    if panel.message:
        text = "\n".join(map(set_label, textwrap.wrap(panel.message, max(int(1.6 * width), 8))))
        yield call("axes.text", 0.5, 0.5, text, ha="center", va="center", color=palette.colour("muted"))
        yield call("axes.set_axis_off")
        return
    if not panel.has_axes:
        yield call("axes.set_xlim", panel.x.limits)
        yield call("axes.set_ylim", panel.y.limits)
        yield call("axes.set_aspect", "equal" if panel.is_picture else "auto")
        yield call("axes.set_axis_off")
        return
    yield from _axis_calls("x", panel.x, width - AXIS_WIDTH - _BAR_WIDTH * bool(panel.scale()))
    yield from _axis_calls("y", panel.y, height - _AXIS_HEIGHT)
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
        label=set_label(scale.label),
        shrink=0.85,
        panchor=False,
    )
    yield replace(bar, result="bar")
    yield call("bar.solids.set_rasterized", False)
    yield call("bar.solids.set_edgecolor", "face")
    yield call("bar.outline.set_linewidth", style.weight)


def _legend_columns(labels: Iterable[str], style: Style) -> int:
    return max(1, int(style.in_font_sizes(style.width) / legend_width(labels)))


def _legend_call(entries: dict[str, Name], style: Style, is_inside: bool = False) -> Call:
    """`entries` are by their labels."""
    look = {
        "fontsize": (_SMALLEST_TYPE if is_inside else _SMALL_TYPE) * style.font_size,
        "handlelength": 2.4,
        "markerscale": 0.65,
        "columnspacing": 1.2,
        "labelspacing": 0.3,
    }
    contents = list(entries.values()), [set_label(label) for label in entries]
    if is_inside or style.legend not in _OUTSIDE:
        place = "best" if style.legend in _OUTSIDE else style.legend
        return call("axes.legend", *contents, loc=place, frameon=True, edgecolor="none", **look)
    if style.legend == "right":
        return call("figure.legend", *contents, loc="outside right center", frameon=False, **look)
    columns = _legend_columns(entries, style)
    return call("figure.legend", *contents, loc="outside lower center", ncols=columns, frameon=False, **look)


def _room(figure: Figure, style: Style) -> tuple[float, float]:
    """The width and the height that the legend and the heading leave to the panels, in font sizes."""
    width, height = (style.in_font_sizes(inches) for inches in (style.width, style.height))
    labels = {
        item.label for panel in figure.panels if not panel.has_legend for item in panel.legend() if item.shown
    }
    lines = len(_heading_lines(figure, style))
    if style.legend == "below":
        lines += math.ceil(len(labels) / _legend_columns(labels, style))
    return width - legend_width(labels) * (style.legend == "right"), height - _LINE_HEIGHT * lines


def _subplot_call(layout: Layout, cell: Cell) -> Call:
    """matplotlib numbers the cells from 1, row by row, and takes the two corners."""
    first = cell.row * layout.columns + cell.column + 1
    last = first + (cell.rows - 1) * layout.columns + cell.columns - 1
    return Call("figure.add_subplot", (layout.rows, layout.columns, (first, last)), result="axes")


def figure_calls(figure: Figure, style: Style) -> Iterator[Call]:
    layout = figure.layout
    ranks = {item.key: rank for rank, item in enumerate(item for item in figure.legend() if item.shown)}
    width, height = _room(figure, style)
    shared: dict[str, Name] = {}
    names = (Name(f"entry_{number}") for number in count())
    for panel, cell in zip(figure.panels, layout.cells, strict=True):
        yield _subplot_call(layout, cell)
        entries = {} if panel.has_legend else shared
        for item in () if panel.message else panel.visible():
            calls = _item_calls(item, panel, style, ranks.get(item.key, 0))
            if calls and item.label and item.label not in entries:
                entries[item.label] = next(names)
                calls[0] = replace(calls[0], result=entries[item.label].name)
            yield from calls
        yield from _frame_calls(
            panel, style, width * cell.columns / layout.columns, height * cell.rows / layout.rows
        )
        if panel.has_legend and entries and style.legend != "none":
            yield _legend_call(entries, style, is_inside=True)
        if scale := panel.scale():
            yield from _colour_bar_calls(scale, style)
    if shared and style.legend != "none":
        yield _legend_call(shared, style)


def _filled(labels: Iterable[str], letters: float) -> list[str]:
    """As many to a line as fit."""
    lines: list[list[str]] = []
    for label in labels:
        if lines and len(unicode_scripts(_BETWEEN_NUMBERS.join([*lines[-1], label]))) <= letters:
            lines[-1].append(label)
        else:
            lines.append([label])
    return [_BETWEEN_NUMBERS.join(map(set_label, line)) for line in lines]


def _heading_lines(figure: Figure, style: Style) -> list[str]:
    width = style.in_font_sizes(style.width)
    lines = caption_mathtext(style.title, int(width / _LETTER_WIDTH)).splitlines()
    lines += _filled([f"{title}: {text}" for title, text in figure.headline], width / _LETTER_WIDTH)
    if (table := figure.comparison) and style.with_numbers:
        for line in table.lines:
            cells = (f"{name} {cell}" for name, cell in zip(table.header, line.cells, strict=True) if cell)
            lines.append(set_label(f"{line.title}: {';  '.join(cells)}"))
    return lines


def heading_calls(figure: Figure, style: Style) -> Iterator[Call]:
    """The title, and the headline numbers."""
    if lines := _heading_lines(figure, style):
        size = style.font_size * (1 if figure.headline else 1.15)
        yield call("figure.suptitle", "\n".join(lines), fontsize=size, y=1.02 if figure.rows else None)
