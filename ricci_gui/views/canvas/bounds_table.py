"""The Bounds tab: one sortable table, which copies as CSV, Markdown and LaTeX."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QStaticText
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHBoxLayout,
    QStyle,
    QStyledItemDelegate,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ricci_gui.engine.studies.table import Row
from ricci_gui.export import tables
from ricci_gui.plots.markup import plain, to_unbroken_html, unicode_scripts
from ricci_gui.views.widgets.basics import button, configured, label, stack, tooltip
from ricci_gui.views.widgets.theme import ink

_MARKUP = Qt.ItemDataRole.UserRole
_WIDTHS = (35, 20, 10, 11, 16, 9, 7, 11)  # in digits
_STAGE_ROW_HEIGHT = 1.7  # in heights of the font
_RATIO, _STATUS = map(tables.Cells._fields.index, ("ratio", "status"))


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self._given: Sequence[Row] = ()
        self._cells: dict[int, tuple[str, ...]] = {}
        self._sorting = -1, Qt.SortOrder.AscendingOrder

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return _STATUS  # the first column gives the status, and a reason takes the place of the ratio

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return (
            tables.HEADER[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Any, role: int = 0) -> Any:
        if role not in (_MARKUP, Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        found = self.rows[index.row()]
        if index.row() not in self._cells:
            self._cells[index.row()] = tables.cells(found)
        text = self._cells[index.row()][-1 if found.reason and index.column() >= _RATIO else index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(plain(found.reason.cause if found.reason else text))
        return text if role == _MARKUP else plain(text)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self.show_rows(self._given)

    def show_rows(self, rows: Sequence[Row]) -> None:
        column, order = self._sorting
        sign = 1 if order == Qt.SortOrder.AscendingOrder else -1

        def number(found: Row) -> float:
            value = (
                found.at,
                found.bound,
                found.truth.plotted if found.truth else None,
                found.ratio,
                found.K,
                found.one_step,
            )[column - 2]
            return math.inf if value is None or math.isnan(value) else sign * value  # blanks go last

        self._given = rows
        ordered = list(rows)
        if column >= 2:
            ordered.sort(key=number)
        elif column >= 0:
            ordered.sort(key=lambda found: tables.cells(found)[column], reverse=sign < 0)
        if len(ordered) != len(self.rows):
            self.beginResetModel()
            self.rows = ordered
            self._cells = {}
            self.endResetModel()
        else:
            self.rows = ordered
            self._cells = {}
            self.dataChanged.emit(self.index(0, 0), self.index(len(ordered) - 1, _STATUS - 1))


class _Typeset(QStyledItemDelegate):
    """Draws cells with their subscripts. A reason runs on across the last columns."""

    def __init__(self, parent: QWidget, model: _Rows) -> None:
        super().__init__(parent)
        self._model = model
        self._texts: dict[str, QStaticText] = {}
        self._font = parent.font()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        reason = self._model.rows[index.row()].reason
        if is_selected:
            painter.fillRect(option.rect, option.palette.highlight())
        markup = self._model.data(index, _MARKUP)
        if not markup:
            return
        if painter.font() != self._font:
            self._font = painter.font()
            self._texts.clear()
        if markup not in self._texts:
            if len(self._texts) > 2000:
                self._texts.clear()
            has_scripts = "_" in markup or "^" in markup
            self._texts[markup] = QStaticText(to_unbroken_html(markup) if has_scripts else plain(markup))
            self._texts[markup].setTextFormat(
                Qt.TextFormat.RichText if has_scripts else Qt.TextFormat.PlainText
            )
            self._texts[markup].prepare(font=painter.font())
        painter.save()
        runs_on = reason and index.column() >= _RATIO
        left = option.widget.columnViewportPosition(_RATIO) if runs_on else option.rect.x()
        colour = "muted" if reason else "text"
        painter.setPen(QColor(ink("ground" if is_selected else colour)))
        room = option.rect
        if not runs_on and self._texts[markup].size().width() > room.width() - 5:
            # A number that is cut short must not pass for another.
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "…")
            room = room.adjusted(0, 0, -option.fontMetrics.horizontalAdvance("…"), 0)
        painter.setClipRect(room)
        painter.drawStaticText(
            left + 5, option.rect.center().y() - option.fontMetrics.height() // 2, self._texts[markup]
        )
        painter.restore()


class BoundsTable(QWidget):
    explained = Signal(str)
    kept = Signal(object)  # with the rows that are to stay

    def __init__(self, on_stage: bool = False) -> None:
        super().__init__()
        self.model = _Rows(self)
        self.table = configured(
            QTableView(),
            accessibleName="Bounds",
            showGrid=False,
            alternatingRowColors=True,
            tabKeyNavigation=False,
        )
        self.table.setModel(self.model)
        self.table.setItemDelegate(_Typeset(self, self.model))
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        for column, digits in enumerate(_WIDTHS):
            header.resizeSection(column, digits * self.fontMetrics().horizontalAdvance("0"))
        header.setStretchLastSection(True)
        self.table.setSortingEnabled(True)
        self.table.clicked.connect(self._select)
        self.table.activated.connect(self._select)
        self.copiers = {
            name: button(f"Copy as {name}", lambda write=write: self.copy(write))  # type: ignore[misc]
            for name, write in (
                ("CSV", tables.bounds_csv),
                ("Markdown", tables.bounds_markdown),
                ("LaTeX", tables.bounds_latex),
            )
        }
        hint = label(
            "Click a row for its statement. A ratio of 1 means that the bound is attained.", muted=True
        )
        self.keep = button(
            "Keep", self._keep, "Show only the selected results, here, on a slide and in exports"
        )
        tools = QWidget()
        stack(QHBoxLayout(tools), hint, self.keep, *self.copiers.values()).setStretch(0, 1)
        stack(QVBoxLayout(self), self.table, tools, margin=6)
        tools.setHidden(on_stage)
        self._on_stage = on_stage

    def show_rows(self, rows: Sequence[Row]) -> None:
        self.model.show_rows(rows)
        if self._on_stage:
            self._fit_columns()

    def _fit_columns(self) -> None:
        """No number is cut short: the names of the results take the room that is left."""
        metrics = self.table.fontMetrics()
        lines = [tables.HEADER, *map(tables.cells, self.model.rows)]
        widths = [
            max(metrics.horizontalAdvance(f"{unicode_scripts(cells[column])}000") for cells in lines)
            for column in range(_STATUS)
        ]
        has_reasons = any(found.reason for found in self.model.rows)  # which run on across the last columns
        for column in range(_STATUS):
            holds_reasons = has_reasons and column >= _RATIO
            is_empty = not holds_reasons and not any(cells[column] for cells in lines[1:])
            self.table.setColumnHidden(column, is_empty)
            if is_empty:
                widths[column] = 0
        widths[0] = min(widths[0], max(self.table.viewport().width() - sum(widths[1:]), widths[0] // 3))
        for column, width in enumerate(widths):
            if width:
                self.table.setColumnWidth(column, width)
        self.table.verticalHeader().setDefaultSectionSize(round(_STAGE_ROW_HEIGHT * metrics.height()))

    def resizeEvent(self, event: object) -> None:
        if self._on_stage:
            self._fit_columns()

    def _keep(self) -> None:
        rows = [self.model.rows[index.row()] for index in self.table.selectionModel().selectedRows()]
        if rows:
            self.kept.emit(rows)

    def _select(self, index: QModelIndex) -> None:
        if len(self.table.selectionModel().selectedRows()) <= 1:
            self.explained.emit(self.model.rows[index.row()].result.key)

    def copy(self, write: Callable[[Sequence[Row]], str] = tables.bounds_csv) -> None:
        QApplication.clipboard().setText(write(self.model.rows))
