"""Lines for truths and for results, with the reasons for those that cannot be drawn."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import QUANTITIES, value_of
from ricci_gui.engine.bounds import results_for
from ricci_gui.engine.bounds.declaration import PROBABILITIES, STATUS_MARK, Bound, Result
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.studies.table import best_bound
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Pending, Unavailable, attempt
from ricci_gui.engine.support.values import Value, number_text
from ricci_gui.plots.description import Axis, Dash, Item, Line, Note, Panel, Rule
from ricci_gui.plots.palette import result_colour

_DASHES: tuple[Dash, ...] = ("dashed", "dashdot", "dotted")
CURSOR_KEY = "cursor"
ZERO = Rule(key="zero", axis="y", at=0.0, colour="faint")


FLOOR = replace(ZERO, key="floor")


def sentence(text: str) -> str:
    """With a capital, unless it starts with a symbol."""
    return (text[0].upper() if text[:2].isascii() and text[:2].isalpha() else text[0]) + text[1:]


def truth(x: Array, y: Array, label: str | None = None, **more: Any) -> Line:
    """With no label it is exact."""
    text = label or "exact"
    line = Line(key=text, label=text, x=x, y=y, width=2.6, is_truth=True, is_plain_truth=label is None)
    return replace(line, **more)


def cursor(k: int) -> Rule:
    return Rule(key=CURSOR_KEY, axis="x", at=k, colour="muted", dash="dotted", sets_range=False)


def steps_axis(a: Analysis, last: float, symbol: str = "k") -> Axis:
    return Axis(f"{a.chain.time.value}s {symbol}", limits=(0, last), whole=True, counts_steps=True)


def bound_line(a: Analysis, result: Result, x: Array, y: Array) -> Line:
    forms = [other for other in results_for(a.chain, result.quantity) if other.number == result.number]
    kind = f"bound, {STATUS_MARK[result.status]}" if result.status in STATUS_MARK else "bound"
    if source := result.source(a.chain):
        kind += f", from {source.value}"
    shares_brackets = result.aside and not result.form
    is_scattered = bool(np.isnan(y).any())
    return Line(
        key=f"{result.number}|{result.form}",
        label=f"{result.name} ({result.aside}; {kind})" if shares_brackets else f"{result.label} ({kind})",
        x=x,
        y=y,
        colour=result_colour(result.number),
        dash="none" if is_scattered else _DASHES[forms.index(result) % 3],
        marked=is_scattered,
        shown=result.is_main,
        sets_range=False,
        result=result.key,
    )


class Reasons:
    """Gathers what is not drawn, so that each reason is given once."""

    def __init__(self) -> None:
        self._by_cause: dict[str, list[tuple[str, Unavailable]]] = defaultdict(list)

    def add(self, what: str, reason: Unavailable) -> None:
        self._by_cause[reason.cause].append((what, reason))

    def attempt(self, what: str, compute: Callable[..., Any], *arguments: Any) -> Any:
        """The value, or None with the reason noted."""
        found = attempt(compute, *arguments)
        if isinstance(found, Unavailable):
            self.add(what, found)
            return None
        return found

    def notes(self) -> tuple[Note, ...]:
        notes = []
        for cause, entries in self._by_cause.items():
            names = list(dict.fromkeys(what for what, _ in entries))
            subject = "; ".join(names) if len(names) < 4 else f"{names[0]} and {len(names) - 1} more"
            notes.append(
                Note(sentence(f"{subject}: {cause}." if subject else f"{cause}."), entries[0][1].remedies)
            )
        return tuple(notes)


def evaluated(a: Analysis, results: Iterable[Result], x: Array, reasons: Reasons) -> dict[Result, Bound]:
    """The results that apply. A tail bound that never leaves 1 is named as trivial."""
    bounds = {}
    for result in results:
        bound = reasons.attempt(result.title, result.evaluate, a, x)
        if bound and result.quantity in PROBABILITIES and bound.value.min() >= 1:
            is_sweep = a.chain.time is Time.SWEEP and "sigma_inf" in result.constants
            why = "σ_∞ = N/2 for a sweep" if is_sweep else "its constants are too large for this range of t"
            reasons.add(result.label, Unavailable(f"trivial here, since {why}"))
        if bound and not np.isnan(bound.value).all():
            bounds[result] = bound
    return bounds


def absent(name: str, title: str, reason: Unavailable) -> Panel:
    """A reason, where the plot would have been."""
    text = sentence(f"{reason.cause}.")
    return Panel(name, title, message=text, notes=(Note(text, reason.remedies),) if reason.remedies else ())


def or_reason(name: str, title: str, build: Callable[[], Panel]) -> Panel:
    panel = attempt(build)
    return panel if isinstance(panel, Panel) else absent(name, title, panel)


def headline(a: Analysis, name: str, or_bound: bool = False) -> tuple[str, str]:
    """A quantity for the strip of numbers; where the truth is missing, its best bound may stand in."""
    value = value_of(a, name)
    if or_bound and not (isinstance(value, Value) and value.kind in ("exact", "below", "bracket")):
        bound = attempt(lambda: best_bound(a, name))
        if isinstance(bound, Value):
            if isinstance(value, Value) and (value.kind, bound.kind) == ("lower bound", "upper bound"):
                bound = replace(bound, low=value.low, kind="bracket")
            value = bound
    return QUANTITIES[name].title_for(a.chain), told(value, "none" if a.chain.obstacle() else "not known")


def told(value: Value | Unavailable, missing: str) -> str:
    """A number in a few characters."""
    if isinstance(value, Unavailable):
        return "…" if isinstance(value, Pending) else missing
    is_narrow = value.kind == "bracket" and number_text(value.low) == number_text(value.high)
    return f"≈ {number_text(value.high)}" if is_narrow else str(value)


def with_items(panel: Panel, *items: Item) -> Panel:
    return replace(panel, items=(*panel.items, *items))
