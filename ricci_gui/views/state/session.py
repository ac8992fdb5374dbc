"""The open document, its history, and the pace at which a drag changes it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ricci_gui import work
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import Values

Edit = Callable[[Document], Document]
_MOST_UNDONE = 500
_LONGEST_WAIT_MS = 90


@dataclass(eq=False)
class Origin:
    """Where one opened document is saved. All its steps share this, so undoing never changes it."""

    path: Path | None = None
    saved: Document | None = None
    digest: str | None = None  # of the file, as it was last read or written here
    displaced: Document | None = None  # work that only the file holds, and that a save would overwrite


@dataclass(frozen=True)
class _Step:
    document: Document
    origin: Origin
    is_turn: bool  # whether the change between this step and its neighbour turned to other work


class Session(QObject):
    changed = Signal()
    refused = Signal(object)
    displacing = Signal(object)  # with unsaved work that is about to leave the window

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self.document = document
        self.origin = Origin()
        self.draft: Edit | None = None  # typing that cannot be used yet, such as a table with a bad cell
        self.is_drawing: Callable[[], bool] = lambda: False
        self._past: list[_Step] = []
        self._future: list[_Step] = []
        self._gesture: object = None
        self._waiting: tuple[Edit, object] | None = None
        self._pace = QTimer(self, singleShot=True, interval=_LONGEST_WAIT_MS)
        self._pace.timeout.connect(self.flush)

    @property
    def work(self) -> Document:
        """All that was typed: the document, with the draft."""
        return self.draft(self.document) if self.draft else self.document

    @property
    def is_modified(self) -> bool:
        saved = self.origin.saved
        return (
            work.holds_work(self.work) if saved is None else work.contents(self.work) != work.contents(saved)
        )

    @property
    def can_undo(self) -> bool:
        return bool(self._past or self.draft)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, edit: Edit, gesture: object = None, undoable: bool = True) -> None:
        """Edits that share a gesture are undone as one."""
        document = self._edited(edit)
        if document is None:
            return
        if undoable:
            self._step(document, self.origin, work.is_other_chain(self.document, document), gesture)
        else:
            self.document = document
            self.changed.emit()

    def assign(self, changes: Values) -> None:
        """As a remedy, or a click on a plot, asks."""
        self.edit(lambda document: document.assign(changes))

    def revise(self, edit: Edit, gesture: object = None) -> None:
        """Type over a part of the chain's data. That discards the old part, and any draft."""
        had_draft = self.draft
        self.draft = None
        if document := self._edited(edit):
            self._step(document, self.origin, is_turn=False, gesture=gesture)
        elif had_draft:
            self.changed.emit()

    def turn_to(self, edit: Edit) -> None:
        """Put other work in the place of the present work, which is set aside."""
        if document := self._edited(edit):
            self._step(document, self.origin, is_turn=True)

    def open(self, document: Document, origin: Origin) -> None:
        self.flush()
        self._step(document, origin, is_turn=True)

    def set_draft(self, draft: Edit) -> None:
        self.draft = draft
        self.changed.emit()

    def set_draft_aside(self) -> None:
        if self.draft:
            self.displacing.emit(self.work)
            self.draft = None

    def _edited(self, edit: Edit) -> Document | None:
        """None if the edit is refused, or changes nothing."""
        self.flush()
        try:
            document = edit(self.document)
        except InputError as error:
            self.refused.emit(InputError(error.cause))
            return None
        return None if document == self.document else document

    def _step(self, document: Document, origin: Origin, is_turn: bool, gesture: object = None) -> None:
        if gesture is None or gesture is not self._gesture or is_turn:
            self._past = [*self._past[-_MOST_UNDONE:], _Step(self.document, self.origin, is_turn)]
            self._future = []
        self._gesture = gesture
        self._arrive(_Step(document, origin, is_turn))

    def _arrive(self, step: _Step) -> None:
        if step.is_turn:
            if work.is_lost(self.work, step.document):
                self._displace()
            self.draft = None
        self.document = step.document
        self.origin = step.origin
        self.changed.emit()

    def _displace(self) -> None:
        if self.is_modified:
            self.displacing.emit(self.work)
        else:
            self.origin.displaced = self.document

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
        waiting = self._waiting
        self._waiting = None
        self._pace.stop()
        if waiting:
            self.edit(*waiting)

    def _travel(self, source: list[_Step], target: list[_Step]) -> None:
        if source:
            step = source.pop()
            target.append(_Step(self.document, self.origin, step.is_turn))
            if step.origin.displaced and not work.is_lost(step.origin.displaced, step.document):
                step.origin.displaced = None  # it is back in the window
            self._gesture = None
            self._arrive(step)

    def undo(self) -> None:
        self.flush()
        if self.draft:
            self.draft = None
            self.changed.emit()
        else:
            self._travel(self._past, self._future)

    def redo(self) -> None:
        self.flush()
        self.set_draft_aside()
        self._travel(self._future, self._past)
