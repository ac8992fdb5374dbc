"""The distance from π, the gaps and the spectrum, beside what curvature says of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import value_of
from ricci_gui.engine.analysis.settings import EPSILON, LAST_K, THEOREM_K
from ricci_gui.engine.bounds import mixing
from ricci_gui.engine.bounds.declaration import Result
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasMixingTime, HasSpectrum, Spectrum
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.chains.continuous import ContinuousChain, Skeleton, moment, rate_from_gap, step_time
from ricci_gui.engine.curves.curve import thinned
from ricci_gui.engine.studies.table import ONCE, best_bound
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import Value
from ricci_gui.plots.description import Axis, Figure, Item, Line, Panel, Rule, Side
from ricci_gui.plots.palette import result_colour
from ricci_gui.plots.series import ZERO, Reasons, bound_line, headline, or_reason, steps_axis, truth
from ricci_gui.plots.tabs.declaration import Subject, Tab

# The least ε, and how far d(t) is followed for it. They are few, so that dragging ε seldom recomputes.
_FLOORS = ((0.03, 0.02), (2e-4, 1e-4), (0.0, 5e-7))
_VISIBLE_ERROR = 1e-3  # in an eigenvalue
_GAP_BOUND, _RATE_BOUND = "1 − (1 − κ_k)^{1/k}", "−log(1 − κ_t) / t"


def rate_result(a: Analysis) -> Result:
    """The bound on the rate that governs mixing. With transient states, a gap does not."""
    return mixing.decay_rate if a.chain.has_transient_states() else mixing.absolute_gap


def _distance_bound(a: Analysis, t: Array, mixed_at: float) -> Line:
    """d(t) ≤ (1 − κ_t) diam / d_0 (Proposition 3.3), and d(t) ≤ ε from `mixed_at` on.

    Between the curve's samples the envelope is loose, so it is read at them. A bound holds later too,
    since d falls.
    """
    k = a.curve.k
    at_samples = k[np.searchsorted(k, t, side="right") - 1]
    t = np.unique(np.where(t <= k[-1], at_samples, t))
    at_most = np.where(t >= mixed_at, a.settings.epsilon, 1.0)
    bound = np.minimum(mixing.stretch(a) * a.envelope.at(t), at_most)
    return bound_line(a, mixing.mixing_time, t, np.minimum.accumulate(bound))


def _distance_panel(a: Analysis) -> Panel:
    reasons = Reasons()
    epsilon = a.settings.epsilon
    items: list[Item] = []
    floor = next(floor for least, floor in _FLOORS if epsilon >= least)
    exact = reasons.attempt("The exact d(t)", lambda: ask(a.chain, HasMixingTime).distance_curve(floor))
    promised = reasons.attempt(
        mixing.mixing_time.title, lambda: mixing.mixing_time.evaluate(a, ONCE).value[0] / step_time(a.chain)
    )
    last = min(max(1.15 * (promised or 0), exact.t[-1] if exact else 0, 4), 1e17)
    if exact:
        at = thinned(len(exact.t), 300)
        label = None if exact.is_exact else "from an extreme start (lower bound)"
        items.append(
            truth(exact.t[at], exact.distance[at], label, dash="solid" if exact.is_exact else "dotted")
        )
    t = np.unique(np.linspace(0, last, 200).round().astype(np.int64))
    if promised is not None:
        items.append(_distance_bound(a, t, promised))
    if reasons.attempt(mixing.path_coupling.title, lambda: mixing.path_coupling.evaluate(a, ONCE)):
        one_step = np.minimum(mixing.stretch(a) * a.curvature.one_step_powers(t), 1)
        items.append(replace(bound_line(a, mixing.path_coupling, t, one_step), shown=True))
    message = "" if items else "Neither d(t) nor a bound on it is known."
    if items:
        items.append(
            Rule(key="epsilon", label=f"ε = {epsilon:g}", axis="y", at=epsilon, colour="muted", dash="dotted")
        )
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
    reasons = Reasons()
    last = a.settings.k_max or int(min(a.curve.k[-1], 2 * a.last_k))
    curve = a.shown_curve(last)
    curve = curve.take(curve.k > 0)
    k = curve.k
    items = list[Item]([ZERO])
    tops = []

    def add_bound(result: Result, y: np.ndarray, label: str, **more: Any) -> None:
        items.append(replace(bound_line(a, result, k, y), key=label, label=f"{label} (bound)", **more))
        tops.append(y.max() if items[-1].shown else 0)

    rate = rate_result(a)
    is_transient = a.chain.has_transient_states()
    from_curve = mixing.rate_bound(k, curve.safe_high)
    if isinstance(a.chain, Skeleton):
        add_bound(rate, rate_from_gap(from_curve, a.chain.step), _RATE_BOUND)
        add_bound(rate, (1 - curve.safe_high) / (k * a.chain.step), "κ_t / t", dash="dotted")
        gaps = {rate.quantity: ("rate", "text")}
    else:
        add_bound(rate, from_curve, _GAP_BOUND)
        add_bound(rate, (1 - curve.safe_high) / k, "κ_k / k", dash="dotted")
        gaps = {rate.quantity: ("1 − |λ_2|" if is_transient else "γ*", "text")}
    if not (a.chain.is_reversible() or is_transient or isinstance(a.chain, Skeleton)):
        gaps["pseudo_spectral_gap"] = "γ_{ps}", "muted"
        back = reasons.attempt("The bound on γ_{ps}", lambda: a.curvature.reversed_curve)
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
        raise Unavailable(f"no positive bound on the gap up to {moment(a.chain, last)}")
    return Panel(
        "gap",
        "Bounds on the rate of decay" if is_transient else "Bounds on the gap",
        steps_axis(a, last),
        Axis("rate" if is_transient else "gap", limits=(-0.25 * top, 1.15 * top)),
        tuple(items),
        notes=reasons.notes(),
    )


def _trusted_spectrum(chain: Chain) -> Spectrum:
    spectrum = ask(chain, HasSpectrum).spectrum()
    rate = asking.decay_rate(chain)
    second = np.abs(spectrum.values[1:]).max(initial=0.0)
    if (
        rate.kind == "lower bound"
        or not rate.low - _VISIBLE_ERROR <= 1 - second <= rate.high + _VISIBLE_ERROR
    ):
        raise Unavailable("the eigenvalues of this matrix are too sensitive to rounding to be drawn")
    return spectrum


def _is_real(values: np.ndarray) -> bool:
    return np.isrealobj(values) or not np.abs(values.imag).max() > 1e-9


def _generator_panel(a: Analysis, chain: ContinuousChain) -> Panel:
    """The eigenvalues of Q are Λ (λ − 1), for those of U."""
    values = _trusted_spectrum(chain.uniformised).values
    rates = chain.rate * (values - 1)
    gap = attempt(lambda: best_bound(a, rate_result(a).quantity))
    side: Side = "y" if _is_real(values) else "x"
    items: list[Item] = []
    if isinstance(gap, Value):
        result = rate_result(a)
        colour = result_colour(result.number)
        items.append(
            Rule(key=_RATE_BOUND, axis=side, at=-gap.low, colour=colour, dash="dashed", result=result.key)
        )
    if side == "x":
        items.append(truth(rates.real, rates.imag, dash="none", marked=True))
        return Panel("complex rates", "Eigenvalues of Q", Axis("Re λ"), Axis("Im λ"), tuple(items))
    at = thinned(len(values), 300)
    items.append(truth(at + 1, rates.real[at], dash="none", marked=True))
    return Panel("rates", "Eigenvalues of Q", Axis("rank", whole=True), Axis("λ"), tuple(items))


def _spectrum_panel(a: Analysis) -> Panel:
    if isinstance(a.chain, Skeleton):
        return _generator_panel(a, a.chain.continuous)
    spectrum = _trusted_spectrum(a.chain)
    values = spectrum.values
    gap = attempt(lambda: best_bound(a, rate_result(a).quantity))
    radius = [1 - gap.low] if isinstance(gap, Value) else []
    bound: dict[str, Any] = {
        "key": _GAP_BOUND,
        "colour": result_colour(rate_result(a).number),
        "dash": "dashed",
        "result": rate_result(a).key,
    }
    title = f"Eigenvalues: {spectrum.part}" if spectrum.part else "Eigenvalues"
    if _is_real(values):
        at = thinned(len(values), 300)
        ends = np.array([1, len(values)])
        items = [Line(x=ends, y=np.full(2, r), **bound) for r in radius]
        return Panel(
            "spectrum",
            title,
            Axis("rank", whole=True),
            Axis("λ"),
            (*items, truth(at + 1, values.real[at], dash="none", marked=True)),
        )
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 121))
    rings = [Line(key="circle", x=circle.real, y=circle.imag, colour="faint", width=1)]
    rings += [Line(x=r * circle.real, y=r * circle.imag, **bound) for r in radius]
    return Panel(
        "complex spectrum",
        title,
        Axis("Re λ"),
        Axis("Im λ"),
        (*rings, truth(values.real, values.imag, dash="none", marked=True)),
    )


def _rates(a: Analysis) -> tuple[str, ...]:
    if a.chain.is_absorbed():
        return ("decay_rate",)
    if a.chain.has_transient_states():
        return "decay_rate", "absolute_spectral_gap"
    return "absolute_spectral_gap", "curvature_rate" if isinstance(
        a.chain, Skeleton
    ) else "pseudo_spectral_gap"


def figure(subject: Subject, a: Analysis) -> Figure:
    panels = (
        or_reason("distance", "Distance from π", lambda: _distance_panel(a)),
        or_reason("gap", "Bounds on the gap", lambda: _gap_panel(a)),
        or_reason("spectrum", "Eigenvalues", lambda: _spectrum_panel(a)),
    )
    bound = attempt(lambda: best_bound(a, "mixing_time"))
    numbers = (
        headline(a, "mixing_time"),
        ("its bound from curvature", str(bound) if isinstance(bound, Value) else "none"),
        *(headline(a, name, or_bound=True) for name in _rates(a)),
    )
    return Figure(panels, numbers)


TAB = Tab("mixing", "Mixing", figure, (EPSILON, LAST_K, THEOREM_K), place_in_report=2)
