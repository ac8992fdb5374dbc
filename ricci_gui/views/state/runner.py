"""Background work. A lane is one thread; results come back on the interface thread, or not at all."""

import ctypes
import gc
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import Refusal

_M_ARENA_MAX = -8  # from malloc.h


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
        meanwhile: tuple[Callable[[], Any], Callable[[Any], object]] | None = None,
    ) -> None:
        """Queue `work`. `meanwhile` makes and receives previews from provisional values."""
        if self._is_closed:
            return
        job = jobs.Job(effort)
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
                    result, receiver = work(), then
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
        cancelled, self._jobs = self._jobs, []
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


def _share_one_heap() -> None:
    """With glibc's heap for each thread, what one lane frees is lost to the others, and memory creeps up."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


class Collector(QTimer):
    """Collects garbage on the interface thread only: Qt objects must not die on a worker."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=500)
        self._modules, self._rounds = 0, 0
        gc.disable()
        _share_one_heap()
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        self._rounds += 1
        if len(sys.modules) > self._modules or gc.get_count()[0] > 150_000:
            # A library was loaded or a kernel compiled. Scanning all that would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        gc.collect(2 if self._rounds % 4 == 0 else 1)
