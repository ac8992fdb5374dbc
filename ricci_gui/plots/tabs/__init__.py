"""One builder for each tab: from a document and its analysis to a plot description."""

from collections.abc import Callable

from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.studies.table import all_rows
from ricci_gui.plots.description import Figure
from ricci_gui.plots.series import headline
from ricci_gui.plots.tabs import concentration, curvature, geometry, mcmc, mixing, sweep


def _overview(document: Document, a: Analysis) -> Figure:
    panels = curvature.curve_panel(a, only_telling=True), concentration.tail_panel(a, only_telling=True)
    numbers = (
        *(headline(a, name) for name in ("kappa_1", "first_positive", "kappa_sum")),
        *(headline(a, name, or_bound=True) for name in (mixing.rate_result(a).quantity, "mixing_time")),
    )
    return Figure(panels, numbers)


def _bounds(document: Document, a: Analysis) -> Figure:
    return Figure(rows=tuple(all_rows(a)))


BUILDERS: dict[str, Callable[[Document, Analysis], Figure]] = {
    "overview": _overview,
    "curvature": curvature.figure,
    "geometry": geometry.figure,
    "mixing": mixing.figure,
    "concentration": concentration.figure,
    "mcmc": mcmc.figure,
    "sweep": sweep.figure,
    "bounds": _bounds,
}


def tab_title(tab: str) -> str:
    return tab.upper() if tab == "mcmc" else tab.title()
