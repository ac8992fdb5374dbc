"""The distance from π, the gaps and the spectrum, beside what curvature says of them."""

from dataclasses import replace

import numpy as np

from ricci_gui.document import Document
from ricci_gui.engine.analysis import Analysis, attempt
from ricci_gui.engine.bounds import mixing
from ricci_gui.engine.bounds.declaration import Result
from ricci_gui.engine.curve import geometric, thinned
from ricci_gui.engine.errors import Unavailable
from ricci_gui.engine.quantities import value_of
from ricci_gui.engine.table import ONCE, best_bound
from ricci_gui.engine.values import Value
from ricci_gui.plots.description import Axis, Figure, Item, Line, Panel, Rule
from ricci_gui.plots.series import ZERO, Reasons, bound_line, headline, or_reason, steps_axis, truth


def _distance_panel(a: Analysis) -> Panel:
    reasons, epsilon, items = Reasons(), a.settings["epsilon"], list[Item]()
    # A few floors only, so that dragging ε seldom recomputes.
    floor = 0.02 if epsilon >= 0.03 else 1e-4 if epsilon >= 2e-4 else 5e-7
    exact = reasons.attempt("The exact d(t)", lambda: a.chain.distance_curve(floor))
    promised = reasons.attempt(
        mixing.mixing_time.title, lambda: mixing.mixing_time.evaluate(a, ONCE).value[0]
    )
    last = min(max(1.15 * (promised or 0), exact.t[-1] if exact else 0, 4), 1e17)
    if exact:
        at = thinned(len(exact.t), 300)
        label = "exact" if exact.is_exact else "from an extreme start (lower bound)"
        items.append(
            truth(exact.t[at], exact.distance[at], label, dash="solid" if exact.is_exact else "dotted")
        )
    t = np.unique(np.linspace(0, last, 200).round().astype(np.int64))
    if promised is not None:
        items.append(
            bound_line(a, mixing.mixing_time, t, np.minimum(mixing.stretch(a) * a.envelope.at(t), 1))
        )
    if reasons.attempt(mixing.path_coupling.title, lambda: mixing.path_coupling.evaluate(a, ONCE)):
        one_step = np.minimum(geometric(a.curve.high[1], t, mixing.stretch(a)), 1)
        items.append(replace(bound_line(a, mixing.path_coupling, t, one_step), shown=True))
    message = "" if items else "Neither d(t) nor a bound on it is known."
    items += [
        Rule(key="epsilon", label=f"ε = {epsilon:g}", axis="y", at=epsilon, colour="muted", dash="dotted")
    ] * bool(items)
    y = Axis("d(t)", log=True, limits=(floor, 1.3))
    return Panel(
        "distance",
        "Distance from π",
        steps_axis(a, last, "t"),
        y,
        tuple(items),
        message,
        notes=reasons.notes(),
    )


def _gap_panel(a: Analysis) -> Panel:
    if obstacle := a.chain.obstacle():
        raise obstacle
    reasons, last = Reasons(), a.settings["k_max"] or int(min(a.curve.k[-1], 2 * a.last_k))
    curve = a.shown_curve(last)
    curve = curve.take(curve.k > 0)
    k, items, tops = curve.k, list[Item]([ZERO]), []

    def add_bound(result: Result, y: np.ndarray, label: str, **more: object) -> None:
        items.append(replace(bound_line(a, result, k, y), key=label, label=f"{label} (bound)", **more))  # type: ignore[arg-type]
        tops.append(y.max() if items[-1].shown else 0)

    add_bound(mixing.absolute_gap, mixing.rate_bound(k, curve.high), "1 − (1 − κ_k)^{1/k}")
    add_bound(mixing.absolute_gap, curve.kappa / k, "κ_k / k", dash="dotted")
    gaps = {"absolute_spectral_gap": ("γ*", "text")}
    if not a.chain.is_reversible():
        gaps["pseudo_spectral_gap"] = "γ_{ps}", "muted"
        back = reasons.attempt("The bound on γ_{ps}", lambda: a.reversed_curve)
        if back:
            add_bound(
                mixing.pseudo_gap,
                mixing.pseudo_bound(curve, back),
                "Proposition 3.5 for γ_{ps}",
                dash="dashdot",
                shown=True,
            )
    for name, (symbol, colour) in gaps.items():
        gap = value_of(a, name)
        if isinstance(gap, Value) and gap.known is not None:
            items.append(truth(np.array([0, last]), np.full(2, gap.known), f"exact {symbol}", colour=colour))
            tops.append(gap.known)
        else:
            reasons.add(
                f"The exact {symbol}", gap if isinstance(gap, Unavailable) else Unavailable(f"it is {gap}")
            )
    top = max(tops)
    if top <= 0:
        raise Unavailable(f"no positive bound on the gap up to k = {last:,}")
    return Panel(
        "gap",
        "Bounds on the gap",
        steps_axis(a, last),
        Axis("gap", limits=(-0.25 * top, 1.15 * top)),
        tuple(items),
        notes=reasons.notes(),
    )


def _spectrum_panel(a: Analysis) -> Panel:
    values, which = a.chain.eigenvalues()
    if a.chain.absolute_gap().kind == "lower bound":
        raise Unavailable("the eigenvalues of this matrix are too sensitive to rounding to be drawn")
    gap = attempt(lambda: best_bound(a, "absolute_spectral_gap"))
    radius = [1 - gap.low] if isinstance(gap, Value) else []
    bound = {
        "key": "1 − (1 − κ_k)^{1/k}",
        "colour": "red",
        "dash": "dashed",
        "result": mixing.absolute_gap.key,
    }
    title = "Eigenvalues" if which == "all" else f"Eigenvalues: {which}"
    if np.isrealobj(values) or not np.abs(values.imag).max() > 1e-9:
        at = thinned(len(values), 300)
        ends = np.array([1, len(values)])
        items = [Line(x=ends, y=np.full(2, r), **bound) for r in radius]  # type: ignore[arg-type]
        return Panel(
            "spectrum",
            title,
            Axis("rank", whole=True),
            Axis("λ"),
            (*items, truth(at + 1, values.real[at], dash="none", marked=True)),
        )
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 121))
    rings = [Line(key="circle", x=circle.real, y=circle.imag, colour="faint", width=1)]
    rings += [Line(x=r * circle.real, y=r * circle.imag, **bound) for r in radius]  # type: ignore[arg-type]
    return Panel(
        "complex spectrum",
        title,
        Axis("Re λ"),
        Axis("Im λ"),
        (*rings, truth(values.real, values.imag, dash="none", marked=True)),
    )


def figure(document: Document, a: Analysis) -> Figure:
    panels = (
        or_reason("distance", "Distance from π", lambda: _distance_panel(a)),
        or_reason("gap", "Bounds on the gap", lambda: _gap_panel(a)),
        or_reason("spectrum", "Eigenvalues", lambda: _spectrum_panel(a)),
    )
    bound = attempt(lambda: best_bound(a, "mixing_time"))
    numbers = (
        headline(a, "mixing_time"),
        ("its bound from curvature", str(bound) if isinstance(bound, Value) else "none"),
        *(headline(a, name, or_bound=True) for name in ("absolute_spectral_gap", "pseudo_spectral_gap")),
    )
    return Figure(panels, numbers)
