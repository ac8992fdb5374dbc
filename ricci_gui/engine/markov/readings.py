"""A chain in whole numbers, and what its doubles leave open.

The double nearest to 0.1 may stand for itself, for 1/10, or for any number that rounds to it. An
answer in exact arithmetic is therefore found twice: with each double read in binary, and read as
its shortest decimal. It is exact if the two agree. If they do not, the rounding of the input decides
the answer, and it gets a bracket many times as wide as their difference. Equal doubles stay equal,
so a symmetry survives.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import sparse

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import EXACT_TO, Value

Reading = Callable[[float], Fraction]
_SPREAD = 256  # times the difference of the readings


def _as_decimal(number: float) -> Fraction:
    return Fraction(repr(number))


def readings_of(*arrays: Array) -> list[Reading]:
    """The readings that differ on these numbers."""
    numbers = np.unique(np.concatenate(arrays)).tolist()
    is_plain = all(number.is_integer() or Fraction(number) == _as_decimal(number) for number in numbers)
    return [Fraction] if is_plain else [_as_decimal, Fraction]


def whole_numbers(numbers: Array, read: Reading) -> Array:
    """Python integers that are in the same proportions as the numbers."""
    distinct, which = np.unique(numbers, return_inverse=True)
    fractions = [read(number) for number in distinct.tolist()]
    unit = math.lcm(*(fraction.denominator for fraction in fractions))
    return np.array([part.numerator * (unit // part.denominator) for part in fractions], object)[which]


@dataclass(frozen=True, eq=False)
class Weights:
    """P = idleness · I + (1 − idleness) · (each row of `matrix` over its sum), before any rounding.

    An entry may be stored in several parts, which are then added exactly.
    """

    matrix: sparse.csr_array
    idleness: float = 0.0

    def numbers(self) -> Array:
        return np.r_[self.matrix.data, self.idleness]

    def exactly(self, read: Reading) -> WholeRows:
        size = self.matrix.shape[0]
        idleness = read(self.idleness)
        given = self.matrix
        weights = whole_numbers(given.data, read)
        totals = np.add.reduceat(weights, given.indptr[:-1])
        moving = weights * (idleness.denominator - idleness.numerator)
        sources = np.r_[np.repeat(np.arange(size), np.diff(given.indptr)), np.arange(size)]
        targets = np.r_[given.indices, np.arange(size)]
        return WholeRows(
            sources, targets, np.r_[moving, totals * idleness.numerator], totals * idleness.denominator
        )


@dataclass(frozen=True, eq=False)
class WholeRows:
    """P(x, y) is the sum of `counts` over the entries from x to y, over totals[x].

    Every state has an entry to itself, perhaps of 0.
    """

    sources: Array
    targets: Array
    counts: Array
    totals: Array

    def fractions(self) -> Array:
        """P as a square array."""
        counts = np.full((len(self.totals),) * 2, Fraction(0))
        np.add.at(counts, (self.sources, self.targets), self.counts)
        return counts / self.totals[:, None]


@dataclass(frozen=True)
class Enclosure:
    """A number within `radius` of `centre`."""

    centre: Fraction
    radius: Fraction

    @staticmethod
    def of(found: Sequence[Fraction], error: Fraction = Fraction(0)) -> Enclosure:
        """From the number in each reading, and the error of the arithmetic."""
        return Enclosure(found[0], _SPREAD * (max(found) - min(found)) + error)

    @staticmethod
    def largest(parts: Sequence[Enclosure]) -> Enclosure:
        low, high = max(part.low for part in parts), max(part.high for part in parts)
        return Enclosure((low + high) / 2, (high - low) / 2)

    @property
    def low(self) -> Fraction:
        return self.centre - self.radius

    @property
    def high(self) -> Fraction:
        return self.centre + self.radius

    @property
    def is_exact(self) -> bool:
        return 2 * self.radius <= Fraction(EXACT_TO) * abs(self.centre)

    def from_one(self) -> Enclosure:
        """1 less this number."""
        return Enclosure(1 - self.centre, self.radius)

    def value(self) -> Value:
        if self.is_exact and (float(self.centre) or not self.centre):
            return Value.exact(float(self.centre))
        return Value(math.nextafter(self.low, -math.inf), math.nextafter(self.high, math.inf), "bracket")
