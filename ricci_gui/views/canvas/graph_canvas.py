"""A canvas on which a graph is drawn with the mouse, while its curvature follows."""

import cmath
from collections.abc import Callable, Mapping
from enum import Enum

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QWidget

from ricci_gui.engine.support.values import number_text
from ricci_gui.plots import palette
from ricci_gui.plots.description import Scale
from ricci_gui.plots.strokes import scale_colour
from ricci_gui.scenes.drawing import ASPECT, BLANK, Drawing, Point
from ricci_gui.views.canvas.picking import to_segments
from ricci_gui.views.widgets.inline import InlineEditor
from ricci_gui.views.widgets.theme import ink

Change = Callable[[Drawing], Drawing]  # it may raise InputError
_RADIUS = 0.95  # of a state, in heights of the font
_REACH = 7  # pixels, for an edge
_LEAST_DRAG = 6  # pixels
_EDGE_WIDTH = 4
_LONGEST_NAME = 20
_LABEL_PLACE = 0.38  # along an edge; not the middle, where diagonals cross
_MOST_LABELLED = 60  # edges


class Tool(Enum):
    """What a drag from a state does."""

    JOIN = "Join"
    ONE_WAY = "One way"
    MOVE = "Move"
    DELETE = "Delete"


def _point(place: complex) -> QPointF:
    return QPointF(place.real, place.imag)


class GraphCanvas(QWidget):
    changed = Signal(object)  # with a `Change`

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing of the graph; the table has the same values")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.drawing = BLANK
        self.curvatures: Mapping[frozenset[str], float] = {}
        self.tool = Tool.JOIN
        self.box = InlineEditor(self)
        self._pressed: complex | None = None
        self._held: int | None = None  # the state on which the button went down
        self._pointer = 0j

    # Places. On screen they are complex numbers, in pixels.

    @property
    def _radius(self) -> float:
        return _RADIUS * self.fontMetrics().height()

    def _size(self) -> complex:
        return complex(max(self.width() - 4 * self._radius, 1), max(self.height() - 4 * self._radius, 1))

    def on_screen(self, place: Point) -> complex:
        """Both axes have one scale, so that a graph keeps its shape in other pictures."""
        size = self._size()
        side = max(min(size.real, ASPECT * size.imag), 1)
        return complex(self.width(), self.height()) / 2 + side * complex(place[0] - 0.5, 0.5 - place[1])

    def _place(self, pixel: complex) -> Point:
        origin = self.on_screen((0, 0))
        side = self.on_screen((1, 0)).real - origin.real
        x, y = (pixel.real - origin.real) / side, (origin.imag - pixel.imag) / side
        return min(max(x, 0), 1), min(max(y, 0.5 - 0.5 / ASPECT), 0.5 + 0.5 / ASPECT)

    def _centres(self) -> list[complex]:
        centres = list(map(self.on_screen, self.drawing.places))
        if self._held is not None and self.tool is Tool.MOVE and self._has_dragged():
            centres[self._held] = self.on_screen(self._place(self._pointer))
        return centres

    def _state_at(self, pixel: complex) -> int | None:
        distances = [abs(self.on_screen(place) - pixel) for place in self.drawing.places]
        return int(np.argmin(distances)) if min(distances, default=np.inf) < self._radius + 3 else None

    def _edge_at(self, pixel: complex) -> tuple[int, int] | None:
        edges = [(x, y) for x, y in self.drawing.edges() if x != y]
        if not edges:
            return None
        starts, ends = (np.array(self._centres())[np.array(edges)] - pixel).T
        distances = to_segments(starts, ends)[0]
        return edges[int(distances.argmin())] if distances.min() < _REACH else None

    def _has_dragged(self) -> bool:
        return self._pressed is not None and abs(self._pointer - self._pressed) > _LEAST_DRAG

    # The mouse and the keys

    def _follow(self, event: QMouseEvent) -> complex:
        self._pointer = complex(event.position().x(), event.position().y())
        self.update()
        return self._pointer

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = self._follow(event)
        if event.button() == Qt.MouseButton.RightButton or self.tool is Tool.DELETE:
            self._delete_at(pixel)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._pressed = pixel
            self._held = self._state_at(pixel)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._follow(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pixel = self._follow(event)
        was_pressed, has_dragged, held = self._pressed is not None, self._has_dragged(), self._held
        self._pressed = None
        self._held = None
        place = self._place(pixel)
        target = self._state_at(pixel)
        both_ways = self.tool is Tool.JOIN
        if held is None:
            if was_pressed and not has_dragged and target is None and self._edge_at(pixel) is None:
                self.changed.emit(lambda drawing: drawing.with_state(place))
        elif has_dragged and self.tool is Tool.MOVE:
            self.changed.emit(lambda drawing: drawing.moved(held, place))
        elif has_dragged and target is None:
            self.changed.emit(
                lambda drawing: drawing.with_state(place).joined(held, len(drawing.cells), both_ways)
            )
        elif has_dragged and target != held:
            self.changed.emit(lambda drawing: drawing.joined(held, target, both_ways))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        pixel = self._follow(event)
        centre = _point(pixel).toPoint()
        if self.tool is Tool.DELETE:
            return
        if (state := self._state_at(pixel)) is not None:
            name = self.drawing.names[state]
            self.box.begin(
                centre, name, "Name", lambda text: self.changed.emit(lambda d: d.renamed(state, text))
            )
        elif edge := self._edge_at(pixel):
            self._edit_weights(*edge, pixel)

    def _edit_weights(self, x: int, y: int, pixel: complex) -> None:
        """One number serves for both ways, or for the one way that there is."""
        if not self.drawing.weight(x, y):
            x, y = y, x
        there, back = self.drawing.cells[x][y + 1], self.drawing.cells[y][x + 1]
        is_one_way = not self.drawing.weight(y, x)

        def commit(text: str) -> None:
            first, has_second, second = text.partition(";")
            other = second if has_second or is_one_way else first
            self.changed.emit(lambda drawing: drawing.weighted(x, y, first, other))

        text = there if is_one_way or there == back else f"{there}; {back}"
        names = self.drawing.names
        self.box.begin(_point(pixel).toPoint(), text, f"{names[x]} to {names[y]}; back", commit)

    def _delete_at(self, pixel: complex) -> None:
        if (state := self._state_at(pixel)) is not None:
            self.changed.emit(lambda drawing: drawing.without_state(state))
        elif edge := self._edge_at(pixel):
            self.changed.emit(lambda drawing: drawing.weighted(*edge, "", ""))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._delete_at(self._pointer)
        else:
            super().keyPressEvent(event)

    def show_drawing(self, drawing: Drawing) -> None:
        if len(drawing.cells) != len(self.drawing.cells):
            self._pressed = None
            self._held = None
        self.drawing = drawing
        self.update()

    # Painting

    def _write(self, painter: QPainter, centre: complex, text: str, colour: str) -> None:
        metrics = self.fontMetrics()
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height())
        box.moveCenter(_point(centre))
        painter.fillRect(box, QColor(ink("ground")))
        painter.setPen(QColor(ink(colour)))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _half_width(self, state: int) -> float:
        name = self.drawing.names[state][:_LONGEST_NAME]
        return max(self._radius, self.fontMetrics().horizontalAdvance(name) / 2 + 6)

    def _rim(self, state: int, centre: complex, towards: complex) -> complex:
        """Where an edge meets the box round a state's name."""
        way = towards - centre
        reach = max(abs(way.real) / self._half_width(state), abs(way.imag) / self._radius, 1)
        return centre + way / reach

    def _weight_text(self, x: int, y: int) -> str:
        there, back = self.drawing.weight(x, y), self.drawing.weight(y, x)
        if back and back != there:
            target = self.drawing.names[y][:_LONGEST_NAME]
            return f"{number_text(there, 3)} to {target}; {number_text(back, 3)} back"
        return "" if there == 1 else f"weight {number_text(there, 3)}"

    def _paint_edge(
        self, painter: QPainter, start: complex, end: complex, colour: str, is_one_way: bool
    ) -> None:
        painter.setPen(QPen(QColor(colour), _EDGE_WIDTH, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(_point(start), _point(end))
        if is_one_way and start != end:
            back = (start - end) / abs(start - end) * self._radius
            tip = end + 0.1 * back
            for turn in (0.45, -0.45):
                painter.drawLine(_point(tip), _point(tip + back * cmath.exp(1j * turn)))

    def _paint_edges(self, painter: QPainter, centres: list[complex]) -> None:
        drawing = self.drawing
        names = drawing.names
        edges = [(x, y) if drawing.weight(x, y) else (y, x) for x, y in drawing.edges()]
        reach = max(map(abs, self.curvatures.values()), default=0.0) or 1.0
        scale = Scale("", -reach, reach, diverging=True)
        labels = []
        for x, y in edges:
            if x == y:
                painter.setPen(QPen(QColor(ink("faint")), 2))
                painter.drawEllipse(
                    _point(centres[x] - 1.2j * self._radius), 0.6 * self._radius, 0.6 * self._radius
                )
                continue
            kappa = self.curvatures.get(frozenset((names[x], names[y])), np.nan)
            colour = scale_colour(scale, float(palette.shares(np.array(kappa), scale)))
            is_one_way = not drawing.weight(y, x)
            end = self._rim(y, centres[y], centres[x]) if is_one_way else centres[y]
            self._paint_edge(painter, centres[x], end, colour, is_one_way)
            middle = centres[x] + _LABEL_PLACE * (centres[y] - centres[x])
            if np.isfinite(kappa):
                labels.append((middle, number_text(kappa, 3), "text"))
            if weights := self._weight_text(x, y):
                labels.append((middle + 1.1j * self._radius, weights, "muted"))
        for label in labels if len(edges) <= _MOST_LABELLED else ():
            self._write(painter, *label)

    def paintEvent(self, event: object) -> None:
        centres = self._centres()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(ink("ground")))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not centres:
                self._write(
                    painter,
                    self.on_screen((0.5, 0.5)),
                    "Click to add a state, and drag from it to add the next.",
                    "muted",
                )
            self._paint_edges(painter, centres)
            if self._held is not None and self._has_dragged() and self.tool is not Tool.MOVE:
                self._paint_edge(
                    painter, centres[self._held], self._pointer, ink("faint"), self.tool is Tool.ONE_WAY
                )
            for state, (centre, name) in enumerate(zip(centres, self.drawing.names, strict=True)):
                half_width = self._half_width(state)
                box = QRectF(
                    centre.real - half_width, centre.imag - self._radius, 2 * half_width, 2 * self._radius
                )
                painter.setBrush(QColor(ink("ground")))
                painter.setPen(QPen(QColor(ink("text")), 1.5))
                painter.drawRoundedRect(box, self._radius, self._radius)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name[:_LONGEST_NAME])
