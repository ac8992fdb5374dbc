"""Type a rule, with the plots following."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSplitter,
    QTabWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.models import from_rule
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.models.rules import TEMPLATES
from ricci_gui.engine.rules.functions import BUILTINS
from ricci_gui.engine.rules.limits import RuleError
from ricci_gui.engine.rules.rule_chain import START_NAME
from ricci_gui.engine.support.errors import counted
from ricci_gui.engine.support.parameters import Data
from ricci_gui.scenes.moves import moves_from
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.state.runner import Lanes
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import ask_where, button, configured, label, row, stack, tooltip
from ricci_gui.views.widgets.code_box import CodeBox, fixed_font
from ricci_gui.views.widgets.theme import ink

_PAUSE_MS = 90  # after a key, before the text is read
_REST_MS = 1_000  # after a key, before the next begins a new step of Undo
_EXAMPLE = """Type a rule, or choose a template. For example:

N = slider(10, 2, 50)
start = 0

def step(x):
    return (x + uniform([-1, 0, 1])) % N"""
_REFERENCE = {
    "N = slider(8, 2, 20)": "default, low, high",
    's = option("a", "b")': "a choice",
    "start = [0] * N": "a number or a list",
    "def step(x):": "gives the next state",
    "def jump(x):": "in continuous time",
    "@observable": "marks a def as an f",
    "def length(x, y):": "or distance(x, y)",
    "uniform(items)": "one of them",
    "bernoulli(p)": "1 with chance p",
    "weighted(weights)": "an index",
    "binomial(n, p)": "a count",
    "clocks(rates)": "an index, in jump",
}
_ALSO = "The rest is Python: if, for, lists, def, sum, exp."


def _reference() -> QTextBrowser:
    rows = "".join(
        f"<tr><td><code>{code}&nbsp;</code></td><td>{told}</td></tr>" for code, told in _REFERENCE.items()
    )
    browser = configured(QTextBrowser(), accessibleName="Reference")
    browser.setHtml(f'<small><table cellspacing="0">{rows}</table>{_ALSO}</small>')
    browser.setToolTip(tooltip(f"The functions are {', '.join(BUILTINS)}."))
    return browser


def _with_text(document: Document, source: Data) -> Document:
    return document.with_rule(from_rule.unread(source, document.model))


class RuleEditor(QWidget):
    def __init__(self, session: Session, lanes: Lanes) -> None:
        super().__init__()
        self._session = session
        self._reading = lanes.new()
        self._listing = lanes.new()
        self._writing = lanes.new(must_finish=True)
        self._source: Data | None = None  # of the text in the box
        self._text = ""
        self._scene: Scene | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._burst = object()  # the keys that Undo takes back together
        self._resting = QTimer(self, singleShot=True, interval=_REST_MS)
        self._pause.timeout.connect(self._read)
        self.box = configured(CodeBox(), accessibleName="Rule", placeholderText=_EXAMPLE)
        self.box.textChanged.connect(self._typed)
        self.message = label()
        self.state = configured(QLineEdit(), accessibleName="State", placeholderText=START_NAME)
        self.state.textChanged.connect(self._show_moves)
        self.moves = configured(QPlainTextEdit(), accessibleName="Moves", readOnly=True, font=fixed_font())
        self.templates = QMenu(self)
        for model in TEMPLATES:
            self.templates.addAction(model.title, partial(self._choose, model))
        templates = QPushButton("Templates")
        templates.setMenu(self.templates)
        above, of_state = QWidget(), QWidget()
        tools = row(
            templates, None, button("Save the rule as…", self._save, "Write the text alone to a file")
        )
        stack(QVBoxLayout(above), tools, self.box, self.message)
        stack(QVBoxLayout(of_state), row(label("From", wrap=False), self.state), self.moves, margin=4)
        self.pages = QTabWidget()
        self.pages.addTab(_reference(), "Reference")
        self.pages.addTab(of_state, "Moves")
        self.pages.currentChanged.connect(self._show_moves)
        parts = configured(QSplitter(Qt.Orientation.Vertical), childrenCollapsible=False)
        for part, share in ((above, 3), (self.pages, 2)):
            parts.addWidget(part)
            parts.setStretchFactor(parts.count() - 1, share)
        stack(QVBoxLayout(self), parts, margin=6)

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    def refresh(self) -> None:
        """Follow the document, unless it is this text that made it."""
        source = self._session.work.model.rule
        if source != self._source:
            self._pause.stop()
            self._reading.cancel()
            self._source = source
            self.box.blockSignals(True)
            self.box.setPlainText(from_rule.text_of(source) if source else "")
            self.box.blockSignals(False)
            self._text = self.box.typed()
            self._tell("")

    def _typed(self) -> None:
        if self.box.typed() == self._text:  # highlighting is reported as a change too
            return
        is_new_line = self.box.typed().count("\n") != self._text.count("\n")
        if is_new_line or not self._resting.isActive():
            self._burst = object()
        self._resting.start()
        self._text = self.box.typed()
        source = self._source = from_rule.typed_rule(self._text)
        self._reading.cancel()
        if self._session.document.model.rule is None:
            self._session.turn_to(lambda document: document.with_model(from_rule.unread(source)))
        self._session.set_draft(partial(_with_text, source=source))
        self._pause.start()

    def _read(self) -> None:
        source = self._source
        before = self._session.document.model
        if source:
            self._reading.submit(lambda: from_rule.rule_model(source, before), self._adopt)

    def _adopt(self, model: Model) -> None:
        self._session.revise(lambda document: document.with_rule(model), gesture=self._burst)

    def _choose(self, model: Model) -> None:
        self._session.turn_to(lambda document: document.with_model(model))
        self.box.setFocus()

    def _save(self) -> None:
        content = self._source.content if self._source else b""
        path = ask_where(self, "Save the rule", Path(f"chain{from_rule.SUFFIX}"), {from_rule.SUFFIX: "Rule"})
        if path:
            self._writing.submit(lambda: storage.write_atomically(path, content))

    def _tell(self, text: str, error: RuleError | None = None) -> None:
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {ink('red')}" if error else "")
        self.box.mark(error.line if error else 0)

    def show_error(self, error: RuleError) -> None:
        self._tell(error.cause, error)

    def show_scene(self, scene: Scene) -> None:
        is_rule = scene.document.model.rule is not None
        self._scene = scene if is_rule else None
        self._tell(counted(scene.states or 0, "state") if is_rule else "")
        self._show_moves()

    def _show_moves(self) -> None:
        self._listing.cancel()
        scene = self._scene
        if scene is None or not self.moves.isVisible():
            self.moves.clear()
            return
        state = self.state.text().strip() or START_NAME
        self._listing.submit(
            lambda: moves_from(scene.document.chain(), state),
            self.moves.setPlainText,
            lambda error: self.moves.setPlainText(str(error)),
        )
