"""A result is declared once; the table, the legend, the inspector and the tests all follow."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains.capabilities import Capability
from ricci_gui.engine.chains.chain import Chain, Time
from ricci_gui.engine.chains.continuous import Skeleton, rate_from_gap, step_time
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable

Status = Literal["as printed", "corrected", "derived", "classical"]
STATUS_TEXT = {
    "as printed": "as printed in the paper",
    "corrected": "corrected: false as printed in the version of the paper that we worked from",
    "derived": "not the paper's: derived here, checked numerically, not refereed",
    "classical": "a classical bound, for comparison",
}
STATUS_MARK = {"corrected": "corrected", "derived": "derived here"}  # for the statuses that need one
PROBABILITIES = ("tail", "average_tail")
_ABOUT_PI = ("variance", "moment", "tail", "diameter", "mean_distance", "eccentricity")
_RATES = ("absolute_spectral_gap", "decay_rate")


class Source(Enum):
    """In continuous time, the chain to which a result is applied. The value is its symbol."""

    GENERATOR = "Q"
    UNIFORMISED = "U"
    SKELETON = "P_h"


@dataclass(frozen=True)
class Bound:
    value: Any  # a number, or one for each point asked for
    K: Any = None  # the K that gave it, likewise
    switch: float | None = None  # the t at which a Gaussian tail turns exponential


@dataclass(frozen=True)
class Hypothesis:
    text: str
    check: Callable[[Analysis], object]  # raises Unavailable, with the reason


@dataclass(frozen=True)
class Concerns:
    """The chains that a result is about. For the others it is not listed at all."""

    capability: type[Capability] | None = None
    time: Time | None = None
    condition: Callable[[Chain], bool] = lambda chain: True

    def include(self, chain: Chain) -> bool:
        is_capable = self.capability is None or isinstance(chain, self.capability)
        return is_capable and self.time in (None, chain.time) and self.condition(chain)


EVERY_CHAIN = Concerns()


@dataclass(frozen=True, eq=False)
class Result:
    """A bound on one quantity. `compute` takes an analysis, and the points k, t or p as an array."""

    number: str  # the paper's, or a name
    name: str
    aside: str  # a few words that follow the name, in brackets
    quantity: str
    formula: str  # mathtext
    compute: Callable[[Analysis, Array], Any]
    needs: tuple[Hypothesis, ...]
    side: Literal["upper", "lower"]
    status: Status
    note: str
    form: str
    constants: tuple[str, ...]
    concerns: Concerns
    is_main: bool  # drawn before the user asks
    uses_curve: bool  # so that it has a one-step counterpart

    @property
    def key(self) -> str:
        return "|".join(filter(None, (self.quantity, self.number, self.form)))

    @property
    def title(self) -> str:
        return f"{self.name} ({self.aside})" if self.aside else self.name

    @property
    def label(self) -> str:
        return f"{self.title}, {self.form}" if self.form else self.title

    def source(self, chain: Chain) -> Source | None:
        """None in discrete time."""
        if chain.time is not Time.CONTINUOUS:
            return None
        if self.concerns.time is Time.CONTINUOUS:
            return Source.GENERATOR
        return Source.UNIFORMISED if self.quantity in _ABOUT_PI else Source.SKELETON

    def applied_to(self, analysis: Analysis) -> Analysis:
        """The analysis whose constants it reads."""
        return analysis.uniformised if self.source(analysis.chain) is Source.UNIFORMISED else analysis

    def _in_time(self, value: Array, chain: Chain) -> Array:
        """A skeleton's steps as a time, and its gap as a rate."""
        if isinstance(chain, Skeleton) and self.quantity in _RATES:
            return np.asarray(rate_from_gap(value, chain.step))
        return value * step_time(chain) if self.quantity == "mixing_time" else value

    def evaluate(self, analysis: Analysis, at: Array) -> Bound:
        """The bound at each point (or once, if the quantity has none); NaN where it is silent."""
        if self.source(analysis.chain) is Source.UNIFORMISED:
            # The first picture of κ_t does not wait for a second curve.
            cost = costs.PLOTTED_BOUND_DISCOUNT * costs.another_curve(analysis.chain.count() or 0)
            jobs.afford(min(cost, jobs.USUAL), "the curve of U")
        analysis = self.applied_to(analysis)
        # Ratios such as x / 0 are read as infinite, as the theorems intend.
        with np.errstate(all="ignore"):
            for hypothesis in self.needs:
                hypothesis.check(analysis)
            found = self.compute(analysis, at)
        bound = found if isinstance(found, Bound) else Bound(found)
        value = self._in_time(np.broadcast_to(np.asarray(bound.value, float), at.shape), analysis.chain)
        if self.quantity in PROBABILITIES:
            value = np.where(at <= 0, 1.0, 0.0 if analysis.L == 0 else np.minimum(value, 1.0))
        if np.isinf(value).all() or (np.isnan(value).all() and self.quantity != "contraction"):
            raise Unavailable("a constant that it needs is unknown, infinite or beyond range")
        best_k = None if bound.K is None else np.broadcast_to(bound.K, at.shape)
        return Bound(value, best_k, bound.switch)


class HasResults(Capability):
    """A chain with results of its own, beside the general ones."""

    @property
    @abstractmethod
    def results(self) -> tuple[Result, ...]: ...


def result(
    number: str,
    name: str,
    quantity: str,
    formula: str,
    *needs: Hypothesis,
    side: Literal["upper", "lower"] = "upper",
    status: Status = "as printed",
    note: str = "",
    form: str = "",
    constants: str = "",
    aside: str = "",
    concerns: Concerns = EVERY_CHAIN,
    is_main: bool = False,
    uses_curve: bool = True,
) -> Callable[[Callable[[Analysis, Array], Any]], Result]:
    """Declare the decorated function of (analysis, points) as a result."""
    return lambda compute: Result(
        number,
        name,
        aside,
        quantity,
        formula,
        compute,
        needs,
        side,
        status,
        note,
        form,
        tuple(constants.split()),
        concerns,
        is_main,
        uses_curve,
    )


def requires(text: str, holds: Callable[[Any], bool], reason: str = "") -> Hypothesis:
    """A hypothesis from a test of the analysis."""

    def check(analysis: Analysis) -> None:
        if not holds(analysis):
            raise Unavailable(reason or f"needs {text}")

    return Hypothesis(text, check)


def best(analysis: Analysis, values: Array, least: bool = True) -> Bound:
    """The best over K, which runs along the first axis."""
    values = np.where(np.isnan(values), np.inf if least else -np.inf, values)
    index = values.argmin(axis=0) if least else values.argmax(axis=0)
    return Bound(values.min(axis=0) if least else values.max(axis=0), analysis.candidates[0][index])


def gaussian_then_exponential(t: Array, scale: Any, rate: Any) -> Array:
    """G(t; D, λ) = 2 exp(−t²/D) for t ≤ Dλ/2, and 2 exp(−λt + λ²D/4) beyond."""
    exponent = np.where(t > scale * rate / 2, rate * (rate * scale / 4 - t), -(t**2) / scale)
    return np.where(t > 0, 2 * np.exp(exponent), 2.0)


def _is_reversible(analysis: Analysis) -> None:
    if not analysis.chain.is_reversible():
        raise analysis.chain.obstacle() or Unavailable("not reversible: see Theorems 3.13 and 3.16")


def _is_ergodic(analysis: Analysis) -> None:
    if obstacle := analysis.chain.obstacle():
        raise obstacle


POSITIVE_K = Hypothesis("κ_K > 0 for some K", lambda a: a.candidates)
SUMMABLE = Hypothesis("κ_Σ^c is finite", lambda a: a.A1)
REVERSIBLE = Hypothesis("the chain is reversible", _is_reversible)
ERGODIC = Hypothesis("one closed class, with no period", _is_ergodic)
ONE_STEP = Hypothesis("κ_1 > 0", lambda a: a.one_step.envelope)
BOUNDED_JUMPS = requires(
    "jumps are bounded",
    lambda a: a.sigma_inf < np.inf,
    "needs bounded jumps, and σ_∞ is infinite or not given",
)
BOUNDED_SIGMA_HAT = requires(
    "σ̂ is bounded",
    lambda a: a.local.sigma_hat2.largest < np.inf,
    "needs bounded mean square jumps, and σ̂ is unbounded or not given",
)
DISCRETE = requires(
    "a finite diameter, and a least distance d_0 > 0",
    lambda a: a.chain.diameter().high < np.inf and a.chain.least_distance().low > 0,
)
