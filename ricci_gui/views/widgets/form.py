"""A grid of controls, built from declarations."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QWidget

from ricci_gui.document import Document
from ricci_gui.engine.support.parameters import Parameter
from ricci_gui.plots.tabs.declaration import Hint, Hints
from ricci_gui.plots.tabs.hints import early_times
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.controls import Control, control_for


def hints_of(document: Document, scene: Scene | None) -> Hints:
    """`scene` is the last good one, which may be older than the document."""
    hints = dict(scene.hints) if scene else {}
    if scene is None or scene.document.model != document.model:
        hints |= early_times(document.settings, hints)
    for parameter, early in document.tab.early_hints(document).items():
        late = hints.get(parameter, early)
        hints[parameter] = replace(early, is_used=early.is_used and late.is_used)
    return hints


class Form(QWidget):
    def __init__(self, session: Session, across: bool = False) -> None:
        super().__init__()
        self._session = session
        self._across = across
        self._declared: Sequence[Parameter] = ()
        self.controls: dict[Parameter, Control] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)

    def declare(self, parameters: Sequence[Parameter]) -> bool:
        """Whether the rows had to be built anew."""
        if parameters is self._declared or tuple(parameters) == tuple(self._declared):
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
            control = self.controls[parameter] = control_for(self, self._session, parameter)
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
        hints = hints_of(document, scene)
        for control in self.controls.values():
            is_wanted = wanted(control.parameter)
            if is_wanted != control.is_shown:
                control.is_shown = is_wanted
                for widget in (control.label, *control.widgets):
                    widget.setVisible(is_wanted)
            if is_wanted:
                control.refresh(document, hints.get(control.parameter, Hint()))

    def in_order(self) -> list[QWidget]:
        return [widget for control in self.controls.values() for widget in control.widgets]
