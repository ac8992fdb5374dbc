"""The left panel: the model, its parameters, the settings of the visible tab, and the pins."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ricci_gui.document import SHARED, Document
from ricci_gui.engine.analysis.settings import CURSOR, TIME_STEP
from ricci_gui.engine.metrics.choices import OF_THE_METRIC
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.support.parameters import Parameter
from ricci_gui.plots.description import Note
from ricci_gui.plots.markup import to_html
from ricci_gui.plots.tabs import TABS, metric
from ricci_gui.plots.tabs.declaration import Hint, Hints
from ricci_gui.scenes.scene import Scene
from ricci_gui.scenes.words import definition_of
from ricci_gui.views.panels.gallery import Gallery
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import CheckBox, Notes, button, configured, label, row, stack
from ricci_gui.views.widgets.form import Form, hints_of
from ricci_gui.views.widgets.player import Player

_IN_SOME_TAB = [parameter for parameter in SHARED if any(parameter in tab.controls for tab in TABS.values())]


def _divider() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)


def _unfolded(used: list[Parameter], document: Document, more: QCheckBox) -> list[Parameter]:
    """The rare ones wait until the box is ticked, unless they have been set."""
    usual = [p for p in used if not p.is_rare or document.has_set(p)]
    more.setVisible(len(usual) < len(used))
    return used if more.isChecked() else usual


class SidePanel(QScrollArea):
    table_wanted = Signal()
    rule_wanted = Signal()

    def __init__(self, session: Session, can_edit: bool = True) -> None:
        """`can_edit` says whether there are editors for a table and a rule."""
        super().__init__()
        self._can_edit = can_edit
        configured(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._session = session
        self._scene: Scene | None = None
        self._hints: Hints = {}
        self._model: Model | None = None
        self.gallery = Gallery(self)
        self.gallery.chosen.connect(self._choose_model)
        self.model_button = button("", self.open_gallery, "Choose a model from the gallery (Ctrl+G)")
        self.model_button.setAccessibleName("Model")
        self.model_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.model_button.setMinimumHeight(2 * self.fontMetrics().height())
        font = self.font()
        font.setBold(True)
        self.model_button.setFont(font)
        self._definition = label(rich=True)
        self.facts = label(rich=True, muted=True)
        self.notices = Notes("Repairs and assumptions")
        self.parameters = Form(session)
        self.metric_choices = Form(session)
        self.find_metric = button(
            "Find the best metric", self.show_best_metric, "Search, and compare it with the others"
        )
        self.settings = Form(session)
        self.settings.declare((*_IN_SOME_TAB, TIME_STEP))
        self._more = CheckBox("More choices")
        self._more.toggled.connect(self.refresh)
        self.more_settings = CheckBox("More settings")
        self.more_settings.toggled.connect(self.refresh)
        self._table = button("Edit the table", self.table_wanted.emit)
        self._rule = button("Edit this rule", self.rule_wanted.emit)
        self.player = Player(self, session)
        self.play = button("Play", self.toggle_play, "Run the cursor k through its range (Ctrl+K)")
        self.player.on_stop = lambda: self.play.setText("Play")
        self.pins = configured(
            QListWidget(), accessibleName="Pins", toolTip="Double-click or press F2 to rename"
        )
        self.pins.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pins.itemChanged.connect(self._rename_pin)
        self.pin = button("Pin", self.add_pin, "Keep this result as a ghost on every plot (Ctrl+P)")
        self.unpin = button("Unpin", self._remove_pin, "Remove the selected pin")
        content = QWidget()
        stack(
            QVBoxLayout(content),
            self.model_button,
            self._definition,
            self.facts,
            self.parameters,
            row(self._more, None, self._table, self._rule),
            self.metric_choices,
            row(None, self.find_metric),
            self.notices,
            _divider(),
            self.settings,
            self.more_settings,
            row(self.play, self.pin, self.unpin, None),
            self.pins,
            None,
            margin=10,
            spacing=8,
        )
        self.setWidget(content)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n" * 34))

    def open_gallery(self) -> None:
        self.gallery.open_below(self.model_button, self._session.document.model)

    def _choose_model(self, model: Model) -> None:
        self.model_button.setFocus()
        self._session.edit(
            lambda document: document if model == document.model else document.with_model(model)
        )

    def show_best_metric(self) -> None:
        self._session.edit(lambda document: document.with_tab(metric.TAB), undoable=False)

    def toggle_play(self) -> None:
        self.player.toggle(self._scene)
        self.play.setText("Pause" if self.player.isActive() else "Play")

    def add_pin(self) -> None:
        self._session.edit(
            lambda document: document.pinned(document.parameters_in_words() or document.model.title)
        )

    def _remove_pin(self) -> None:
        index = self.pins.currentRow() % max(self.pins.count(), 1)
        self._session.edit(
            lambda document: replace(document, pins=document.pins[:index] + document.pins[index + 1 :])
        )

    def _rename_pin(self, item: QListWidgetItem) -> None:
        index = self.pins.row(item)
        name = item.text()
        self._session.edit(
            lambda d: replace(
                d, pins=tuple(replace(pin, name=name) if i == index else pin for i, pin in enumerate(d.pins))
            )
        )

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        self.facts.setText(to_html(scene.facts))
        self.notices.show_notes(Note(notice.text, notice.remedies) for notice in scene.notices)
        self.refresh()

    def _offered(self, document: Document) -> list[Parameter]:
        """The model's parameters that have a bearing."""
        used = [
            parameter
            for parameter in self.parameters.controls
            if parameter.relevant(document.parameters) and self._hints.get(parameter, Hint()).is_used
        ]
        return _unfolded(used, document, self._more)

    def _is_used(self, document: Document, parameter: Parameter) -> bool:
        if parameter not in (*document.tab.occasional, TIME_STEP):
            return parameter in document.tab.controls
        hint = self._hints.get(parameter)
        return hint.is_used if hint else document.value(parameter) != parameter.default

    def refresh(self) -> None:
        document = self._session.document
        model = document.model
        if model != self._model:
            self._model = model
            self.parameters.declare([p for p in model.parameters if p not in OF_THE_METRIC])
            self.metric_choices.declare([p for p in model.parameters if p in OF_THE_METRIC])
            self._scene = None
            self.player.halt()
            self.model_button.setText(f"{model.title.replace('&', '&&')}  ▾")
            self._definition.setText(to_html(definition_of(model)))
            self.model_button.setAccessibleDescription(model.title)
            self.facts.setText(" ")
            self.notices.show_notes(())
            self._table.setVisible(self._can_edit and model.table is not None)
            self._rule.setVisible(self._can_edit and model.rule is not None)
            order = [
                self.model_button,
                *self.parameters.in_order(),
                self._more,
                self._table,
                self._rule,
                *self.metric_choices.in_order(),
                self.find_metric,
                self.notices,
                *self.settings.in_order(),
                self.more_settings,
                self.play,
                self.pin,
                self.unpin,
                self.pins,
            ]
            for first, second in pairwise(order):
                QWidget.setTabOrder(first, second)
        self._hints = hints_of(document, self._scene)
        self.parameters.refresh(document, self._scene, self._offered(document).__contains__)
        self.metric_choices.refresh(
            document,
            self._scene,
            lambda parameter: parameter.relevant(document.parameters) or parameter in document.tab.controls,
        )
        self.find_metric.setVisible(model.metric is not None and document.tab is not metric.TAB)
        used = [parameter for parameter in self.settings.controls if self._is_used(document, parameter)]
        self.settings.refresh(
            document, self._scene, _unfolded(used, document, self.more_settings).__contains__
        )
        self.play.setVisible(CURSOR in document.tab.controls)
        self._show_pins([pin.name for pin in document.pins])

    def _show_pins(self, names: list[str]) -> None:
        self.pins.setVisible(bool(names))
        self.unpin.setVisible(bool(names))
        if names != [self.pins.item(index).text() for index in range(self.pins.count())]:
            self.pins.clear()
            for name in names:
                item = QListWidgetItem(name)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self.pins.addItem(item)
            self.pins.setFixedHeight(min(len(names), 5) * self.pins.sizeHintForRow(0) + 6 if names else 0)
