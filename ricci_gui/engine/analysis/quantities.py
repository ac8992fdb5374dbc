"""Every number that is reported, by name: the truths beside the bounds, and the constants in them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ricci_gui.engine.analysis import in_time
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains import asking
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import CanLump, HasDobrushin, HasMeanDistances, HasMixingTime
from ricci_gui.engine.chains.chain import FROM_PI, Chain, Structure, Time
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.local import Field
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import ROUNDING, Value

ON_SUPPORT = "on the support of π"


class Topic(StrEnum):
    CURVATURE = "Curvature"
    MIXING = "Mixing"
    STRUCTURE = "Structure"
    DISTANCES = "Distances"
    ONE_STEP = "One step"
    OBSERVABLE = "The observable and its average"
    SPINS = "Dobrushin's matrix"
    BOUNDS = "Bounds from curvature"


@dataclass(frozen=True)
class Quantity:
    title: str
    compute: Callable[[Analysis], Value]
    is_on_support: bool = False  # whether it leaves transient states out
    topic: Topic = Topic.BOUNDS
    in_time: Quantity | None = None  # what takes its place in continuous time

    def _for(self, time: Time) -> Quantity:
        return self.in_time if self.in_time and time is Time.CONTINUOUS else self

    def title_in(self, time: Time) -> str:
        return self._for(time).title

    def title_for(self, chain: Chain) -> str:
        title = self.title_in(chain.time)
        return f"{title} {ON_SUPPORT}" if self.is_on_support and chain.has_transient_states() else title

    def value(self, a: Analysis) -> Value:
        return self._for(a.chain.time).compute(a)


def _given(number: float, is_exact: bool) -> Value:
    if math.isinf(number):
        raise Unavailable("unbounded, or not given")
    return Value.from_above(number, is_exact)


def _root_of_largest(field: Field) -> Value:
    return _given(math.sqrt(field.largest), field.is_exact)


def _structure(a: Analysis) -> Structure:
    structure = a.chain.structure()
    if structure is None:
        raise Unavailable(a.chain.why_unlisted)
    return structure


def _final_contraction(a: Analysis) -> Value:
    if obstacle := _structure(a).obstacle():
        raise obstacle
    return Value.exact(0)


def _reversed_kappa(a: Analysis) -> Value:
    return (
        a.curvature.kappa(1)
        if a.curvature.reversed_curve is a.curve
        else a.curvature.reversed_curve.kappa_value(1)
    )


def _pair_sum(a: Analysis) -> Value:
    return Value.at_most(a.curvature.pair_sums()[1].max())


def _spread_lipschitz(a: Analysis) -> Value:
    spread = a.local.spread
    if spread.values is None:
        return _given(spread.lipschitz, is_exact=False)
    return Value.around(
        spread.lipschitz, 4 * ROUNDING * spread.largest / a.chain.least_distance().low
    ).magnitude()


def _start_distance(a: Analysis) -> Value:
    if len(a.start.weights) > 1:  # then it comes from the difference of two laws
        return Value.around(a.start.distance, 16 * ROUNDING * a.chain.diameter().high).magnitude()
    return _given(a.start.distance, a.start.law is not None or a.start.is_stationary)


def lumping(a: Analysis) -> Lumping:
    return ask(a.chain, CanLump).lumping(a.f, a.start)


def asymptotic_variance(a: Analysis) -> Value:
    """σ² = lim n Var Z, which is the same from every start."""
    return ask(a.chain, CanLump).lumping(a.f, FROM_PI).asymptotic_variance()


def _average_bias(a: Analysis) -> Value:
    return Value.exact(0.0) if a.start.is_stationary else lumping(a).moments(a.t0, a.n).bias.magnitude()


_CURVATURE = {
    "kappa_1": Quantity("κ_1", lambda a: a.curvature.kappa(1)),
    "kappa_k": Quantity("κ_k at the cursor", lambda a: a.curvature.kappa(a.settings.k or a.cursor)),
    "first_positive": Quantity("first k with κ_k > 0", lambda a: a.curvature.first_positive),
    "kappa_sum": Quantity("sum κ_Σ^c", lambda a: a.curvature.kappa_sum),
    "square_sum": Quantity("Σ(1 − κ_k)²", lambda a: a.envelope.total(2)),
    "peak": Quantity("M = max(1 − κ_k)", lambda a: a.envelope.peak),
    "curvature_rate": Quantity("curvature rate", in_time.curvature_rate),
    "pair_sum": Quantity("largest κ_Σ^c(x, y) of a move", _pair_sum),
    "reversed_kappa_1": Quantity("κ_1 of the time reversal", _reversed_kappa),
    "final_contraction": Quantity("limit of 1 − κ_k", _final_contraction),
}
_STRUCTURE = {
    "stationary_laws": Quantity("closed classes", lambda a: Value.exact(_structure(a).closed_classes)),
    "transient_states": Quantity("transient states", lambda a: Value.exact(_structure(a).transient_states)),
    "period": Quantity("period", lambda a: Value.exact(_structure(a).period)),
}
_MIXING = {
    "spectral_gap": Quantity("spectral gap γ", lambda a: asking.spectral_gap(a.chain), is_on_support=True),
    "absolute_spectral_gap": Quantity(
        "absolute gap γ*", lambda a: asking.absolute_gap(a.chain), is_on_support=True
    ),
    "pseudo_spectral_gap": Quantity(
        "pseudo gap γ_{ps}", lambda a: asking.pseudo_gap(a.chain), is_on_support=True
    ),
    "decay_rate": Quantity("rate of decay 1 − |λ_2|", lambda a: asking.decay_rate(a.chain)),
    "mixing_time": Quantity(
        "mixing time", lambda a: ask(a.chain, HasMixingTime).mixing_time(a.settings.epsilon)
    ),
}
_DISTANCES = {
    "diameter": Quantity(
        "diameter", lambda a: _given(a.chain.diameter().high, a.chain.diameter().kind == "exact")
    ),
    "least_distance": Quantity("least distance d_0", lambda a: a.chain.least_distance()),
    "mean_distance": Quantity("mean distance", lambda a: ask(a.chain, HasMeanDistances).mean_distance()),
    "eccentricity": Quantity("largest eccentricity", lambda a: ask(a.chain, HasMeanDistances).eccentricity()),
}
_ONE_STEP = {
    "jump": Quantity("largest J_1", lambda a: _given(a.local.jump.largest, a.local.jump.is_exact)),
    "jump_k": Quantity(
        "largest J_k at the cursor", lambda a: _given(asking.jumps(a.chain, (a.cursor,))[0][0], False)
    ),
    "sigma": Quantity("largest σ", lambda a: _root_of_largest(a.local.sigma2)),
    "sigma_hat": Quantity("largest σ̂", lambda a: _root_of_largest(a.local.sigma_hat2)),
    "sigma_inf": Quantity("σ_∞", lambda a: _given(a.sigma_inf, a.local.sigma_inf.kind == "exact")),
    "local_dimension": Quantity("least local dimension", lambda a: a.local.dimension()),
    "spread_max": Quantity("S_{max}", lambda a: _given(a.local.spread.largest, a.local.spread.is_exact)),
    "spread_mean": Quantity("E_π S", lambda a: _given(a.local.spread.mean, a.local.spread.is_exact)),
    "spread_lipschitz": Quantity("‖S‖", _spread_lipschitz),
}
_OBSERVABLE = {
    "lipschitz": Quantity("Lipschitz constant L", lambda a: a.f.lipschitz()),
    "mean": Quantity("mean of f", lambda a: a.f.mean()),
    "variance": Quantity("variance of f", lambda a: Value.exact(a.f.law().variance)),
    "start_distance": Quantity("W_1(q, π)", _start_distance),
    "average_bias": Quantity("bias of the average", _average_bias),
    "average_variance": Quantity("variance of the average", lambda a: lumping(a).moments(a.t0, a.n).variance),
    "asymptotic_variance": Quantity("asymptotic variance of f", asymptotic_variance),
}
_SPINS = {
    "dobrushin_norm": Quantity("‖A‖", lambda a: Value.exact(ask(a.chain, HasDobrushin).dobrushin().norm)),
    "dobrushin_radius": Quantity("sp(A)", lambda a: ask(a.chain, HasDobrushin).dobrushin().radius()),
}
_TOPICS = {
    Topic.CURVATURE: _CURVATURE,
    Topic.STRUCTURE: _STRUCTURE,
    Topic.MIXING: _MIXING,
    Topic.DISTANCES: _DISTANCES,
    Topic.ONE_STEP: _ONE_STEP,
    Topic.OBSERVABLE: _OBSERVABLE,
    Topic.SPINS: _SPINS,
}
_IN_TIME = {
    "kappa_1": Quantity("κ_t at t = h", _CURVATURE["kappa_1"].compute),
    "kappa_k": Quantity("κ_t at the cursor", _CURVATURE["kappa_k"].compute),
    "first_positive": Quantity("first t with κ_t > 0", in_time.first_positive),
    "spectral_gap": Quantity("spectral gap γ (a rate)", in_time.reversible_gap),
    "absolute_spectral_gap": Quantity("gap of Q (a rate)", in_time.gap),
    "decay_rate": Quantity("rate of decay", in_time.decay_rate),
    "mixing_time": Quantity("mixing time", in_time.mixing_time),
}
_OF_THE_SKELETON = {
    "kappa_sum",
    "square_sum",
    "peak",
    "pair_sum",
    "reversed_kappa_1",
    "pseudo_spectral_gap",
    "asymptotic_variance",
    *_ONE_STEP,
}


def _placed(name: str, quantity: Quantity, topic: Topic) -> Quantity:
    of_skeleton = replace(quantity, title=f"{quantity.title}, of P_h") if name in _OF_THE_SKELETON else None
    return replace(quantity, topic=topic, in_time=_IN_TIME.get(name, of_skeleton))


QUANTITIES = {
    name: _placed(name, quantity, topic)
    for topic, group in _TOPICS.items()
    for name, quantity in group.items()
}


def _exact_contraction(a: Analysis, k: Array) -> Array:
    curve = a.curvature.contraction(k)
    return np.where(curve.exact, curve.high, np.nan)


@dataclass(frozen=True)
class Function:
    """A quantity that has a value at each k, p or t."""

    title: str
    variable: str
    compute: Callable[[Analysis, Array], Array]


FUNCTIONS = {
    "contraction": Function("1 − κ_k", "k", _exact_contraction),
    "moment": Function("moment 2p of f", "p", lambda a, p: a.f.law().moment(p)),
    "tail": Function("tail of f", "t", lambda a, t: a.f.law().tail(t)),
    "average_tail": Function("tail of the average", "t", lambda a, t: lumping(a).law(a.t0, a.n).tail(t)),
}


def title_of(name: str, chain: Chain) -> str:
    if name == "contraction" and chain.time is Time.CONTINUOUS:
        return "1 − κ_t"
    return FUNCTIONS[name].title if name in FUNCTIONS else QUANTITIES[name].title_for(chain)


def value_of(a: Analysis, name: str) -> Value | Unavailable:
    """A quantity by name, or the reason why there is none."""
    if name not in a.truths:
        a.truths[name] = attempt(lambda: QUANTITIES[name].value(a))
    return a.truths[name]


def values_at(a: Analysis, name: str, at: Array) -> Array | Unavailable:
    """The exact values of a function, with NaN where they are not known."""
    key = name, at.tobytes()
    if key not in a.truths:
        a.truths[key] = attempt(lambda: FUNCTIONS[name].compute(a, at))
    return a.truths[key]
