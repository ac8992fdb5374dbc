"""What κ_k is, above the Overview, and for a newcomer the three ways on."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ricci_gui.document import Document, first_document
from ricci_gui.plots.markup import to_html
from ricci_gui.plots.tabs import overview
from ricci_gui.views.widgets.basics import Actions, button, label, row, stack

DEFINITION = (
    "κ_k = 1 − max W_1(P^k(x, ·), P^k(y, ·)) / d(x, y): the least share of their distance that two "
    "copies close in k steps."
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

    def refresh(self, document: Document) -> None:
        self.setVisible(document.tab is overview.TAB)
        self.ways.setVisible(document.model is self._first_model)
