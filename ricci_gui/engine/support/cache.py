"""Each quantity is kept on the object that it depends on; recent objects are kept, in bounds."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import Unavailable

_ARGUMENTS_KEPT = 24
_LONGEST_WALKED = 200  # a longer container is weighed by its length
_BYTES_AN_ITEM = 100
_lock = threading.Lock()


@dataclass(frozen=True)
class _Outcome:
    value: Any
    reason: Unavailable | None
    spending: jobs.Spending


def _compute(job: jobs.Job, key: Hashable, method: Callable[[], Any]) -> _Outcome:
    outer = job.spending
    job.spending = jobs.Spending()
    job.in_progress.append(key)
    try:
        return _Outcome(method(), None, job.spending)
    except Unavailable as error:
        return _Outcome(None, error.bare(), job.spending)
    finally:
        job.in_progress.pop()
        job.spending = outer


def _keep(kept: dict[Hashable, list[_Outcome]], arguments: Hashable, outcome: _Outcome) -> None:
    """The outcomes for one set of arguments stand with the fullest first."""
    with _lock:
        by_refusal = {other.spending.least_refused: other for other in (outcome, *kept.get(arguments, ()))}
        kept[arguments] = [by_refusal[cost] for cost in sorted(by_refusal, reverse=True)]
        if len(kept) > _ARGUMENTS_KEPT:
            del kept[next(iter(kept))]


def remembered[Function: Callable[..., Any]](method: Function) -> Function:
    """Keep a method's recent outcomes on its object, by its (positional, hashable) arguments.

    An outcome is reused only by a job that would have got it too, so what was asked before never
    changes an answer. One that leaned on a provisional value is not kept.
    """
    slot = f"_remembered_{method.__qualname__}"

    @functools.wraps(method)
    def wrapper(self: Any, *arguments: Hashable) -> Any:
        job = jobs.current()
        key = id(self), slot, arguments
        if key in job.provisional:
            job.previews += 1
            return job.provisional[key]
        kept = self.__dict__.setdefault(slot, {})
        for outcome in kept.get(arguments, ()):
            if job.may_reuse(outcome.spending):
                break
        else:
            previews = job.previews
            outcome = _compute(job, key, lambda: method(self, *arguments))
            if job.previews == previews:
                _keep(kept, arguments, outcome)
        job.spending.include(outcome.spending)
        if outcome.reason:
            raise outcome.reason.bare()
        return outcome.value

    return cast(Function, wrapper)


def footprint(root: object) -> int:
    """Roughly, the bytes that an object keeps alive."""
    total = 0
    seen = set()
    pending = [root]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            total += item.nbytes
        elif isinstance(item, bytes | str):
            total += len(item)
        elif isinstance(item, dict | list | tuple) and len(item) > _LONGEST_WALKED:
            total += _BYTES_AN_ITEM * len(item)
        elif isinstance(item, dict):
            pending.extend(list(item.values()))
        elif isinstance(item, list | tuple):
            pending.extend(item)
        elif hasattr(item, "__dict__") and not callable(item):
            pending.append(vars(item))
    return total


class RecentCache:
    """The most recently used values, within a count and a number of bytes.

    Values grow as their quantities are computed, so those just used are weighed again whenever
    another is added. The newest always stays.
    """

    def __init__(self, most: int, most_bytes: int) -> None:
        self._most = most
        self._most_bytes = most_bytes
        self._values: OrderedDict[Hashable, Any] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._lock = threading.Lock()

    def get[Kept](self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                self._sizes.pop(key, None)
                return cast(Kept, self._values[key])
            self._make_room()
        value = make()
        with self._lock:
            return cast(Kept, self._values.setdefault(key, value))

    def _make_room(self) -> None:
        for key in self._values.keys() - self._sizes.keys():
            self._sizes[key] = footprint(self._values[key])
        while len(self._values) >= self._most or sum(self._sizes.values()) > self._most_bytes:
            del self._sizes[self._values.popitem(last=False)[0]]

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
            self._sizes.clear()
