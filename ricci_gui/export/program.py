"""A drawing as a list of calls to matplotlib, which is either carried out or printed as a script."""

import functools
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ricci_gui.engine.support import jobs

_LINE_LENGTH = 96
_SHORT_ARGUMENTS = 80  # characters; longer ones take a line each


@dataclass(frozen=True)
class Name:
    """What an earlier call gave."""

    name: str


@dataclass(frozen=True)
class Call:
    function: str  # a name, and perhaps its attributes, as in "axes.plot"
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    result: str = ""  # the name for what it gives
    gives_list: bool = False  # of one thing, which takes that name


def call(function: str, *arguments: Any, **keywords: Any) -> Call:
    return Call(function, arguments, keywords)


def _evaluated(value: Any, names: dict[str, Any]) -> Any:
    if isinstance(value, Name):
        return names[value.name]
    if isinstance(value, list):
        return [_evaluated(part, names) for part in value]
    if not isinstance(value, Call):
        return value
    first, *attributes = value.function.split(".")
    function = functools.reduce(getattr, attributes, names[first])
    keywords = {name: _evaluated(part, names) for name, part in value.keywords.items()}
    return function(*(_evaluated(part, names) for part in value.arguments), **keywords)


def carry_out(calls: Iterable[Call], figure: Any) -> None:
    """On a matplotlib figure or subfigure."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    names = {
        "figure": figure,
        "ScalarMappable": ScalarMappable,
        "LinearSegmentedColormap": LinearSegmentedColormap,
        "Normalize": Normalize,
    }
    for step in calls:
        jobs.checkpoint("Drawing")
        found = _evaluated(step, names)
        names[step.result] = found[0] if step.gives_list else found


def code(value: Any) -> str:
    """Python source, in ASCII."""
    if isinstance(value, Name):
        return value.name
    if isinstance(value, Call):
        parts = [
            *map(code, value.arguments),
            *(f"{name}={code(part)}" for name, part in value.keywords.items()),
        ]
        if sum(map(len, parts)) < _SHORT_ARGUMENTS:
            return f"{value.function}({', '.join(parts)})"
        return f"{value.function}(\n    " + ",\n    ".join(parts) + ",\n)"
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return "[" + ",\n     ".join(map(code, value)) + "]"
    if isinstance(value, np.ndarray):
        numbers = ", ".join(f"{number:.10g}" for number in value.tolist())
        return f"[{textwrap.fill(numbers, _LINE_LENGTH, subsequent_indent='     ', break_on_hyphens=False)}]"
    if isinstance(value, list | tuple):
        inside = ", ".join(map(code, value))
        return f"[{inside}]" if isinstance(value, list) else f"({inside},)"
    return ascii(value.item() if isinstance(value, np.generic) else value)


def statement(step: Call) -> str:
    if not step.result:
        return code(step)
    return f"({step.result},) = {code(step)}" if step.gives_list else f"{step.result} = {code(step)}"
