"""The settings that every compiled loop shares."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

ENTRY_POINTS: list[Any] = []  # the loops that Python calls, of the modules imported so far


@functools.cache
def _source_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    # numba's cache notices a change to a function's own file, but not to the compiled ones that it calls.
    # The cache is named after the function, so the name takes a digest of those.
    called = (getattr(function.__globals__.get(name), "py_func", None) for name in function.__code__.co_names)
    sources = [_source_digest(other.__code__.co_filename) + other.__qualname__ for other in called if other]
    if sources:
        function.__qualname__ += "_" + hashlib.sha256("".join(sources).encode()).hexdigest()[:8]
    shared: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    loop = numba.njit(**shared, **options)(function)
    if not options.get("no_cpython_wrapper"):
        with contextlib.suppress(RuntimeError):  # no folder can be written, so each run compiles anew
            loop.enable_caching()
        ENTRY_POINTS.append(loop)
    return cast(Function, loop)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and keep on disk. The GIL is released, so the window stays live."""
    return _compiled(function)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """A compiled loop whose sums may be reordered for SIMD. It must meet no NaN and no infinity."""
    return _compiled(function, fastmath=True)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that only compiled code calls, and that makes no array.

    With no wrapper for Python and no counting of references, it compiles sooner and is cheaper to call.
    """
    return _compiled(function, no_cpython_wrapper=True, _nrt=False)


def inner_vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    return _compiled(function, fastmath=True, no_cpython_wrapper=True, _nrt=False)


def uncompiled[Function: Callable[..., Any]](function: Function) -> Function:
    """A compiled loop as plain Python, which also takes arrays of Python's own numbers."""
    return cast(Function, cast(Any, function).py_func)


@inner
def as_number(constant: int) -> int:
    """numba compiles a loop again for each constant that is passed to it, unless it goes through here."""
    return np.int64(constant).item()
