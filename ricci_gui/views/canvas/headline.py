"""The strip of numbers above the plots."""

import math
from collections.abc import Sequence

from PySide6.QtGui import QFont, QPainter, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QWidget

from ricci_gui.plots.markup import plain, to_html
from ricci_gui.views.widgets.theme import ink

_NUMBER_SIZE = 1.2  # in heights of the font


class Headline(QWidget):
    """A QLabel would lay its text out thrice for each new number, and then have the window laid out too."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Headline numbers")
        self._text = QTextDocument(self, documentMargin=0, undoRedoEnabled=False)
        self._source: tuple[str, QFont] | None = None

    def show_numbers(self, numbers: Sequence[tuple[str, str]]) -> None:
        size = round(_NUMBER_SIZE * self.fontMetrics().height())
        cells = [
            f'<td align="center"><span style="color:{ink("muted")}">{to_html(title)}</span><br>'
            f'<span style="color:{ink("text")};font-size:{size}px">{to_html(text)}</span></td>'
            for title, text in numbers
        ]
        source = f'<table width="100%"><tr>{"".join(cells)}</tr></table>', self.font()
        self.setVisible(bool(cells))
        if source != self._source:
            self._source = source
            if self._text.defaultFont() != self.font():
                self._text.setDefaultFont(self.font())
            self._text.setHtml(source[0])
            self.setAccessibleDescription("; ".join(plain(f"{title}: {text}") for title, text in numbers))
            self.setFixedHeight(math.ceil(self._text.size().height()))
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._text.setTextWidth(self.width())
        self.setFixedHeight(math.ceil(self._text.size().height()))

    def paintEvent(self, event: object) -> None:
        with QPainter(self) as painter:
            self._text.drawContents(painter)
