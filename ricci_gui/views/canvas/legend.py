"""A legend under a plot. It never covers data. A click hides an entry, and "more" lists the hidden ones."""

import math
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QKeySequence,
    QPainter,
    QResizeEvent,
    QShortcut,
    QStaticText,
    QTextOption,
)
from PySide6.QtWidgets import QAbstractButton, QMenu, QToolButton, QWidget

from ricci_gui.engine.support.values import number_text
from ricci_gui.plots import palette
from ricci_gui.plots.description import Band, Dots, Figure, Item, Scale
from ricci_gui.plots.markup import plain, to_unbroken_html, unicode_scripts
from ricci_gui.views.canvas.items import pen
from ricci_gui.views.widgets.basics import configured
from ricci_gui.views.widgets.theme import ink

# In heights of the font.
_SWATCH_WIDTH = 1.75
_RAMP_WIDTH = 8
_GAP = 1.0  # between entries
_PADDING = 0.25  # between a picture and its text
_LINE_HEIGHT = 1.15
_BAND_ALPHA = 70
_RAMP_STEPS = 128


class _Text:
    """Rich text that is laid out only when it changes."""

    def __init__(self) -> None:
        self.laid_out = QStaticText()
        self.laid_out.setTextFormat(Qt.TextFormat.RichText)
        unwrapped = QTextOption()
        unwrapped.setWrapMode(QTextOption.WrapMode.NoWrap)
        self.laid_out.setTextOption(unwrapped)
        self._source: tuple[str, QFont] | None = None

    def set(self, markup: str, font: QFont) -> None:
        if (markup, font) != self._source:
            self._source = markup, font
            self.laid_out.setText(to_unbroken_html(markup))
            self.laid_out.prepare(font=font)

    @property
    def width(self) -> float:
        return self.laid_out.size().width()


class Entry(QAbstractButton):
    """A swatch and a label."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.item = Item(key="")
        self._label = _Text()
        self._look: object = None

    def show_item(self, item: Item) -> None:
        self.item = item
        markup = item.label
        swatch = [getattr(item, name, None) for name in ("colour", "width", "dash", "hollow")]
        look = markup, type(item), swatch, self.font()
        if look == self._look:
            return
        self._look = look
        self._label.set(markup, self.font())
        self.setAccessibleName(plain(markup))
        size = self.fontMetrics().height()
        self.resize(
            math.ceil((_SWATCH_WIDTH + _PADDING) * size + self._label.width), round(_LINE_HEIGHT * size)
        )
        self.update()

    def _paint_swatch(self, painter: QPainter, size: int) -> None:
        item = self.item
        colour = ink(item.colour)
        shade = QColor(colour)
        width = _SWATCH_WIDTH * size
        middle = size / 2
        thickness = getattr(item, "width", 1.5) * self.devicePixelRatioF() * size / 15
        dash = getattr(item, "dash", "solid")
        painter.setPen(pen(colour, thickness, dash))
        if isinstance(item, Band):
            shade.setAlpha(_BAND_ALPHA)
            painter.fillRect(QRectF(0, size / 6, width, 2 * size / 3), shade)
        elif isinstance(item, Dots) and item.hollow:
            painter.drawEllipse(QPointF(width - middle, middle), 0.3 * size, 0.3 * size)
        elif isinstance(item, Dots) or dash == "none":
            painter.setBrush(shade)
            painter.drawEllipse(QPointF(width - middle, middle), size / 6, size / 6)
        else:
            painter.drawLine(QPointF(0, middle), QPointF(width, middle))

    def paintEvent(self, event: object) -> None:
        size = self.fontMetrics().height()
        with QPainter(self) as painter:
            if self.hasFocus():
                painter.fillRect(self.rect(), QColor(ink("grid")))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_swatch(painter, size)
            painter.setPen(QColor(ink("text")))
            painter.drawStaticText(QPointF((_SWATCH_WIDTH + _PADDING) * size, 0), self._label.laid_out)


class _ColourBar(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._scale = Scale("", 0, 1)
        self._before = _Text()
        self._after = _Text()

    def show_scale(self, scale: Scale) -> None:
        self._scale = scale
        low, high = (number_text(float(f"{end:.3g}")) for end in (scale.low, scale.high))
        self._before.set(f"{scale.label}: {low}", self.font())
        self._after.set(high, self.font())
        self.setAccessibleName(plain(f"{scale.label}: from {low} to {high}"))
        size = self.fontMetrics().height()
        width = self._before.width + (_RAMP_WIDTH + 2 * _PADDING) * size + self._after.width
        self.resize(math.ceil(width), round(_LINE_HEIGHT * size))
        self.update()

    def paintEvent(self, event: object) -> None:
        size = self.fontMetrics().height()
        colours = palette.ramp(self._scale, np.linspace(0, 1, _RAMP_STEPS)).tobytes()
        bar = QRectF(self._before.width + _PADDING * size, 0.15 * size, _RAMP_WIDTH * size, 0.7 * size)
        with QPainter(self) as painter:
            painter.setPen(QColor(ink("text")))
            painter.drawStaticText(0, 0, self._before.laid_out)
            painter.drawImage(bar, QImage(colours, _RAMP_STEPS, 1, QImage.Format.Format_RGBA8888))
            painter.drawStaticText(QPointF(bar.right() + _PADDING * size, 0), self._after.laid_out)


class Legend(QWidget):
    """Its widgets persist from frame to frame, and stand in centred lines."""

    toggled = Signal(object)  # with an item
    menu_wanted = Signal(object)  # with an entry, as is the next
    renaming = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Legend: activate an entry to hide it")
        self.entries: list[Entry] = []  # those in use
        self._all_entries: list[Entry] = []
        self._all_bars: list[_ColourBar] = []
        self._parts: list[QWidget] = []
        self.hidden: list[Item] = []
        self.more = configured(QToolButton(self), autoRaise=True, toolTip="Curves that can be shown too")
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(QMenu(self))
        self.more.menu().aboutToShow.connect(self._list_hidden)

    def _list_hidden(self) -> None:
        menu = self.more.menu()
        menu.clear()
        for item in self.hidden:
            title = unicode_scripts(item.label).replace("&", "&&")
            menu.addAction(title, partial(self.toggled.emit, item))

    def _toggle(self) -> None:
        self.toggled.emit(cast(Entry, self.sender()).item)

    def _new_entry(self) -> Entry:
        entry = Entry(self)
        entry.setToolTip("Click to hide. Right-click to rename it, or to choose its colour and dash")
        entry.clicked.connect(self._toggle)
        entry.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        entry.customContextMenuRequested.connect(lambda: self.menu_wanted.emit(entry))
        rename = QShortcut(QKeySequence("F2"), entry, context=Qt.ShortcutContext.WidgetShortcut)
        rename.activated.connect(lambda: self.renaming.emit(entry))
        return entry

    def show_figure(self, figure: Figure, with_hidden: bool) -> None:
        items = [item for item in figure.legend() if item.shown]
        self.hidden = [item for item in figure.legend() if with_hidden and not item.shown]
        scales = [scale for panel in figure.panels if (scale := panel.scale())]
        while len(self._all_entries) < len(items):
            self._all_entries.append(self._new_entry())
        while len(self._all_bars) < len(scales):
            self._all_bars.append(_ColourBar(self))
        focused = [entry.item.key for entry in self.entries if entry is self.window().focusWidget()]
        for entry, item in zip(self._all_entries, items, strict=False):
            entry.show_item(item)
        for bar, scale in zip(self._all_bars, scales, strict=False):
            bar.show_scale(scale)
        self.entries = self._all_entries[: len(items)]
        self._parts = [*self._all_bars[: len(scales)], *self.entries]
        if self.hidden:
            self.more.setText(f"{len(self.hidden)} more")
            self.more.resize(self.more.sizeHint().width(), round(_LINE_HEIGHT * self.fontMetrics().height()))
            self._parts.append(self.more)
        for part in (*self._all_bars, *self._all_entries, self.more):
            part.setVisible(part in self._parts)
        if any(item.key in focused for item in self.hidden):  # the focus follows what was just hidden
            self.more.setFocus()
        self._lay_out()

    def _lay_out(self) -> None:
        size = self.fontMetrics().height()
        gap = round(_GAP * size)

        def width_of(line: list[QWidget]) -> int:
            return sum(part.width() + gap for part in line) - gap

        lines: list[list[QWidget]] = []
        for part in self._parts:
            if lines and width_of([*lines[-1], part]) <= self.width():
                lines[-1].append(part)
            else:
                lines.append([part])
        height = round(_LINE_HEIGHT * size)
        for number, line in enumerate(lines):
            left = max((self.width() - width_of(line)) // 2, 0)
            for part in line:
                part.move(left, number * height)
                left += part.width() + gap
        self.setFixedHeight(len(lines) * height)

    def fit_to(self, width: int) -> None:
        """At once, where a resize event might come later."""
        if width != self.width():
            self.resize(width, self.height())
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()
