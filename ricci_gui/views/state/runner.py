"""Background work. A lane is one thread; results come back on the interface thread, or not at all."""

import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import Refusal


class Unexpected(Exception):
    """An error that is not the user's, with details to copy."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(f"{type(error).__name__}: {error}")
        self.details = "".join(traceback.format_exception(error))


class Lane(QObject):
    changed = Signal()  # it became busy or idle
    progressed = Signal(str, object)
    failed = Signal(object)
    _arrived = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="ricci-lane")
        self._jobs: list[jobs.Job] = []
        self._is_closed = False
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def submit(
        self,
        work: Callable[[], Any],
        then: Callable[[Any], object] = lambda result: None,
        otherwise: Callable[[Exception], object] | None = None,
        effort: float = jobs.USUAL,
        final_effort: float = 0.0,
        meanwhile: tuple[Callable[[], Any], Callable[[Any], object]] | None = None,
    ) -> None:
        """Queue `work`. `meanwhile` makes and receives previews from provisional values."""
        if self._is_closed:
            return
        job = jobs.Job(effort, final_effort=final_effort)
        job.on_progress = lambda text, share: self._arrived.emit(
            job, lambda _: self.progressed.emit(text, share), None
        )
        if meanwhile:
            job.on_provisional = lambda: self._arrived.emit(job, meanwhile[1], meanwhile[0]())

        def run() -> None:
            receiver: Callable[[Any], object] = otherwise or self.failed.emit
            try:
                with jobs.running(job):
                    jobs.checkpoint()
                    result = work()
                    receiver = then
            except jobs.Cancelled:
                return
            except Refusal as error:
                result = error.bare()
            except Exception as error:
                result = Unexpected(error)
            self._arrived.emit(job, lambda _: self._finish(job, receiver, result), None)

        self._jobs.append(job)
        self._thread.submit(run)
        self.changed.emit()

    def _deliver(self, job: jobs.Job, receiver: Callable[[Any], object], payload: Any) -> None:
        if not job.cancelled.is_set():
            receiver(payload)

    def _finish(self, job: jobs.Job, receiver: Callable[[Any], object], result: Any) -> None:
        self._jobs = [other for other in self._jobs if other is not job]
        job.on_progress = job.on_provisional = None
        try:
            receiver(result)
        finally:
            self.changed.emit()

    def cancel(self) -> None:
        cancelled = self._jobs
        self._jobs = []
        for job in cancelled:
            job.cancelled.set()
        if cancelled:
            self.changed.emit()

    def wait(self) -> None:
        """Until the work queued so far is done."""
        if not self._is_closed:
            self._thread.submit(lambda: None).result()

    def close(self, finish: bool = False) -> None:
        """Wait for the thread, which stops at its next checkpoint unless told to `finish`."""
        if not finish:
            self.cancel()
        self._is_closed = True
        self._thread.shutdown(wait=True)


class Lanes(QObject):
    """All of one window's lanes."""

    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._all: list[tuple[Lane, bool]] = []

    def new(self, must_finish: bool = False) -> Lane:
        """A lane that `must_finish` writes files, so closing waits for it."""
        lane = Lane(self)
        lane.failed.connect(self.failed)
        self._all.append((lane, must_finish))
        return lane

    @property
    def is_busy(self) -> bool:
        return any(lane.is_busy for lane, _ in self._all)

    def close(self) -> None:
        for lane, must_finish in self._all:
            lane.close(must_finish)
