"""One row of controls for each kind of parameter."""

import functools
import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from ricci_gui.document import Document
from ricci_gui.engine.analysis.settings import AS_TIME
from ricci_gui.engine.support.parameters import Choice, File, Flag, Named, Number, Parameter
from ricci_gui.plots.markup import plain, to_html
from ricci_gui.plots.tabs.declaration import Hint
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import CheckBox, configured, label


@functools.lru_cache(32)
def slider_values(parameter: Number, low: float, high: float) -> tuple[float, ...]:
    """Round values, so that β = 1 or N = 500 can be hit by hand."""
    if parameter.log:
        first = max(low, 1) if parameter.whole else low
        decades = np.arange(math.floor(math.log10(first)), math.floor(math.log10(max(high, first))) + 1)
        mantissas = np.r_[np.arange(1, 2, 0.02), np.arange(2, 5, 0.05), np.arange(5, 10, 0.1)]
        values = np.outer(10.0**decades, mantissas).ravel()
    else:
        step = max(10.0 ** math.floor(math.log10(max(high - low, 1e-9) / 60)), float(parameter.whole))
        values = np.arange(math.ceil(low / step), high / step) * step
    values = np.r_[low, values, high]
    if parameter.whole:
        rounded = np.unique(np.rint(values)).astype(np.int64).tolist()
    else:
        rounded = sorted({float(f"{value:.6g}") + 0 for value in values.tolist()})
    return tuple(value for value in rounded if low <= value <= high)


def typed(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)


class Control(QObject):
    """A label, and a widget or two. It shows the document's value, and edits the session."""

    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent)
        self.session = session
        self.parameter = parameter
        self.label = label("", rich=True, wrap=False)
        self.widgets: list[QWidget] = []
        self.is_shown: bool | None = None

    def adopt(self, *widgets: QWidget) -> None:
        self.widgets = list(widgets)
        self.label.setBuddy(widgets[0])
        self.describe(self.parameter)
        for widget in (self.label, *widgets):
            widget.installEventFilter(self)
        for widget in widgets:
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def describe(self, parameter: Parameter) -> None:
        self.label.setText(to_html(parameter.symbol))
        for widget in (self.label, *self.widgets):
            widget.setToolTip(f"<span>{to_html(parameter.help)}</span>")
            widget.setAccessibleName(parameter.name.replace("_", " "))
            widget.setAccessibleDescription(plain(parameter.help))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls the panel, and does not change whatever passes under the pointer."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        # A text box would take Ctrl+E or Ctrl+Z for itself; unless it is being edited, the menus get them.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and isinstance(watched, QLineEdit)
        ):
            keys = (
                Qt.Key.Key_E,
                Qt.Key.Key_D,
                *(() if watched.isModified() else (Qt.Key.Key_Z, Qt.Key.Key_Y)),
            )
            return event.key() in keys and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        return False

    def set(self, value: Any, gesture: object = None) -> None:
        self.session.edit(lambda document: self.edited(document, value), gesture)

    def edited(self, document: Document, value: Any) -> Document:
        return document.with_value(self.parameter, value)

    def refresh(self, document: Document, hint: Hint) -> None:
        raise NotImplementedError


class TextControl(Control):
    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent, session, parameter)
        self.box = QLineEdit()
        self.box.setPlaceholderText(parameter.blank)
        self.box.editingFinished.connect(self._commit)
        self.adopt(self.box)

    def _commit(self) -> None:
        if self.box.isModified():
            self.box.setModified(False)
            self.set(self.box.text())

    def value_in(self, document: Document) -> Any:
        return document.value(self.parameter)

    def as_shown(self, value: Any) -> Any:
        return value

    def refresh(self, document: Document, hint: Hint) -> None:
        text = typed(self.as_shown(self.value_in(document)))
        if not self.box.isModified() and text != self.box.text():
            self.box.setText(text)
            self.box.setCursorPosition(0)


class NumberControl(TextControl):
    parameter: Number

    def __init__(self, parent: QWidget, session: Session, parameter: Number) -> None:
        super().__init__(parent, session, parameter)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.values: tuple[float, ...] = ()
        self._range: tuple[float, float] | None = None
        self._gesture = object()
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(self._begin_gesture)
        self.slider.sliderReleased.connect(session.flush)
        for key, steps in (("Up", 1), ("Down", -1)):
            shortcut = QShortcut(QKeySequence(key), self.box, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda steps=steps: self.step(steps))
        self.adopt(self.slider, self.box)

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def step(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def _slid(self, position: int) -> None:
        value = self.as_shown(self.values[position])
        self.box.setText(typed(value))
        gesture = self._gesture if self.slider.isSliderDown() else object()
        self.session.drag(lambda document: self.edited(document, value), gesture)

    def _limits(self, document: Document, hint: Hint) -> tuple[float, float]:
        if hint.reach:
            return hint.reach
        low, high = self.parameter.range(document.parameters)
        if not self.parameter.slider:
            return low, high
        return max(low, self.parameter.slider[0]), min(high, self.parameter.slider[1])

    def refresh(self, document: Document, hint: Hint) -> None:
        if self.slider.isSliderDown():
            return
        super().refresh(document, hint)
        value = self.value_in(document)
        stand_in = hint.stand_in
        self.box.setPlaceholderText(
            self.parameter.blank if stand_in is None else typed(self.as_shown(stand_in))
        )
        longest = max("00000000", self.box.text() or self.box.placeholderText(), key=len)
        self.box.setFixedWidth(self.label.fontMetrics().horizontalAdvance(longest[:16]) + 12)
        limits = self._limits(document, hint)
        self.slider.blockSignals(True)
        if limits != self._range:
            self._range = limits
            self.values = slider_values(self.parameter, *limits) or (limits[0],)
            self.slider.setRange(0, len(self.values) - 1)
        shown = value if value is not None else stand_in or 0
        self.slider.setValue(int(np.argmin(np.abs(np.array(self.values, float) - shown))))
        self.slider.blockSignals(False)


class StepsControl(NumberControl):
    """A count of steps. In continuous time it shows, and sets, how long they take."""

    _step: float | None = None

    def value_in(self, document: Document) -> Any:
        settings = document.settings.in_steps(self._step) if self._step else document.settings
        return getattr(settings, self.parameter.name)

    def as_shown(self, value: Any) -> Any:
        return float(typed(value * self._step)) if self._step and value else value

    def edited(self, document: Document, value: Any) -> Document:
        if not self._step:
            return super().edited(document, value)
        # An empty time would leave a count that was set before, so that goes first.
        emptied = document.with_value(self.parameter, self.parameter.default)
        return emptied.with_value(AS_TIME[self.parameter], value)

    def refresh(self, document: Document, hint: Hint) -> None:
        if hint.step != self._step:
            self._step = hint.step
            self.describe(AS_TIME[self.parameter] if hint.step else self.parameter)
        super().refresh(document, hint)


class ChoiceControl(Control):
    """For a `Choice`, or for a `Named` parameter, whose hint has the names."""

    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent, session, parameter)
        self.box = QComboBox()
        self._offered: dict[str | None, str] = {}
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setMinimumContentsLength(8)
        self.box.setMaxVisibleItems(20)
        self.box.currentIndexChanged.connect(self._chose)
        self.adopt(self.box)

    def _chose(self, index: int) -> None:
        self.set(self.box.itemData(index))

    def _fill(self, headings: Mapping[str, str]) -> None:
        self.box.clear()
        entries = cast(QStandardItemModel, self.box.model())
        bold = self.box.font()
        bold.setBold(True)
        last = None
        for name, title in self._offered.items():
            heading = headings.get(name or "", last)
            if heading and heading != last:
                entry = QStandardItem(heading)
                entry.setFlags(Qt.ItemFlag.NoItemFlags)
                entry.setFont(bold)
                entries.appendRow(entry)
            last = heading
            self.box.addItem(title, name)

    def refresh(self, document: Document, hint: Hint) -> None:
        value = document.value(self.parameter)
        stand_in = hint.stand_in
        offered: dict[str | None, str] = (
            {None: self.parameter.blank} if self.parameter.blank and not stand_in else {}
        )
        own = self.parameter.options if isinstance(self.parameter, Choice) else ()
        offered.update((hint.names or {option: option for option in own}).items())
        value = stand_in if value is None and stand_in else value
        offered.setdefault(value, str(value))
        self.box.blockSignals(True)
        if list(offered.items()) != list(self._offered.items()):
            self._offered = offered
            self._fill(hint.headings or {})
        self.box.setCurrentIndex(0 if value is None else self.box.findData(value))
        self.box.blockSignals(False)


class FlagControl(Control):
    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent, session, parameter)
        self.box = CheckBox()
        self.box.clicked.connect(lambda checked: self.set(checked))
        self.adopt(self.box)

    def refresh(self, document: Document, hint: Hint) -> None:
        self.box.setChecked(document.value(self.parameter))


class FileControl(Control):
    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent, session, parameter)
        self.box = QToolButton()
        self.clear = configured(QToolButton(), text="Clear")
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.clicked.connect(self._browse)
        if parameter.blank:  # connected but in no layout, the button would never be freed
            self.clear.clicked.connect(lambda: self.set(None))
            self.adopt(self.box, self.clear)
        else:
            self.adopt(self.box)

    def _browse(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self.box, plain(self.parameter.help))
        if path:
            self.set(path)

    def refresh(self, document: Document, hint: Hint) -> None:
        value = document.value(self.parameter)
        self.box.setText("Choose…" if value is None else value.name.replace("&", "&&"))
        self.clear.setEnabled(value is not None)


def control_for(parent: QWidget, session: Session, parameter: Parameter) -> Control:
    if isinstance(parameter, Number):
        kind = StepsControl if parameter in AS_TIME else NumberControl
        return kind(parent, session, parameter)
    if isinstance(parameter, Choice | Named):
        return ChoiceControl(parent, session, parameter)
    if isinstance(parameter, Flag):
        return FlagControl(parent, session, parameter)
    if isinstance(parameter, File):
        return FileControl(parent, session, parameter)
    return TextControl(parent, session, parameter)
