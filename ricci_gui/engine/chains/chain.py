"""What every chain must say of itself. Most chains have far too many states to list.

Nothing mathematical has a default, so a new chain cannot be silently wrong. What more a chain may
offer is in `capabilities`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import Stepper, sample, trace
from ricci_gui.engine.markov.local import Local
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Remedy, Unavailable
from ricci_gui.engine.support.parameters import Parameter
from ricci_gui.engine.support.values import Value

STATIONARY = "stationary"


class Time(Enum):
    """What k counts. The value is its unit, for labels."""

    STEP = "step"
    SWEEP = "sweep"  # of every site, in order
    CONTINUOUS = "sample"  # of a chain in continuous time, at the times h, 2h, …


@dataclass(frozen=True)
class Cures:
    """A model's own remedies for the two obstacles to positive curvature."""

    for_classes: tuple[Remedy, ...] = ()
    for_period: tuple[Remedy, ...] = ()


@dataclass(frozen=True)
class Structure:
    closed_classes: int
    transient_states: int
    period: int  # of the largest closed class
    is_absorbed: bool  # π sits on one of several states, so there is no gap and nothing to reverse
    cures: Cures = field(default_factory=Cures)

    def obstacle(self) -> Unavailable | None:
        """Why no κ_k can be positive (Proposition 2.2)."""
        if self.closed_classes > 1:
            cause = f"{self.closed_classes} closed classes, so π is not unique: keep one class"
            return Unavailable(cause, self.cures.for_classes)
        if self.period > 1:
            cause = f"periodic (period {self.period}), so it never mixes: add laziness"
            return Unavailable(cause, self.cures.for_period)
        return None


IRREDUCIBLE_AND_APERIODIC = Structure(closed_classes=1, transient_states=0, period=1, is_absorbed=False)


@dataclass(frozen=True)
class Notice:
    """A repair or an assumption, in words."""

    text: str
    remedies: tuple[Remedy, ...] = ()
    is_about_the_metric: bool = False


@dataclass(frozen=True, eq=False)
class Estimate:
    """The observed moves from which a chain's matrix is taken."""

    counts: sparse.csr_array  # a state that was made absorbing has none
    lag: int  # so many of the moves overlap
    idleness: float  # that was added afterwards


@dataclass(frozen=True)
class Provenance:
    """How a chain came from its model's parameters."""

    notices: tuple[Notice, ...] = ()
    as_read: str = ""  # a preview of its file
    unused: tuple[Parameter, ...] = ()  # those that have no bearing on it
    settled: Mapping[Parameter, Any] = field(default_factory=dict)  # what those left empty came to
    names: Mapping[Parameter, tuple[str, ...]] = field(default_factory=dict)  # that some may take
    reaches: Mapping[Parameter, tuple[float, float]] = field(default_factory=dict)  # of some sliders
    estimate: Estimate | None = None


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


class Chain(ABC):
    """A Markov kernel with a metric. Any method may raise `Unavailable`, with its reason."""

    provenance = Provenance()
    why_unlisted = "too many states to list"

    @property
    @abstractmethod
    def time(self) -> Time: ...

    @abstractmethod
    def count(self) -> int | None:
        """The number of states, if finite and known."""

    @abstractmethod
    def structure(self) -> Structure | None:
        """None if it is not known."""

    @abstractmethod
    def is_reversible(self) -> bool:
        """Whether π(x) P(x, y) = π(y) P(y, x) on the support of a unique π."""

    @abstractmethod
    def curve(self, until: int) -> Curve:
        """1 − κ_k from k = 0 until it is near 0, and at least to `until`."""

    @abstractmethod
    def contraction(self, k: Array) -> Curve:
        """1 − κ_k at the increasing k."""

    @abstractmethod
    def diameter(self) -> Value: ...

    @abstractmethod
    def least_distance(self) -> Value:
        """d_0 = inf d(x, y) over x ≠ y."""

    @abstractmethod
    def local(self) -> Local:
        """How far one step goes (Definition 3.11)."""

    @abstractmethod
    def observable_names(self) -> tuple[str, ...]:
        """At least one, and the default first."""

    @abstractmethod
    def observable(self, name: str, state: Any) -> Observable:
        """`state` is the label of the state that an indicator or a distance refers to."""

    @abstractmethod
    def start_names(self) -> tuple[str, ...]:
        """Starts worth offering, after the stationary one."""

    @abstractmethod
    def start(self, name: Any) -> Start: ...

    def obstacle(self) -> Unavailable | None:
        """Why no κ_k can be positive, if that is known."""
        structure = self.structure()
        return structure.obstacle() if structure else None

    def has_several_classes(self) -> bool:
        structure = self.structure()
        return structure is not None and structure.closed_classes > 1

    def has_transient_states(self) -> bool:
        structure = self.structure()
        return structure is not None and structure.transient_states > 0

    def is_absorbed(self) -> bool:
        structure = self.structure()
        return structure is not None and structure.is_absorbed


class SteppedChain(Chain):
    """Its curve comes from a route that advances in k."""

    @abstractmethod
    def stepper(self) -> Stepper:
        """A new one, at k = 0."""

    @remembered
    def curve(self, until: int) -> Curve:
        return trace(self.stepper(), until)

    def contraction(self, k: Array) -> Curve:
        return sample(self.stepper(), k)
