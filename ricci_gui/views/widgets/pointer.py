"""A highlight for the mouse, so that an audience can follow it."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtWidgets import QWidget


class Pointer(QWidget):
    """A translucent disc that follows the mouse, and fades when it rests."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(64, 64)
        self.hide()
        self.is_on = True
        self._last = QCursor.pos()
        self._rested = 1000
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._follow)
        self._timer.start()

    def _follow(self) -> None:
        self._rested = self._rested + 1 if QCursor.pos() == self._last else 0
        self._last = QCursor.pos()
        self.setVisible(self.is_on and self._rested < 160)
        if self._rested == 0:
            self.move(self.window().mapFromGlobal(self._last) - QPoint(32, 32))
            self.raise_()

    def paintEvent(self, event: object) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(255, 190, 0, 95))
        painter.drawEllipse(self.rect())
