"""One panel of a plot description, drawn by pyqtgraph on items that persist from frame to frame."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTextOption
from PySide6.QtWidgets import QGraphicsPathItem

from ricci_gui.engine.support.arrays import Array
from ricci_gui.plots import palette
from ricci_gui.plots.description import (
    SIDES,
    Axis,
    Band,
    Dots,
    HeatMap,
    Item,
    Labels,
    Line,
    Panel,
    Rule,
    Segments,
)
from ricci_gui.plots.markup import to_html, unicode_scripts
from ricci_gui.plots.strokes import binned, broken_line, scale_colour, smoothed
from ricci_gui.views.canvas.axis_view import LARGEST_EXPONENT, AxisView
from ricci_gui.views.canvas.items import DotsItem, StrokeItem, TextsItem, pen
from ricci_gui.views.widgets.theme import ink

_RING_WIDTH = 1.6
_BACKING_ALPHA = 215


_LEAST_TITLE_WIDTH = 120  # pixels


def placed(axis: Axis, values: Array) -> Array:
    """In the view's coordinates, which are logarithms on a log axis."""
    values = axis.drawn(np.asarray(values, float))
    return np.log10(values) if axis.log else values


class _View(pg.ViewBox):
    """Paints the grid, or a message in place of the plot."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.message = ""
        self.font = QFont()
        self.pixel_ratio = 1.0  # cosmetic pens are measured in device pixels
        self.grid: tuple[AxisView, AxisView] | None = None
        self.disableAutoRange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        area = self.rect()
        if self.message:
            painter.setFont(self.font)
            painter.setPen(QColor(ink("muted")))
            painter.drawText(
                area.adjusted(12, 0, -12, 0), self.message, QTextOption(Qt.AlignmentFlag.AlignCenter)
            )
        elif self.grid:
            painter.setPen(pen(ink("grid"), self.pixel_ratio))
            (left, right), (bottom, top) = self.viewRange()
            for x in self.grid[0].marks(left, right, area.width()):
                across = round(area.width() * (x - left) / (right - left))
                painter.drawLine(across, 0, across, round(area.height()))
            for y in self.grid[1].marks(bottom, top, area.height()):
                down = round(area.height() * (top - y) / (top - bottom))
                painter.drawLine(0, down, round(area.width()), down)


class PanelView(pg.PlotItem):
    def __init__(self) -> None:
        self.x_axis = AxisView("bottom")
        self.y_axis = AxisView("left")
        self.view = _View()
        super().__init__(
            viewBox=self.view, axisItems={"bottom": self.x_axis, "left": self.y_axis}, enableMenu=False
        )
        self.hideButtons()
        for unused in ("top", "right"):
            self.getAxis(unused).unlinkFromView()
        self.view.sigRangeChanged.connect(self._fit_items)
        self.panel = Panel("", "")
        self.zoom = 1.0
        self._pool: dict[type, list[Any]] = {}
        self._texts: dict[str, object] = {}
        self._title_height = 0.0
        self.titleLabel.updateMin = lambda: None  # or each resize makes the title's width a minimum
        self.view.sigResized.connect(self._fit_title)

    def leave_room_below(self, depth: int) -> None:
        if self._changed("room below", depth):
            self.layout.setContentsMargins(1, 1, 1, 1 + depth)

    def _fit_title(self) -> None:
        """A long title wraps, and never widens its panel."""
        text = self.titleLabel.item
        text.setTextWidth(max(self.view.width(), _LEAST_TITLE_WIDTH))
        height = max(self._title_height, text.boundingRect().height())
        if self._changed("title height", height):
            self.titleLabel.setMaximumHeight(height)
            self.layout.setRowFixedHeight(0, height)
        self.titleLabel.resizeEvent(None)  # which centres the text

    def _fit_items(self) -> None:
        area = self.view.viewRect()
        for kind in (StrokeItem, DotsItem, TextsItem):
            for item in self._pool.get(kind, ()):
                item.fit(area)

    def _changed(self, what: str, value: object) -> bool:
        """Text is costly to set, so it is set only when it changes."""
        is_new = self._texts.get(what) != value
        self._texts[what] = value
        return is_new

    def show_panel(self, panel: Panel, font: QFont, zoom: float, pixel_ratio: float) -> None:
        self.panel = panel
        self.zoom = zoom
        self.view.pixel_ratio = pixel_ratio
        size = QFontMetrics(font).height() * 0.92
        colour = ink("text")
        has_axes = panel.has_axes
        if self._changed("title", (panel.title, size, colour)):
            self._title_height = 2.1 * size
            style = f"font-size:{round(1.08 * size)}px; color:{colour}"
            self.titleLabel.item.setHtml(f'<div align="center" style="{style}">{to_html(panel.title)}</div>')
            self.titleLabel.setVisible(True)
            self._fit_title()
        for name, item, axis in (("bottom", self.x_axis, panel.x), ("left", self.y_axis, panel.y)):
            if self._changed(
                name, (axis.label, axis.log, axis.whole, axis.names, axis.has_numbers, has_axes, size, colour)
            ):
                item.describe(axis, font, size, colour, pen(ink("muted"), pixel_ratio))
                self.showAxis(name, has_axes)
        self.view.message = unicode_scripts(panel.message)
        self.view.font = font
        self.view.grid = (self.x_axis, self.y_axis) if has_axes and not panel.is_map else None
        can_zoom = not (panel.message or panel.is_table)
        if self._changed("mouse", can_zoom):
            self.view.setMouseEnabled(can_zoom, can_zoom)
        x, y = (tuple(placed(axis, np.array(axis.limits))) for axis in (panel.x, panel.y))
        widest = max(
            (
                QFontMetrics(font).horizontalAdvance(text)
                for text in self.y_axis.marks(y[0], y[1], max(self.view.height(), 300)).values()
            ),
            default=0,
        )
        room = (size * (math.ceil(2 * widest / size) / 2 + 2.0), 3.1 * size) if has_axes else (0, 0)
        if self._changed("room", room):
            self.y_axis.setWidth(room[0])
            self.x_axis.setHeight(room[1])
        if self._changed("aspect", panel.is_picture):
            self.view.setAspectLocked(panel.is_picture)
        self.view.setRange(xRange=x, yRange=y, padding=0)
        self._draw(panel)
        self.view.update()

    def _draw(self, panel: Panel) -> None:
        used: dict[type, int] = dict.fromkeys(self._pool, 0)

        def take(kind: type) -> Any:
            pool = self._pool.setdefault(kind, [])
            index = used.get(kind, 0)
            if index == len(pool):
                pool.append(kind())
                self.view.addItem(pool[-1], ignoreBounds=True)
            used[kind] = index + 1
            pool[index].setZValue(sum(used.values()))
            return pool[index]

        for item in () if panel.message else panel.visible():
            self._draw_item(item, take)
        for kind, pool in self._pool.items():
            for index, drawn in enumerate(pool):
                drawn.setVisible(index < used[kind])

    def _strokes(self, item: Item) -> Iterator[tuple[Array, Array, QPen]]:
        colour = ink(item.colour)
        width = self.zoom * self.view.pixel_ratio * getattr(item, "width", 1.2)
        if isinstance(item, Line) and item.dash != "none":
            x, y = smoothed(item.x, item.y) if item.is_smooth else (item.x, item.y)
            yield x, y, pen(colour, width, item.dash)
        elif isinstance(item, Rule):
            along = np.array([-np.inf, np.inf])
            level = np.full(2, item.at)
            x, y = (along, level) if item.axis == "y" else (level, along)
            yield x, y, pen(colour, width, item.dash)
        elif isinstance(item, Segments) and item.values is not None and item.scale:
            for share, chosen in binned(item):
                yield *broken_line(item, chosen), pen(scale_colour(item.scale, share), width)
        elif isinstance(item, Segments):
            yield *broken_line(item, slice(None)), pen(colour, width)

    def _draw_item(self, item: Item, take: Any) -> None:
        x_axis = self.panel.x
        y_axis = self.panel.y
        colour = QColor(ink(item.colour))
        for x, y, stroke in self._strokes(item):
            x, y = placed(x_axis, x), placed(y_axis, y)
            is_known = np.isfinite(x + y)
            if is_known.any():
                take(StrokeItem).set_stroke(x, y, is_known, stroke, isinstance(item, Segments))
        if isinstance(item, Dots) or (isinstance(item, Line) and item.marked):
            sizes = self.zoom * (item.sizes if isinstance(item, Dots) else np.full(len(item.x), 6.5))
            x, y = placed(x_axis, item.x), placed(y_axis, item.y)
            keep = np.isfinite(x + y) & (sizes > 0.5)
            dots = take(DotsItem)
            colours = None
            if isinstance(item, Dots) and item.values is not None and item.scale:
                colours = palette.ramp(item.scale, palette.shares(item.values[keep], item.scale).round(1))
            dots.set_dots(
                x[keep],
                y[keep],
                sizes[keep],
                colour,
                colours,
                _RING_WIDTH * self.zoom if isinstance(item, Dots) and item.hollow else 0.0,
            )
        elif isinstance(item, Band):
            colour.setAlpha(55)
            x = placed(x_axis, np.r_[item.x, item.x[::-1]])
            y = placed(y_axis, np.r_[item.low, item.high[::-1]])
            area = take(QGraphicsPathItem)
            area.setPath(pg.arrayToQPath(x, y))
            area.setPen(QPen(Qt.PenStyle.NoPen))
            area.setBrush(colour)
        elif isinstance(item, Labels):
            ground = QColor(ink("ground"))
            ground.setAlpha(_BACKING_ALPHA)
            take(TextsItem).set_texts(
                item, placed(x_axis, item.x), placed(y_axis, item.y), self.view.font, colour, ground
            )
        elif isinstance(item, HeatMap):
            left, right, bottom, top = item.extent
            image = take(pg.ImageItem)
            image.setImage(
                palette.ramp(item.scale, palette.shares(item.values, item.scale)).swapaxes(0, 1),
                levels=(0, 255),
            )
            image.setRect(QRectF(left, bottom, right - left, top - bottom))

    def limits(self) -> dict[str, tuple[float, float]]:
        """What the view shows now, in the plot's own units."""
        found = {}
        for side, (low, high) in zip(SIDES, self.view.viewRange(), strict=True):
            if self.panel.axis(side).log:
                low = 10 ** float(np.clip(low, -LARGEST_EXPONENT, LARGEST_EXPONENT - 1))
                high = 10 ** float(np.clip(high, 1 - LARGEST_EXPONENT, LARGEST_EXPONENT))
            found[self.panel.key(side)] = float(low), float(high)
        return found
