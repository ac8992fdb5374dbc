"""Opening, pasting, saving and exporting. Nothing replaces the open chain until it has been read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from ricci_gui import storage
from ricci_gui.document import Document, first_document
from ricci_gui.engine import jobs, readers
from ricci_gui.engine.errors import Refusal, counted
from ricci_gui.engine.parameters import Data
from ricci_gui.plots.export import booklets, files
from ricci_gui.plots.export.figure import picture
from ricci_gui.plots.export.style import Style, preset
from ricci_gui.views.export_dialog import ExportDialog
from ricci_gui.views.widgets import ask_where

if TYPE_CHECKING:
    from ricci_gui.views.window import Window

_MOST_RECENT = 10


class FileActions(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.reading, self.writing, self._previews = (window.new_lane(shown) for shown in (True, True, False))
        self.dialog: ExportDialog | None = None

    # Opening

    def recent(self) -> list[str]:
        return [str(path) for path in self._window.preferences.value("recent", [], list) or ()]  # type: ignore[attr-defined]

    def _note_recent(self, path: Path) -> None:
        self._window.preferences.setValue(
            "recent", list(dict.fromkeys([str(path.absolute()), *self.recent()]))[:_MOST_RECENT]
        )

    def _folder(self) -> Path:
        return Path(self.recent()[0]).parent if self.recent() else Path()

    def new(self) -> None:
        self._replace(first_document(), None)

    def _replace(self, document: Document, path: Path | None) -> None:
        self._window.recovery.set_aside()
        self._session.open(document, path)

    def choose_and_open(self) -> None:
        patterns = " ".join(
            f"*{suffix}" for suffix in (storage.SUFFIX, *readers.SUFFIXES, *storage.FIGURE_SUFFIXES)
        )
        path, _ = QFileDialog.getOpenFileName(
            self._window,
            "Open",
            str(self._folder()),
            f"Chains, documents and figures ({patterns});;All files (*)",
        )
        if path:
            self.open(Path(path))

    def open(self, path: Path, as_copy: bool = False) -> None:
        def read() -> tuple[Document, bool]:
            data = Data.read(path)
            return storage.open_data(data, path.parent), storage.is_document(data)

        def then(found: tuple[Document, bool]) -> None:
            if not as_copy:
                self._note_recent(path)
            if found[1]:
                self._window.message.hide()
                self._replace(found[0], None if as_copy else path)
            else:
                self._try(found[0], is_figure=path.suffix.lower() in storage.FIGURE_SUFFIXES)

        self.reading.cancel()
        self.reading.submit(read, then)

    def accept(self, content: QMimeData) -> None:
        """A dropped or pasted file, or cells from a spreadsheet."""
        paths = [url.toLocalFile() for url in content.urls() if url.isLocalFile()]
        if paths:
            self.open(Path(paths[0]))
        else:
            self._try(
                Document.of("imported", file=Data.of("pasted cells", content.text().encode(errors="replace")))
            )

    def _try(self, candidate: Document, is_figure: bool = False) -> None:
        """Build the chain first. Each remedy for an obstacle tries again."""

        def adopt(present: Document) -> Document:
            if is_figure:
                return replace(candidate, slides=present.slides)
            return present.with_model(candidate.model_name, **candidate.parameters)

        def then(_: object) -> None:
            self._window.message.hide()
            self._session.edit(adopt)

        def otherwise(error: Exception) -> None:
            name = next(candidate.data(), "")
            if isinstance(error, Refusal) and not error.cause.startswith(f"{name}"):
                error = Refusal(f"{name}: {error.cause}", error.remedies)  # the old chain is still on screen
            self._window.tell(error, lambda changes: self._try(candidate.assign(changes), is_figure))

        self.reading.cancel()
        self.reading.submit(candidate.chain, then, otherwise)

    def offer_recovery(self) -> None:
        if folders := self._window.recovery.abandoned():
            self._offer(folders)

    def _offer(self, folders: list[Path]) -> None:
        recovery, banner = self._window.recovery, self._window.message
        if not folders:
            banner.hide()
            return

        def restore(document: Document) -> None:
            banner.hide()
            self._replace(document, None)
            recovery.keep()
            recovery.discard(folders[0])

        def discard() -> None:
            recovery.discard(folders[0])
            self._offer(folders[1:])

        def ask(document: Document) -> None:
            slides = f", with {counted(len(document.slides), 'slide')}" * bool(document.slides)
            actions = ("Restore", partial(restore, document)), ("Discard", discard), ("Later", banner.hide)
            banner.tell(
                f"There is unsaved work from an earlier run: {document.summary()}{slides}.", actions, "blue"
            )

        def cannot(error: Exception) -> None:
            banner.tell(
                f"Unsaved work from an earlier run cannot be read. {error}",
                [("Discard", discard), ("Later", banner.hide)],
            )

        self._window.disk.submit(lambda: recovery.read(folders[0]), ask, cannot)

    # Saving

    def save(self, ask: bool = False) -> None:
        path = self._session.path
        if ask or path is None:
            proposed = path or self._folder() / f"{self._session.document.model_name}{storage.SUFFIX}"
            path = ask_where(self._window, "Save", proposed, {storage.SUFFIX: "ricci-gui document"})
        if path:
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        self._session.flush()
        document, earlier = self._session.document, self._session.path

        def then(_: object) -> None:
            if self._session.path == earlier:  # unless another document was opened meanwhile
                self._session.path, self._session.saved = path, document
            self._note_recent(path)
            self._window.recovery.keep()
            self._window.show_title()
            self._window.statusBar().showMessage(f"Saved {path.name}", 4000)

        self._window.disk.submit(lambda: storage.save(document, path), then)

    # Exporting

    def _write(self, path: Path | None, write: Callable[[Document, Path], object]) -> None:
        """Of the document on screen, which is the last good one if the present one has an error."""
        if path and self._window.scene:
            document = replace(self._window.scene.document, slides=self._session.document.slides)
            effort = jobs.PATIENT if document.settings["patient"] else jobs.USUAL
            self.writing.submit(
                lambda: write(document, path),
                lambda _: self._window.statusBar().showMessage(f"Exported {path.name}", 6000),
                effort=effort,
            )

    def open_dialog(self) -> None:
        if self._window.scene:
            self.dialog = self.dialog or ExportDialog(self._window, self._previews, self.export, self.copy)
            self.dialog.show()
            self.dialog.show_scene(self._window.scene)
            self.dialog.activateWindow()

    def export(self, path: Path, style: Style, through: str = "k") -> None:
        self._write(path, lambda document, path: files.export(document, path, style, through))

    def copy(self, style: Style | None = None) -> None:
        scene = self._window.scene
        if scene and scene.figure.rows and style is None:
            self._window.table.copy()
        elif scene:
            chosen = style or preset("full", len(scene.figure.panels))

            def then(content: bytes) -> None:
                QApplication.clipboard().setImage(QImage.fromData(content))
                self._window.statusBar().showMessage("Copied the figure", 4000)

            self.writing.submit(lambda: picture(scene.figure, chosen, "png"), then)

    def _ask(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        return ask_where(self._window, title, self._folder() / f"{name}{next(iter(kinds))}", kinds)

    def export_report(self, path: Path | None = None) -> None:
        path = path or self._ask("Export a report", "report", {".pdf": "PDF"})
        self._write(path, lambda document, path: storage.write_atomically(path, booklets.report(document)))

    def export_slides(self, path: Path | None = None) -> None:
        path = path or self._ask("Export the slides", "slides", {".pdf": "PDF"})
        self._write(path, lambda document, path: storage.write_atomically(path, booklets.talk(document)))

    def export_graph(self, path: Path | None = None) -> None:
        self._write(
            path or self._ask("Export the graph", "graph", {".graphml": "GraphML", ".csv": "CSV"}),
            files.export_graph,
        )
