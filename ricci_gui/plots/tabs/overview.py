"""κ_k, the tail of f, and the headline numbers."""

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import FORMULA, LAST_K, OBSERVABLE, STATE
from ricci_gui.plots.description import Figure
from ricci_gui.plots.series import headline
from ricci_gui.plots.tabs import concentration, curvature, mixing
from ricci_gui.plots.tabs.declaration import Subject, Tab


def figure(subject: Subject, a: Analysis) -> Figure:
    panels = curvature.curve_panel(a, only_main=True), concentration.tail_panel(a, only_main=True)
    numbers = (
        *(headline(a, name) for name in ("kappa_1", "first_positive", "kappa_sum")),
        *(headline(a, name, or_bound=True) for name in (mixing.rate_result(a).quantity, "mixing_time")),
    )
    return Figure(panels, numbers)


TAB = Tab("overview", "Overview", figure, (OBSERVABLE, STATE, FORMULA, LAST_K), (STATE,), place_in_report=0)
