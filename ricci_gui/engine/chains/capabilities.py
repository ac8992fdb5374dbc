"""What a chain may offer beyond the core of `Chain`. It declares a capability by inheriting from it.

Callers go through `asking.ask`, which turns to the chain's listing for what it lacks. So a model
supplies only what it has in closed form. Any method may raise `Unavailable`, with its reason.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ricci_gui.engine.chains.chain import Chain, Start
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.dobrushin import Dobrushin
from ricci_gui.engine.markov.mixing import DistanceCurve
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import Value

Walker = Callable[[int], Array]  # takes so many steps, and gives f after each


@dataclass(frozen=True)
class Profiles:
    """1 − κ_k(j) over a model's levels j, one row for each k."""

    title: str
    j: Array
    contraction: Array
    is_exact: bool = True
    bounds: dict[str, Array] = field(default_factory=dict)  # the same, from results, by their key
    distinct_levels: int | None = None  # only so many of the first levels differ visibly


@dataclass(frozen=True)
class Coupling:
    """Pairs of copies that share their randomness."""

    pair: str
    steps: Array
    distances: Array  # d(X_k, Y_k) / d(X_0, Y_0), one row for each pair of copies
    path: Array  # of one pair: at each step, the two states by their index, or by their sites


@dataclass(frozen=True)
class Spectrum:
    values: Array  # 1 first, and the others by falling real part
    part: str = ""  # which eigenvalues they are, if not all


class Capability(ABC):  # noqa: B024
    missing = "there is no route for this chain"  # the reason to give for a chain that lacks it


# Of the kernel alone


class HasGaps(Capability):
    """On the support of π (Definition 2.4)."""

    @abstractmethod
    def spectral_gap(self) -> Value:
        """γ = 1 − λ_2. It is asked only of a reversible chain."""

    @abstractmethod
    def absolute_gap(self) -> Value:
        """γ* = 1 − max |λ| over the eigenvalues other than the first."""


class HasPseudoGap(Capability):
    @abstractmethod
    def pseudo_gap(self) -> Value:
        """γ_ps = max_k γ(P*^k P^k) / k. It is asked only of a chain that is not reversible."""


class HasSpectrum(Capability):
    @abstractmethod
    def spectrum(self) -> Spectrum: ...


class HasMixingTime(Capability):
    @abstractmethod
    def distance_curve(self, floor: float) -> DistanceCurve:
        """d(t) = max_x ‖P^t_x − π‖_TV, until it is below the floor."""

    @abstractmethod
    def mixing_time(self, epsilon: float) -> Value:
        """min {t : d(t) ≤ ε} (Definition 2.3)."""


class HasRarestState(Capability):
    @abstractmethod
    def log_rarest(self) -> float:
        """An upper bound on log(1 / min π)."""


# Of the curvature


class HasExactKappa(Capability):
    @abstractmethod
    def exact_kappa(self, k: int) -> Value:
        """κ_k to relative accuracy, where it is too near 0 to be read off the contraction."""

    def first_positive(self, least: int, most: float) -> tuple[float, float]:
        """Narrow a bracket on the first k with κ_k > 0, where rounding hides the sign at `least`."""
        kappa = self.exact_kappa(least)
        if kappa.low > 0:
            return least, least
        return (least + 1 if kappa.high <= 0 else least), most


class HasClosedSum(Capability):
    @abstractmethod
    def kappa_sum(self) -> Value:
        """κ_Σ^c = Σ_k (1 − κ_k), without the curve."""


class HasPairSums(Capability):
    missing = "too many pairs"

    @abstractmethod
    def pair_sums(self, curve: Curve) -> tuple[Array, Array]:
        """V(x) = Σ_y P(x, y) κ_Σ^c(x, y) d(x, y)² for each state, and κ_Σ^c for each move (3.9)."""


class HasRecursion(Capability):
    @abstractmethod
    def recursion(self, k: tuple[int, ...]) -> Array:
        """Proposition 3.2's upper bound on 1 − κ_k."""


class HasProfiles(Capability):
    missing = "this model has no natural levels"
    shows_profiles = True  # before the user asks for them

    @abstractmethod
    def profiles(self, k: tuple[int, ...]) -> Profiles: ...


class HasLandmarks(Capability):
    @abstractmethod
    def landmarks(self) -> tuple[int, int]:
        """The k of the two profiles to show first, after k = 1."""


class HasDobrushin(Capability):
    missing = "only spin models have a Dobrushin matrix"

    @abstractmethod
    def dobrushin(self) -> Dobrushin: ...


# Of distances


class HasMeanDistances(Capability):
    @abstractmethod
    def mean_distance(self) -> Value:
        """E d(X, Y) for independent X, Y ~ π."""

    @abstractmethod
    def eccentricity(self) -> Value:
        """The largest E(x) = Σ_y π(y) d(x, y)."""


class HasJumps(Capability):
    @abstractmethod
    def jumps(self, k: tuple[int, ...]) -> tuple[Array, Array]:
        """The largest and the least J_k(x) = Σ_y P^k(x, y) d(x, y), for each k."""


# Related chains


class HasReversal(Capability):
    @abstractmethod
    def reversal(self) -> Chain:
        """P*(x, y) = π(y) P(y, x) / π(x) on the support of π, or a chain isometric to it."""


class HasOriginal(Capability):
    original: Chain  # the same kernel in its own metric, which answers what needs no metric


class HasRandomScan(Capability):
    @abstractmethod
    def random_scan(self) -> Chain:
        """For a sweep, the chain that updates one uniform site. It has the same π and metric."""


# Runs


class CanWalk(Capability):
    updates_per_step = 1  # for the cost of a run

    @abstractmethod
    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker: ...


class CanLump(Capability):
    @abstractmethod
    def lumping(self, f: Observable, start: Start) -> Lumping:
        """A listed chain on which f has the same law in time."""


class CanCouple(Capability):
    @abstractmethod
    def coupling(self, k: int, steps: int, seed: int, pair: tuple[int, int] | None) -> Coupling:
        """Copies from `pair` if the states are listed, or else from the worst pair at k."""
