"""One run of one statement: the choices made so far, and the work and memory that it takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

from ricci_gui.engine.rules.batch import kind_of
from ricci_gui.engine.rules.limits import MOST_CELLS, MOST_ITEMS, Mistake, Work
from ricci_gui.engine.support import costs

SEQUENCES = (list, tuple, range)
_ITERABLES: tuple[type, ...] = (
    *SEQUENCES,
    zip,
    enumerate,
    reversed,
    type(reversed([])),
    type(iter(range(0))),
    type(n for n in range(0)),
)
_CELLS_AN_ITEM = 6  # a Python number in a list takes as much room as so many in an array


@dataclass(frozen=True, slots=True)
class Decision:
    """What one random choice gave."""

    value: Any
    is_place: bool = False  # the value is a place among items, which must be found again
    is_clock: bool = False


class Branch(Exception):
    """A random choice that is not yet decided, with each outcome and its chance or rate."""

    def __init__(self, outcomes: list[tuple[Decision, Any]]) -> None:
        self.outcomes = outcomes


class Run:
    def __init__(self) -> None:
        self.constants: dict[str, Any] = {}
        self.frozen: set[int] = set()  # the constants' lists, by their identity
        self.work = Work()
        self.line = 0
        self.begin(1, (), 0)

    def begin(self, lanes: int, decisions: tuple[Decision, ...], items: int) -> None:
        """`items` counts the list entries that earlier statements made on this path."""
        self.lanes = lanes
        self.decisions = decisions
        self.used = 0  # of the decisions
        self.items = items
        self._node_cost = costs.rule_node(lanes)

    def spend(self, nodes: float) -> None:
        work = self.work
        work.spent += nodes * self._node_cost
        if work.spent > work.next_check:
            work.check(self.line)

    def make_room(self, items: int) -> None:
        """Before so many entries are put in a list."""
        if items > MOST_ITEMS:
            raise Mistake(f"a list or a range is past the limit of {MOST_ITEMS:,} items")
        self.items += items
        if self.cells() > MOST_CELLS:
            raise Mistake("its lists are past the limit on memory")
        self.work.spent += items * costs.RULE_ITEM

    def cells(self) -> int:
        return self.items * (self.lanes + _CELLS_AN_ITEM)

    def iterable(self, value: Any) -> Iterable[Any]:
        if not isinstance(value, _ITERABLES):
            raise Mistake(f"a list or a range is needed, not {kind_of(value)}")
        return cast(Iterable[Any], value)

    def listed(self, value: Any) -> list[Any]:
        if isinstance(value, SEQUENCES):
            self.make_room(len(value))
            return list(value)
        items = []
        for item in self.iterable(value):
            self.make_room(1)
            self.spend(1)
            items.append(item)
        return items
