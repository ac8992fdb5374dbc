"""κ_k, the tail of f, and the headline numbers."""

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import FORMULA, LAST_K, OBSERVABLE, STATE
from ricci_gui.engine.chains.chain import Time
from ricci_gui.plots.description import Figure
from ricci_gui.plots.series import headline
from ricci_gui.plots.tabs import concentration, curvature, mixing
from ricci_gui.plots.tabs.declaration import Subject, Tab

_IN_STEPS = ("kappa_1", "first_positive", "kappa_sum")
_IN_TIME = ("curvature_rate", "first_positive")


def figure(subject: Subject, a: Analysis) -> Figure:
    panels = curvature.curve_panel(a, only_main=True), concentration.tail_panel(a, only_main=True)
    of_curvature = _IN_TIME if a.chain.time is Time.CONTINUOUS else _IN_STEPS
    numbers = (
        *(headline(a, name) for name in of_curvature),
        *(headline(a, name, or_bound=True) for name in (mixing.rate_result(a).quantity, "mixing_time")),
    )
    return Figure(panels, numbers)


TAB = Tab(
    "overview",
    "Overview",
    figure,
    (OBSERVABLE, STATE, FORMULA, LAST_K),
    (STATE,),
    has_tail_bounds=True,
    place_in_report=0,
)
