"""Opening, dropping and pasting. Nothing replaces the open chain until it has been read."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from ricci_gui import storage
from ricci_gui.document import Document, first_document, from_file
from ricci_gui.engine.importing import readers
from ricci_gui.engine.models import from_rule
from ricci_gui.engine.support.errors import Refusal, quoted
from ricci_gui.engine.support.parameters import Data
from ricci_gui.scenes.answers import Question, question_about
from ricci_gui.storage.documents import MissingData
from ricci_gui.views.shell.messages import Messages
from ricci_gui.views.state.preferences import Preferences
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Origin, Session


def _pasted(content: QMimeData) -> Data:
    return Data.of("pasted cells", content.text().encode(errors="replace"))


class Opening:
    def __init__(
        self, parent: QWidget, session: Session, lane: Lane, messages: Messages, preferences: Preferences
    ) -> None:
        self._parent = parent
        self._session = session
        self._lane = lane
        self._messages = messages
        self._preferences = preferences

    def new(self) -> None:
        self._session.open(first_document(), Origin())

    def choose_and_open(self) -> None:
        patterns = " ".join(
            f"*{suffix}"
            for suffix in (storage.SUFFIX, from_rule.SUFFIX, *readers.SUFFIXES, *storage.FIGURE_SUFFIXES)
        )
        path, _ = QFileDialog.getOpenFileName(
            self._parent,
            "Open",
            str(self._preferences.folder()),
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
                self._preferences.note_recent(path)
            if storage.is_document(data):
                self._messages.banner.hide()
                self._session.open(document, Origin(None if as_copy else path, document, data.digest))
            else:
                self._try(document, is_figure=path.suffix.lower() in storage.FIGURE_SUFFIXES)

        def otherwise(error: Exception) -> None:
            if isinstance(error, MissingData):
                self._ask_for_data(path, offered)
            else:
                self._messages.tell(error)

        self._lane.cancel()
        self._lane.submit(read, then, otherwise)

    def _ask_for_data(self, figure: Path, offered: tuple[Data, ...]) -> None:
        def retry(data: Data) -> None:
            self.open(figure, offered=(*offered, data))

        def choose() -> None:
            path, _ = QFileDialog.getOpenFileName(self._parent, "The figure's data", str(figure.parent))
            if path:
                self._lane.submit(lambda: Data.read(path), retry)

        text = f"{figure.name} was made from a chain whose data it leaves out, and that is not beside it. "
        if offered:
            text += f"{quoted(offered[-1].name)} is not that data, or not all of it. "
        actions = [
            ("Choose the file…", choose),
            ("Paste it", lambda: retry(_pasted(QApplication.clipboard().mimeData()))),
            ("Dismiss", self._messages.banner.hide),
        ]
        self._messages.banner.tell(
            f"{text}Give the file, a document that holds it, or the copied cells.", actions, "blue"
        )

    def accept(self, content: QMimeData) -> None:
        """A dropped or pasted file, or cells from a spreadsheet."""
        paths = [url.toLocalFile() for url in content.urls() if url.isLocalFile()]
        if paths:
            self.open(Path(paths[0]))
        else:
            self._try(from_file(_pasted(content)))

    def _try(self, candidate: Document, is_figure: bool = False) -> None:
        """Build the chain first. Each remedy for an obstacle tries again."""

        def adopt(present: Document) -> Document:
            if is_figure:
                return present.showing(candidate)
            return present.with_model(candidate.model, **candidate.parameters)

        def then(question: Question | None) -> None:
            if question:
                otherwise(question.error)
                self._messages.banner.show_tables(
                    {"The first rows": question.rows, "What each answer gives": question.outcomes}
                )
            else:
                self._messages.banner.hide()
                self._session.turn_to(adopt)

        def otherwise(error: Exception) -> None:
            data = next(candidate.data(), None)
            if isinstance(error, Refusal) and data:
                error = error.about(data.name)  # the old chain is still on screen
            self._messages.tell(error, lambda changes: self._try(candidate.assign(changes), is_figure))

        self._lane.cancel()
        if candidate.model.rule:  # its faults are best mended in the editor
            then(None)
        else:
            self._lane.submit(lambda: question_about(candidate), then, otherwise)
