"""The panels of the composed figure: their order, their widths, and what they share."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QSpinBox, QVBoxLayout, QWidget

from ricci_gui.document import MOST_COLUMNS, Document, Part
from ricci_gui.plots.tabs import composed
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import CheckBox, button, configured, label, row, stack

_SHARED = {
    "shares_x": "Share the x axes",
    "shares_y": "Share the y axes",
    "shares_legend": "One legend for all",
}
_HELP = (
    "On the figure, double-click a title, a label or an axis to change it, and right-click a legend entry."
)


class Composer(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._visited: str | None = None  # the part whose state was last put in the window
        self.list = configured(QListWidget(), accessibleName="Panels")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemActivated.connect(self.visit)
        self.list.currentRowChanged.connect(self._show_selected)
        self.columns = configured(QSpinBox(), minimum=1, maximum=MOST_COLUMNS, accessibleName="Columns")
        self.span = configured(QSpinBox(), minimum=1, maximum=MOST_COLUMNS, accessibleName="Width in columns")
        self.columns.valueChanged.connect(
            lambda count: session.edit(lambda d: d.with_composition(columns=count))
        )
        self.span.valueChanged.connect(self._widen)
        self.shared = {name: CheckBox(title) for name, title in _SHARED.items()}
        for name, box in self.shared.items():
            box.clicked.connect(
                lambda is_on, name=name: session.edit(lambda d: d.with_composition(**{name: is_on}))
            )
        self.earlier = button("Earlier", lambda: self._move(-1))
        self.later = button("Later", lambda: self._move(1))
        self.remove = button("Remove", lambda: self._edit(lambda parts, index: parts.pop(index)))
        self.go = button("Go to its state", self.visit, "Change it there, and then update the panel")
        stack(
            QVBoxLayout(self),
            label("<b>The figure's panels</b>", rich=True),
            self.list,
            row(self.earlier, self.later, self.remove),
            row(self.go, None, label("width", wrap=False), self.span),
            row(label("columns", wrap=False), self.columns, None),
            *self.shared.values(),
            label(_HELP, muted=True),
            margin=10,
        )

    def _edit(self, change: Callable[[list[Part], int], object]) -> None:
        index = self.list.currentRow()

        def edit(document: Document) -> Document:
            parts = list(document.composition.parts)
            change(parts, index)
            return document.with_composition(parts=tuple(parts))

        if index >= 0:
            self._session.edit(edit)

    def _move(self, by: int) -> None:
        row = self.list.currentRow()
        self._edit(lambda parts, index: parts.insert(index + by, parts.pop(index)))
        self.list.setCurrentRow(row + by)

    def _widen(self, width: int) -> None:
        self._edit(lambda parts, index: parts.__setitem__(index, replace(parts[index], width=width)))

    def visit(self) -> None:
        if self.list.currentRow() >= 0:
            part = self._session.document.composition.parts[self.list.currentRow()]
            self._session.turn_to(lambda document: document.showing(part.state))
            self._visited = part.name
            self._session.changed.emit()  # so that the button to update it shows

    def _visited_part(self, document: Document) -> Part | None:
        """If the window is still on its tab."""
        parts = (part for part in document.composition.parts if part.name == self._visited)
        return next((part for part in parts if part.state.tab is document.tab), None)

    @property
    def can_update(self) -> bool:
        return self._visited_part(self._session.document) is not None

    def update_visited(self) -> None:
        """Give the panel that was visited the window's state, and go back to the figure."""

        def edit(document: Document) -> Document:
            visited = self._visited_part(document)
            parts = (
                replace(part, state=document.as_part()) if part is visited else part
                for part in document.composition.parts
            )
            return document.with_composition(parts=tuple(parts)).with_tab(composed.TAB)

        self._session.edit(edit)

    def _show_selected(self) -> None:
        parts = self._session.document.composition.parts
        index = min(self.list.currentRow(), len(parts) - 1)
        for widget in (self.remove, self.go, self.span):
            widget.setEnabled(index >= 0)
        self.earlier.setEnabled(index > 0)
        self.later.setEnabled(0 <= index < len(parts) - 1)
        with QSignalBlocker(self.span):
            self.span.setValue(parts[index].width if index >= 0 else 1)

    def refresh(self) -> None:
        document = self._session.document
        figure = document.composition
        if document.is_composing:
            self._visited = None
        titles = [f"{part.state.summary()}: {part.plot}" for part in figure.parts]
        if titles != [self.list.item(index).text() for index in range(self.list.count())]:
            index = self.list.currentRow()
            self.list.clear()
            self.list.addItems(titles)
            self.list.setCurrentRow(min(max(index, 0), len(titles) - 1))
        with QSignalBlocker(self.columns):
            self.columns.setValue(figure.columns)
        for name, box in self.shared.items():
            box.setChecked(getattr(figure, name))
        self._show_selected()
