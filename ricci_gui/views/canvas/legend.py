"""The legend under the plots. It never covers data, and a click on an entry hides or shows it."""

import base64
import functools
import re

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent

from ricci_gui.engine.support.values import number_text
from ricci_gui.plots import palette
from ricci_gui.plots.description import Band, Dots, Figure, Item, Scale
from ricci_gui.plots.markup import to_html, unicode_scripts
from ricci_gui.views.canvas.panel_view import pen
from ricci_gui.views.widgets.basics import Links
from ricci_gui.views.widgets.theme import ink

_GAP = 4  # spaces between entries


def _tag(image: QImage, width: float, height: float) -> str:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    source = base64.b64encode(buffer.data().data()).decode()
    return (
        f'<img src="data:image/png;base64,{source}" width="{round(width)}" height="{round(height)}" '
        'style="vertical-align:middle">'
    )


@functools.lru_cache(256)
def _swatch(shape: str, colour: str, width: float, size: int) -> str:
    image = QImage(104, 48, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    painter, shade = QPainter(image), QColor(colour)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(colour, 4 * width, shape))
    if shape == "band":
        shade.setAlpha(70)
        painter.fillRect(QRectF(0, 4, 104, 40), shade)
    elif shape in ("none", "ring"):
        painter.setBrush(shade if shape == "none" else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(76, 24), *[10 if shape == "none" else 18] * 2)
    else:
        painter.drawLine(0, 24, 104, 24)
    painter.end()
    return _tag(image, 1.75 * size, 0.8 * size)


@functools.lru_cache(8)
def _ramp(diverging: bool, size: int) -> str:
    colours = palette.ramp(Scale("", 0, 1, diverging), np.linspace(0, 1, 128)).tobytes()
    return _tag(QImage(colours, 128, 1, QImage.Format.Format_RGBA8888), 8 * size, 0.7 * size)


def _shape(item: Item) -> str:
    if isinstance(item, Dots):
        return "ring" if item.hollow else "none"
    return "band" if isinstance(item, Band) else getattr(item, "dash", "solid")


class Legend(Links):
    toggled = Signal(object)

    def __init__(self) -> None:
        super().__init__("Legend: activate an entry to hide or show it")
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.entries: list[Item] = []
        self._parts: list[tuple[str, float]] = []
        self.linkActivated.connect(self._toggle)

    def _toggle(self, index: str) -> None:
        self.toggled.emit(self.entries[int(index)])

    def show_figure(self, figure: Figure, with_hidden: bool) -> None:
        size, self._parts = self.fontMetrics().height(), []
        self.entries = sorted(
            (item for item in figure.legend() if item.shown or with_hidden), key=lambda item: not item.shown
        )
        for scale in filter(None, (panel.scale() for panel in figure.panels)):
            low, high = (number_text(float(f"{end:.3g}")) for end in (scale.low, scale.high))
            self._add(
                f"{to_html(scale.label)}: {low} {_ramp(scale.diverging, size)} {high}",
                f"{scale.label}: {low}  {high}",
                8 * size,
            )
        for index, item in enumerate(self.entries):
            swatch = _swatch(
                _shape(item), ink(item.colour if item.shown else "faint"), getattr(item, "width", 1.5), size
            )
            text = item.label if item.shown else re.sub(r" \(bound.*|; bound[^)]*", "", item.label)
            style = f"text-decoration:none; color:{ink('text' if item.shown else 'muted')}"
            self._add(
                f'<a href="{index}" style="{style}">{swatch}&nbsp;{to_html(text)}</a>',
                f" {text}",
                1.75 * size,
            )
        self._lay_out()

    def _add(self, html: str, text: str, picture_width: float) -> None:
        self._parts.append(
            (html, picture_width + self.fontMetrics().horizontalAdvance(unicode_scripts(text)))
        )

    def _lay_out(self) -> None:
        """Lines are broken here, since Qt would also break between a swatch and its label."""
        text, used, gap = "", 0.0, self.fontMetrics().horizontalAdvance(" " * _GAP)
        for html, width in self._parts:
            fits = used + gap + width < 0.96 * self.width()
            text += (("&nbsp;" * _GAP if fits else "<br>") if text else "") + html
            used = used + gap + width if fits else width
        self.show_text(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()
