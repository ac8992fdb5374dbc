"""The canvas for drawing a graph, with its tools. It keeps the drawing in step with the document."""

from dataclasses import replace

from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QVBoxLayout, QWidget

from ricci_gui.document import Document
from ricci_gui.engine.analysis.settings import CURSOR
from ricci_gui.engine.models import imported
from ricci_gui.engine.support.errors import InputError, Refusal
from ricci_gui.plots.series import sentence
from ricci_gui.scenes import typed_table
from ricci_gui.scenes.drawing import BLANK, DRAWING_VIEW, Drawing, drawing_of
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.canvas.graph_canvas import Change, GraphCanvas, Tool
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import RadioButton, button, label, row, stack

_HELP = "Each edge shows its curvature. Double-click for a name or a weight, and right-click to delete."


def _chain_of(document: Document) -> object:
    return document.model, document.parameters


class DrawingPage(QWidget):
    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__()
        self._session = session
        self._lane = lane
        self._source: object = None  # the chain that the canvas shows
        self._obstacle = ""  # why it cannot show it
        self.canvas = GraphCanvas()
        self.canvas.changed.connect(self._apply)
        self.message = label(_HELP, muted=True, wrap=False)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.tools = {tool: RadioButton(tool.value) for tool in Tool}
        group = QButtonGroup(self)
        for tool, choice in self.tools.items():
            group.addButton(choice)
            choice.clicked.connect(lambda _, tool=tool: setattr(self.canvas, "tool", tool))
        self.tools[self.canvas.tool].setChecked(True)
        self.afresh = button("Start afresh", self.start_afresh)
        tools = row(label("A drag from a state:", wrap=False), *self.tools.values(), None, self.afresh)
        stack(QVBoxLayout(self), tools, self.canvas, self.message, margin=6).setStretch(1, 1)

    def start_afresh(self) -> None:
        """The chain in the window stays until the first state is drawn."""
        self._lane.cancel()
        self._show(BLANK)

    def _show(self, drawing: Drawing, obstacle: str = "") -> None:
        self._obstacle = obstacle
        self.canvas.show_drawing(drawing)
        self.message.setText(obstacle or _HELP)

    def refresh(self) -> None:
        document = self._session.document
        if _chain_of(document) != self._source:
            self._source = _chain_of(document)
            self._lane.cancel()
            self._lane.submit(lambda: drawing_of(document), self._show, self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._show(
            BLANK,
            f"The present chain cannot be drawn: {getattr(error, 'cause', error)}. A click starts a new one.",
        )

    def _apply(self, change: Change) -> None:
        if self._lane.is_busy:
            return
        before = self.canvas.drawing
        try:
            drawing = change(before)
        except InputError as error:
            self.message.setText(f"{error.cause}.")
            return
        present = self._session.document
        start = present if before.cells else present.with_model(imported.MODEL)
        document = drawing.put_in(start).assign(DRAWING_VIEW | CURSOR.set_to(present.value(CURSOR)))
        self._source = _chain_of(document)
        self._show(replace(drawing, idleness=None))
        is_revision = bool(before.cells and typed_table.typed_data(present))
        (self._session.revise if is_revision else self._session.turn_to)(lambda _: document)

    def show_scene(self, scene: Scene) -> None:
        self.canvas.curvatures = scene.curvatures
        self.canvas.update()
        self.message.setText(self._obstacle or _HELP)

    def show_error(self, error: Refusal) -> None:
        """Most drawings are no chain for a while, which is no cause for a banner."""
        self.canvas.curvatures = {}
        self.canvas.update()
        has_edges = bool(self.canvas.drawing.edges())
        self.message.setText(
            f"{sentence(error.cause)}." if has_edges else "Drag from a state to join it to another."
        )
