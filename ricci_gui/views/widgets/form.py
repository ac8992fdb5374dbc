"""A grid of controls, built from declarations."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from ricci_gui.document import Document
from ricci_gui.engine.support.parameters import Parameter
from ricci_gui.plots.tabs.declaration import Hint
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.controls import Control, control_for


def hint_for(parameter: Parameter, scene: Scene | None) -> Hint | None:
    return scene.hints.get(parameter) if scene else None


class Form(QWidget):
    def __init__(self, session: Session, across: bool = False) -> None:
        super().__init__()
        self._session = session
        self._across = across
        self._declared: Sequence[Parameter] = ()
        self.controls: dict[str, Control] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)

    def declare(self, parameters: Sequence[Parameter]) -> bool:
        """Whether the rows had to be built anew."""
        if len(parameters) == len(self._declared) and all(
            a is b for a, b in zip(parameters, self._declared, strict=True)
        ):
            return False
        for control in self.controls.values():
            for widget in (control.label, *control.widgets):
                widget.blockSignals(True)
                self._grid.removeWidget(widget)
                widget.hide()
                widget.deleteLater()
            control.deleteLater()
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, 0)
        self._declared = parameters
        self.controls = {}
        for index, parameter in enumerate(parameters):
            control = self.controls[parameter.name] = control_for(self, self._session, parameter)
            line, first = (0, 3 * index) if self._across else (index, 0)
            control.label.setIndent(self.fontMetrics().height() // 2 if self._across else 0)
            self._grid.addWidget(control.label, line, first)
            for offset, widget in enumerate(control.widgets, 1):
                self._grid.addWidget(widget, line, first + offset, 1, 3 - len(control.widgets))
            self._grid.setColumnStretch(first + 1, int(not self._across or len(control.widgets) > 1))
        return True

    def refresh(
        self,
        document: Document,
        scene: Scene | None,
        wanted: Callable[[Parameter], bool] = lambda parameter: True,
    ) -> None:
        for control in self.controls.values():
            is_wanted = wanted(control.parameter)
            if is_wanted != control.is_shown:
                control.is_shown = is_wanted
                for widget in (control.label, *control.widgets):
                    widget.setVisible(is_wanted)
            if is_wanted:
                control.refresh(document, hint_for(control.parameter, scene) or Hint())

    def in_order(self) -> list[QWidget]:
        return [widget for control in self.controls.values() for widget in control.widgets]
