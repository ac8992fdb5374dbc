"""Every result beside its truth, as a table."""

from collections.abc import Iterable

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import (
    BURN_IN,
    CURSOR,
    DEVIATION,
    EPSILON,
    FORMULA,
    LENGTH,
    OBSERVABLE,
    START,
    STATE,
    THEOREM_K,
)
from ricci_gui.engine.studies.table import Row, all_rows
from ricci_gui.engine.support.errors import InputError, Remedy, quoted
from ricci_gui.engine.support.parameters import Parameter, Scope
from ricci_gui.plots.description import Figure
from ricci_gui.plots.tabs.declaration import Subject, Tab
from ricci_gui.plots.tabs.hints import run_hints

ROWS = Parameter(
    "rows",
    "rows",
    "Show only these results, by their numbers: 3.3, 3.13. Or select rows, and press Keep.",
    None,
    blank="all",
    scope=Scope.OPTIONS,
)
_BETWEEN_ROWS = ";"


def naming(rows: Iterable[Row]) -> str:
    """The value of `ROWS` that keeps just the results of these rows."""
    return "".join(dict.fromkeys(row.result.key + _BETWEEN_ROWS for row in rows))


def figure(subject: Subject, a: Analysis) -> Figure:
    rows = all_rows(a)
    text = subject.value(ROWS)
    if text is None:
        return Figure(rows=tuple(rows))
    names = {name.strip() for name in text.split(_BETWEEN_ROWS if _BETWEEN_ROWS in text else ",")}
    chosen = [
        row for row in rows if not names.isdisjoint((row.result.key, row.result.number, row.result.quantity))
    ]
    if not chosen:
        raise InputError(f"This chain has no result {quoted(text)}", [Remedy("Show all", ROWS.set_to("all"))])
    return Figure(rows=tuple(chosen))


TAB = Tab(
    "bounds",
    "Bounds",
    figure,
    controls=(
        OBSERVABLE,
        STATE,
        FORMULA,
        CURSOR,
        THEOREM_K,
        EPSILON,
        DEVIATION,
        START,
        BURN_IN,
        LENGTH,
        ROWS,
    ),
    occasional=(STATE,),
    hints=run_hints,
    has_tail_bounds=True,
)
