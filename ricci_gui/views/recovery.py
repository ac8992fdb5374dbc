"""Keeps unsaved work on disk, so that it survives a crash, a kill or a hasty quit."""

import contextlib
import shutil
import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.views.runner import Lane
from ricci_gui.views.session import Session

_NAME = "unsaved.ricci"
_PRECIOUS = "precious"  # marks slides, pins or imported data, which are kept until the user decides


def is_precious(document: Document) -> bool:
    return bool(document.slides or document.pins or any(document.data()))


class Recovery(QObject):
    """Each window has a folder, locked while it lives. Imported data is written there once."""

    def __init__(self, parent: QObject, session: Session, disk: Lane, root: Path) -> None:
        super().__init__(parent)
        self._session, self._disk, self._root = session, disk, root
        self._timer = QTimer(self, singleShot=True, interval=700)
        self._timer.timeout.connect(self.keep)
        session.changed.connect(self._schedule)
        self._begin()

    def _begin(self) -> None:
        self._folder = self._root / uuid.uuid4().hex
        with contextlib.suppress(OSError):  # the first write reports it
            self._root.mkdir(parents=True, exist_ok=True)
        self._lock = self._lock_of(self._folder)
        self._lock.tryLock(0)

    @staticmethod
    def _lock_of(folder: Path) -> QLockFile:
        lock = QLockFile(f"{folder}.lock")
        lock.setStaleLockTime(0)  # stale only when its process is gone
        return lock

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def keep(self) -> None:
        self._timer.stop()
        document, folder, is_modified = self._session.document, self._folder, self._session.is_modified

        def write() -> None:
            if not is_modified:
                shutil.rmtree(folder, ignore_errors=True)
                return
            with contextlib.suppress(OSError):
                folder.mkdir(exist_ok=True)
            wanted = {data.digest: data.content for data in document.data()} | (
                {_PRECIOUS: b""} if is_precious(document) else {}
            )
            for name, content in wanted.items():
                if not (folder / name).exists():
                    storage.write_atomically(folder / name, content)
            storage.write_atomically(folder / _NAME, storage.encode(document, with_data=False).encode())
            for old in (path for path in folder.iterdir() if path.name not in (*wanted, _NAME)):
                old.unlink()

        self._disk.submit(write)

    def set_aside(self) -> None:
        """Before the document is replaced: what took effort is offered at the next start."""
        if self._session.is_modified and is_precious(self._session.document):
            self.keep()
            self._lock.unlock()
            self._begin()

    def abandoned(self) -> list[Path]:
        """The folders that no living window holds, newest first. Of plain settings, only the newest stay."""
        found: list[Path] = []
        for path in sorted(self._root.glob(f"*/{_NAME}"), key=lambda path: -path.stat().st_mtime):
            lock = self._lock_of(path.parent)
            if lock.tryLock(0):
                lock.unlock()
                if found and not (path.parent / _PRECIOUS).exists():
                    shutil.rmtree(path.parent, ignore_errors=True)
                else:
                    found.append(path.parent)
        return found

    @staticmethod
    def read(folder: Path) -> Document:
        def find(name: str, digest: str) -> bytes | None:
            return (
                (folder / digest).read_bytes() if digest.isalnum() and (folder / digest).is_file() else None
            )

        return storage.decode((folder / _NAME).read_bytes(), find)

    def discard(self, folder: Path) -> None:
        self._disk.submit(lambda: shutil.rmtree(folder, ignore_errors=True))

    def close(self) -> None:
        self.keep()
        self._disk.close(finish=True)
        self._lock.unlock()
