"""κ_k against k, with the lower bounds on it, and its profiles over a model's levels."""

from dataclasses import replace

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import CURSOR, LAST_K, THEOREM_K
from ricci_gui.engine.bounds import curvature, results_for
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasProfiles
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.chains.continuous import moment
from ricci_gui.engine.curves.curve import Curve, thinned
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import attempt
from ricci_gui.plots.description import Axis, Band, Figure, Item, Line, Panel
from ricci_gui.plots.series import (
    ZERO,
    Reasons,
    bound_line,
    cursor,
    evaluated,
    or_reason,
    steps_axis,
    truth,
    with_items,
)
from ricci_gui.plots.tabs.declaration import Subject, Tab, view_choice

VIEW = view_choice(
    "curvature_view",
    "The curve, its distance from 1 on a log axis, or profiles over the levels.",
    "curve",
    "contraction",
    "profiles",
)
NOISE = 1e-13
_RUNS_OFF = 3  # a bound that ends so many times above the curve's peak
_SQUEEZED = 200  # the length of the axis, over the part that holds the action
_MOST_LEVELS = 600  # that are drawn


def plotted(contraction: Array, log: bool) -> Array:
    # A κ_k that is 0 to rounding is drawn as 0, so that an axis never magnifies noise.
    return contraction if log else np.where(np.abs(1 - contraction) <= NOISE, 0.0, 1 - contraction)


def curve_items(curve: Curve, log: bool = False) -> list[Item]:
    """An exact curve is solid; where it is not exact, its bracket is shaded."""
    k = curve.k
    safe = plotted(curve.high, log)
    other = plotted(curve.low, log)
    if curve.kind == "bound":
        return [truth(k, safe, curve.method, dash="dashed")]
    items: list[Item] = []
    is_closed = curve.exact if log else curve.is_sharp
    if not is_closed.all():
        # The safe end may be far off while the bracket is wide, so the other end sets the range.
        ends = np.minimum(safe, other), np.maximum(safe, other)
        items.append(
            Band(
                key="bracket",
                label="bracket",
                x=k,
                low=ends[0],
                high=ends[1],
                colour="muted",
                sets_range=False,
            )
        )
        items.append(
            Line(key="bracket", x=k, y=np.where(curve.low > 0, other, np.nan), colour="muted", width=1)
        )
    if curve.low_source:
        return [*items, truth(k, other, f"{curve.low_source} (upper bound on κ_k)", dash="dashed")]
    # On a log axis the contraction is nearly straight between the samples.
    is_smooth = curve.is_skimmed and bool(is_closed.all()) and not log
    return [*items, truth(k, np.where(is_closed, safe, np.nan), marked=len(k) <= 30, is_smooth=is_smooth)]


def _bootstrap_items(a: Analysis, curve: Curve, log: bool, reasons: Reasons) -> list[Item]:
    band = reasons.attempt("", a.bootstrap, curve) if a.chain.provenance.estimate else None
    if band is None:
        return []
    low, high = np.sort([plotted(band.low, log), plotted(band.high, log)], axis=0)
    label = f"95% band, from {band.replicas} bootstrap chains"
    return [
        Band(key="bootstrap", label=label, x=band.k, low=low, high=high, colour="sky", sets_range=not log)
    ]


def _spans_decades(curve: Curve) -> bool:
    """Whether a linear axis would squeeze the first half of its swing against the edge."""
    swing = np.abs(1 - curve.hopeful)
    halfway = max(curve.k[np.argmax(swing >= swing.max() / 2)], 1)
    return bool(swing.max() > NOISE and _SQUEEZED * halfway < curve.k[-1])


def curve_panel(a: Analysis, log: bool = False, only_main: bool = False, last: int | None = None) -> Panel:
    last = min(last or a.last_k, int(a.curve.k[-1]))
    curve = a.shown_curve(last)
    reasons = Reasons()
    landmarks = [k for k in asking.landmarks(a.chain) if k <= last]
    k = np.union1d(curve.k, np.array(landmarks, np.int64))
    results = [
        r
        for r in results_for(a.chain, "contraction")
        if r is not curvature.from_mixing and (r.is_main or not only_main)
    ]
    items = [*_bootstrap_items(a, curve, log, reasons), *curve_items(curve, log)]
    for result, bound in evaluated(a, results, k, reasons).items():
        line = bound_line(a, result, k, plotted(bound.value, log))
        # A bound that only runs off the plot tells nothing until it is asked for.
        runs_off = bool(bound.value[-1] > _RUNS_OFF * curve.hopeful.max())
        is_repeat = curve.kind == "bound" and np.allclose(np.interp(curve.k, k, bound.value), curve.high)
        is_bettered = result is curvature.one_step and a.chain.time is Time.CONTINUOUS  # by the rate's
        shown = line.shown and not runs_off and not is_repeat and not is_bettered
        items.append(replace(line, shown=shown, sets_range=shown and not log))
    if not only_main and not a.chain.is_reversible():
        back = attempt(lambda: a.curvature.reversed_curve)
        if isinstance(back, Curve) and back is not a.curve and back.kind == "exact":
            back = back.take(thinned(int(np.searchsorted(back.k, last, side="right")), 300))
            items.append(
                Line(
                    key="reversal",
                    label="time reversal (exact)",
                    x=back.k,
                    y=plotted(back.high, log),
                    colour="muted",
                    shown=False,
                )
            )
    if obstacle := a.chain.obstacle():
        reasons.add("No κ_k is positive", obstacle)
    y = Axis("1 − κ_k" if log else "κ_k", log)
    curvature_title = "Curvature in time" if a.chain.time is Time.CONTINUOUS else "Multi-step curvature"
    title = "Contraction" if log else curvature_title
    return Panel(
        "contraction" if log else "curvature",
        title,
        replace(steps_axis(a, last), log=_spans_decades(curve)),
        y,
        (*(() if log else (ZERO,)), *items),
        notes=reasons.notes(),
    )


def _profile_panel(a: Analysis, name: str, title: str, k: int) -> Panel:
    profiles = ask(a.chain, HasProfiles).profiles((k,))
    count = len(profiles.j)
    if profiles.distinct_levels is None:
        at = thinned(count, _MOST_LEVELS)
        at = np.union1d(at, count - 1 - at)
    else:
        at = np.arange(min(profiles.distinct_levels, count))
    j = profiles.j[at]
    kappa = 1 - profiles.contraction[0, at]
    items: list[Item] = [
        ZERO,
        truth(j, kappa, marked=len(j) <= 12)
        if profiles.is_exact
        else truth(j, kappa, "Dobrushin's bound by site", dash="dashed"),
    ]
    for result in results_for(a.chain, "contraction"):
        if result.key in profiles.bounds:
            items.append(
                replace(bound_line(a, result, j, 1 - profiles.bounds[result.key][0, at]), sets_range=True)
            )
    if kappa.min() > 2 * np.ptp(kappa):
        items[0] = replace(ZERO, sets_range=False)
    return Panel(
        name,
        title,
        Axis(profiles.title, whole=True, meaning=profiles.title),
        Axis("κ_k(j)", meaning=moment(a.chain, k)),
        tuple(items),
    )


def _profile(a: Analysis, name: str, prefix: str, k: int) -> Panel:
    title = prefix + moment(a.chain, k)
    return or_reason(name, title, lambda: _profile_panel(a, name, title, k))


def last_profile(a: Analysis) -> int:
    return int(a.settings.k_max or (asking.landmarks(a.chain) or (a.last_k,))[-1])


def figure(subject: Subject, a: Analysis) -> Figure:
    view = subject.value(VIEW)
    steps = asking.landmarks(a.chain)
    if view == "profiles" or (view == "auto" and steps):
        last = last_profile(a)
        panels = [
            _profile(a, f"profile {letter}", f"({letter}) ", k)
            for letter, k in zip("abc", (1, a.cursor, last), strict=True)
        ]
        whole = replace(curve_panel(a, last=last), name="profile d", title="(d) least over j")
        return Figure((*panels, with_items(whole, cursor(a.cursor))), last_k=last)
    whole = with_items(curve_panel(a, log=view == "contraction"), cursor(a.cursor))
    if not (isinstance(a.chain, HasProfiles) and a.chain.shows_profiles):
        return Figure((whole,))
    return Figure((whole, _profile(a, "profile", "Profile at ", a.cursor)))


TAB = Tab(
    "curvature", "Curvature", figure, (CURSOR, LAST_K, THEOREM_K), view=VIEW, plays=True, place_in_report=1
)
