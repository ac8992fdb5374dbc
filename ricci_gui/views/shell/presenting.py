"""Opens and closes the stage."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ricci_gui import storage, work
from ricci_gui.document import Document, Slide, SlideKind
from ricci_gui.views.panels.slides_panel import slide_of
from ricci_gui.views.shell.stage import Stage
from ricci_gui.views.state.session import Session


@dataclass(frozen=True)
class _Place:
    """Where a talk was left."""

    slides: Sequence[Slide]
    index: int
    state: Document


class Presenting(QObject):
    left = Signal(int)  # with the place in the document's own talk

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._place: _Place | None = None
        self._tour_index = 0
        self._is_tour = False
        self.stage: Stage | None = None
        self.actions: list[QAction] = []  # of the window, that work on stage too

    def present(self, first: int | None = None) -> None:
        """From the start, or from one slide. If the talk was left there, it goes on as it was."""
        document = self._session.document
        slides = document.slides or (slide_of(document),)
        index = max(first or 0, 0)
        place = self._place
        goes_on = place and (place.slides, place.index) == (slides, first)
        self._open(slides, index, place.state if place and goes_on else slides[index].state, is_tour=False)

    def start_tour(self) -> None:
        slides = storage.open_file(storage.resource("tour.ricci")).slides
        self._open(slides, self._tour_index, slides[self._tour_index].state, is_tour=True)

    def _open(self, slides: Sequence[Slide], first: int, state: Document, is_tour: bool) -> None:
        if self.stage is None:
            self._is_tour = is_tour
            self.stage = Stage(self._parent, slides, first, state)
            self.stage.closed.connect(self._leave)
            self.stage.addActions(self.actions)
            self.stage.setGeometry(self._parent.screen().geometry())
            self.stage.showFullScreen()
            self.stage.activateWindow()

    def _leave(self) -> None:
        """The window takes the stage's state, except from a slide of the tour that was left unchanged."""
        stage = self.stage
        if stage is None:
            return
        self.stage = None
        stage.deleteLater()
        state = stage.session.document
        is_changed = work.contents(state) != work.contents(stage.slide.state)
        if self._is_tour:
            self._tour_index = stage.index if stage.index + 1 < len(stage.slides) else 0
        else:
            self._place = _Place(stage.slides, stage.index, state)
            self.left.emit(stage.index)
        if is_changed or not (self._is_tour or stage.slide.kind is SlideKind.TEXT):
            self._session.turn_to(lambda document: document.showing(state))
        self._parent.activateWindow()
