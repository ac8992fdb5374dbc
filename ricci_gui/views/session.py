"""The open document, its history, and the pace at which a drag changes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ricci_gui.document import Document
from ricci_gui.engine.errors import InputError

Edit = Callable[[Document], Document]
_MOST_UNDONE = 500
_LONGEST_WAIT_MS = 90


@dataclass(frozen=True)
class _Step:
    document: Document
    path: Path | None


class Session(QObject):
    changed = Signal()
    refused = Signal(object)

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self.document, self.saved = document, document
        self.path: Path | None = None
        self.is_drawing: Callable[[], bool] = lambda: False
        self._past: list[_Step] = []
        self._future: list[_Step] = []
        self._gesture: object = None
        self._waiting: tuple[Edit, object] | None = None
        self._pace = QTimer(self, singleShot=True, interval=_LONGEST_WAIT_MS)
        self._pace.timeout.connect(self.flush)

    @property
    def is_modified(self) -> bool:
        return replace(self.document, tab=self.saved.tab, options=self.saved.options) != self.saved

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, edit: Edit, gesture: object = None, undoable: bool = True) -> None:
        """Edits that share a gesture are undone as one."""
        self.flush()
        try:
            document = edit(self.document)
        except InputError as error:
            self.refused.emit(InputError(error.cause))
            return
        if document == self.document:
            return
        if undoable:
            if gesture is None or gesture is not self._gesture:
                self._remember()
            self._gesture = gesture
        self.document = document
        self.changed.emit()

    def _remember(self) -> None:
        self._past, self._future = [*self._past[-_MOST_UNDONE:], _Step(self.document, self.path)], []

    def drag(self, edit: Edit, gesture: object) -> None:
        """As `edit`, but let the picture under way land first; the last value is never lost."""
        if self._waiting and self._waiting[1] is not gesture:
            self.flush()
        self._waiting = edit, gesture
        if not self.is_drawing():
            self.flush()
        elif not self._pace.isActive():
            self._pace.start()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, None
        self._pace.stop()
        if waiting:
            self.edit(*waiting)

    def open(self, document: Document, path: Path | None) -> None:
        self.flush()
        self._remember()
        self.document, self.path, self._gesture = document, path, None
        if path:
            self.saved = document
        self.changed.emit()

    def _travel(self, source: list[_Step], target: list[_Step]) -> None:
        if source:
            target.append(_Step(self.document, self.path))
            step = source.pop()
            self.document, self.path, self._gesture = step.document, step.path, None
            self.changed.emit()

    def undo(self) -> None:
        self.flush()
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self.flush()
        self._travel(self._future, self._past)
