"""Runs the cursor k to the end of its range, as fast as the pictures can follow."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, QTimer

from ricci_gui.engine.analysis.settings import CURSOR, set_steps
from ricci_gui.engine.support.parameters import Values
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.state.session import Session

_MOST_FRAMES = 120
_WHOLE_RUN_MS = 5_000
_QUICKEST_MS, _SLOWEST_MS = 40, 500  # for one frame


class Player(QTimer):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._gesture = object()
        self._changes: list[Values] = []
        self.on_stop: Callable[[], object] = lambda: None
        self.timeout.connect(self._advance)

    def toggle(self, scene: Scene | None) -> None:
        hint = scene.hints.get(CURSOR) if scene else None
        if self.isActive() or not hint or not hint.reach:
            self.halt()
            return
        last = hint.reach[1]
        settings = self._session.document.settings
        if hint.step:
            settings = settings.in_steps(hint.step)
        now = settings.k or 0
        steps = sorted({round(k) for k in np.linspace(1, last, _MOST_FRAMES)})
        later = [k for k in steps if k > now] or steps
        self._changes = [set_steps(CURSOR, k, hint.step) for k in later]
        self._gesture = object()
        self.start(max(_QUICKEST_MS, min(_SLOWEST_MS, _WHOLE_RUN_MS // len(steps))))

    def halt(self) -> None:
        self.stop()
        self.on_stop()

    def _advance(self) -> None:
        if not self._changes:
            self.halt()
        elif not self._session.is_drawing():
            change = self._changes.pop(0)
            self._session.edit(lambda document: document.assign(change), self._gesture)
