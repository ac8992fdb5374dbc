"""What long work knows of its caller: whether to stop, how much to spend, whom to tell.

The present job is a context variable, so the mathematics takes no extra arguments, and a
script that sets up no job just runs. See "Effort, caching and previews" in docs/architecture.md.
"""

import math
import os
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Deferred, Pending, Remedy, Unavailable
from ricci_gui.engine.support.parameters import Flag, Scope

# An effort is what one optional quantity may cost, in the estimated seconds of `costs`.
QUICK = 0.004  # for the first picture during a drag
USUAL = 3.0
PATIENT = 900.0
SLOW_TRUTHS = Flag(
    "patient",
    "slow exact values",
    "Also compute exact values that take minutes.",
    False,
    scope=Scope.SETTINGS,
    is_viewpoint=True,
)

WORKERS = min(os.process_cpu_count() or 1, 4)
BATCH_SECONDS = 0.02  # of work between two checkpoints
_FIRST_PREVIEW_AFTER = 0.08  # seconds, as are the next four
_BETWEEN_PREVIEWS = 0.15
_FIRST_PAUSE_AFTER = 0.04
_BETWEEN_PAUSES = 0.01
_PAUSE = 0.0002
_WORK_TO_PREVIEW = 4  # so that previews take at most a fifth of the time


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
class Spending:
    """What some work asked to spend. Every effort between the two figures gives the same outcome."""

    most_allowed: float = 0.0
    least_refused: float = math.inf
    has_withheld: bool = False  # whether it went without something that the user can ask for

    @property
    def is_complete(self) -> bool:
        """Whether the usual effort would add nothing."""
        return self.least_refused > USUAL

    def include(self, part: Spending) -> None:
        self.most_allowed = max(self.most_allowed, part.most_allowed)
        self.least_refused = min(self.least_refused, part.least_refused)
        self.has_withheld |= part.has_withheld


@dataclass
class Job:
    effort: float = USUAL
    cancelled: Cancellation = field(default_factory=Cancellation)
    on_progress: Callable[[str, float | None], None] | None = None
    on_provisional: Callable[[], None] | None = None
    # If this is a first look, the effort of the job that follows it, whose finished work it may use.
    final_effort: float = 0.0
    spending: Spending = field(default_factory=Spending)
    previews: int = 0  # how often a provisional value was used
    in_progress: list[Hashable] = field(default_factory=list)
    provisional: dict[Hashable, Any] = field(default_factory=dict)
    next_offer: float = field(default_factory=lambda: time.monotonic() + _FIRST_PREVIEW_AFTER)
    next_pause: float = field(default_factory=lambda: time.monotonic() + _FIRST_PAUSE_AFTER)

    def may_reuse(self, spending: Spending) -> bool:
        """Whether an outcome that spent so is what this job, or the one that follows it, would get."""
        return (
            spending.most_allowed <= max(self.effort, self.final_effort)
            and self.effort < spending.least_refused
        )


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


def with_effort(effort: float) -> AbstractContextManager[Job]:
    """A part of the present job that has an effort of its own."""
    return running(Job(effort, current().cancelled, current().on_progress))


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
        time.sleep(_PAUSE)
        job.next_pause = time.monotonic() + _BETWEEN_PAUSES


def afford(seconds: float, what: str) -> None:
    """Refuse optional work whose estimated cost is more than the job's effort."""
    job = current()
    if seconds <= job.effort:
        job.spending.most_allowed = max(job.spending.most_allowed, seconds)
        return
    job.spending.least_refused = min(job.spending.least_refused, seconds)
    if seconds <= USUAL:
        raise Pending(f"{what} is being computed")
    if seconds <= PATIENT:
        job.spending.has_withheld = True
        raise Deferred(f"{what} is slow work", [Remedy("Compute it", SLOW_TRUTHS.set_to("yes"))])
    raise Deferred(f"{what} is out of reach at this size")


def can_afford(seconds: float) -> bool:
    """As `afford`, for work that only sharpens an answer."""
    try:
        afford(seconds, "")
    except Unavailable:
        return False
    return True


def offer(make: Callable[[], Any], at_once: bool = False) -> None:
    """Show a provisional value of the innermost remembered quantity, if anyone is watching."""
    job = current()
    start = time.monotonic()
    if not job.on_provisional or not job.in_progress or (start < job.next_offer and not at_once):
        return
    preview = Job(
        QUICK,
        job.cancelled,
        final_effort=max(job.effort, job.final_effort),
        provisional={job.in_progress[-1]: make()},
    )
    with running(preview):
        job.on_provisional()
    job.next_offer = time.monotonic() + max(_BETWEEN_PREVIEWS, _WORK_TO_PREVIEW * (time.monotonic() - start))


_helpers = ThreadPoolExecutor(4 * WORKERS, thread_name_prefix="ricci-helper")


def side_by_side[Outcome](function: Callable[..., Outcome], *arguments: Iterable[Any]) -> list[Outcome]:
    """Like `map`, with each short compiled call on its own thread."""
    first, *rest = zip(*arguments, strict=True)
    futures = [_helpers.submit(function, *item) for item in rest]
    return [function(*first), *(future.result() for future in futures)]


@contextmanager
def preparing(remembered: Callable[[], object]) -> Iterator[None]:
    """Meanwhile another thread finds a remembered quantity that this job will soon ask for.

    Whatever goes wrong there is met again, and told, when the job does ask.
    """
    job = current()

    def prepare() -> None:
        with running(Job(job.effort, job.cancelled, final_effort=job.final_effort)):
            remembered()

    prepared = _helpers.submit(prepare)
    yield
    wait([prepared])


def in_parts[Outcome](
    function: Callable[[slice], Outcome], work: Array, least_shared: float, most: float, activity: str
) -> list[Outcome]:
    """Apply `function` to spans of a list whose items take so much work, a few spans at a time."""
    done = np.cumsum(work)
    total = done[-1] if len(done) else 0.0
    parts = 1 if total < least_shared else WORKERS * int(total / most + 1)
    cuts = [0, *np.searchsorted(done, total * np.arange(1, parts) / parts).tolist(), len(done)]
    spans = [slice(first, last) for first, last in pairwise(cuts) if first < last]
    outcomes = []
    for first in range(0, len(spans), WORKERS):
        checkpoint(activity, first / len(spans))
        outcomes += side_by_side(function, spans[first : first + WORKERS])
    return outcomes
