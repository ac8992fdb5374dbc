"""Simulated runs inside their guaranteed band, the tail of the average, and the run planner."""

from dataclasses import replace

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis, round_up
from ricci_gui.engine.analysis.quantities import lumping
from ricci_gui.engine.analysis.sampling import Simulation, simulation
from ricci_gui.engine.analysis.settings import (
    ACCURACY,
    BURN_IN,
    FORMULA,
    LENGTH,
    OBSERVABLE,
    REPLICAS,
    RISK,
    SEED,
    START,
    STATE,
    set_steps,
)
from ricci_gui.engine.bounds import results_for
from ricci_gui.engine.chains.capabilities import CanLump
from ricci_gui.engine.chains.continuous import Skeleton, step_time, time_step_of
from ricci_gui.engine.curves.curve import MOST_K
from ricci_gui.engine.markov.observables import Law, Tabulated
from ricci_gui.engine.studies.planner import Run, RunPlan, half_width, plan_run
from ricci_gui.engine.studies.table import average_scale
from ricci_gui.engine.support.errors import Pending, Remedy, Unavailable, attempt
from ricci_gui.engine.support.values import number_text
from ricci_gui.plots.description import Axis, Band, Figure, Item, Line, Note, Panel, Rule
from ricci_gui.plots.markup import literal
from ricci_gui.plots.palette import SERIES
from ricci_gui.plots.series import (
    Reasons,
    absent,
    evaluated,
    headline,
    or_reason,
    sentence,
    steps_axis,
    truth,
)
from ricci_gui.plots.tabs.concentration import probability_axis, tail_items, tail_line
from ricci_gui.plots.tabs.declaration import Subject, Tab
from ricci_gui.plots.tabs.hints import run_hints

_DEEPEST = 1e-6  # the least chance on the plot of the tail
_PAST_THE_SHARPEST = 3


def _mean(a: Analysis) -> float | None:
    law = attempt(lambda: a.f.law())
    return law.mean if isinstance(law, Law) else None


def _span(a: Analysis) -> float:
    """No average is further than this from the mean, however loose the bounds are."""
    return (float(np.ptp(a.f.values)) if isinstance(a.f, Tabulated) else 0.0) or np.inf


def _runs(steps: np.ndarray, rows: np.ndarray, **more: bool) -> list[Item]:
    return [
        Line(key="runs", label="simulated runs", x=steps, y=row, colour=colour, width=1, **more)  # type: ignore[arg-type]
        for row, colour in zip(rows, SERIES, strict=False)
    ]


def _mean_rule(a: Analysis) -> list[Item]:
    mean = _mean(a)
    return [] if mean is None else [Rule(key="mean", label="E f (exact)", axis="y", at=mean)]


def _trace_panel(a: Analysis, runs: Simulation) -> Panel:
    items = [*_runs(runs.steps, runs.traces[:3]), *_mean_rule(a)]
    if a.settings.burn_in:
        items.append(
            Rule(
                key="burn-in",
                label="end of burn-in",
                axis="x",
                at=a.settings.burn_in,
                colour="muted",
                dash="dotted",
            )
        )
    return Panel(
        "traces",
        f"Traces of f = {literal(a.f.name)}",
        steps_axis(a, a.length, "i"),
        Axis("f(X_t)" if isinstance(a.chain, Skeleton) else "f(X_i)"),
        tuple(items),
    )


def _running_panel(a: Analysis, runs: Simulation | Unavailable) -> Panel:
    reasons = Reasons()
    mean = _mean(a)
    items: list[Item] = []
    n = np.unique(np.geomspace(max(1, a.n / 300), a.n, 100).round())
    width = reasons.attempt("The guaranteed band", lambda: half_width(a, n))
    limits = None
    if width is not None and np.isfinite(width).all() and (mean is not None or isinstance(runs, Unavailable)):
        centre = mean or 0.0
        level = f"{100 * (1 - a.settings.risk):.10g}%"
        items.append(
            Band(
                key="band",
                label=f"guaranteed at {level}, for each length",
                x=a.settings.burn_in + n,
                low=centre - width,
                high=centre + width,
                colour="green",
            )
        )
        reach = min(3 * width[-1], _span(a))
        limits = (centre - reach, centre + reach) if reach > 1e-9 * abs(centre) else None
    if isinstance(runs, Simulation):
        items += _runs(runs.steps, runs.running)
    elif not items:
        raise runs
    y = Axis(
        "average" if mean is not None or isinstance(runs, Simulation) else "average − E f", limits=limits
    )
    return Panel(
        "running",
        "Running averages",
        steps_axis(a, a.length, "i"),
        y,
        (*items, *_mean_rule(a)),
        notes=reasons.notes(),
    )


def _last_deviation(a: Analysis) -> float:
    """Far enough for the bounds from curvature to bite, unless that would squeeze the truth into a corner."""
    sharp = attempt(lambda: lumping(a).tilted(a.t0).half_width((a.n,), _DEEPEST)[0])
    room = np.inf if isinstance(sharp, Unavailable) or sharp == 0 else round_up(_PAST_THE_SHARPEST * sharp)
    return min(6 * average_scale(a), 1.05 * _span(a), room)


def _tail_panel(a: Analysis, runs: Simulation | Unavailable) -> Panel:
    reasons = Reasons()
    last = _last_deviation(a)
    mean = _mean(a)
    t = np.linspace(0, last, 61)
    items = tail_items(a, evaluated(a, results_for(a.chain, "average_tail"), t, reasons), t, False)
    y = probability_axis("P(|Z − E f| ≥ t)", items, deepest=_DEEPEST)
    law = attempt(lambda: lumping(a).law(a.t0, a.n))
    if isinstance(runs, Simulation) and mean is not None:
        share, low, high = runs.tail(mean, t)
        label = f"estimate from {len(runs.averages):,} runs, with 95% band"
        seen = share > 0  # past the furthest run there is nothing to estimate
        estimate = truth(t[seen], share[seen], label, key="estimate", colour="muted", width=1.6)
        band = Band(key="estimate", label=label, x=t[seen], low=low[seen], high=high[seen], colour="muted")
        items = [band, estimate, *items]
        y = replace(y, limits=(min(y.limits[0] if y.limits else 1, 0.3 / len(runs.averages)), 2.0))
    if isinstance(law, Law):
        items.insert(0, tail_line(law, last))
    spacing = f", {a.chain.step:g} apart" if isinstance(a.chain, Skeleton) else ""
    message = "" if items else "Nothing can be said of this tail."
    return Panel(
        "average tail",
        f"Tail of the average Z of {a.n:,} {a.chain.time.value}s{spacing}",
        Axis("deviation t", limits=(0, last)),
        y,
        tuple(items),
        message,
        notes=reasons.notes(),
    )


def _plan_numbers(a: Analysis, plan: RunPlan) -> list[tuple[str, str]]:
    def told(steps: int | Unavailable) -> str:
        if isinstance(steps, Unavailable):
            return "…" if isinstance(steps, Pending) else "none"
        return number_text(steps * step_time(a.chain), toward=1)

    goal = f"±{plan.accuracy:g} at {100 * (1 - plan.risk):.10g}%"
    span = "time" if isinstance(a.chain, Skeleton) else "length"
    is_waiting = isinstance(plan.by_tilting, Pending)
    numbers = [(f"{span} for {goal}", "…" if is_waiting else told(plan.shortest.length))]
    if plan.shortest.burn_in and not is_waiting:
        numbers.append(("of which burn-in", told(plan.shortest.burn_in)))
    if isinstance(a.chain, CanLump):
        by_curvature = plan.by_curvature
        length = by_curvature.length if isinstance(by_curvature, Run) else by_curvature
        numbers.append(("by curvature, any such f", told(length)))
        numbers.append(("by the CLT, no guarantee", told(plan.by_limit)))
    return numbers


def figure(subject: Subject, a: Analysis) -> Figure:
    runs = attempt(lambda: simulation(a))
    plan = attempt(lambda: plan_run(a))
    panels = (
        or_reason("average tail", "Tail of the average", lambda: _tail_panel(a, runs)),
        _trace_panel(a, runs) if isinstance(runs, Simulation) else absent("traces", "Traces", runs),
        or_reason("running", "Running averages", lambda: _running_panel(a, runs)),
    )
    numbers = [headline(a, name, or_bound=True) for name in ("average_bias", "average_variance")]
    if not isinstance(plan, RunPlan):
        return Figure(
            panels,
            tuple(numbers),
            remarks=(Note(sentence(f"no run can be planned: {plan.cause}."), plan.remedies),),
        )
    numbers += _plan_numbers(a, plan)
    if isinstance(plan.by_tilting, Pending):
        return Figure(panels, tuple(numbers))
    run = plan.shortest
    is_tried = run == (a.settings.burn_in, a.length)
    mean = _mean(a)
    if is_tried and isinstance(runs, Simulation) and mean is not None:
        missed = np.sum(np.abs(runs.averages - mean) > plan.accuracy)
        numbers.append(("runs that missed", f"{missed:,} of {len(runs.averages):,}"))
    step = time_step_of(a.chain)
    trial = Remedy(
        "Try the plan", set_steps(BURN_IN, run.burn_in, step) | set_steps(LENGTH, run.length, step)
    )
    return Figure(panels, tuple(numbers), actions=() if is_tried or run.length > MOST_K else (trial,))


TAB = Tab(
    "mcmc",
    "MCMC",
    figure,
    controls=(OBSERVABLE, STATE, FORMULA, START, BURN_IN, LENGTH, REPLICAS, SEED, ACCURACY, RISK),
    occasional=(STATE,),
    hints=run_hints,
    place_in_report=4,
)
