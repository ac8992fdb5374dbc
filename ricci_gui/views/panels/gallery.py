"""The searchable list of models."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.declaration import GROUPS, Model
from ricci_gui.plots.markup import to_html
from ricci_gui.views.widgets.basics import configured, label, stack


class Gallery(QFrame):
    chosen = Signal(object)  # a model

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.search = configured(
            QLineEdit(), placeholderText="Search the gallery", accessibleName="Search the gallery"
        )
        self.tree = configured(
            QTreeWidget(),
            headerHidden=True,
            rootIsDecorated=False,
            itemsExpandable=False,
            accessibleName="Models",
        )
        self.tree.setMouseTracking(True)
        self._hint = label(rich=True)
        self._hint.setMinimumHeight(3 * self.fontMetrics().height() + 8)
        self._entries: dict[str, QTreeWidgetItem] = {}
        self._headings = {group: QTreeWidgetItem(self.tree, [group]) for group in GROUPS}
        for group, heading in self._headings.items():
            font = self.font()
            font.setBold(True)
            heading.setFont(0, font)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for model in (model for model in MODELS.values() if model.group == group):
                self._entries[model.name] = QTreeWidgetItem(heading, [model.title, model.name])
        self.tree.expandAll()
        stack(QVBoxLayout(self), self.search, self.tree, self._hint, margin=8)
        self.search.textChanged.connect(self._filter)
        self.search.installEventFilter(self)
        self.search.returnPressed.connect(lambda: self._choose(self.tree.currentItem()))
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        self.tree.itemEntered.connect(lambda item: self.tree.setCurrentItem(item))
        self.tree.currentItemChanged.connect(self._describe)

    def open_below(self, anchor: QWidget, present: Model) -> None:
        self.search.clear()
        if present.name in self._entries:
            self.tree.setCurrentItem(self._entries[present.name])
        self.resize(380, min(620, anchor.window().height() - 80))
        self.move(anchor.mapToGlobal(anchor.rect().bottomLeft()))
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            return QApplication.sendEvent(self.tree, event)
        return False

    def _filter(self, text: str) -> None:
        def matches(haystack: str) -> bool:
            return all(word in haystack.lower() for word in text.lower().split())

        for name, entry in self._entries.items():
            model = MODELS[name]
            entry.setHidden(
                not matches(f"{name} {model.title} {model.group} {model.definition} {model.look_for}")
            )
        for group, heading in self._headings.items():
            heading.setHidden(
                all(e.isHidden() for name, e in self._entries.items() if MODELS[name].group == group)
            )
        found = [entry for entry in self._entries.values() if not entry.isHidden()]
        if found:
            self.tree.setCurrentItem(next((entry for entry in found if matches(entry.text(0))), found[0]))

    def _describe(self, entry: QTreeWidgetItem | None) -> None:
        self._hint.setText(to_html(MODELS[entry.text(1)].look_for) if entry and entry.text(1) else "")

    def _choose(self, entry: QTreeWidgetItem | None) -> None:
        if entry and entry.text(1) and not entry.isHidden():
            self.hide()
            self.chosen.emit(MODELS[entry.text(1)])
