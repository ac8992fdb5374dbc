"""A figure as plots or as a table, whichever it is."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from ricci_gui.plots.description import Figure
from ricci_gui.plots.tabs import bounds
from ricci_gui.views.canvas.bounds_table import BoundsTable
from ricci_gui.views.canvas.figure_view import FigureView
from ricci_gui.views.state.session import Session


class Pages(QStackedWidget):
    explained = Signal(str)  # a result's key

    def __init__(self, session: Session, on_stage: bool = False) -> None:
        super().__init__()
        self.figure = FigureView(session, on_stage)
        self.table = BoundsTable(on_stage)
        for page in (self.figure, self.table):
            self.addWidget(page)
            page.explained.connect(self.explained)
        self.table.kept.connect(lambda rows: session.assign(bounds.ROWS.set_to(bounds.naming(rows))))

    def show_figure(self, figure: Figure, in_front: bool = True) -> None:
        if in_front:
            self.setCurrentWidget(self.table if figure.rows else self.figure)
        if figure.rows:
            self.table.show_rows(figure.rows)
        else:
            self.figure.show_figure(figure)
