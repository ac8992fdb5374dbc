"""What long work knows of its caller: whether to stop, how much to spend, whom to tell.

The present job is a context variable, so the mathematics takes no extra arguments, and a
script that sets up no job just runs.
"""

import os
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ricci_gui.engine.support.errors import Deferred, Remedy

Outcome = TypeVar("Outcome")

# Efforts, in estimated seconds for one quantity. Estimates count operations and never read a
# clock, so the same question gets the same answer on every machine.
QUICK, USUAL, PATIENT = 0.004, 3.0, 900.0
WORKERS = min(os.cpu_count() or 1, 4)


class Cancelled(Exception):
    """Unwinds a job whose result is no longer wanted."""


class Cancellation:
    """A flag that compiled loops can read too."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)

    def set(self) -> None:
        self.flag[0] = 1

    def is_set(self) -> bool:
        return bool(self.flag[0])


@dataclass
class Job:
    effort: float = USUAL
    cancelled: Cancellation = field(default_factory=Cancellation)
    on_progress: Callable[[str, float | None], None] | None = None
    on_provisional: Callable[[], None] | None = None
    deferred: int = 0  # how often something was left for a job of the usual effort
    withheld: int = 0  # and how often for the user to ask for
    previews: int = 0  # how often a provisional value was used
    in_progress: list[Hashable] = field(default_factory=list)
    provisional: dict[Hashable, Any] = field(default_factory=dict)
    next_offer: float = field(default_factory=lambda: time.monotonic() + 0.08)
    next_pause: float = 0.0


_current: ContextVar[Job] = ContextVar("job")


def current() -> Job:
    if _current.get(None) is None:
        _current.set(Job())
    return _current.get()


@contextmanager
def running(job: Job) -> Iterator[Job]:
    token = _current.set(job)
    try:
        yield job
    finally:
        _current.reset(token)


@contextmanager
def cancelling_on_interrupt() -> Iterator[None]:
    """Ctrl-C reaches only the main thread; this passes it on to the job's other threads."""
    try:
        yield
    except KeyboardInterrupt:
        current().cancelled.set()
        _current.set(Job())
        raise


def checkpoint(activity: str = "", fraction: float | None = None) -> None:
    """Stop if cancelled; otherwise report progress, and let the window have the interpreter."""
    job = current()
    if job.cancelled.is_set():
        raise Cancelled
    if job.on_progress and time.monotonic() > job.next_pause:
        if activity:
            job.on_progress(activity, fraction)
        time.sleep(0.0002)
        job.next_pause = time.monotonic() + 0.01


def afford(seconds: float, what: str) -> None:
    """Refuse optional work whose estimated cost is more than the job's effort."""
    job = current()
    if seconds <= job.effort:
        return
    if seconds <= USUAL:
        job.deferred += 1
        raise Deferred(f"{what} is being computed")
    if seconds <= PATIENT:
        job.withheld += 1
        raise Deferred(f"{what} is slow work", [Remedy("Compute it", {"patient": "yes"})])
    raise Deferred(f"{what} is out of reach at this size")


def offer(make: Callable[[], Any], at_once: bool = False) -> None:
    """Show a provisional value of the innermost remembered quantity, if anyone is watching."""
    job = current()
    start = time.monotonic()
    if not job.on_provisional or not job.in_progress or (start < job.next_offer and not at_once):
        return
    preview = Job(QUICK, job.cancelled, provisional={job.in_progress[-1]: make()})
    with running(preview):
        job.on_provisional()
    # Previews never take more than a fifth of the time.
    job.next_offer = time.monotonic() + max(0.15, 4 * (time.monotonic() - start))


_helpers = ThreadPoolExecutor(4 * WORKERS, thread_name_prefix="ricci-helper")


def side_by_side(function: Callable[..., Outcome], *arguments: Iterable[Any]) -> list[Outcome]:
    """Like `map`, with each short kernel call on its own thread."""
    first, *rest = zip(*arguments, strict=True)
    futures = [_helpers.submit(function, *item) for item in rest]
    return [function(*first), *(future.result() for future in futures)]
