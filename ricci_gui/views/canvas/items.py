"""Lines and dots on a panel. pyqtgraph's own measure their data at each frame, which these need not."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QStaticText, QTextOption
from PySide6.QtWidgets import QGraphicsItem

from ricci_gui.engine.support.arrays import Array
from ricci_gui.plots.description import Labels
from ricci_gui.plots.markup import to_unbroken_html

DASHES = {"dashed": [4.0, 2.0], "dotted": [1.0, 1.6], "dashdot": [5.0, 1.6, 1.0, 1.6]}
_MOST_SMOOTHED = 3_000  # points of a wide line


def pen(colour: str, width: float, dash: str = "solid") -> QPen:
    made = QPen(
        QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin
    )
    made.setCosmetic(True)
    if dash in DASHES:
        made.setDashPattern(DASHES[dash])
    return made


class _Item(QGraphicsItem):
    """It claims the whole view, wherever that is panned."""

    def __init__(self) -> None:
        super().__init__()
        self._area = QRectF()

    def _renew(self) -> None:
        self.fit(self.parentItem().parentItem().viewRect())  # type: ignore[attr-defined]
        self.update()

    def fit(self, view: QRectF) -> None:
        if view != self._area:
            self.prepareGeometryChange()
            self._area = view

    def boundingRect(self) -> QRectF:
        return self._area


class StrokeItem(_Item):
    def __init__(self) -> None:
        super().__init__()
        self._pen = QPen()
        self._is_smooth = True
        self._path = QPainterPath()
        self._segments = PrimitiveArray(QLineF, 4)

    def set_stroke(self, x: Array, y: Array, is_known: Array, stroke: QPen, in_segments: bool) -> None:
        """Separate segments are drawn much faster than one long path, but cannot be dashed."""
        self._pen = stroke
        self._is_smooth = len(x) < _MOST_SMOOTHED or stroke.widthF() <= 1
        self._path = QPainterPath()
        starts = np.flatnonzero(is_known[:-1] & is_known[1:]) if in_segments else np.empty(0, int)
        self._segments.resize(len(starts))
        if in_segments:
            self._segments.ndarray()[:] = np.column_stack(
                [x[starts], y[starts], x[starts + 1], y[starts + 1]]
            )
        else:
            is_whole = bool(is_known.all())
            self._path = pg.arrayToQPath(x, y, "all" if is_whole else "finite", finiteCheck=not is_whole)
        self._renew()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._is_smooth)
        painter.setPen(self._pen)
        if len(self._segments):
            painter.drawLines(*self._segments.drawargs())
        else:
            painter.drawPath(self._path)


class DotsItem(_Item):
    """Discs of a fixed size on screen. Those that look alike are drawn in one call."""

    def __init__(self) -> None:
        super().__init__()
        self._groups: list[tuple[Any, float, QColor]] = []
        self._outline = 0.0

    def set_dots(
        self, x: Array, y: Array, sizes: Array, colour: QColor, colours: Array | None, outline: float
    ) -> None:
        looks = np.rint(2 * sizes).astype(np.int64) << 32
        if colours is not None:
            looks += colours.astype(np.int64)[:, :3] @ np.array([1 << 16, 1 << 8, 1])
        self._outline = outline
        self._groups = []
        for look in np.unique(looks)[::-1].tolist():
            points = pg.functions.arrayToQPolygonF(x[looks == look], y[looks == look])
            self._groups.append(
                (points, (look >> 32) / 2, colour if colours is None else QColor(look & 0xFFFFFF))
            )
        self._renew()

    def paint(self, painter: QPainter, *_: Any) -> None:
        transform = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for points, size, colour in self._groups:
            on_screen = transform.map(points)
            painter.setPen(QPen(colour, self._outline or size, c=Qt.PenCapStyle.RoundCap))
            if not self._outline:
                painter.drawPoints(on_screen)
                continue
            for point in on_screen:
                painter.drawEllipse(point, size / 2, size / 2)


class TextsItem(_Item):
    """Short labels of a fixed size on screen."""

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[tuple[QPointF, QStaticText]] = []
        self._font = QFont()
        self._colour = QColor()
        self._backing: QColor | None = None
        self._share_before = 0.5  # of a label's width, left of its point

    def set_texts(
        self, item: Labels, x: Array, y: Array, font: QFont, colour: QColor, ground: QColor
    ) -> None:
        self._labels = []
        for point, text in zip(map(QPointF, x.tolist(), y.tolist(), strict=True), item.texts, strict=True):
            if text:
                laid_out = QStaticText(to_unbroken_html(text))
                laid_out.setTextFormat(Qt.TextFormat.RichText)
                unwrapped = QTextOption()
                unwrapped.setWrapMode(QTextOption.WrapMode.NoWrap)
                laid_out.setTextOption(unwrapped)
                laid_out.prepare(font=font)
                self._labels.append((point, laid_out))
        self._font = font
        self._colour = colour
        self._backing = ground if item.is_backed else None
        self._share_before = {"left": 0.0, "center": 0.5, "right": 1.0}[item.align]
        self._renew()

    def paint(self, painter: QPainter, *_: Any) -> None:
        transform = painter.transform()
        painter.resetTransform()
        painter.setFont(self._font)
        painter.setPen(self._colour)
        for point, text in self._labels:
            size = text.size()
            corner = transform.map(point) - QPointF(self._share_before * size.width(), size.height() / 2)
            if self._backing:
                painter.fillRect(QRectF(corner, size), self._backing)
            painter.drawStaticText(corner, text)
