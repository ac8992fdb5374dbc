"""Saving a document, and offering unsaved work back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ricci_gui import storage, work
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError, counted
from ricci_gui.engine.support.parameters import Data
from ricci_gui.storage import disk, shelf
from ricci_gui.views.state.session import Origin
from ricci_gui.views.widgets.basics import ask_where

if TYPE_CHECKING:
    from ricci_gui.views.shell.window import Window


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
    origin.digest, origin.path = storage.save(document, path), path


class Keeping:
    def __init__(self, window: Window) -> None:
        self._window, self._session, self._recovery = window, window.session, window.recovery

    def save(self, ask: bool = False) -> None:
        path = self._session.origin.path
        if ask or path is None:
            proposed = (
                path or self._window.files.folder() / f"{self._session.document.model_name}{storage.SUFFIX}"
            )
            path = ask_where(self._window, "Save", proposed, {storage.SUFFIX: "ricci-gui document"})
        if path:
            self.save_to(path)

    def save_to(self, path: Path, keeping_theirs: bool = False) -> None:
        self._session.flush()
        document, origin = self._session.document, self._session.origin
        displaced = origin.displaced if origin.path == path else None
        overwrites_work = displaced is not None and work.is_lost(displaced, document)
        if displaced and overwrites_work:
            self._recovery.set_aside(displaced)

        def write() -> None:
            if overwrites_work:
                self._recovery.write_out()
            if keeping_theirs and path.exists():
                theirs = Data.read(path)
                storage.write_atomically(disk.free_name(path, "theirs"), theirs.content)
                origin.digest = theirs.digest
            _write(document, path, origin)

        def then(_: object) -> None:
            origin.saved, origin.displaced = document, None
            self._window.files.note_recent(path)
            self._recovery.keep()
            self._window.show_title()
            self._window.statusBar().showMessage(f"Saved {path.name}", 4000)

        self._window.disk.submit(write, then, partial(self._not_saved, path, origin))

    def _not_saved(self, path: Path, origin: Origin, error: Exception) -> None:
        if not isinstance(error, _ChangedOnDisk):
            self._window.tell(error)
            return
        banner, mine, theirs = (
            self._window.message,
            disk.free_name(path, "mine"),
            disk.free_name(path, "theirs"),
        )

        def settle(target: Path) -> None:
            banner.hide()
            if self._session.origin is origin:  # unless another document was opened meanwhile
                self.save_to(target, keeping_theirs=target == path)

        actions: list[tuple[str, Callable[[], object]]] = [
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
                self._window.statusBar().showMessage("There is no unsaved work to recover", 4000)

        self._window.disk.submit(self._recovery.on_offer, then)

    def _offer(self, folders: list[Path], index: int) -> None:
        banner = self._window.message
        if not folders:
            banner.hide()
            return
        index %= len(folders)
        folder = folders[index]

        def restore(document: Document) -> None:
            banner.hide()
            self._session.open(document, Origin())
            self._recovery.take_over(folder)

        def discard(chosen: list[Path]) -> None:
            for other in chosen:
                self._recovery.discard(other)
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

        self._window.disk.submit(lambda: shelf.read(folder), ask, cannot)
