"""Saving a document, and offering unsaved work back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ricci_gui import storage, work
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError, counted
from ricci_gui.engine.support.parameters import Data
from ricci_gui.storage import disk, shelf
from ricci_gui.views.shell.messages import Messages
from ricci_gui.views.state.preferences import Preferences
from ricci_gui.views.state.recovery import Recovery
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Origin, Session
from ricci_gui.views.widgets.basics import Actions, ask_where


class _ChangedOnDisk(InputError):
    """Another window or program has written the file since it was read here."""


def _write(document: Document, path: Path, origin: Origin) -> None:
    """On the disk's lane, where one save after another sees the digest that the last one left."""
    if (
        origin.path
        and origin.path.resolve() == path.resolve()
        and disk.digest_of(path) not in (None, origin.digest)
    ):
        raise _ChangedOnDisk(f"{path.name} has changed on disk since it was opened or saved here.")
    origin.digest = storage.save(document, path)
    origin.path = path


class Keeping(QObject):
    saved = Signal()

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        lane: Lane,
        messages: Messages,
        preferences: Preferences,
        home: Path,
    ) -> None:
        """Unsaved work goes in a folder under `home`."""
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._lane = lane
        self._messages = messages
        self._preferences = preferences
        self.recovery = Recovery(self, session, lane, home / "unsaved")
        self.recovery.was_set_aside.connect(
            lambda: messages.mention("The earlier work is kept: see File > Recover unsaved work")
        )

    def save(self, ask: bool = False) -> None:
        path = self._session.origin.path
        if ask or path is None:
            proposed = (
                path or self._preferences.folder() / f"{self._session.document.model.name}{storage.SUFFIX}"
            )
            path = ask_where(self._parent, "Save", proposed, {storage.SUFFIX: "ricci-gui document"})
        if path:
            self.save_to(path)

    def save_to(self, path: Path, keeping_theirs: bool = False) -> None:
        self._session.flush()
        typed = self._session.work
        document = typed if typed.model.rule else self._session.document  # any text can be saved as a rule
        origin = self._session.origin
        displaced = origin.displaced if origin.path == path else None
        overwrites_work = displaced is not None and work.is_lost(displaced, document)
        if displaced and overwrites_work:
            self.recovery.set_aside(displaced)

        def write() -> None:
            if overwrites_work:
                self.recovery.write_out()
            if keeping_theirs and path.exists():
                theirs = Data.read(path)
                storage.write_atomically(disk.free_name(path, "theirs"), theirs.content)
                origin.digest = theirs.digest
            _write(document, path, origin)

        def then(_: object) -> None:
            origin.saved = document
            origin.displaced = None
            self._preferences.note_recent(path)
            self.recovery.keep()
            self.saved.emit()
            self._messages.mention(f"Saved {path.name}")

        self._lane.submit(write, then, partial(self._not_saved, path, origin))

    def _not_saved(self, path: Path, origin: Origin, error: Exception) -> None:
        if not isinstance(error, _ChangedOnDisk):
            self._messages.tell(error)
            return
        banner = self._messages.banner
        mine = disk.free_name(path, "mine")
        theirs = disk.free_name(path, "theirs")

        def settle(target: Path) -> None:
            banner.hide()
            if self._session.origin is origin:  # unless another document was opened meanwhile
                self.save_to(target, keeping_theirs=target == path)

        actions: Actions = [
            (f"Save mine as {mine.name}", partial(settle, mine)),
            (f"Save here, and keep that version as {theirs.name}", partial(settle, path)),
            ("Not now", banner.hide),
        ]
        banner.tell(f"{error.cause} Nothing was overwritten.", actions)

    def offer_recovery(self, is_asked: bool = False) -> None:
        def then(folders: list[Path]) -> None:
            if folders:
                self._offer(folders, 0)
            elif is_asked:
                self._messages.mention("There is no unsaved work to recover")

        self._lane.submit(self.recovery.on_offer, then)

    def _offer(self, folders: list[Path], index: int) -> None:
        banner = self._messages.banner
        if not folders:
            banner.hide()
            return
        index %= len(folders)
        folder = folders[index]

        def restore(document: Document) -> None:
            banner.hide()
            self._session.open(document, Origin())
            self.recovery.take_over(folder)

        def discard(chosen: list[Path]) -> None:
            for other in chosen:
                self.recovery.discard(other)
            self._offer([other for other in folders if other not in chosen], index)

        actions: list[tuple[str, Callable[[], object]]] = [
            ("Discard", partial(discard, [folder])),
            ("Later", banner.hide),
        ]
        place = ""
        if len(folders) > 1:
            actions[1:1] = [
                ("Next", partial(self._offer, folders, index + 1)),
                ("Discard all", partial(discard, folders)),
            ]
            place = f" ({index + 1} of {len(folders)})"

        def ask(document: Document) -> None:
            parts = (len(document.pins), "pin"), (len(document.slides), "slide")
            told = ", ".join([document.summary(), *(counted(count, noun) for count, noun in parts if count)])
            banner.tell(
                f"There is unsaved work{place}: {told}.",
                [("Restore", partial(restore, document)), *actions],
                "blue",
            )

        def cannot(error: Exception) -> None:
            banner.tell(f"Unsaved work{place} cannot be read. {error}", actions)

        self._lane.submit(lambda: shelf.read(folder), ask, cannot)
