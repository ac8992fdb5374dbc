"""What κ_k is, above the Overview, and for a newcomer the three ways on."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ricci_gui.document import Document, first_document
from ricci_gui.engine.chains.chain import Time
from ricci_gui.plots.markup import to_html
from ricci_gui.plots.tabs import overview
from ricci_gui.views.widgets.basics import Actions, button, label, row, stack

DEFINITION = (
    "κ_k = 1 − max W_1(P^k(x, ·), P^k(y, ·)) / d(x, y): the least share of their distance that two "
    "copies close in k steps."
)
DEFINITION_IN_TIME = (
    "κ_t = 1 − max W_1(P_t(x, ·), P_t(y, ·)) / d(x, y): the least share of their distance that two "
    "copies close in time t."
)


class Welcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.definition = label(to_html(DEFINITION), rich=True)
        self.ways = QWidget()
        self._first_model = first_document().model
        stack(QVBoxLayout(self), self.definition, self.ways, margin=8)

    def offer(self, ways: Actions) -> None:
        buttons = (button(title, act) for title, act in ways)
        self.ways.setLayout(row(label("Drag a slider, or:", wrap=False), *buttons, None))

    def define(self, time: Time) -> None:
        self.definition.setText(to_html(DEFINITION_IN_TIME if time is Time.CONTINUOUS else DEFINITION))

    def refresh(self, document: Document) -> None:
        self.setVisible(document.tab is overview.TAB)
        self.ways.setVisible(document.model is self._first_model)
