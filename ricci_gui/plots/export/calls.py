"""A panel as a list of matplotlib calls. The figure writer makes them, and the script prints them."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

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
)
from ricci_gui.plots.export.style import Style
from ricci_gui.plots.markup import to_mathtext
from ricci_gui.plots.strokes import binned, broken_line, scale_colour
from ricci_gui.plots.ticks import ticks

_DASHES = {
    "solid": "-",
    "dashed": (0, (4, 1.8)),
    "dotted": (0, (1, 1.5)),
    "dashdot": (0, (5, 1.5, 1, 1.5)),
    "none": "none",
}
_NEUTRAL = ("text", "muted", "faint", "grid")
_GREY_MARKERS = "osD^vPX*<>"


@dataclass(frozen=True)
class Call:
    method: str
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)


def _call(method: str, *arguments: Any, **keywords: Any) -> Call:
    return Call(method, arguments, keywords)


def ink(item: Item, style: Style) -> str:
    return "#555555" if style.grey and item.colour not in _NEUTRAL else palette.colour(item.colour)


def _item_calls(item: Item, panel: Panel, style: Style, rank: int) -> list[Call]:
    weight, look = style.weight, dict[str, Any](color=ink(item, style))
    if item.label:
        look["label"] = to_mathtext(item.label).replace(
            "_", "\u200a_", item.label.lstrip("\u2068").startswith("_")
        )
    if isinstance(item, Line):
        look |= {"linewidth": item.width * weight, "linestyle": _DASHES[item.dash]}
        if item.marked:
            look |= {"marker": "o", "markersize": 5 * weight}
        # Without colour, a marker tells the bounds apart.
        if style.grey and item.label and item.colour not in _NEUTRAL and item.width > 1:
            look |= {
                "marker": _GREY_MARKERS[rank % 10],
                "markersize": 6.5 * weight,
                "markerfacecolor": "white",
                "markeredgewidth": weight,
            }
            look["markevery"] = 1 if item.marked else (0.04 * (rank % 5), 0.2)
        return [_call("plot", panel.x.drawn(item.x), panel.y.drawn(item.y), **look)]
    if isinstance(item, Band):
        return [
            _call(
                "fill_between",
                panel.x.drawn(item.x),
                panel.y.drawn(item.low),
                panel.y.drawn(item.high),
                alpha=0.2,
                linewidth=0,
                **look,
            )
        ]
    if isinstance(item, Rule):
        return [
            _call(
                "axhline" if item.axis == "y" else "axvline",
                float(item.at),
                linewidth=1.2 * weight,
                linestyle=_DASHES[item.dash],
                **look,
            )
        ]
    if isinstance(item, Dots):
        colour = look.pop("color")
        if item.values is not None and item.scale:
            colour = [
                scale_colour(item.scale, share, style.grey)
                for share in palette.shares(item.values, item.scale)
            ]
        look |= (
            {"facecolors": "none", "edgecolors": colour, "linewidths": 1.6 * weight}
            if item.hollow
            else {"facecolors": colour, "linewidths": 0}
        )
        return [_call("scatter", item.x, item.y, (item.sizes * weight) ** 2, zorder=3, **look)]
    if isinstance(item, Segments):
        look["linewidth"] = item.width * weight
        if item.values is None or not item.scale:
            return [_call("plot", *broken_line(item, slice(None)), **look)]
        groups = [(share, chosen) for share, chosen in binned(item) if chosen.any()]
        return [
            _call(
                "plot",
                *broken_line(item, chosen),
                **look | {"color": scale_colour(item.scale, share, style.grey)},
            )
            for share, chosen in groups
        ]
    assert isinstance(item, HeatMap)
    extent = tuple(map(float, item.extent))
    return [
        _call(
            "imshow",
            item.values,
            extent=extent,
            origin="lower",
            aspect="auto",
            interpolation="none",
            **colour_scale(item.scale, style),
        )
    ]


def colour_scale(scale: Scale, style: Style) -> dict[str, Any]:
    """`cmap` holds the colours through which the map runs."""
    return {"cmap": palette.stops(scale, style.grey), "vmin": float(scale.low), "vmax": float(scale.high)}


def _axis_calls(name: str, axis: Axis, room: float) -> list[Call]:
    marks = ticks(axis, room)
    return [
        _call(f"set_{name}scale", "log" if axis.log else "linear"),
        _call(f"set_{name}ticks", [at for at, _ in marks], [to_mathtext(text) for _, text in marks]),
        _call(f"set_{name}lim", axis.limits),
        _call(f"set_{name}label", to_mathtext(axis.label), labelpad=2),
    ]


def panel_calls(figure: Figure, panel: Panel, style: Style) -> list[Call]:
    # The room for each panel, in units of the font size.
    width, height = (
        72
        / style.font_size
        * np.array([style.width, style.height])
        / (1 + np.array([len(figure.panels) > 1, len(figure.panels) > 2]))
    )
    title = to_mathtext(panel.title)
    calls = [
        _call(
            "set_title",
            title,
            fontsize=style.font_size
            * float(np.clip(2.0 * (width - 3) / max(len(panel.title), 1), 0.6, 1.05)),
            pad=style.font_size / 2,
        )
    ]
    if panel.message:
        text = "\n".join(map(to_mathtext, textwrap.wrap(panel.message, max(int(1.6 * width), 8))))
        return [
            *calls,
            _call("text", 0.5, 0.5, text, ha="center", va="center", color=palette.colour("muted")),
            _call("set_axis_off"),
        ]
    ranks = {item.key: rank for rank, item in enumerate(item for item in figure.legend() if item.shown)}
    for item in panel.visible():
        calls += _item_calls(item, panel, style, ranks.get(item.key, 0))
    if panel.is_picture:
        return [
            *calls,
            _call("set_xlim", panel.x.limits),
            _call("set_ylim", panel.y.limits),
            _call("set_aspect", "equal"),
            _call("set_axis_off"),
        ]
    return [
        *calls,
        *_axis_calls("x", panel.x, (width - 5) / 3.6),
        *_axis_calls("y", panel.y, (height - 7) / 2.4),
        _call("minorticks_off"),
        _call(
            "tick_params", labelsize=0.9 * style.font_size, length=4 * style.weight, width=style.weight, pad=2
        ),
        _call("set_axisbelow", True),
        *([] if panel.is_map else [_call("grid", color=palette.colour("grid"), linewidth=style.weight)]),
    ]


def legend_keywords(figure: Figure, style: Style) -> dict[str, Any]:
    look = {
        "frameon": not style.legend.startswith(("below", "right")),
        "fontsize": 0.9 * style.font_size,
        "handlelength": 2.4,
        "columnspacing": 1.2,
        "labelspacing": 0.3,
    }
    if style.legend != "below":
        return look | {"loc": "outside right center" if style.legend == "right" else style.legend}
    longest = max((len(item.label) for item in figure.legend() if item.shown), default=1)
    return look | {
        "loc": "outside lower center",
        "ncols": max(1, int(72 * style.width / style.font_size / (0.39 * longest + 4))),
    }
