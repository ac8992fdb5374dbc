"""What a plot is, as plain data. The screen, the figure, the script and the CSV all read this."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ricci_gui.engine.studies.table import Row
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Remedy
from ricci_gui.plots.layout import Layout

Dash = Literal["solid", "dashed", "dotted", "dashdot", "none"]
DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted", "dashdot")
Side = Literal["x", "y"]
SIDES: tuple[Side, Side] = ("x", "y")
Changes = Mapping[str, Any]  # new values, by the parameters' names


@dataclass(frozen=True)
class Axis:
    label: str = ""
    log: bool = False
    limits: tuple[float, float] | None = None  # by default, those of the items that set the range
    whole: bool = False  # ticks only at whole numbers
    names: tuple[str, ...] = ()  # of the positions 0, 1, …, for a choice
    has_numbers: bool = True  # at its ticks; a neighbour that shares it may have them instead
    meaning: Hashable = None  # what tells it from another chain's axis in the same plot, if anything does
    counts_steps: bool = False  # so that in continuous time it is turned into time

    def means_the_same_as(self, other: Axis) -> bool:
        return (self.meaning, self.names) == (other.meaning, other.names)

    def drawn(self, values: Array) -> Array:
        """Values as they are drawn: none so far outside the limits that a renderer chokes."""
        assert self.limits
        low, high = self.limits
        if self.log:
            reach = min(high / low, 1e20)
            return np.clip(values, max(low / reach, 1e-307), min(high, 1e280) * reach)
        return np.clip(values, low - 2 * (high - low), high + 2 * (high - low))


@dataclass(frozen=True)
class Scale:
    """Turns values into colours. With no label, it gets no colour bar."""

    label: str
    low: float
    high: float
    diverging: bool = False


@dataclass(frozen=True, kw_only=True)
class Item:
    key: str  # items with one key share a legend entry, and are hidden together
    label: str = ""  # no legend entry if empty
    colour: str = "text"  # a name from the palette
    shown: bool = True
    sets_range: bool = True
    result: str | None = None  # the key of the result that a click explains
    describe: Callable[[int], str] | None = None  # what is under the pointer, in plain text
    choose: Callable[[int], Changes] | None = None  # what a click on it changes


@dataclass(frozen=True, kw_only=True)
class Line(Item):
    x: Array
    y: Array
    dash: Dash = "solid"
    width: float = 2.0
    marked: bool = False
    is_smooth: bool = False  # on screen a curve joins its points, which are few while a slider moves
    is_truth: bool = False  # what a pin leaves behind
    is_plain_truth: bool = False  # exact, and of what its panel is about, so its ghost needs no words


@dataclass(frozen=True, kw_only=True)
class Band(Item):
    x: Array
    low: Array
    high: Array


@dataclass(frozen=True, kw_only=True)
class Rule(Item):
    axis: Side
    at: float
    dash: Dash = "solid"


@dataclass(frozen=True, kw_only=True)
class Dots(Item):
    x: Array
    y: Array
    sizes: Array  # diameters, in points
    values: Array | None = None
    scale: Scale | None = None
    hollow: bool = False


@dataclass(frozen=True, kw_only=True)
class Segments(Item):
    starts: Array  # one row (x, y) for each
    ends: Array
    width: float = 2.0
    values: Array | None = None
    scale: Scale | None = None


@dataclass(frozen=True, kw_only=True)
class HeatMap(Item):
    values: Array  # one row for each y, on even cells that fill the extent
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    scale: Scale


@dataclass(frozen=True, kw_only=True)
class Labels(Item):
    x: Array
    y: Array
    texts: tuple[str, ...]
    align: Literal["left", "center", "right"] = "center"
    is_backed: bool = False  # by a patch of the ground, so that it can stand on a line


@dataclass(frozen=True)
class Note:
    """Why something is not drawn, or what was assumed."""

    text: str
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True)
class Panel:
    name: str  # under which the document keeps its axes; `compose` makes these distinct
    title: str
    x: Axis = Axis()
    y: Axis = Axis()
    items: tuple[Item, ...] = ()
    message: str = ""  # shown in place of an empty plot
    is_picture: bool = False  # no axes, and equal scales
    notes: tuple[Note, ...] = ()
    kind: str = ""  # a pin's ghost goes to the panels of its kind; by default that is the name
    is_table: bool = False  # no axes
    has_legend: bool = False  # of its own, and so no part in the figure's

    def __post_init__(self) -> None:
        if not self.kind:
            object.__setattr__(self, "kind", self.name)

    def axis(self, side: Side) -> Axis:
        return self.x if side == "x" else self.y

    def key(self, side: Side) -> str:
        """Of an axis, in a document's ranges and logs."""
        return f"{self.name}:{side}"

    @property
    def has_axes(self) -> bool:
        return not (self.is_picture or self.is_table or self.message)

    def legend(self) -> list[Item]:
        entries: dict[str, Item] = {}
        for item in self.items:
            if item.label:
                entries.setdefault(item.key, item)
        return list(entries.values())

    def texts(self) -> Iterator[str]:
        yield from (self.title, self.x.label, self.y.label, self.message, *self.x.names, *self.y.names)
        for item in self.visible():
            yield from (item.label, *getattr(item, "texts", ()))

    @property
    def is_map(self) -> bool:
        return any(isinstance(item, HeatMap) for item in self.items)

    def visible(self) -> list[Item]:
        return [item for item in self.items if item.shown]

    def scale(self) -> Scale | None:
        return next(
            (scale for item in self.visible() if (scale := getattr(item, "scale", None)) and scale.label),
            None,
        )


@dataclass(frozen=True)
class Alternative:
    title: str
    cells: tuple[str, ...]
    changes: Changes | None = None  # that take it; None for one that is taken, or cannot be


@dataclass(frozen=True)
class Comparison:
    """A small table under the plots."""

    header: tuple[str, ...]
    lines: tuple[Alternative, ...]


@dataclass(frozen=True)
class Figure:
    panels: tuple[Panel, ...] = ()
    headline: tuple[tuple[str, str], ...] = ()  # titles and values
    rows: tuple[Row, ...] = ()  # a table, in place of panels
    actions: tuple[Remedy, ...] = ()
    remarks: tuple[Note, ...] = ()
    titles: tuple[str, ...] = ()  # of all the tab's plots, also those left out
    last_k: int | None = None  # if it is not the usual one
    arrangement: Layout | None = None  # if it is not the usual grid
    comparison: Comparison | None = None
    latex: str = ""  # a table in it, to copy
    data: Callable[[], Iterable[Sequence[Any]]] | None = (
        None  # for CSV, if the points as drawn say too little
    )

    @property
    def layout(self) -> Layout:
        return self.arrangement or Layout.for_count(len(self.panels))

    def only(self, panels: Sequence[Panel]) -> Figure:
        """With some of its panels, which are arranged afresh."""
        return replace(self, panels=tuple(panels), arrangement=None)

    def legend(self) -> list[Item]:
        entries: dict[str, Item] = {}
        for item in (item for panel in self.panels for item in panel.legend()):
            entries.setdefault(item.key, item)
        return list(entries.values())

    @property
    def shares_legend(self) -> bool:
        """On screen: if the user asked for that, or if one panel has the entries of all."""
        if any(panel.has_legend for panel in self.panels):
            return False
        is_composed = not self.titles
        return is_composed or any(len(panel.legend()) == len(self.legend()) for panel in self.panels)

    def notes(self) -> list[Note]:
        notes = (*self.remarks, *(note for panel in self.panels for note in panel.notes))
        return list({note.text: note for note in notes}.values())
