"""A graph as it is being drawn: the typed table, and a place for each state. It need not be a chain yet."""

from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from ricci_gui.document import Document
from ricci_gui.engine.analysis.settings import CURSOR
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.importing.choices import EMPTY_ROWS, OWN_IDLENESS, PLACES
from ricci_gui.engine.importing.places import placed, places_text
from ricci_gui.engine.importing.readers.cells import cell_value
from ricci_gui.engine.models import imported
from ricci_gui.engine.support.errors import InputError, Refusal, Unavailable
from ricci_gui.plots.tabs import geometry
from ricci_gui.plots.tabs.declaration import TAB_KEY
from ricci_gui.plots.tabs.state_graph import positions
from ricci_gui.scenes import typed_table
from ricci_gui.scenes.typed_table import MOST_STATES, Cells

Point = tuple[float, float]
ASPECT = 1.8  # the sheet is 1 wide and 1 / ASPECT high, about the point (½, ½)
DRAWING_VIEW = {TAB_KEY: geometry.TAB.name} | geometry.VIEW.set_to("draw") | CURSOR.set_to(1)
_LAZY = 0.5
_MARGIN = 0.08


@dataclass(frozen=True)
class Drawing:
    cells: Cells
    places: list[Point]
    idleness: float | None = None  # for a table that is yet to be made

    @property
    def names(self) -> list[str]:
        return [line[0] for line in self.cells]

    def weight(self, x: int, y: int) -> float:
        try:
            return cell_value(self.cells[x][y + 1], "point")
        except InputError:
            return 0.0

    def edges(self) -> list[tuple[int, int]]:
        """The pairs x ≤ y with a move either way."""
        size = len(self.cells)
        return [(x, y) for x in range(size) for y in range(x, size) if self.weight(x, y) or self.weight(y, x)]

    def with_state(self, place: Point) -> Drawing:
        if len(self.cells) >= MOST_STATES:
            raise InputError(f"A drawing holds at most {MOST_STATES} states")
        return replace(self, cells=typed_table.with_state(self.cells), places=[*self.places, place])

    def without_state(self, state: int) -> Drawing:
        places = self.places[:state] + self.places[state + 1 :]
        return replace(self, cells=typed_table.without_state(self.cells, state), places=places)

    def moved(self, state: int, place: Point) -> Drawing:
        return replace(
            self, places=[place if other == state else old for other, old in enumerate(self.places)]
        )

    def _with_cell(self, row: int, column: int, text: str) -> Drawing:
        cells = [list(line) for line in self.cells]
        cells[row][column] = text.strip()
        if fault := typed_table.fault_in(cells, row, column):
            raise InputError(fault.removesuffix("."))
        return replace(self, cells=cells)

    def renamed(self, state: int, name: str) -> Drawing:
        return self._with_cell(state, 0, name)

    def weighted(self, x: int, y: int, there: str, back: str) -> Drawing:
        return self._with_cell(y, x + 1, back)._with_cell(x, y + 1, there)

    def _usual_weight(self, x: int, y: int) -> str:
        """The move's own, or one like the others out of x."""
        others = [weight for z in range(len(self.cells)) if z != x and (weight := self.weight(x, z))]
        return self.cells[x][y + 1] if self.weight(x, y) else f"{median(others or [1]):.15g}"

    def joined(self, x: int, y: int, both_ways: bool) -> Drawing:
        return self.weighted(x, y, self._usual_weight(x, y), self._usual_weight(y, x) if both_ways else "")

    def put_in(self, document: Document) -> Document:
        """Its walk is lazy, and a state with no move out is absorbing, unless the user has said otherwise."""
        document = typed_table.with_table(document, typed_table.data_of(self.cells))
        changes: dict[str, object] = {
            PLACES.name: places_text(dict(zip(self.names, self.places, strict=True)))
        }
        if self.idleness is not None:
            changes[OWN_IDLENESS.name] = self.idleness
        if document.value(EMPTY_ROWS) == EMPTY_ROWS.default:
            changes[EMPTY_ROWS.name] = "absorbing"
        return document.with_parameters(changes)


BLANK = Drawing([], [], _LAZY)


def _fitted(points: np.ndarray) -> list[Point]:
    """Onto the sheet, unless they are there already."""
    sheet = np.array([1, 1 / ASPECT])
    if (np.abs(points - 0.5) > sheet / 2 + 1e-3).any():
        centred = points - (points.min(axis=0) + points.max(axis=0)) / 2
        points = 0.5 + (1 - 2 * _MARGIN) * centred / ((np.ptp(points, axis=0) / sheet).max() or 1.0)
    return [(float(x), float(y)) for x, y in points]


def _on_a_circle(count: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(count) / max(count, 1)
    return np.c_[np.sin(angles), np.cos(angles)]


def drawing_of(document: Document) -> Drawing:
    """A lazy walk is drawn as its graph, so that a new edge weighs as much as the others."""
    if not typed_table.is_a_chain(document):
        raise Unavailable("this model's table is no chain")
    cells = typed_table.cells_of(document)
    names = [line[0] for line in cells]
    text = document.value(PLACES) if document.model is imported.MODEL else None
    try:
        listing = listing_of(document.chain())
    except Refusal:
        listing = None
    if text and names:
        points = placed(names, text)
    else:
        points = (
            positions(listing) if listing and listing.size == len(names) > 1 else _on_a_circle(len(names))
        )
    weights = listing.kernel.weights if listing and not typed_table.typed_data(document) else None
    if weights and weights.idleness:
        return Drawing(typed_table.as_cells(names, weights.matrix), _fitted(points), weights.idleness)
    return Drawing(cells, _fitted(points))
