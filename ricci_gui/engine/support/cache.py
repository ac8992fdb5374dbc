"""Each quantity is kept on the object that it depends on; recent objects are kept, in bounds."""

import functools
import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import numpy as np

from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import Function

Kept = TypeVar("Kept")
_ARGUMENTS_KEPT = 24
_lock = threading.Lock()


@dataclass(frozen=True)
class _Outcome:
    value: Any
    reason: Unavailable | None
    effort: float  # a job that may spend more than this would do better
    deferred: int
    withheld: int


def _attempt(job: jobs.Job, key: Hashable, compute: Callable[[], Any]) -> _Outcome:
    deferred, withheld, value, reason = job.deferred, job.withheld, None, None
    job.in_progress.append(key)
    try:
        value = compute()
    except Unavailable as error:
        reason = error.bare()
    finally:
        job.in_progress.pop()
    deferred, withheld = job.deferred - deferred, job.withheld - withheld
    effort = job.effort if deferred else max(job.effort, jobs.USUAL) if withheld else math.inf
    return _Outcome(value, reason, effort, deferred, withheld)


def remembered(method: Function) -> Function:
    """Keep a method's recent outcomes on its object, by its (positional, hashable) arguments.

    One that leaned on a provisional value is not kept. One that went without something costly is
    kept only for jobs that may spend no more.
    """
    slot = f"_remembered_{method.__qualname__}"

    @functools.wraps(method)
    def wrapper(self: Any, *arguments: Hashable) -> Any:
        outcomes, job = self.__dict__.setdefault(slot, {}), jobs.current()
        key, outcome, previews = (id(self), slot, arguments), outcomes.get(arguments), job.previews
        if key in job.provisional:
            job.previews += 1
            return job.provisional[key]
        if outcome and job.effort <= outcome.effort:
            job.deferred += outcome.deferred
            job.withheld += outcome.withheld
        else:
            outcome = _attempt(job, key, lambda: method(self, *arguments))
            with _lock:
                rival = outcomes.get(arguments)
                if job.previews == previews and not (rival and rival.effort > outcome.effort):
                    outcomes[arguments] = outcome
                if len(outcomes) > _ARGUMENTS_KEPT:
                    del outcomes[next(iter(outcomes))]
        if outcome.reason:
            raise outcome.reason.bare()
        return outcome.value

    return cast(Function, wrapper)


class lazy(Generic[Kept]):
    """`functools.cached_property` without the lock by which Python 3.11 serialises all instances."""

    def __init__(self, method: Callable[[Any], Kept]) -> None:
        self._method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: Any, owner: type) -> Kept:
        value = instance.__dict__[self._method.__name__] = self._method(instance)
        return value


def footprint(root: object) -> int:
    """Roughly, the bytes that an object keeps alive."""
    total, seen, pending = 0, set(), [root]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            total += item.nbytes
        elif isinstance(item, bytes | str):
            total += len(item)
        elif isinstance(item, dict | list | tuple) and len(item) > 200:
            total += 100 * len(item)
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
        self._most, self._most_bytes = most, most_bytes
        self._values: OrderedDict[Hashable, Any] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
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
