"""A rule's states as rows of whole numbers, and a table that numbers them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ricci_gui.engine.rules.batch import NUMBERS, Many, kind_of
from ricci_gui.engine.rules.limits import LARGEST_ENTRY, MOST_STATE_ENTRIES, MOST_STATES, Mistake, RuleError
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled, inner

_BLOCK = 128  # states that are looked up together
_FIRST_ROOM = 64
_EMPTY = -1


class Word(tuple[int, ...]):
    """The label of a state that is a list. It reads as the list does."""

    def __str__(self) -> str:
        return str(list(self))


@inner
def _first_slot(state: Array, slot_count: int) -> int:
    """A hash of the state. The slots are a power of two in number."""
    key = np.uint64(0)
    for place in range(state[0] + 1):
        key = (key + np.uint64(state[place] & 0xFFFFFFFF)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(32)
    return np.int64(key >> np.uint64(1)).item() & (slot_count - 1)


@inner
def _is_same(state: Array, other: Array) -> bool:
    place = 0
    while place <= state[0] and other[place] == state[place]:
        place += 1
    return bool(place > state[0])


@compiled
def _number(slots: Array, rows: Array, count: int, columns: Array, numbers: Array) -> int:
    """Find each column among the rows, by open addressing, and add those that are new. Gives the new count.

    A state is its length, and then its entries. Whole states are compared, so no two share a number.
    """
    states = np.empty((_BLOCK, len(columns)), np.int32)
    first_slots = np.empty(_BLOCK, np.int64)
    for first in range(0, columns.shape[1], _BLOCK):
        lanes = min(_BLOCK, columns.shape[1] - first)
        for place in range(len(columns)):
            for lane in range(lanes):
                states[lane, place] = columns[place, first + lane]
        for lane in range(lanes):
            first_slots[lane] = _first_slot(states[lane], len(slots))
        # A short loop with no branch lets memory fetch many rows at once. What it writes is replaced below.
        for lane in range(lanes):
            row = max(slots[first_slots[lane]], 0)
            numbers[first + lane] = rows[row, 0] + rows[row, -1]
        for lane in range(lanes):
            state = states[lane]
            slot = first_slots[lane]
            while slots[slot] != _EMPTY and not _is_same(state, rows[slots[slot]]):
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] == _EMPTY:
                slots[slot] = count
                for place in range(state[0] + 1):
                    rows[count, place] = state[place]
                count += 1
            numbers[first + lane] = slots[slot]
    return count


class Numbering:
    """Numbers states in the order in which they are first seen."""

    def __init__(self) -> None:
        self.count = 0
        self._rows = np.zeros((_FIRST_ROOM, 1), np.int32)
        self._slots = np.full(2 * _FIRST_ROOM, _EMPTY, np.int32)

    @property
    def rows(self) -> Array:
        return self._rows[: self.count]

    def numbers(self, columns: Array) -> Array:
        """`columns` holds a state in each column."""
        width, lanes = columns.shape
        if (self.count + lanes) * max(width, self._rows.shape[1]) > MOST_STATE_ENTRIES:
            raise RuleError.at(
                0, f"the states hold over {MOST_STATE_ENTRIES:,} numbers in all, which is the limit"
            )
        if self.count + lanes > len(self._rows) or width > self._rows.shape[1]:
            old = np.ascontiguousarray(self.rows.T)
            room = max(len(self._rows), 1 << (self.count + lanes - 1).bit_length())
            wider = len(old) if width <= len(old) else max(width, len(old) * 3 // 2)  # for states that grow
            self._rows = np.zeros((room, wider), np.int32)
            self._slots = np.full(2 * room, _EMPTY, np.int32)
            _number(self._slots, self._rows, 0, old, np.empty(self.count, np.int32))
        numbers = np.empty(lanes, np.int32)
        self.count = _number(self._slots, self._rows, self.count, columns, numbers)
        if self.count > MOST_STATES:
            raise RuleError.at(0, f"the rule reaches over {MOST_STATES:,} states, which is the limit")
        return numbers


def _entry(number: Any) -> Any:
    """One entry of a state, in one lane or in many."""
    if type(number) is Many:
        is_whole = number.bound is not None or not (number.values % 1).any()
        size = (
            number.bound
            if number.bound is not None and number.bound <= LARGEST_ENTRY
            else np.abs(number.values).max()
        )
        if not is_whole or size > LARGEST_ENTRY:
            raise Mistake("a state must be whole")
        return number.values
    if type(number) not in NUMBERS:
        raise Mistake(f"a state is a whole number or a list of them, and this one holds {kind_of(number)}")
    if number % 1:
        raise Mistake(f"a state must be whole, and this one holds {number}")
    if abs(number) > LARGEST_ENTRY:
        raise Mistake(f"a state holds a number past the limit of {LARGEST_ENTRY:,}")
    return int(number)


@dataclass(frozen=True)
class Form:
    """Whether states are numbers, lists or tuples, as `start` is."""

    kind: type

    def entries(self, state: Any) -> list[Any]:
        """Its length, and then its entries."""
        if (type(state) in (list, tuple)) != (self.kind is not int):
            wanted = "a number" if self.kind is int else "a list"
            raise Mistake(f"the next state is {kind_of(state)}, where start is {wanted}")
        return [1, _entry(state)] if self.kind is int else [len(state), *map(_entry, state)]

    def _built(self, entries: list[Any]) -> Any:
        return entries[0] if self.kind is int else self.kind(entries)

    def state(self, row: Array) -> Any:
        return self._built(row[1 : row[0] + 1].tolist())

    def batch(self, rows: Array) -> Any:
        """Of rows of one length."""
        if len(rows) == 1:
            return self.state(rows[0])
        columns = Many.whole(rows[:, 1 : rows[0, 0] + 1].T) if rows[0, 0] else Many(np.empty(0), 0)
        return self._built([Many(column, columns.bound) for column in np.ascontiguousarray(columns.values)])


class Labels(Sequence[Any]):
    """Made as they are asked for, since there may be a million."""

    def __init__(self, rows: Array, form: Form) -> None:
        self._rows = rows
        self._form = form

    def __len__(self) -> int:
        return len(self._rows)

    def _label(self, row: Array) -> int | Word:
        state = self._form.state(row)
        return state if isinstance(state, int) else Word(state)

    def find(self, entries: list[int]) -> int | None:
        """The number of the state with these entries."""
        if len(entries) >= self._rows.shape[1]:
            return None
        found = np.flatnonzero((self._rows[:, : len(entries) + 1] == [len(entries), *entries]).all(axis=1))
        return int(found[0]) if len(found) else None

    def __iter__(self) -> Iterator[int | Word]:
        return map(self._label, self._rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self._rows[index]
        return [*map(self._label, rows)] if isinstance(index, slice) else self._label(rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
