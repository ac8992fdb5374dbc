"""Exporting and copying what is on screen."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError
from ricci_gui.export import booklets, files
from ricci_gui.export.figure import picture
from ricci_gui.export.style import Style, preset
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.canvas.bounds_table import BoundsTable
from ricci_gui.views.shell.export_dialog import ExportDialog
from ricci_gui.views.shell.messages import Messages
from ricci_gui.views.state.preferences import Preferences
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import ask_where


class Exporting:
    def __init__(
        self,
        table: BoundsTable,
        session: Session,
        lane: Lane,
        previews: Lane,
        messages: Messages,
        preferences: Preferences,
    ) -> None:
        self._table = table
        self._session = session
        self._lane = lane
        self._previews = previews
        self._messages = messages
        self._preferences = preferences
        self._scene: Scene | None = None
        self.dialog: ExportDialog | None = None

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        if self.dialog and self.dialog.isVisible():
            self.dialog.show_scene(scene)

    def _write(self, path: Path | None, write: Callable[[Document, Path], object]) -> None:
        """Of the document on screen, which is the last good one if the present one has an error."""
        if path and self._scene:
            document = replace(self._scene.document, slides=self._session.document.slides)
            self._lane.submit(
                lambda: write(document, path),
                lambda warning: self._report(path, warning),
                effort=document.settings.effort,
            )

    def _report(self, path: Path, warning: object) -> None:
        self._messages.mention(f"Exported {path.name}")
        if warning:
            self._messages.tell(InputError(f"{path.name} was written. {warning}", file=path.name))

    def open_dialog(self) -> None:
        if self._scene:
            self.dialog = self.dialog or ExportDialog(
                self._table.window(), self._previews, self.export, self.copy
            )
            self.dialog.show()
            self.dialog.show_scene(self._scene)
            self.dialog.activateWindow()

    def export(self, path: Path, style: Style, through: str = "k") -> None:
        self._write(path, lambda document, path: files.export(document, path, style, through))
        self._session.edit(lambda document: replace(document, paper=style.remembered()), undoable=False)

    def copy(self, style: Style | None = None) -> None:
        scene = self._scene
        if scene and scene.figure.rows and style is None:
            self._table.copy()
        elif scene:
            chosen = style or Style.of(scene.document) or preset("full", scene.figure.layout)

            def then(content: bytes) -> None:
                QApplication.clipboard().setImage(QImage.fromData(content))
                self._messages.mention("Copied the figure")

            self._lane.submit(lambda: picture(scene.figure, chosen, "png"), then)

    def _ask(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        return ask_where(
            self._table.window(), title, self._preferences.folder() / f"{name}{next(iter(kinds))}", kinds
        )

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
