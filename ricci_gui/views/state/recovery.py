"""Keeps unsaved work on disk, so that it survives a crash, a hasty quit, or a turn to other work."""

import contextlib
import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from ricci_gui import work
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError
from ricci_gui.storage import shelf
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session

_DELAY_MS = 700


def _locked(folder: Path) -> QLockFile | None:
    """The folder's lock, unless a living window holds it."""
    with contextlib.suppress(OSError):  # the first write reports it
        folder.parent.mkdir(parents=True, exist_ok=True)
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # stale only when its process is gone
    # On a full disk no lock can be written, and that must not hide the work.
    is_held = not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError
    return None if is_held else lock


class Recovery(QObject):
    """The window's present work has one folder, locked while it lives; each piece set aside has another."""

    was_set_aside = Signal()

    def __init__(self, parent: QObject, session: Session, disk: Lane, root: Path) -> None:
        super().__init__(parent)
        self._session = session
        self._disk = disk
        self._root = root
        self._unwritten: dict[Path, Document | None] = {}  # what each folder should hold; kept until it does
        self._aside: dict[Path, Document] = {}
        self._is_closed = False
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.keep)
        session.changed.connect(self._schedule)
        session.displacing.connect(self.set_aside)
        self._begin()

    def _begin(self) -> None:
        self._folder = self._root / uuid.uuid4().hex
        self._lock = _locked(self._folder)

    def _unlock(self) -> None:
        if self._lock:
            self._lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def write_out(self) -> None:
        """On the disk's lane. Writing comes first, so that a failure leaves every old copy in place."""
        for folder, document in sorted(self._unwritten.copy().items(), key=lambda item: item[1] is None):
            if document is not None:
                shelf.write(folder, document)
            elif folder == self._folder or _locked(folder):
                shelf.remove(folder)
            if self._unwritten.get(folder, document) is document:
                self._unwritten.pop(folder, None)

    def keep(self) -> None:
        self._note_present()
        self._disk.submit(self.write_out)

    def _note_present(self) -> None:
        self._timer.stop()
        present = self._session.work
        self._unwritten[self._folder] = present if self._session.is_modified else None
        for folder, document in self._aside.copy().items():
            if work.typed(document) == work.typed(present):  # it has come back, as by Undo
                self._unwritten[folder] = None
                del self._aside[folder]

    def set_aside(self, document: Document) -> None:
        self._unwritten[self._folder] = self._aside[self._folder] = document
        self._unlock()
        self._begin()
        self._disk.submit(self.write_out)
        self._schedule()
        self.was_set_aside.emit()

    def on_offer(self) -> list[Path]:
        """The folders that no living window holds, newest first, and each piece of work once."""
        by_text: dict[bytes, Path] = {}
        for folder, text in shelf.folders_in(self._root).items():
            if _locked(folder) and by_text.setdefault(text, folder) != folder:
                shelf.remove(folder)
        return list(by_text.values())

    def take_over(self, folder: Path) -> None:
        """Make a folder on offer this window's own. Its copy is thus never deleted to be written again."""
        lock = _locked(folder)
        if lock is None:  # another window has restored it too
            return
        self._unlock()
        self._unwritten[self._folder] = None
        self._aside.pop(folder, None)
        self._folder = folder
        self._lock = lock
        self.keep()

    def discard(self, folder: Path) -> None:
        self._aside.pop(folder, None)
        self._unwritten[folder] = None
        self._disk.submit(self.write_out)

    def finish(self) -> InputError | None:
        """Write all that is left, and give the reason if that fails."""
        if self._is_closed:
            return None
        self._disk.wait()
        self._note_present()
        try:
            self.write_out()
        except InputError as error:
            return error
        return None

    def close(self) -> None:
        self._is_closed = True
        self._disk.close(finish=True)
        self._unlock()
