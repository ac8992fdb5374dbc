"""Opening, pasting and exporting. Nothing replaces the open chain until it has been read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from ricci_gui import storage
from ricci_gui.document import Document, first_document
from ricci_gui.engine.importing import readers
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import Refusal, quoted
from ricci_gui.engine.support.parameters import Data
from ricci_gui.plots.export import booklets, files
from ricci_gui.plots.export.figure import picture
from ricci_gui.plots.export.style import Style, preset
from ricci_gui.storage.documents import MissingData
from ricci_gui.views.shell.export_dialog import ExportDialog
from ricci_gui.views.state.session import Origin
from ricci_gui.views.widgets.basics import ask_where

if TYPE_CHECKING:
    from ricci_gui.views.shell.window import Window

_MOST_RECENT = 10


def _pasted(content: QMimeData) -> Data:
    return Data.of("pasted cells", content.text().encode(errors="replace"))


class FileActions(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.reading, self.writing, self._previews = (window.new_lane(shown) for shown in (True, True, False))
        self.dialog: ExportDialog | None = None

    # Opening

    def recent(self) -> list[str]:
        return [str(path) for path in self._window.preferences.value("recent", [], list) or ()]  # type: ignore[attr-defined]

    def note_recent(self, path: Path) -> None:
        self._window.preferences.setValue(
            "recent", list(dict.fromkeys([str(path.absolute()), *self.recent()]))[:_MOST_RECENT]
        )

    def folder(self) -> Path:
        return Path(self.recent()[0]).parent if self.recent() else Path()

    def new(self) -> None:
        self._session.open(first_document(), Origin())

    def choose_and_open(self) -> None:
        patterns = " ".join(
            f"*{suffix}" for suffix in (storage.SUFFIX, *readers.SUFFIXES, *storage.FIGURE_SUFFIXES)
        )
        path, _ = QFileDialog.getOpenFileName(
            self._window,
            "Open",
            str(self.folder()),
            f"Chains, documents and figures ({patterns});;All files (*)",
        )
        if path:
            self.open(Path(path))

    def open(self, path: Path, as_copy: bool = False, offered: tuple[Data, ...] = ()) -> None:
        """`offered` may hold the data that a figure leaves out."""
        at_hand = (*offered, *self._session.document.data())

        def read() -> tuple[Data, Document]:
            data = Data.read(path)
            return data, storage.open_data(data, path.parent, at_hand)

        def then(found: tuple[Data, Document]) -> None:
            data, document = found
            if not as_copy:
                self.note_recent(path)
            if storage.is_document(data):
                self._window.message.hide()
                self._session.open(document, Origin(None if as_copy else path, document, data.digest))
            else:
                self._try(document, is_figure=path.suffix.lower() in storage.FIGURE_SUFFIXES)

        def otherwise(error: Exception) -> None:
            if isinstance(error, MissingData):
                self._ask_for_data(path, offered)
            else:
                self._window.tell(error)

        self.reading.cancel()
        self.reading.submit(read, then, otherwise)

    def _ask_for_data(self, figure: Path, offered: tuple[Data, ...]) -> None:
        def retry(data: Data) -> None:
            self.open(figure, offered=(*offered, data))

        def choose() -> None:
            path, _ = QFileDialog.getOpenFileName(self._window, "The figure's data", str(figure.parent))
            if path:
                self.reading.submit(lambda: Data.read(path), retry)

        text = f"{figure.name} was made from a chain whose data it leaves out, and that is not beside it. "
        if offered:
            text += f"{quoted(offered[-1].name)} is not that data, or not all of it. "
        actions = [
            ("Choose the file…", choose),
            ("Paste it", lambda: retry(_pasted(QApplication.clipboard().mimeData()))),
            ("Dismiss", self._window.message.hide),
        ]
        self._window.message.tell(
            f"{text}Give the file, a document that holds it, or the copied cells.", actions, "blue"
        )

    def accept(self, content: QMimeData) -> None:
        """A dropped or pasted file, or cells from a spreadsheet."""
        paths = [url.toLocalFile() for url in content.urls() if url.isLocalFile()]
        if paths:
            self.open(Path(paths[0]))
        else:
            self._try(Document.of("imported", file=_pasted(content)))

    def _try(self, candidate: Document, is_figure: bool = False) -> None:
        """Build the chain first. Each remedy for an obstacle tries again."""

        def adopt(present: Document) -> Document:
            if is_figure:
                return replace(candidate, slides=present.slides)
            return present.with_model(candidate.model_name, **candidate.parameters)

        def then(_: object) -> None:
            self._window.message.hide()
            self._session.turn_to(adopt)

        def otherwise(error: Exception) -> None:
            name = next(candidate.data(), "")
            if isinstance(error, Refusal) and not error.cause.startswith(f"{name}"):
                error = Refusal(f"{name}: {error.cause}", error.remedies)  # the old chain is still on screen
            self._window.tell(error, lambda changes: self._try(candidate.assign(changes), is_figure))

        self.reading.cancel()
        self.reading.submit(candidate.chain, then, otherwise)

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
        return ask_where(self._window, title, self.folder() / f"{name}{next(iter(kinds))}", kinds)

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
