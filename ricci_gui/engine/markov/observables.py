"""Observables f, and their laws under π."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import InputError, Unavailable
from ricci_gui.engine.support.values import UNDERFLOW, Value

AT_LEAST = 1 - 1e-12  # an atom at exactly t counts in the tail, whatever the rounding
LAW_ERROR = 1e-12  # relative, in each entry; π comes from sums of logarithms that reach several hundred


class Law:
    """A law on finitely many numbers. Tails are taken about `centre`, by default the mean."""

    is_discrete = True

    def __init__(self, values: Array, weights: Array, centre: float | None = None) -> None:
        self.values, which = np.unique(values[weights > 0], return_inverse=True)
        self.weights: Array = np.bincount(which, weights[weights > 0]) / weights.sum()
        # Measuring from the likeliest value keeps the digits when f is far from zero.
        origin = self.values[self.weights.argmax()]
        offset = self.weights @ (self.values - origin) if centre is None else centre - origin
        self.mean = float(origin + offset)
        deviations = np.abs(self.values - origin - offset)
        order = np.argsort(deviations)
        self.deviations = deviations[order]
        self._weights = self.weights[order]
        self._beyond = np.minimum(np.r_[np.cumsum(self._weights[::-1])[::-1], 0.0], 1.0)
        self.variance = float(self.moment(np.ones(1))[0])

    def moment(self, p: Array) -> Array:
        """E |f − E f|^{2p}."""
        with np.errstate(over="ignore"):
            return self._weights @ self.deviations[:, None] ** (2 * p)

    def tail(self, t: Array) -> Array:
        """P(|f − E f| ≥ t)."""
        return self._beyond[np.searchsorted(self.deviations, t * AT_LEAST)]


class GaussianLaw(Law):
    """Centred, so E |f|^{2p} = (2σ²)^p Γ(p + ½) / √π and P(|f| ≥ t) = erfc(t / (σ√2))."""

    is_discrete = False

    def __init__(self, variance: float) -> None:
        self.mean = 0.0
        self.variance = variance
        self.values = np.linspace(-4, 4, 161) * math.sqrt(variance)
        self.weights = np.exp(-(self.values**2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)

    def moment(self, p: Array) -> Array:
        gamma = np.array([math.gamma(power + 0.5) for power in p])
        return (2 * self.variance) ** p * gamma / math.sqrt(math.pi)

    def tail(self, t: Array) -> Array:
        return np.array([math.erfc(max(x, 0) / math.sqrt(2 * self.variance)) for x in t])


class Observable:
    """A function f with a known Lipschitz constant, and perhaps a known law."""

    def __init__(self, name: str, lipschitz: Value, law: Law | None = None) -> None:
        self.name = name
        self._lipschitz = lipschitz
        self._law = law

    def lipschitz(self) -> Value:
        return self._lipschitz

    def law(self) -> Law:
        if self._law is None:
            raise Unavailable("the law of f is not known")
        return self._law

    def mean(self) -> Value:
        return Value.exact(self.law().mean)

    def mapped(self, name: str, function: Callable[[Array], Array]) -> Observable:
        raise InputError("This model takes no formula: its Lipschitz constant would be unknown")


@dataclass(frozen=True, eq=False)
class Statistic:
    """A whole number that a simulation can follow: a count, or the index of a listed state."""

    name: str
    weights: Callable[[], Array]  # its law under π
    lipschitz_of: Callable[[Array], Value]  # of the f with the given value at each number
    first: int = 0  # the least number
    support: Callable[[], Array | slice] = lambda: slice(None)  # the numbers to which π gives mass
    is_symmetric: bool = False  # whether its law reads the same backwards


def count_statistic(
    name: str, weights: Callable[[], Array], jump: int = 1, first: int = 0, is_symmetric: bool = False
) -> Statistic:
    """A count that differs by at most `jump` between states at distance 1."""

    def lipschitz_of(values: Array) -> Value:
        steps = range(1, min(jump, len(values) - 1) + 1)
        rise = max((np.abs(values[step:] - values[:-step]).max() for step in steps), default=0.0)
        return Value.from_above(rise, jump == 1)

    return Statistic(name, weights, lipschitz_of, first, is_symmetric=is_symmetric)


@dataclass(frozen=True, eq=False)
class Tabulated(Observable):
    """f, by its value at each number of a statistic."""

    name: str
    statistic: Statistic
    values: Array

    @remembered
    def lipschitz(self) -> Value:
        return self.statistic.lipschitz_of(self.values)

    @remembered
    def law(self) -> Law:
        return Law(self.values, self.statistic.weights())

    def mean(self) -> Value:
        """A bracket where terms of both signs cancel, unless a symmetry says what is left."""
        mirrored = self.values + self.values[::-1]
        if self.statistic.is_symmetric and np.ptp(mirrored) == 0:
            return Value.exact(mirrored[0] / 2)
        law = self.law()
        if not law.values.any() and self.values[self.statistic.support()].any():  # π has underflowed
            return Value.around(0.0, UNDERFLOW)
        return Value.around(law.mean, LAW_ERROR * float(law.weights @ np.abs(law.values)))

    def mapped(self, name: str, function: Callable[[Array], Array]) -> Observable:
        return replace(self, name=name, values=function(self.values))

    def at(self, numbers: Array) -> Array:
        first = self.statistic.first
        return self.values[numbers - first if first else numbers]
