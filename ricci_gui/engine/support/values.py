"""A number that says what it is: exact, a bracket, a one-sided bound, or an estimate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

Kind = Literal["exact", "bracket", "upper bound", "lower bound", "estimate", "below", "beyond"]
EXACT_TO = 1e-9  # a bracket narrower than this, relatively, is exact to rounding
ROUNDING = 2.0**-52  # the relative spacing of doubles
EIGENVALUE_ERROR = 1e-14  # absolute, for a symmetric matrix of norm 1
SMALLEST_GAP = 1e-13  # that such an eigenvalue can show
UNDERFLOW = 1e-290  # long loops stop here, because subnormal numbers are slow
_LARGEST_NOISE = 1e-6  # a bracket about 0 that is narrower than this is written as 0 ± its reach


def number_text(number: float, digits: int = 4, toward: int = 0) -> str:
    """A short decimal. A bound is rounded to its safe side: up for toward = 1, down for -1."""
    if math.isnan(number):
        return "undefined"
    if math.isinf(number):
        return "∞" if number > 0 else "−∞"
    if number == round(number) and abs(number) < 1e9:
        return f"{round(number):,}".replace("-", "−")
    rounding = {0: ROUND_HALF_EVEN, 1: ROUND_CEILING, -1: ROUND_FLOOR}[toward]
    rounded = float(Context(digits, rounding).plus(Decimal(f"{number:.12g}")))
    if 10 ** (digits - 1) <= abs(rounded) < 1e7:
        return f"{rounded:,.0f}".replace("-", "−")
    mantissa, _, exponent = f"{rounded:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


@dataclass(frozen=True)
class Value:
    """The true number lies in [low, high]; for an estimate, with 95% confidence."""

    low: float
    high: float
    kind: Kind

    @staticmethod
    def exact(number: float) -> Value:
        return Value(float(number), float(number), "exact")

    @staticmethod
    def at_most(number: float) -> Value:
        return Value(-math.inf, float(number), "upper bound")

    @staticmethod
    def at_least(number: float) -> Value:
        return Value(float(number), math.inf, "lower bound")

    @staticmethod
    def between(low: float, high: float) -> Value:
        if math.isinf(high):
            return Value.at_least(low)
        if high - low <= EXACT_TO * abs(high):
            return Value.exact(high)
        return Value(float(low), float(high), "bracket")

    @staticmethod
    def within(low: float, high: float) -> Value:
        """As `between`, but each end stays safe even if the two meet."""
        return Value(float(low), float(high), "exact" if high - low <= EXACT_TO * abs(high) else "bracket")

    @staticmethod
    def around(number: float, error: float) -> Value:
        """A computed number, which is exact only if its absolute error is small beside it."""
        if 2 * error <= EXACT_TO * abs(number):
            return Value.exact(number)
        return Value(float(number - error), float(number + error), "bracket")

    @staticmethod
    def from_above(number: float, is_exact: bool) -> Value:
        return Value.exact(number) if is_exact else Value.at_most(number)

    @staticmethod
    def gap(number: float, error: float = EIGENVALUE_ERROR) -> Value:
        """A positive gap, from an eigenvalue with this absolute error. `low` is safe even if it is exact."""
        if number < 10 * error:
            return Value(0.0, max(10 * error, number + error), "below")
        found = Value.around(min(number, 2.0), error)
        return Value(found.high - error, found.high, "exact") if found.kind == "exact" else found

    @staticmethod
    def least(values: Sequence[Value]) -> Value:
        """The least of several numbers."""
        lowest = min(values, key=lambda value: value.high)
        low = min(value.low for value in values)
        return lowest if low >= lowest.low else Value.between(low, lowest.high)

    def mapped(self, increasing: Callable[[float], float]) -> Value:
        """The same knowledge of a function of the number."""
        low, high = (end if math.isinf(end) else float(increasing(end)) for end in (self.low, self.high))
        return Value(low, high, self.kind)

    def times(self, factor: float) -> Value:
        """`factor` is positive."""
        return self.mapped(lambda end: end * factor)

    def magnitude(self) -> Value:
        """The absolute value."""
        least = max(self.low, -self.high, 0.0)
        return Value(least, max(abs(self.low), abs(self.high)), self.kind)

    @property
    def known(self) -> float | None:
        """The number itself, if it is exact and finite."""
        return self.high if self.kind == "exact" and math.isfinite(self.high) else None

    @property
    def plotted(self) -> float:
        """The one number that stands for this value on a plot or in a sweep."""
        if self.kind in ("below", "beyond"):
            return math.nan
        if self.kind == "estimate":
            return (self.low + self.high) / 2
        return self.low if self.kind == "lower bound" else self.high

    def __str__(self) -> str:
        if self.kind == "bracket" and -_LARGEST_NOISE < self.low < 0 < self.high < _LARGEST_NOISE:
            return f"0 ± {number_text(self.magnitude().high, 1, toward=1)}"
        low, high = number_text(self.low, toward=-1), number_text(self.high, toward=1)
        return {
            "exact": number_text(self.high),
            "bracket": f"{low} to {high}",
            "estimate": f"{low} to {high} (95%)",
            "upper bound": f"≤ {high}",
            "lower bound": f"≥ {low}",
            "below": f"below {high}",
            "beyond": "beyond range",
        }[self.kind]


BEYOND_RANGE = Value(1e308, math.inf, "beyond")
