"""The functions that a rule may call, the random choices among them."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ricci_gui.engine.rules import batch, lists
from ricci_gui.engine.rules.batch import (
    NUMBERS,
    Many,
    agreed,
    arithmetic,
    kind_of,
    negation,
    real_function,
    select,
    single,
    truth,
)
from ricci_gui.engine.rules.limits import MOST_BITS, MOST_ITEMS, MOST_OUTCOMES, Mistake
from ricci_gui.engine.rules.running import SEQUENCES, Decision, Run

Outcomes = list[tuple[Decision, Any]]
_SLACK = 1e-12  # a chance that rounding has put just outside 0 to 1 is brought back
_ANY_NUMBER = 1_000  # of arguments


@dataclass(frozen=True)
class Builtin:
    call: Callable[..., Any]  # takes the run, and then the arguments
    least: int = 1  # arguments
    most: int = 1
    iterates: bool = False  # whether it may be given a generator
    is_lazy: bool = False  # whether it gives something that can only be looped over


def _sum(run: Run, items: Any, total: Any = 0) -> Any:
    for item in run.iterable(items):
        run.spend(2)
        total = lists.operate(batch.ADD, total, item, run)
    return total


def _extreme(beats: Callable[[Any, Any], Any], run: Run, *arguments: Any) -> Any:
    items = run.listed(arguments[0]) if len(arguments) == 1 else arguments
    if not items:
        raise Mistake("an empty list has no least or largest item")
    best = items[0]
    for item in items[1:]:
        run.spend(4)
        best = select(lists.compare(beats, item, best, run), item, best)
    return best


def _any(run: Run, items: Any) -> Any:
    found: Any = False
    for item in run.iterable(items):
        run.spend(3)
        found = select(item, True, found)
        if agreed(found):
            return True
    return found


def _all(run: Run, items: Any) -> Any:
    return negation(_any(run, (negation(item) for item in run.iterable(items))))


def _len(run: Run, items: Any) -> int:
    if type(items) not in SEQUENCES:
        raise Mistake(f"{kind_of(items)} has no length")
    return len(items)


def _range(run: Run, *arguments: Any) -> range:
    found = range(*(lists.whole(argument, "each end of a range") for argument in arguments))
    if found[MOST_ITEMS:]:
        raise Mistake(f"a list or a range is past the limit of {MOST_ITEMS:,} items")
    return found


def _sorted(run: Run, items: Any, reverse: Any = False) -> list[Any]:
    items = lists.plain(run.listed(items), run)
    run.spend(len(items) * len(items).bit_length() / run.lanes)
    return sorted(items, reverse=truth(reverse))


def _reversed(run: Run, items: Any) -> Any:
    _len(run, items)
    return reversed(items)


def _round(run: Run, number: Any, digits: Any = None) -> Any:
    if digits is None:
        return batch.rounded(np.rint, round, number)
    batch.parts(number)
    return round(single(number), max(min(lists.whole(digits, "the number of digits"), MOST_BITS), -MOST_BITS))


def _log(run: Run, number: Any, base: Any = None) -> Any:
    found = real_function(np.log, number)
    return found if base is None else arithmetic(batch.DIVIDE, found, real_function(np.log, base))


def _abs(run: Run, number: Any) -> Any:
    number = arithmetic(batch.ADD, number, 0)
    return Many(np.abs(number.values), number.bound) if type(number) is Many else abs(number)


def _comb(run: Run, size: Any, chosen: Any) -> int:
    size, chosen = (lists.whole(number, "each argument of comb") for number in (size, chosen))
    if min(size, chosen) < 0:
        raise Mistake("comb takes no negative number")
    fewer = min(chosen, size - chosen)
    if fewer > 0 and fewer * math.log2(size / fewer) > MOST_BITS:
        raise Mistake("a number is too large")
    run.spend(max(fewer, 0) / run.lanes)
    return int(batch.checked(math.comb(size, chosen)))


def _real(function: np.ufunc) -> Builtin:
    return Builtin(lambda run, number: real_function(function, number))


def _whole(vector: np.ufunc, plain: Callable[[Any], int]) -> Builtin:
    return Builtin(lambda run, number: batch.rounded(vector, plain, number))


BUILTINS: dict[str, Builtin] = {
    "abs": Builtin(_abs),
    "min": Builtin(partial(_extreme, operator.lt), 1, _ANY_NUMBER, iterates=True),
    "max": Builtin(partial(_extreme, operator.gt), 1, _ANY_NUMBER, iterates=True),
    "sum": Builtin(_sum, 1, 2, iterates=True),
    "any": Builtin(_any, iterates=True),
    "all": Builtin(_all, iterates=True),
    "len": Builtin(_len),
    "range": Builtin(_range, 1, 3),
    "list": Builtin(lambda run, items=(): run.listed(items), 0, iterates=True),
    "tuple": Builtin(lambda run, items=(): tuple(run.listed(items)), 0, iterates=True),
    "zip": Builtin(
        lambda run, *all_items: zip(*map(run.iterable, all_items), strict=False),
        1,
        _ANY_NUMBER,
        iterates=True,
        is_lazy=True,
    ),
    "enumerate": Builtin(
        lambda run, items, first=0: enumerate(run.iterable(items), lists.whole(first, "the first number")),
        1,
        2,
        iterates=True,
        is_lazy=True,
    ),
    "sorted": Builtin(_sorted, iterates=True),
    "reversed": Builtin(_reversed, is_lazy=True),
    "int": _whole(np.trunc, int),
    "floor": _whole(np.floor, math.floor),
    "ceil": _whole(np.ceil, math.ceil),
    "round": Builtin(_round, 1, 2),
    "log": Builtin(_log, 1, 2),
    "comb": Builtin(_comb, 2, 2),
    **{function.__name__: _real(function) for function in (np.exp, np.sqrt, np.tanh, np.sin, np.cos)},
}


# Each random choice gives its outcomes, with their chances.


def _extremes(number: Any) -> tuple[float, float]:
    values, _ = batch.parts(number)
    return (values.min(), values.max()) if type(number) is Many else (number, number)


def _chance(number: Any) -> Any:
    low, high = _extremes(number)
    if low < -_SLACK or high > 1 + _SLACK:
        raise Mistake(f"the chance is {float(low if low < 0 else high):.12g}")
    if type(number) is Many:
        return Many(np.clip(number.values.astype(float), 0, 1), None)
    return min(max(float(number), 0.0), 1.0)


def _not_negative(run: Run, items: Any, what: str) -> list[Any]:
    numbers = run.listed(items)
    for number in numbers:
        run.spend(4)
        if (low := _extremes(number)[0]) < 0:
            raise Mistake(f"a {what} is {float(low):.12g}")
    return numbers


def _is_fixed(item: Any) -> bool:
    """Whether it is the same in every lane, and cannot be changed."""
    if type(item) is tuple:
        return all(type(part) in NUMBERS for part in item)
    return type(item) in NUMBERS or type(item) is str


def _uniform(run: Run, items: Any) -> Outcomes:
    items = run.listed(items)
    if not items:
        raise Mistake("uniform was given no items")
    run.spend(sum(len(item) if type(item) is tuple else 1 for item in items) / run.lanes)
    return [
        (Decision(item) if _is_fixed(item) else Decision(index, is_place=True), 1 / len(items))
        for index, item in enumerate(items)
    ]


def _bernoulli(run: Run, chance: Any) -> Outcomes:
    chance = _chance(chance)
    return [(Decision(0), arithmetic(batch.SUBTRACT, 1, chance)), (Decision(1), chance)]


def _weighted(run: Run, items: Any) -> Outcomes:
    weights = _not_negative(run, items, "weight")
    total = _sum(run, weights)
    if _extremes(total)[0] == 0:
        raise Mistake("every weight is 0")
    return [
        (Decision(index), arithmetic(batch.DIVIDE, weight, total)) for index, weight in enumerate(weights)
    ]


def _binomial(run: Run, trials: Any, chance: Any) -> Outcomes:
    """C(n, j) p^j (1 − p)^(n − j), through logarithms so that no factor overflows."""
    from scipy.special import gammaln, xlog1py, xlogy

    n = lists.whole(trials, "the number of trials")
    if not 0 <= n < MOST_OUTCOMES:
        raise Mistake(f"the number of trials is {n}")
    chance = _chance(chance)
    run.make_room(n + 1)
    run.spend(50 * n if type(chance) is Many else n)
    j = np.arange(n + 1)[:, None]
    p = batch.parts(chance)[0]
    with np.errstate(divide="ignore"):
        log_ways = gammaln(n + 1) - (gammaln(j + 1) + gammaln(n - j + 1))
        chances = np.exp(log_ways + (xlogy(j, p) + xlog1py(n - j, -p)))
    return [
        (Decision(count), Many(row, None) if type(chance) is Many else row.item())
        for count, row in enumerate(chances)
    ]


def _clocks(run: Run, items: Any) -> Outcomes:
    rates = _not_negative(run, items, "rate")
    return [
        (Decision(index, is_clock=True), arithmetic(batch.MULTIPLY, rate, 1.0))
        for index, rate in enumerate(rates)
    ]


CHOICES = {
    "uniform": Builtin(_uniform),
    "bernoulli": Builtin(_bernoulli),
    "weighted": Builtin(_weighted),
    "binomial": Builtin(_binomial, 2, 2),
    "clocks": Builtin(_clocks),
}
