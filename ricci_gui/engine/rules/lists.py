"""Operators and comparisons, for lists and tuples as well as for numbers."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ricci_gui.engine.rules import batch
from ricci_gui.engine.rules.batch import (
    NUMBERS,
    Many,
    arithmetic,
    compare_numbers,
    kind_of,
    negation,
    select,
    single,
)
from ricci_gui.engine.rules.limits import LARGEST_ENTRY, Mistake
from ricci_gui.engine.rules.running import SEQUENCES, Run
from ricci_gui.engine.support import costs
from ricci_gui.engine.support.errors import counted

LISTS = (list, tuple)
_SHORTEST_TABLE = 3  # a shorter list is looked up lane by lane


def whole(value: Any, what: str) -> int:
    value = single(value)
    if type(value) not in (int, bool):
        found = value if type(value) is float else kind_of(value)
        raise Mistake(f"{what} must be a whole number, not {found}")
    return int(value)


def plain(value: Any, run: Run) -> Any:
    """With no lanes left in it, at any depth."""
    if type(value) not in LISTS:
        return single(value)
    run.spend(len(value) + 1)
    return type(value)(plain(item, run) for item in value)


def operate(how: batch.Operator, left: Any, right: Any, run: Run) -> Any:
    if how is batch.ADD and type(left) in LISTS and type(right) is type(left):
        run.make_room(len(left) + len(right))
        return left + right
    if how is batch.MULTIPLY and type(right) in LISTS:
        left, right = right, left
    if how is batch.MULTIPLY and type(left) in LISTS:
        times = max(whole(right, "the number of copies"), 0)
        run.make_room(len(left) * times)
        return left * times if left else left[:]
    return arithmetic(how, left, right)


def _is_number(value: Any) -> bool:
    return type(value) is Many or type(value) in NUMBERS


def compare(how: Callable[[Any, Any], Any], left: Any, right: Any, run: Run) -> Any:
    if _is_number(left) and _is_number(right):
        return compare_numbers(how, left, right)
    if how in (operator.eq, operator.ne) and type(left) in LISTS and type(right) is type(left):
        run.spend(3 * len(left) + 1)
        same: Any = len(left) == len(right)
        for first, second in zip(left, right, strict=False):
            same = same if same is False else select(same, compare(operator.eq, first, second, run), False)
        return same if how is operator.eq else negation(same)
    try:
        return how(plain(left, run), plain(right, run))
    except TypeError:
        raise Mistake(f"{kind_of(left)} cannot be compared with {kind_of(right)}") from None


def contains(items: Any, wanted: Any, run: Run) -> Any:
    found: Any = False
    for item in run.iterable(items):
        run.spend(3)
        found = select(found, True, compare(operator.eq, item, wanted, run))
        if found is True:
            break
    return found


def _looked_up(table: Any, index: Many, run: Run) -> Many | None:
    """A table of plain numbers, read in all lanes at once."""
    run.spend(len(table) / run.lanes + 1)
    run.work.spent += len(table) * costs.RULE_ITEM
    kinds = set(map(type, table))
    if index.bound is None or len(table) < _SHORTEST_TABLE or kinds not in ({int}, {float}):
        return None
    if kinds == {int} and max(map(abs, table)) > LARGEST_ENTRY:
        return None
    values = np.array(table)[index.values.astype(np.intp)]
    return Many(values, None) if kinds == {float} else Many.whole(values)


def place(items: Any, index: Any) -> int:
    """An index that is in range."""
    at = index if type(index) is int else whole(index, "an index")
    if not -len(items) <= at < len(items):
        raise Mistake(f"the index {at} is out of range, for {counted(len(items), 'item')}")
    return at


def item_of(items: Any, index: Any, run: Run) -> Any:
    if type(items) not in SEQUENCES:
        raise Mistake(f"{kind_of(items)} has no items")
    if type(index) is slice:
        run.make_room(len(range(len(items))[index]))
        return items[index]
    if type(index) is Many and (found := _looked_up(items, index, run)) is not None:
        return found
    return items[place(items, index)]


def check_changeable(items: Any, run: Run) -> None:
    if type(items) is not list:
        raise Mistake(f"the items of {kind_of(items)} cannot be changed")
    if id(items) in run.frozen:
        raise Mistake("a constant cannot be changed: copy it first, with list(…)")


def set_item(items: Any, index: Any, value: Any, run: Run) -> None:
    check_changeable(items, run)
    if type(index) is slice:
        items[index] = run.listed(value)
    else:
        run.make_room(1)
        items[place(items, index)] = value
