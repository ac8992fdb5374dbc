"""What each metric gives for the bounds. The one with the best curvature is often the worst for mixing."""

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import value_of
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.chains.chain import Chain, Time
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.observables import Tabulated
from ricci_gui.engine.studies.table import best_bound
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import Value

Scores = dict[str, Value | Unavailable]  # by the names of quantities
_MOST_AT_ONCE = 40  # listed states, for a curve that does not hold up a drag


def compared(chain: Chain) -> tuple[str, ...]:
    """The curvature, and then the quantities that it bounds."""
    curvature = "curvature_rate" if chain.time is Time.CONTINUOUS else "kappa_1"
    gap = "decay_rate" if chain.has_transient_states() else "absolute_spectral_gap"
    return curvature, gap, "mixing_time", "variance"


def in_own_metric(own: Chain, settings: Settings) -> Analysis:
    """Its f is the one that every metric is judged on."""
    is_known = settings.f in own.observable_names()
    f = settings.f if is_known else None
    return Analysis(own, settings.changed({"f": f, "K": None, "k_max": None, "start": None}))


@remembered
def scores(chain: Chain, own: Chain, settings: Settings) -> Scores:
    """Of `chain`, which is `own` in some metric."""
    judge = in_own_metric(own, settings)
    a = Analysis(chain, judge.settings)
    if isinstance(a.chain, ListedChain):
        if a.chain.size > _MOST_AT_ONCE:
            jobs.afford(jobs.USUAL, "the comparison")
        f = attempt(lambda: judge.f)
        if isinstance(judge.chain, ListedChain) and isinstance(f, Tabulated):  # it may be a distance
            a = Analysis(chain, judge.settings, a.chain.tabulated(f.name, f.values))
    curvature, *bounded = compared(chain)
    return {curvature: value_of(a, curvature)} | {name: attempt(best_bound, a, name) for name in bounded}
