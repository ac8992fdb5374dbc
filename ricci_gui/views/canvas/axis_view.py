"""An axis of a panel. It takes its ticks from the shared rule, for whatever range the view shows."""

import functools
import math
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from ricci_gui.plots.description import Axis
from ricci_gui.plots.markup import to_html, unicode_scripts
from ricci_gui.plots.ticks import ticks

LARGEST_EXPONENT = 300
_TICK = 4  # pixels
_GAP_ACROSS, _GAP_DOWN = 5, 2  # pixels, from a tick to its label
_SPACING_UP, _SPACING_ACROSS = 2.3, 5.5  # between ticks at least, in heights of the font
_OVERHANG = 4  # how far the labels at its ends may stand out, in heights of the font


@functools.lru_cache(64)
def _marks(axis: Axis, low: float, high: float, room: float) -> dict[float, str]:
    log = axis.log
    limits = (10 ** max(low, -LARGEST_EXPONENT), 10 ** min(high, LARGEST_EXPONENT)) if log else (low, high)
    found = ticks(replace(axis, limits=limits), room) if limits[0] < limits[1] else []
    return {math.log10(at) if log else at: unicode_scripts(text) for at, text in found if at > 0 or not log}


class AxisView(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self._font_size = 12.0
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self._is_upright = side == "left"
        self._described = Axis()
        self._font = QFont()
        self._ink = QColor()
        self._line = QPen()

    def describe(self, axis: Axis, font: QFont, size: float, colour: str, line: QPen) -> None:
        self._described = Axis(log=axis.log, whole=axis.whole, names=axis.names, has_numbers=axis.has_numbers)
        self._font = font
        self._font_size = size
        self._ink = QColor(colour)
        self._line = line
        self.setLabel(to_html(axis.label), **{"color": colour, "font-size": f"{round(size)}px"})
        self.update()

    def marks(self, low: float, high: float, pixels: float) -> dict[float, str]:
        """The labels, by their place in the view's coordinates."""
        spacing = _SPACING_UP if self._is_upright else _SPACING_ACROSS
        return _marks(self._described, low, high, pixels / self._font_size / spacing)

    def setRange(self, low: float, high: float) -> None:
        """pyqtgraph's own would set the label's text again."""
        self.range = [low, high]
        self.update()

    def boundingRect(self) -> QRectF:
        reach = _OVERHANG * self._font_size
        return self.rect().adjusted(-reach, -reach, reach, reach)

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.rect())
        return path

    def paint(self, painter: QPainter, *_: Any) -> None:
        area = self.rect()
        length = area.height() if self._is_upright else area.width()
        low, high = sorted(self.range)
        metrics = QFontMetricsF(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(self._line)
        edge = area.right() - 1 if self._is_upright else area.top() + 1
        labels = []
        if self._is_upright:
            painter.drawLine(QPointF(edge, 0), QPointF(edge, length + 1))
        else:
            painter.drawLine(QPointF(-1, edge), QPointF(length, edge))
        for at, text in self.marks(low, high, length).items():
            along = length * (at - low) / (high - low)
            width = metrics.horizontalAdvance(text)
            if self._is_upright:
                along = round(length - along)
                painter.drawLine(QPointF(edge, along), QPointF(edge - _TICK, along))
                baseline = along + metrics.ascent() - metrics.height() / 2
                labels.append((QPointF(edge - _TICK - _GAP_ACROSS - width, baseline), text))
            else:
                along = round(along)
                painter.drawLine(QPointF(along, edge), QPointF(along, edge + _TICK))
                labels.append((QPointF(along - width / 2, edge + _TICK + _GAP_DOWN + metrics.ascent()), text))
        painter.setFont(self._font)
        painter.setPen(self._ink)
        for place, text in labels:
            painter.drawText(place, text)
