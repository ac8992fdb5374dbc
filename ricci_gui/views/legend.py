"""The legend under the plots. It never covers data, and a click on an entry hides or shows it."""

import base64
import functools

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from ricci_gui.engine.values import number_text
from ricci_gui.plots import palette
from ricci_gui.plots.description import Band, Dots, Figure, Item, Scale
from ricci_gui.plots.markup import to_unbroken_html
from ricci_gui.views.panel_view import pen
from ricci_gui.views.theme import ink
from ricci_gui.views.widgets import Links

_GLUE = "&#8288;&nbsp;&#8288;"  # a space at which no line breaks, even beside a picture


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


class Legend(Links):
    toggled = Signal(object)

    def __init__(self) -> None:
        super().__init__("Legend: activate an entry to hide or show it")
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.entries: list[Item] = []
        self.linkActivated.connect(self._toggle)

    def _toggle(self, index: str) -> None:
        self.toggled.emit(self.entries[int(index)])

    def show_figure(self, figure: Figure, with_hidden: bool) -> None:
        size, parts = self.fontMetrics().height(), []
        self.entries = sorted(
            (item for item in figure.legend() if item.shown or with_hidden), key=lambda item: not item.shown
        )
        for scale in filter(None, (panel.scale() for panel in figure.panels)):
            ends = [number_text(float(f"{end:.3g}")) for end in (scale.low, scale.high)]
            parts.append(
                _GLUE.join(
                    (f"{to_unbroken_html(scale.label)}:", ends[0], _ramp(scale.diverging, size), ends[1])
                )
            )
        for index, item in enumerate(self.entries):
            shape = (
                "band"
                if isinstance(item, Band)
                else ("ring" if item.hollow else "none")
                if isinstance(item, Dots)
                else getattr(item, "dash", "solid")
            )
            swatch = _swatch(
                shape, ink(item.colour if item.shown else "faint"), getattr(item, "width", 1.5), size
            )
            text = item.label if item.shown else item.label.partition(" (bound")[0]
            style = f"text-decoration:none; color:{ink('text' if item.shown else 'muted')}"
            parts.append(f'<a href="{index}" style="{style}">{swatch}{_GLUE}{to_unbroken_html(text)}</a>')
        self.show_text(" &nbsp;&nbsp; ".join(parts))
