"""Type a small matrix, or alter one, with the plots following."""

import csv
import io
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QBrush, QColor, QIcon
from PySide6.QtWidgets import QStyle, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ricci_gui.document import Document
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.importing import readers
from ricci_gui.engine.importing.choices import (
    CLOSURE,
    COORDINATES,
    DISTANCES,
    EMPTY_ROWS,
    METRIC,
    OBSERVABLES,
)
from ricci_gui.engine.importing.readers.cells import cell_value
from ricci_gui.engine.models import imported
from ricci_gui.engine.support.errors import InputError, Unavailable, quoted
from ricci_gui.engine.support.parameters import Data
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import button, configured, label, row, stack, tooltip
from ricci_gui.views.widgets.theme import ink

MOST_STATES = 60
_TYPED, _CORNER = "table.csv", "state"
_KEPT_CHOICES = (METRIC, DISTANCES, CLOSURE, COORDINATES, OBSERVABLES, EMPTY_ROWS)
Cells = list[list[str]]  # each row's name, then its entries


def _table_data(document: Document) -> Data | None:
    table = document.model.table
    return document.value(table) if table else None


def _typed_data(document: Document) -> Data | None:
    """The model's table, if this editor wrote it."""
    data = _table_data(document)
    return data if data and data.name == _TYPED else None


def _is_a_chain(document: Document) -> bool:
    """Whether the table shows a transition matrix, and not some other parameter."""
    return document.model.is_from_file or document.model.table is None


def _cells_of(document: Document) -> Cells:
    """What was typed, if anything was; otherwise the matrix as the program holds it."""
    data = _table_data(document)
    if data and _typed_data(document) and data.content.startswith(f'"{_CORNER}"'.encode()):
        return list(csv.reader(io.StringIO(data.content.decode(errors="replace"))))[1:]
    if data and not _is_a_chain(document):
        table = readers.read_matrix(data)
        labels = table.names
        matrix = table.numbers
    else:
        listing = listing_of(document.chain())
        labels = listing.labels
        matrix = listing.matrix
    if len(labels) > MOST_STATES:
        raise Unavailable(f"the table holds at most {MOST_STATES} states")
    return [
        [str(name), *(f"{x:.15g}" if x else "" for x in line)]
        for name, line in zip(labels, matrix.toarray(), strict=True)
    ]


def _with_table(document: Document, data: Data) -> Document:
    table = document.model.table
    if table and (_typed_data(document) or not _is_a_chain(document)):
        return document.with_value(table, data)
    kept = {
        choice.name: document.value(choice) for choice in _KEPT_CHOICES if choice in document.model.parameters
    }
    if kept.get(METRIC.name) == "lengths":  # a table has no edges to carry them
        del kept[METRIC.name]
    return document.with_model(
        imported.MODEL, file=data, normalise=True, read_as="matrix", header="yes", **kept
    )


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
        return _typed_data(document) or (document.model, document.parameters)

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
                lambda: _cells_of(document),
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
        self.table.setHorizontalHeaderLabels([_CORNER, *(line[0] for line in cells)])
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
        is_chain = _is_a_chain(self._session.document)
        self._replace(
            [["a", "1/2", "1/2"], ["b", "1/4", "3/4"]] if is_chain else [["a", "", "0.5"], ["b", "0.5", ""]],
            is_afresh=True,
        )

    def _add(self) -> None:
        cells = self._cells()
        name = next(
            name
            for name in (*"abcdefghijklmnopqrstuvwxyz", *(f"s{i}" for i in range(99)))
            if name not in [line[0] for line in cells]
        )
        # It starts with a move to the first state, so that the chain stays whole.
        self._replace([*([*line, ""] for line in cells), [name, "1", *[""] * len(cells)]])

    def _remove(self) -> None:
        cells = self._cells()
        index = self.table.currentRow() % len(cells)
        self._replace([line[: index + 1] + line[index + 2 :] for y, line in enumerate(cells) if y != index])

    @staticmethod
    def _fault(cells: Cells, y: int, x: int) -> str:
        text = cells[y][x]
        if x == 0:
            is_its_own = text and [line[0] for line in cells].count(text) == 1
            return "" if is_its_own else "A state needs a name of its own."
        try:
            number = cell_value(text, decimal="point")
        except InputError:
            return f"{quoted(text)} is not a number."
        return f"{quoted(text)} is negative." if number < 0 else ""

    def _commit(self, is_afresh: bool = False) -> None:
        cells = self._cells()
        faults = []
        shade = QColor(ink("red"))
        shade.setAlpha(90)
        warning = self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
        self.table.blockSignals(True)
        for y, line in enumerate(cells):
            for x in range(len(line)):
                fault = self._fault(cells, y, x)
                item = self._item(y, x)
                if fault or item.toolTip():
                    item.setBackground(QBrush(shade) if fault else QBrush())
                    item.setIcon(warning if fault else QIcon())  # which a selection does not hide
                    item.setToolTip(fault and tooltip(fault))
                if fault:
                    faults.append(f"Row {y + 1}: {fault}")
        self.table.setHorizontalHeaderLabels([_CORNER, *(line[0] for line in cells)])
        self.table.blockSignals(False)
        self.message.setText(f"{faults[0]} The plots show the last good table." if faults else "")
        text = io.StringIO()
        rows = [[name, *(cell or "0" for cell in rest)] for name, *rest in cells]
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows([[_CORNER, *(line[0] for line in cells)], *rows])
        data = Data.of(_TYPED, text.getvalue().encode())
        edit = partial(_with_table, data=data)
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
