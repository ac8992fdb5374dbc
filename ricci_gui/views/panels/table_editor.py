"""Type a small matrix, or alter one, with the plots following."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QBrush, QColor, QIcon
from PySide6.QtWidgets import QStyle, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ricci_gui.engine.support.parameters import Data
from ricci_gui.scenes.typed_table import (
    CORNER,
    MOST_STATES,
    Cells,
    cells_of,
    data_of,
    fault_in,
    is_a_chain,
    typed_data,
    with_state,
    with_table,
    without_state,
)
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import button, configured, label, row, stack, tooltip
from ricci_gui.views.widgets.theme import ink


class _Table(QTableWidget):
    def moveCursor(self, action: QTableWidget.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab skips the names, so that a matrix can be typed straight through."""
        index = super().moveCursor(action, modifiers)
        return (
            index.siblingAtColumn(1)
            if action == self.CursorAction.MoveNext and index.column() == 0
            else index
        )


class TableEditor(QWidget):
    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__()
        self._session = session
        self._lane = lane
        self._source: object = None
        self._has_draft = False
        self.table = configured(_Table(), accessibleName="Matrix")
        self.message = label()
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setDefaultSectionSize(72)
        self.table.itemChanged.connect(lambda: self._commit())
        self.add = button("Add a state", self._add)
        self.remove = button("Remove this state", self._remove)
        buttons = row(self.message, self.add, self.remove, button("Start afresh", self.start_afresh))
        buttons.setStretch(0, 1)
        stack(QVBoxLayout(self), self.table, buttons, margin=6)

    def _identity(self) -> object:
        document = self._session.document
        return typed_data(document) or (document.model, document.parameters)

    def refresh(self) -> None:
        """Follow the document, unless it is this table that made it."""
        is_undone = self._has_draft and self._session.draft is None
        if self.isVisible() and (is_undone or self._identity() != self._source):
            self._session.set_draft_aside()
            self._has_draft = False
            self._source = self._identity()
            document = self._session.document
            self._lane.cancel()
            self._lane.submit(
                lambda: cells_of(document),
                self._fill,
                lambda error: self._fill(
                    [], f"This chain cannot be edited: {getattr(error, 'cause', error)}."
                ),
            )

    def _fill(self, cells: Cells, message: str = "") -> None:
        self.table.blockSignals(True)
        self.table.setRowCount(len(cells))
        self.table.setColumnCount(len(cells) + 1)
        for y, line in enumerate(cells):
            for x, text in enumerate((line + [""] * len(cells))[: len(cells) + 1]):
                self.table.setItem(y, x, QTableWidgetItem(text))
        self.table.setHorizontalHeaderLabels([CORNER, *(line[0] for line in cells)])
        self.table.blockSignals(False)
        self.message.setText(
            message or "Type numbers or fractions; an empty cell is 0. A chain's rows are scaled to sum to 1."
        )
        self.add.setEnabled(0 < len(cells) < MOST_STATES)
        self.remove.setEnabled(len(cells) > 1)

    def _item(self, y: int, x: int) -> QTableWidgetItem:
        item = self.table.item(y, x)
        assert item
        return item

    def _cells(self) -> Cells:
        return [
            [self._item(y, x).text().strip() for x in range(self.table.columnCount())]
            for y in range(self.table.rowCount())
        ]

    def _replace(self, cells: Cells, is_afresh: bool = False) -> None:
        self._fill(cells)
        self._commit(is_afresh)

    def start_afresh(self) -> None:
        self._lane.cancel()
        is_chain = is_a_chain(self._session.document)
        self._replace(
            [["a", "1/2", "1/2"], ["b", "1/4", "3/4"]] if is_chain else [["a", "", "0.5"], ["b", "0.5", ""]],
            is_afresh=True,
        )

    def _add(self) -> None:
        cells = with_state(self._cells())
        cells[-1][1] = "1"  # a move to the first state, so that the chain stays whole
        self._replace(cells)

    def _remove(self) -> None:
        cells = self._cells()
        self._replace(without_state(cells, self.table.currentRow() % len(cells)))

    def _commit(self, is_afresh: bool = False) -> None:
        cells = self._cells()
        faults = []
        shade = QColor(ink("red"))
        shade.setAlpha(90)
        warning = self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
        self.table.blockSignals(True)
        for y, line in enumerate(cells):
            for x in range(len(line)):
                fault = fault_in(cells, y, x)
                item = self._item(y, x)
                if fault or item.toolTip():
                    item.setBackground(QBrush(shade) if fault else QBrush())
                    item.setIcon(warning if fault else QIcon())  # which a selection does not hide
                    item.setToolTip(fault and tooltip(fault))
                if fault:
                    faults.append(f"Row {y + 1}: {fault}")
        self.table.setHorizontalHeaderLabels([CORNER, *(line[0] for line in cells)])
        self.table.blockSignals(False)
        self.message.setText(f"{faults[0]} The plots show the last good table." if faults else "")
        data = data_of(cells)
        edit = partial(with_table, data=data)
        was_typed = isinstance(self._source, Data)
        self._has_draft = bool(faults)
        if faults:
            self._session.set_draft(edit)
            return
        self._source = data
        if is_afresh:
            self._session.turn_to(edit)
        elif was_typed:
            self._session.revise(edit)
        else:
            self._session.draft = None
            self._session.edit(edit)
