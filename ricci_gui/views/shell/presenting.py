"""Opens and closes the stage."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ricci_gui import storage
from ricci_gui.document import Slide
from ricci_gui.views.panels.slides_panel import slide_of
from ricci_gui.views.shell.stage import Stage
from ricci_gui.views.state.session import Session


class Presenting:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent = parent
        self._session = session
        self.stage: Stage | None = None
        self.actions: list[QAction] = []  # of the window, that work on stage too

    def present(self, first: int = 0) -> None:
        document = self._session.document
        self._open(document.slides or [slide_of(document)], max(first, 0))

    def start_tour(self) -> None:
        self._open(storage.open_file(storage.resource("tour.ricci")).slides, 0)

    def _open(self, slides: Sequence[Slide], first: int) -> None:
        if self.stage is None:
            self.stage = Stage(self._parent, slides, first)
            self.stage.closed.connect(self._leave)
            self.stage.addActions(self.actions)
            self.stage.setGeometry(self._parent.screen().geometry())
            self.stage.showFullScreen()
            self.stage.activateWindow()

    def _leave(self) -> None:
        if self.stage:
            self.stage.deleteLater()
        self.stage = None
        self._parent.activateWindow()
