"""Every result beside its truth, as a table."""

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
from ricci_gui.engine.studies.table import all_rows
from ricci_gui.plots.description import Figure
from ricci_gui.plots.tabs.declaration import Subject, Tab
from ricci_gui.plots.tabs.hints import run_hints


def figure(subject: Subject, a: Analysis) -> Figure:
    return Figure(rows=tuple(all_rows(a)))


TAB = Tab(
    "bounds",
    "Bounds",
    figure,
    controls=(OBSERVABLE, STATE, FORMULA, CURSOR, THEOREM_K, EPSILON, DEVIATION, START, BURN_IN, LENGTH),
    occasional=(STATE,),
    hints=run_hints,
)
