"""Numbers that stand for a whole batch of states at once.

Each operation gives what Python would give in every lane, or raises. `Split` asks for the lanes to
be run apart, and any other error ends with each state run alone, in Python's own numbers.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ricci_gui.engine.rules.limits import MOST_BITS, Mistake
from ricci_gui.engine.support.arrays import Array

NUMBERS = (int, float, bool)
_EXACT = 2**53  # whole numbers below it are also exact as doubles
_SHORT, _MEDIUM = 2**7, 2**31


class Many:
    """One number for each lane. `bound` is at least their size if they are whole, and otherwise None."""

    __slots__ = ("bound", "values")

    def __init__(self, values: Array, bound: int | None) -> None:
        self.values = values
        self.bound = bound

    @staticmethod
    def whole(values: Array) -> Many:
        bound = max(int(values.max()), -int(values.min()))
        return Many(values.astype(_whole_type(bound)), bound)

    def __bool__(self) -> bool:
        return truth(self)


class Split(Exception):
    """The lanes must part, by their keys, since the rule needs one value here."""

    def __init__(self, keys: Array) -> None:
        self.keys = keys


def _whole_type(bound: int) -> type:
    if bound < _SHORT:
        return np.int8
    return np.int32 if bound < _MEDIUM else np.int64


def single(value: Any) -> Any:
    """As one Python value."""
    if type(value) is not Many:
        return value
    first = value.values[0]
    if (value.values == first).all():
        return first.item()
    raise Split(value.values)


def flags(value: Many) -> Array:
    return value.values.astype(bool, copy=False)


def agreed(condition: Any) -> bool | None:
    """Whether it holds, or None if the lanes differ."""
    if type(condition) is not Many:
        return bool(condition)
    count = np.count_nonzero(condition.values)
    return bool(count) if count in (0, len(condition.values)) else None


def truth(condition: Any) -> bool:
    holds = agreed(condition)
    if holds is None:
        raise Split(flags(condition))
    return holds


def kind_of(value: Any) -> str:
    """For a message."""
    if type(value) in NUMBERS or type(value) is Many:
        return "a number"
    return {str: "text", type(None): "nothing"}.get(type(value), f"a {type(value).__name__}")


def parts(value: Any) -> tuple[Any, int | None]:
    """A number's values and its bound, whether it is one or many."""
    kind = type(value)
    if kind is Many:
        return value.values, value.bound
    if kind not in NUMBERS:
        raise Mistake(f"a number is needed, not {kind_of(value)}")
    return value, None if kind is float else abs(value)


def checked(number: Any) -> Any:
    is_too_large = not math.isfinite(number) if type(number) is float else number.bit_length() > MOST_BITS
    if is_too_large:
        raise Mistake("a number is too large")
    return number


def _power(base: Any, exponent: Any) -> Any:
    if float in (type(base), type(exponent)) or exponent < 0:
        if base == 0 and exponent < 0:
            raise ZeroDivisionError
        if base < 0 and exponent % 1:
            raise Mistake("a negative number has no such power")
        return float(np.power(float(base), float(exponent)))  # NumPy's, so that a batch has the same digits
    if abs(base) > 1 and exponent * (abs(base).bit_length() - 1) > MOST_BITS:
        raise Mistake("a number is too large")
    return base**exponent


@dataclass(frozen=True)
class Operator:
    plain: Callable[[Any, Any], Any]
    vector: np.ufunc
    bound: Callable[[int, int], int] | None  # of the result from whole numbers; None if that is not whole


ADD = Operator(operator.add, np.add, operator.add)
SUBTRACT = Operator(operator.sub, np.subtract, operator.add)
MULTIPLY = Operator(operator.mul, np.multiply, operator.mul)
DIVIDE = Operator(operator.truediv, np.true_divide, None)
FLOOR_DIVIDE = Operator(operator.floordiv, np.floor_divide, lambda top, bottom: top)
REMAINDER = Operator(operator.mod, np.remainder, lambda top, bottom: bottom)
POWER = Operator(_power, np.power, lambda base, exponent: max(base, 1) ** min(exponent, 64))


def arithmetic(how: Operator, left: Any, right: Any) -> Any:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return checked(how.plain(left, right))
    first, first_bound = parts(left)
    second, second_bound = parts(right)
    largest = max(first_bound or 0, second_bound or 0)
    if first_bound is None or second_bound is None or how.bound is None:
        if largest < _EXACT:
            return Many(how.vector(first, second, dtype=float), None)
    elif how is not POWER or (type(right) is not Many and right >= 0):
        bound = how.bound(first_bound, second_bound)
        if max(bound, largest) < _EXACT:
            return Many(how.vector(first, second, dtype=_whole_type(max(bound, largest))), bound)
    return arithmetic(how, single(left), single(right))


def compare_numbers(how: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    first, first_bound = parts(left)
    second, second_bound = parts(right)
    if type(left) is not Many and type(right) is not Many:
        return how(left, right)
    if max(first_bound or 0, second_bound or 0) >= _EXACT:
        return how(single(left), single(right))
    return Many(how(first, second), 1)


def select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes where the condition holds."""
    are_numbers = all(type(value) in NUMBERS or type(value) is Many for value in (chosen, otherwise))
    if type(condition) is Many and are_numbers:
        first, first_bound = parts(chosen)
        second, second_bound = parts(otherwise)
        largest = max(first_bound or 0, second_bound or 0)
        if largest < _EXACT:
            bound = None if first_bound is None or second_bound is None else largest
            kind = float if bound is None else _whole_type(bound)
            return Many(np.where(condition.values, np.asarray(first, kind), np.asarray(second, kind)), bound)
    return chosen if truth(condition) else otherwise


def negation(condition: Any) -> Any:
    return Many(~flags(condition), 1) if type(condition) is Many else not condition


def real_function(function: np.ufunc, number: Any) -> Any:
    values, _ = parts(number)
    if type(number) is Many:
        return Many(function(values, dtype=float), None)
    try:
        return float(function(float(number)))
    except FloatingPointError:
        raise Mistake(f"{function.__name__}({float(number):g}) is undefined or too large") from None


def rounded(vector: np.ufunc, plain: Callable[[Any], int], number: Any) -> Any:
    values, bound = parts(number)
    if type(number) is not Many:
        return checked(plain(number))
    if bound is not None:
        return arithmetic(ADD, number, 0)
    return Many.whole(vector(values)) if np.abs(values).max() < _EXACT else plain(single(number))
