"""Array types, and the settings that every compiled loop shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, fastmath: bool) -> Function:
    options: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": fastmath}
    return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile on first use and keep on disk. The GIL is released, so the window stays live."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered for SIMD. It must meet no NaN and no infinity."""
    return _compiled(function, fastmath=True)
