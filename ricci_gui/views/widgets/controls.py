"""One row of controls for each kind of parameter."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from ricci_gui.document import Document
from ricci_gui.engine.support.parameters import Choice, File, Flag, Number, Parameter
from ricci_gui.plots.markup import plain, to_html
from ricci_gui.plots.scene import CHOSEN_BY_NAME, Scene
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import configured, label


def slider_values(parameter: Number, low: float, high: float) -> list[float]:
    """Round values, so that β = 1 or N = 500 can be hit by hand."""
    if parameter.log:
        first = max(low, 1) if parameter.whole else low
        decades = np.arange(math.floor(math.log10(first)), math.floor(math.log10(max(high, first))) + 1)
        mantissas = np.r_[np.arange(1, 2, 0.02), np.arange(2, 5, 0.05), np.arange(5, 10, 0.1)]
        values = np.outer(10.0**decades, mantissas).ravel()
    else:
        step = max(10.0 ** math.floor(math.log10(max(high - low, 1e-9) / 60)), float(parameter.whole))
        values = np.arange(math.ceil(low / step), high / step) * step
    rounded = (
        round(value) if parameter.whole else float(f"{value:.6g}") for value in (low, *values.tolist(), high)
    )
    return sorted({value + 0 for value in rounded if low <= value <= high})


def typed(value: Any) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


class Control(QObject):
    """A label, and a widget or two. It shows the document's value, and edits the session."""

    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent)
        self.session, self.parameter = session, parameter
        self.label = label(to_html(parameter.symbol), rich=True, wrap=False)
        self.widgets: list[QWidget] = []
        self.is_shown: bool | None = None

    def adopt(self, *widgets: QWidget) -> None:
        self.widgets = list(widgets)
        self.label.setBuddy(widgets[0])
        for widget in (self.label, *widgets):
            widget.setToolTip(f"<span>{to_html(self.parameter.help)}</span>")
            widget.setAccessibleName(self.parameter.name.replace("_", " "))
            widget.setAccessibleDescription(plain(self.parameter.help))
            widget.installEventFilter(self)
        for widget in widgets:
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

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
        self.session.edit(lambda document: document.with_value(self.parameter, value), gesture)

    def refresh(self, document: Document, scene: Scene | None) -> None:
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

    def refresh(self, document: Document, scene: Scene | None) -> None:
        text = typed(document.value(self.parameter))
        if not self.box.isModified() and text != self.box.text():
            self.box.setText(text)
            self.box.setCursorPosition(0)


class NumberControl(TextControl):
    parameter: Number

    def __init__(self, parent: QWidget, session: Session, parameter: Number) -> None:
        super().__init__(parent, session, parameter)
        self.slider, self.values = QSlider(Qt.Orientation.Horizontal), list[float]()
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
        value = self.values[position]
        self.box.setText(typed(value))
        gesture = self._gesture if self.slider.isSliderDown() else object()
        self.session.drag(lambda document: document.with_value(self.parameter, value), gesture)

    def _limits(self, document: Document, automatic: Mapping[str, Any]) -> tuple[float, float]:
        parameter, reach = self.parameter, automatic.get(f"{self.parameter.name} range")
        if reach and parameter not in document.model.parameters:
            return reach
        low, high = parameter.range(document.parameters)
        return (
            (max(low, parameter.slider[0]), min(high, parameter.slider[1]))
            if parameter.slider
            else (low, high)
        )

    def refresh(self, document: Document, scene: Scene | None) -> None:
        if self.slider.isSliderDown():
            return
        super().refresh(document, scene)
        automatic = scene.automatic if scene else {}
        value = document.value(self.parameter)
        stand_in = automatic.get(self.parameter.name)
        self.box.setPlaceholderText(self.parameter.blank if stand_in is None else typed(stand_in))
        longest = max("00000000", self.box.text() or self.box.placeholderText(), key=len)
        self.box.setFixedWidth(self.label.fontMetrics().horizontalAdvance(longest[:16]) + 12)
        limits = self._limits(document, automatic)
        self.slider.blockSignals(True)
        if limits != self._range:
            self._range, self.values = limits, slider_values(self.parameter, *limits) or [limits[0]]
            self.slider.setRange(0, len(self.values) - 1)
        shown = value if value is not None else stand_in or 0
        self.slider.setValue(int(np.argmin(np.abs(np.array(self.values, float) - shown))))
        self.slider.blockSignals(False)


class ChoiceControl(Control):
    """`options` gives the values that are on offer now, each with its title."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        parameter: Parameter,
        options: Callable[[Document, Scene | None], Mapping[str, str]],
    ) -> None:
        super().__init__(parent, session, parameter)
        self.box, self._options = QComboBox(), options
        self._offered: dict[str | None, str] = {}
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setMinimumContentsLength(8)
        self.box.setMaxVisibleItems(20)
        self.box.currentIndexChanged.connect(self._chose)
        self.adopt(self.box)

    def _chose(self, index: int) -> None:
        self.set(list(self._offered)[index])

    def refresh(self, document: Document, scene: Scene | None) -> None:
        value, stand_in = (
            document.value(self.parameter),
            scene.automatic.get(self.parameter.name) if scene else None,
        )
        offered: dict[str | None, str] = (
            {None: self.parameter.blank} if self.parameter.blank and not stand_in else {}
        )
        offered.update(self._options(document, scene).items())
        value = stand_in if value is None and stand_in else value
        offered.setdefault(value, str(value))
        self.box.blockSignals(True)
        if list(offered.items()) != list(self._offered.items()):
            self._offered = offered
            self.box.clear()
            self.box.addItems(list(offered.values()))
        self.box.setCurrentIndex(list(offered).index(value))
        self.box.blockSignals(False)


class FlagControl(Control):
    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent, session, parameter)
        self.box = QCheckBox()
        self.box.clicked.connect(lambda checked: self.set(checked))
        self.adopt(self.box)

    def refresh(self, document: Document, scene: Scene | None) -> None:
        self.box.setChecked(document.value(self.parameter))


class FileControl(Control):
    def __init__(self, parent: QWidget, session: Session, parameter: Parameter) -> None:
        super().__init__(parent, session, parameter)
        self.box, self.clear = QToolButton(), configured(QToolButton(), text="Clear")
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.clicked.connect(self._browse)
        if parameter.blank:  # connected but in no layout, the button would never be freed
            self.clear.clicked.connect(lambda: self.set(None))
        self.adopt(self.box, *[self.clear] * bool(parameter.blank))

    def _browse(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self.box, plain(self.parameter.help))
        if path:
            self.set(path)

    def refresh(self, document: Document, scene: Scene | None) -> None:
        value = document.value(self.parameter)
        self.box.setText("Choose…" if value is None else value.name.replace("&", "&&"))
        self.clear.setEnabled(value is not None)


def control_for(parent: QWidget, session: Session, parameter: Parameter) -> Control:
    if isinstance(parameter, Number):
        return NumberControl(parent, session, parameter)
    if isinstance(parameter, Choice):
        return ChoiceControl(
            parent, session, parameter, lambda *_: {option: option for option in parameter.options}
        )
    if parameter.name in CHOSEN_BY_NAME:
        return ChoiceControl(
            parent, session, parameter, lambda _, scene: scene.choices[parameter.name] if scene else {}
        )
    kind = (
        FlagControl
        if isinstance(parameter, Flag)
        else FileControl
        if isinstance(parameter, File)
        else TextControl
    )
    return kind(parent, session, parameter)


class Player(QTimer):
    """Runs the cursor k to the end of the range, as fast as the pictures can follow."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent, interval=40)
        self._session, self._gesture, self._steps = session, object(), list[int]()
        self.on_stop: Callable[[], object] = lambda: None
        self.timeout.connect(self._advance)

    def toggle(self, scene: Scene | None) -> None:
        if self.isActive() or not scene or "k" not in scene.automatic:
            self.halt()
            return
        last, now = scene.automatic["k range"][1], self._session.document.settings["k"] or 0
        steps = sorted({round(k) for k in np.linspace(1, last, 120)})
        self._steps, self._gesture = [k for k in steps if k > now] or steps, object()
        self.start(max(40, min(500, 5000 // len(steps))))

    def halt(self) -> None:
        self.stop()
        self.on_stop()

    def _advance(self) -> None:
        if not self._steps:
            self.halt()
        elif not self._session.is_drawing():
            k = self._steps.pop(0)
            self._session.edit(lambda document: document.with_settings({"k": k}), self._gesture)
