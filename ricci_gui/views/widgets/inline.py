"""A box for typing in the place of the text that it changes."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

_LETTERS = 12, 60  # the least and the greatest width


class InlineEditor(QLineEdit):
    """Enter, or a click elsewhere, keeps what was typed. Esc drops it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._commit: Callable[[str], object] | None = None
        self.setAccessibleName("Text in place")
        self.editingFinished.connect(self._finish)
        self.hide()

    def begin(self, centre: QPoint, text: str, name: str, commit: Callable[[str], object]) -> None:
        self._finish()
        self._commit = commit
        self.setAccessibleName(name)
        self.setPlaceholderText(name)
        self.setText(text)
        self.setModified(False)
        self.selectAll()
        room = self.parentWidget().rect()  # type: ignore[union-attr]
        letters = min(max(len(text) + 4, _LETTERS[0]), _LETTERS[1])
        self.resize(
            min(self.fontMetrics().horizontalAdvance("n" * letters), room.width()), self.sizeHint().height()
        )
        corner = centre - self.rect().center()
        self.move(
            min(max(corner.x(), 0), room.width() - self.width()),
            min(max(corner.y(), 0), room.height() - self.height()),
        )
        self.show()
        self.raise_()
        self.setFocus()

    def _finish(self) -> None:
        commit = self._commit
        self._commit = None
        self.hide()
        if commit and self.isModified():
            commit(self.text())

    def event(self, event: QEvent) -> bool:
        """Esc is also the key of a menu, and of the stage."""
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.KeyPress:
            self._commit = None
            self.hide()
        if is_escape:
            event.accept()
            return True
        return super().event(event)
