"""What bounds and views may ask of a chain. Most chains have far too many states to list.

Every capability may raise `Unavailable` with its reason. By default a capability is answered by
the chain's listing, so a model supplies only what it has in closed form.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.envelope import Envelope
from ricci_gui.engine.curves.stepping import Stepper, sample, trace
from ricci_gui.engine.markov.local import Local
from ricci_gui.engine.markov.mixing import DistanceCurve
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Remedy, Unavailable
from ricci_gui.engine.support.values import Value

if TYPE_CHECKING:
    from ricci_gui.engine.bounds.declaration import Result
    from ricci_gui.engine.chains.listed import ListedChain
    from ricci_gui.engine.markov.averages import Lumping
    from ricci_gui.engine.markov.dobrushin import Dobrushin

STATIONARY = "stationary"
Walker = Callable[[int], Array]  # takes so many steps, and gives f after each


@dataclass(frozen=True)
class Notice:
    """A repair or an assumption, in words."""

    text: str
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True, eq=False)
class Start:
    """The law q of X_0, through upper bounds on what the theorems need of it."""

    name: str
    weights: Array  # q on its support
    eccentricity: Array  # E(x) = Σ_y π(y) d(x, y) there
    distance: float  # W1(q, π)
    spread: float = 0.0  # s(q), the largest variance of a 1-Lipschitz function
    law: Array | None = None  # q on all states, if they are listed

    @staticmethod
    def at_point(name: str, eccentricity: float, law: Array | None = None) -> Start:
        return Start(name, np.ones(1), np.array([eccentricity]), eccentricity, law=law)

    @property
    def is_stationary(self) -> bool:
        return self is FROM_PI


FROM_PI = Start(STATIONARY, np.ones(1), np.zeros(1), 0.0)


@dataclass(frozen=True)
class Profiles:
    """1 − κ_k(j) over a model's levels j, one row for each k."""

    title: str
    j: Array
    contraction: Array
    is_exact: bool = True
    bounds: dict[str, Array] = field(default_factory=dict)  # the same, from results, by their key
    telling: int | None = None  # only so many of the first levels differ visibly


@dataclass(frozen=True)
class Coupling:
    """Pairs of copies that share their randomness."""

    pair: str
    steps: Array
    distances: Array  # d(X_k, Y_k) / d(X_0, Y_0), one row for each pair of copies
    path: Array  # of one telling pair: at each step, the two states by their index, or by their sites


class Chain:
    step_name = "step"
    sites_per_step = 1
    notices: tuple[Notice, ...] = ()
    results: tuple[Result, ...] = ()  # the model's own, beside the general ones
    as_read = ""  # a preview of the file that it came from
    unused_parameters: tuple[str, ...] = ()  # those of its model that have no bearing on it
    settled_parameters: Mapping[str, Any] = MappingProxyType({})  # what those left empty came to
    figure_steps: tuple[int, int] | None = None  # the k of two profiles that tell its story

    def has(self, capability: str) -> bool:
        """Whether the model supplies this method itself."""
        return getattr(type(self), capability) is not getattr(Chain, capability)

    def listing(self) -> ListedChain:
        """The same chain with every state written out."""
        raise Unavailable("too many states to list")

    def count(self) -> int | None:
        """The number of states, if finite and known."""
        return None

    def is_reversible(self) -> bool:
        raise NotImplementedError

    def obstacle(self) -> Unavailable | None:
        """Why no κ_k can be positive: several closed classes, or a period."""
        return None

    def classes(self) -> tuple[int, int, int]:
        """The numbers of closed classes and of transient states, and the period."""
        return 1, 0, 1

    def stepper(self) -> Stepper:
        return self.listing().stepper()

    @remembered
    def curve(self, until: int) -> Curve:
        """1 − κ_k from k = 0 through its whole story, and at least to `until`."""
        return trace(self.stepper(), until)

    @remembered
    def envelope(self, until: int) -> Envelope | None:
        """The sums over k, if some κ_k is positive."""
        curve = self.curve(until)
        return Envelope(curve) if curve.is_positive.any() else None

    def recursion(self, k: tuple[int, ...]) -> Array:
        """Proposition 3.2's upper bound on 1 − κ_k."""
        return self.listing().recursion(k)

    def contraction(self, k: Array) -> Curve:
        return sample(self.stepper(), k)

    def exact_kappa(self, k: int) -> Value:
        """κ_k to relative accuracy, where it is too near 0 to be read off the contraction."""
        raise Unavailable("no route in exact arithmetic")

    def first_positive(self, least: int, most: float) -> tuple[float, float]:
        """Narrow a bracket on the first k with κ_k > 0, where rounding hides the sign at `least`."""
        kappa = self.exact_kappa(least)
        if kappa.low > 0:
            return least, least
        return (least + 1 if kappa.high <= 0 else least), most

    def kappa_sum(self) -> Value:
        """κ_Σ^c, if it has a closed form."""
        raise Unavailable("no closed form")

    def pair_sums(self, curve: Curve) -> tuple[Array, Array]:
        """V(x) = Σ_y P(x, y) κ_Σ^c(x, y) d(x, y)² for each state, and κ_Σ^c for each move."""
        raise Unavailable("too many pairs")

    def reversal(self) -> Chain:
        """The time reversal P*(x, y) = π(y) P(y, x) / π(x), or a chain isometric to it."""
        return self if self.is_reversible() else self.listing().reversal()

    def companion(self) -> Chain:
        """Another chain with the same π and metric, whose bounds on π therefore apply."""
        raise Unavailable("no other chain is known with this stationary law")

    def diameter(self) -> Value:
        return self.listing().diameter()

    def least_distance(self) -> float:
        return 1.0

    def mean_distance(self) -> Value:
        """E d(X, Y) for independent X, Y ~ π."""
        return self.listing().mean_distance()

    def eccentricity(self) -> Value:
        """The largest E(x) = Σ_y π(y) d(x, y)."""
        return self.listing().eccentricity()

    def local(self) -> Local:
        return self.listing().local()

    def jumps(self, k: tuple[int, ...]) -> tuple[Array, Array]:
        """Upper bounds on the largest and the least J_k(x) = Σ_y P^k(x, y) d(x, y)."""
        reach = np.minimum(np.array(k) * self.local().jump.largest, self.diameter().high)
        return reach, reach

    def log_rarest(self) -> float:
        """An upper bound on log(1 / min π)."""
        return self.listing().log_rarest()

    def spectral_gap(self) -> Value:
        if not self.is_reversible():
            raise Unavailable("not reversible: see the absolute and pseudo spectral gaps")
        return self._gap()

    def _gap(self) -> Value:
        return self.listing().spectral_gap()

    def absolute_gap(self) -> Value:
        return self.listing().absolute_gap()

    def decay_rate(self) -> Value:
        """1 − |λ_2| of the whole chain, transient states included."""
        return self.absolute_gap()

    def has_transient_states(self) -> bool:
        return False

    def is_absorbed(self) -> bool:
        """Whether π sits on one of several states. There is then no gap, and nothing to reverse."""
        return False

    def pseudo_gap(self) -> Value:
        """γ_ps; it is 1 − (1 − γ*)² for a reversible chain."""
        if not self.is_reversible():
            return self.listing().pseudo_gap()
        gap = self.absolute_gap()
        low, high = (max(end, 0) * (2 - max(end, 0)) for end in (gap.low, min(gap.high, 1)))
        return Value(low, high, gap.kind)

    def eigenvalues(self) -> tuple[Array, str]:
        """Eigenvalues, and which ones they are."""
        return self.listing().eigenvalues()

    def distance_curve(self, floor: float) -> DistanceCurve:
        """d(t) = max_x ‖P^t_x − π‖_TV, until it is below the floor."""
        return self.listing().distance_curve(floor)

    def mixing_time(self, epsilon: float) -> Value:
        return self.listing().mixing_time(epsilon)

    def observable_names(self) -> tuple[str, ...]:
        return self.listing().observable_names()

    def observable(self, name: str, state: Any) -> Observable:
        """`state` is the label of the state that an indicator or a distance refers to."""
        return self.listing().observable(name, state)

    def start_names(self) -> tuple[str, ...]:
        """Starts worth offering, after the stationary one."""
        return self.listing().start_names()

    def start(self, name: Any) -> Start:
        return self.listing().start(name)

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        return self.listing().walker(f, start, rng)

    def lumping(self, f: Observable, start: Start) -> Lumping:
        """A listed chain on which f has the same law in time."""
        return self.listing().lumping(f, start)

    def profiles(self, k: tuple[int, ...]) -> Profiles:
        raise Unavailable("this model has no natural levels")

    def dobrushin(self) -> Dobrushin:
        raise Unavailable("only spin models have a Dobrushin matrix")

    def coupling(self, k: int, steps: int, seed: int, pair: tuple[int, int] | None) -> Coupling:
        """Copies from `pair` if the states are listed, or else from the worst pair at k."""
        return self.listing().coupling(k, steps, seed, pair)


class Unlisted(Chain):
    """A chain known only through constants: there is no truth to set beside its bounds."""

    def listing(self) -> ListedChain:
        raise Unavailable("the chain itself is not given")

    def classes(self) -> tuple[int, int, int]:
        return self.listing().classes()
