"""Makes one figure of panels from different states: their letters, their legend and their shared axes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from ricci_gui.document import View
from ricci_gui.plots.description import Panel, Side
from ricci_gui.plots.layout import Layout
from ricci_gui.plots.markup import literal

_LETTER = re.compile(f"^{literal('[(][a-z0-9]+[)]')} ")


def lettered(panels: Sequence[Panel]) -> list[Panel]:
    if len(panels) == 1:
        return list(panels)
    marks = ascii_lowercase if len(panels) <= len(ascii_lowercase) else range(1, len(panels) + 1)
    return [
        replace(panel, title=f"{literal(f'({mark})')} {panel.title}")
        for panel, mark in zip(panels, marks, strict=False)
    ]


def without_letter(title: str) -> str:
    return _LETTER.sub("", title)


def distinctly_keyed(panels: Sequence[Panel]) -> list[Panel]:
    """Items of different panels share a legend entry only if they read and look alike."""
    looks: dict[str, object] = {}
    keyed = []
    for panel in panels:
        renamed = {}
        for item in panel.legend():
            look = item.label, item.colour, getattr(item, "dash", None)
            if looks.setdefault(item.key, look) != look:
                renamed[item.key] = f"{panel.name} {item.key}"
        keyed.append(
            replace(
                panel, items=tuple(replace(item, key=renamed.get(item.key, item.key)) for item in panel.items)
            )
        )
    return keyed


def sharing(panels: Sequence[Panel], layout: Layout, side: Side, view: View) -> list[Panel]:
    """Axes with the same label and scale get one range. One that a neighbour has too loses its numbers.

    The range is the one that the user gave to any of them, or else covers them all.
    """

    def kind(panel: Panel) -> object:
        axis = panel.axis(side)
        return (axis.label, axis.log, axis.names) if panel.has_axes else panel.name

    by_place = {
        (cell.row, cell.column): (panel, cell) for panel, cell in zip(panels, layout.cells, strict=True)
    }
    shared = []
    for panel, cell in zip(panels, layout.cells, strict=True):
        alike = [other for other in panels if kind(other) == kind(panel)]
        given = [other for other in alike if other.key(side) in view.ranges]
        lows, highs = zip(*(other.axis(side).limits or (0, 1) for other in given or alike), strict=True)
        axis = replace(panel.axis(side), limits=(min(lows), max(highs)))
        place = (cell.row + 1, cell.column) if side == "x" else (cell.row, cell.column - 1)
        neighbour, its_cell = by_place.get(place, (panel, cell))
        if (
            neighbour is not panel
            and kind(neighbour) == kind(panel)
            and (side == "y" or its_cell.columns == cell.columns)
        ):
            axis = replace(axis, label="", has_numbers=False)
        shared.append(replace(panel, x=axis) if side == "x" else replace(panel, y=axis))
    return shared
