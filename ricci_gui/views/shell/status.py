"""The bottom of the window: the method in use, progress and Cancel. It also dims a stale plot."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from ricci_gui.views.state.live import Live
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.widgets.basics import button, configured, label
from ricci_gui.views.widgets.theme import ink

_WAITING = "Computing (slower the first time)"


class _Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(10_000, 10_000)
        self.hide()

    def paintEvent(self, event: object) -> None:
        shade = QColor(ink("ground"))
        shade.setAlpha(150)
        QPainter(self).fillRect(self.rect(), shade)


class Status(QObject):
    def __init__(
        self,
        bar: QStatusBar,
        live: Live,
        lanes: Sequence[Lane],
        plots: QWidget,
        cancel: Callable[[], object],
        compute_slow_truths: Callable[[], object],
    ) -> None:
        super().__init__(bar)
        self._live = live
        self._lanes = lanes
        self.veil = _Veil(plots)
        self.method = label(muted=True, wrap=False)
        self.activity = label(wrap=False)
        self.method.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.method.setIndent(8)
        self.progress = configured(
            QProgressBar(), textVisible=False, maximumWidth=160, maximumHeight=12, accessibleName="Progress"
        )
        self.cancel = button("Cancel", cancel, "Esc")
        self.slow_truths = button(
            "Compute the slow exact values",
            compute_slow_truths,
            "Some exact values would take from seconds to minutes",
        )
        bar.addWidget(self.method, 1)
        for widget in (self.slow_truths, self.activity, self.progress, self.cancel):
            bar.addPermanentWidget(widget)
            widget.hide()
        bar.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        # Work that is over within a few frames shows nothing, so that a drag does not flicker.
        self._delay = QTimer(self, singleShot=True, interval=150)
        self._delay.timeout.connect(self._show)
        live.arrived.connect(self._arrived)
        workers: tuple[Live | Lane, ...] = (live, *lanes)
        for worker in workers:
            worker.changed.connect(self._update)
            worker.progressed.connect(self._advance)
        self._advance(_WAITING, None)

    def show_method(self, text: str) -> None:
        self.method.setText(text)

    def _is_busy(self) -> bool:
        return self._live.is_busy or any(lane.is_busy for lane in self._lanes)

    def _arrived(self) -> None:
        self._delay.stop()
        self.veil.hide()
        self._update()

    def _update(self) -> None:
        if not self._is_busy():
            for widget in (self.activity, self.progress, self.cancel):
                widget.hide()
            self._advance(_WAITING, None)
        if not self._delay.isActive():
            self._delay.start()

    def _show(self) -> None:
        for widget in (self.activity, self.progress, self.cancel):
            widget.setVisible(self._is_busy())
        self.slow_truths.setVisible(
            self._live.has_withheld and not self._is_busy() and not self._live.is_stale
        )
        self.veil.setVisible(self._live.is_stale)
        self.veil.raise_()

    def _advance(self, text: str, share: float | None) -> None:
        self.activity.setText(text)
        self.progress.setRange(0, 0 if share is None else 100)
        self.progress.setValue(round(100 * min(share or 0, 1)))
