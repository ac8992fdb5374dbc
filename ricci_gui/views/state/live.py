"""Keeps a picture in step with a document: the latest request wins, and a late result never lands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ricci_gui.document import Document
from ricci_gui.engine.support import jobs
from ricci_gui.scenes.scene import trace_curve
from ricci_gui.views.state.runner import Lane

_SETTLE_MS = 120


@dataclass(frozen=True)
class _Made:
    document: Document
    result: Any
    is_complete: bool
    has_withheld: bool


class Live(QObject):
    """First what is quick, on the foreground lane; then the costly truths, on the background lane."""

    arrived = Signal(object)
    failed = Signal(object)
    changed = Signal()
    progressed = Signal(str, object)
    settled = Signal()  # nothing more is to come for this document

    def __init__(self, parent: QObject, make: Callable[[Document], Any]) -> None:
        super().__init__(parent)
        self._make = make
        self.foreground = Lane(self)
        self.background = Lane(self)
        self.document: Document | None = None
        self.is_stale = False  # whether the picture belongs to earlier settings
        self.has_withheld = False
        self._tracing: object = None
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._refine)
        for lane in (self.foreground, self.background):
            lane.changed.connect(self.changed)
            lane.progressed.connect(self.progressed)
            lane.failed.connect(self.failed)

    @property
    def is_busy(self) -> bool:
        return self.foreground.is_busy or self.background.is_busy or self._settle.isActive()

    def _made(self) -> _Made:
        document = self.document
        job = jobs.current()
        assert document
        return _Made(document, self._make(document), job.spending.is_complete, job.spending.has_withheld)

    def request(self, document: Document) -> None:
        self.document = document
        self.is_stale = True
        chain: object = (
            document.model,
            document.parameters,
            document.settings.effort,
            document.settings.time_step,
        )
        if not document.tab.needs_curve:
            chain = None
        if chain and self.foreground.is_busy and self._tracing == chain:
            return  # the curve under way is the one that is wanted, and its job reads the latest document
        self.cancel()

        def work() -> _Made:
            if chain:
                self._tracing = chain
                try:
                    trace_curve(document)
                finally:
                    self._tracing = None
            return self._made()

        self.foreground.submit(
            work,
            self._finish,
            effort=jobs.QUICK,
            final_effort=document.settings.effort,
            meanwhile=(self._made, self._show),
        )

    def _show(self, made: _Made) -> None:
        if made.document is self.document:
            self.is_stale = False
            self.has_withheld = made.has_withheld
            self.arrived.emit(made.result)

    def _finish(self, made: _Made) -> None:
        assert self.document
        if made.document is not self.document:
            self.request(self.document)
            return
        is_patient = self.document.settings.patient and made.has_withheld
        if not made.is_complete or is_patient:
            self._settle.start()
        self._show(made)
        if not self.is_busy:
            self.settled.emit()

    def _refine(self) -> None:
        assert self.document

        def finish(made: _Made) -> None:
            self._show(made)
            self.settled.emit()

        effort = self.document.settings.effort
        self.background.submit(self._made, finish, effort=effort, meanwhile=(self._made, self._show))

    def cancel(self) -> None:
        self._settle.stop()
        self._tracing = None
        self.foreground.cancel()
        self.background.cancel()

    def close(self) -> None:
        self.cancel()
        self.foreground.close()
        self.background.close()
