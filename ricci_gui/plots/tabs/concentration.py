"""The tail, the law and the moments of f under π, beside their bounds."""

from dataclasses import replace

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import FORMULA, OBSERVABLE, STATE, THEOREM_K
from ricci_gui.engine.bounds import results_for
from ricci_gui.engine.bounds.declaration import Bound, Result
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.markov.observables import Law
from ricci_gui.engine.studies.table import ONCE
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import attempt
from ricci_gui.plots.description import Axis, Dots, Figure, Item, Line, Panel, Segments
from ricci_gui.plots.markup import literal
from ricci_gui.plots.series import FLOOR, Reasons, bound_line, evaluated, headline, or_reason, truth
from ricci_gui.plots.tabs.declaration import Subject, Tab

_MOST_STEPS = 150
_PAST_THE_END = 1.25  # times the largest deviation that f has


def tail_line(law: Law, last: float) -> Line:
    """A staircase, if the law has few enough atoms for its steps to show."""
    t = np.linspace(0, last, 2 * _MOST_STEPS)
    if law.is_discrete and np.sum(law.deviations <= last) <= 2 * _MOST_STEPS:
        jumps = law.deviations[law.deviations <= last]
        t = np.unique(np.r_[0, jumps, jumps + 1e-9 * last, last])
    return truth(t, law.tail(t))


def _envelope_label(bounds: dict[Result, Bound]) -> str:
    """Names the bounds that it follows, from left to right."""
    results = list(bounds)
    values = np.array([bound.value for bound in bounds.values()])
    best = values.argmin(axis=0)[values.min(axis=0) < 1]
    names = list(dict.fromkeys(results[index].name for index in best))
    return f"least bound: {', then '.join(names)}" if names else "least bound"


def tail_items(a: Analysis, bounds: dict[Result, Bound], t: Array, with_envelope: bool) -> list[Item]:
    items: list[Item] = []
    if with_envelope and bounds:
        least = np.min([bound.value for bound in bounds.values()], axis=0)
        items.append(
            Line(
                key="envelope",
                label=_envelope_label(bounds),
                x=t,
                y=least,
                colour="faint",
                width=6,
                sets_range=False,
            )
        )
    for result, bound in bounds.items():
        if bound.value.min() >= 1:
            continue
        line = bound_line(a, result, t, bound.value)
        items.append(line)
        if (
            bound.switch is not None
            and 0 < bound.switch < t[-1]
            and np.interp(bound.switch, t, bound.value) < 1
        ):
            at = np.array([bound.switch])
            items.append(
                Dots(
                    key=line.key,
                    x=at,
                    y=result.evaluate(a, at).value,
                    sizes=np.array([9.0]),
                    hollow=True,
                    colour=line.colour,
                    shown=line.shown,
                    sets_range=False,
                    describe=lambda _: "Here the bound turns from Gaussian to exponential",
                )
            )
    return items


def probability_axis(label: str, items: list[Item], deepest: float = 1e-12) -> Axis:
    """Down to the least positive truth, or failing that to the best bound that is drawn."""
    lines = [item for item in items if isinstance(item, Line) and item.shown]
    values = np.concatenate(
        [[0.1], *(line.y[line.y > 0] for line in [x for x in lines if x.is_truth] or lines)]
    )
    return Axis(label, log=True, limits=(max(values.min() / 10, deepest), 2.0))


def _tail_panel(a: Analysis, only_main: bool) -> Panel:
    reasons = Reasons()
    law = reasons.attempt("The exact tail", a.f.law)
    last = 6 * a.deviation_scale
    if law and law.is_discrete and law.deviations[-1] > 0:
        last = min(last, _PAST_THE_END * law.deviations[-1])
    t = np.linspace(0, last, 121)
    results = [result for result in results_for(a.chain, "tail") if result.is_main or not only_main]
    bounds = evaluated(a, results, t, reasons)
    items = tail_items(a, bounds, t, not only_main)
    if law:
        has_envelope = bool(bounds) and not only_main  # which stays underneath
        items.insert(1 if has_envelope else 0, tail_line(law, last))
    y = probability_axis("P(|f − E f| ≥ t)", items)
    message = "" if items else "Nothing can be said of this tail."
    return Panel(
        "tail",
        f"Tail of f = {literal(a.f.name)}",
        Axis("deviation t", limits=(0, last)),
        y,
        tuple(items),
        message,
        notes=reasons.notes(),
    )


def tail_panel(a: Analysis, only_main: bool = False) -> Panel:
    return or_reason("tail", "Tail of f", lambda: _tail_panel(a, only_main))


def _law_panel(a: Analysis) -> Panel:
    law = a.f.law()
    likely = np.flatnonzero(law.weights > 1e-5 * law.weights.max())
    x, y = law.values[likely[0] : likely[-1] + 1], law.weights[likely[0] : likely[-1] + 1]
    items: list[Item] = [FLOOR]
    label = "probability" if law.is_discrete else "density"
    if len(x) > 400:  # too many atoms to draw: gather them
        y, edges = np.histogram(x, 80, weights=y / (np.ptp(x) / 80))
        x = (edges[1:] + edges[:-1]) / 2
        label = "probability per unit"
    is_even = len(x) > 60 and np.ptp(np.diff(x)) < 1e-6 * np.ptp(x)
    if not is_even:
        items.append(Segments(key="exact", starts=np.c_[x, 0 * y], ends=np.c_[x, y], width=1.5))
    items.append(truth(x, y, dash="solid" if is_even else "none", marked=not is_even))
    return Panel("law", "Law of f under π", Axis("f"), Axis(label, meaning=label), tuple(items))


def _moment_panel(a: Analysis) -> Panel:
    """Roots of the moments, which are all in the unit of f. The variance is the point p = 1."""
    reasons = Reasons()
    p = np.r_[1, 1.001, np.linspace(1.1, 1.499, 5), np.linspace(1.5, 5, 15)]
    law = attempt(a.f.law)
    items: list[Item] = []
    if isinstance(law, Law):
        items.append(truth(p, law.moment(p) ** (0.5 / p)))
    for result, bound in evaluated(a, results_for(a.chain, "moment"), p, reasons).items():
        items.append(replace(bound_line(a, result, p, bound.value ** (0.5 / p)), sets_range=True))
    for result, bound in evaluated(a, results_for(a.chain, "variance"), ONCE, reasons).items():
        items.append(
            replace(
                bound_line(a, result, p[:1], np.sqrt(bound.value)), dash="none", marked=True, sets_range=True
            )
        )
    x, y = Axis("p", limits=(0.8, 5), whole=True), Axis("(E|f − E f|^{2p})^{1/2p}")
    if items:
        items.append(FLOOR)
    return Panel(
        "moments",
        "Variance (p = 1) and moments",
        x,
        y,
        tuple(items),
        "" if items else "No moment is known.",
        notes=reasons.notes(),
    )


def figure(subject: Subject, a: Analysis) -> Figure:
    # In continuous time these bounds come from U, so the skeleton's sum has no part in them.
    of_curvature = "curvature_rate" if a.chain.time is Time.CONTINUOUS else "kappa_sum"
    panels = (
        tail_panel(a),
        or_reason("law", "Law of f under π", lambda: _law_panel(a)),
        or_reason("moments", "Variance and moments", lambda: _moment_panel(a)),
    )
    numbers = (
        *(headline(a, name) for name in ("lipschitz", "mean")),
        headline(a, "variance", or_bound=True),
        headline(a, of_curvature),
    )
    return Figure(panels, numbers)


TAB = Tab(
    "concentration",
    "Concentration",
    figure,
    (OBSERVABLE, STATE, FORMULA, THEOREM_K),
    (STATE,),
    has_tail_bounds=True,
    place_in_report=3,
)
