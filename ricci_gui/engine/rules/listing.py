"""Runs a rule's functions on many states: to list all that `start` reaches, and to tabulate the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.markov.structure import groups
from ricci_gui.engine.rules import batch
from ricci_gui.engine.rules.batch import Many
from ricci_gui.engine.rules.expressions import MISTAKES
from ricci_gui.engine.rules.interpreter import Routine
from ricci_gui.engine.rules.limits import MOST_DEPTH, MOST_MOVES, RuleError
from ricci_gui.engine.rules.paths import Path, all_paths
from ricci_gui.engine.rules.running import Run
from ricci_gui.engine.rules.states import Form, Numbering
from ricci_gui.engine.support import costs
from ricci_gui.engine.support.arrays import Array

_BATCH = 2**15  # states
_BATCH_ENTRIES = 2**20
_FEW = 3  # so many states are quicker one by one
_LONGEST_STATE_TEXT = 80


def cause_of(error: Exception) -> str:
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    if isinstance(error, OverflowError | FloatingPointError):
        return "a number is too large"
    return "its lists are nested too deeply" if isinstance(error, RecursionError) else str(error)


def state_text(state: Any) -> str:
    text = str(state)
    return text if len(text) <= _LONGEST_STATE_TEXT else f"{text[:_LONGEST_STATE_TEXT]}…"


@dataclass(frozen=True)
class Caller:
    """Calls one of a rule's functions, whose arguments are all states."""

    routine: Routine
    form: Form
    run: Run

    def on[Found](
        self, tables: list[Array], read: Callable[[Path], Found]
    ) -> Iterator[tuple[Array, Path, Found]]:
        """Each path, with the rows of the tables that take it and what `read` makes of it."""
        # One key for each combination of the arguments' lengths, since a batch must agree in them.
        lengths = sum(
            table[:, 0].astype(np.int64) * tables[0].shape[1] ** place for place, table in enumerate(tables)
        )
        size = min(_BATCH, 1 + _BATCH_ENTRIES // tables[0].shape[1])
        count = len(tables[0])
        for alike in groups(cast(Array, lengths)) if count > _FEW else [np.arange(count)]:
            for first in range(0, len(alike), size):
                yield from self._on_some(tables, alike[first : first + size], read)

    def _on_some[Found](
        self, tables: list[Array], rows: Array, read: Callable[[Path], Found]
    ) -> Iterator[tuple[Array, Path, Found]]:
        if 1 < len(rows) <= _FEW:
            for index in range(len(rows)):
                yield from self._on_some(tables, rows[index : index + 1], read)
            return
        found = self._attempt(tables, rows, read)
        if found is not None:
            yield from found
            return
        for half in np.array_split(rows, 2):  # in the end each state is run alone, as Python would run it
            yield from self._on_some(tables, half, read)

    def _attempt[Found](
        self, tables: list[Array], rows: Array, read: Callable[[Path], Found]
    ) -> list[tuple[Array, Path, Found]] | None:
        arguments = [self.form.batch(table[rows]) for table in tables]
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise", under="ignore"):
                found = []
                for path in all_paths(self.routine, arguments, len(rows), self.run):
                    self.run.line = path.line
                    found.append((rows[path.lanes], path, read(path)))
                return found
        except RuleError:
            raise
        except MISTAKES as error:
            if len(rows) > 1:
                return None
            states = (self.form.state(table[rows[0]]) for table in tables)
            where = " and ".join(
                f"{name} = {state_text(state)}"
                for name, state in zip(self.routine.arguments, states, strict=True)
            )
            raise RuleError.at(self.run.line, f"{cause_of(error)}, at {where}") from None

    def tabulate(self, *tables: Array) -> Array:
        """The number that the function gives for each row."""

        def read(path: Path) -> Any:
            number, _ = batch.parts(path.value)
            return number if isinstance(number, np.ndarray) else float(number)

        values = np.empty(len(tables[0]))
        for rows, _, number in self.on(list(tables), read):
            values[rows] = number
        return values


@dataclass(frozen=True)
class Listing:
    rows: Array  # the states, in lexicographic order
    moves: sparse.csr_array  # chances, or rates
    start: int


def as_columns(states: list[list[int]]) -> Array:
    width = max(map(len, states))
    return np.array([state + [0] * (width - len(state)) for state in states], np.int32).T.copy()


class _Explorer:
    def __init__(self, caller: Caller, is_jump: bool) -> None:
        self._caller = caller
        self._is_jump = is_jump
        self.numbering = Numbering()
        self._sources: list[Array] = []
        self._targets: list[Array] = []
        self._weights: list[Array] = []
        self._moves = 0

    def _add(self, sources: Array, columns: Array, weights: Array, has_clock: Any) -> None:
        self._moves += len(sources)
        if self._moves > MOST_MOVES:
            raise RuleError.at(0, f"the rule has over {MOST_MOVES:,} moves, which is the limit")
        self._caller.run.work.spent += costs.rule_moves(columns.size)
        targets = self.numbering.numbers(columns)
        if self._is_jump and (is_silent := (targets != sources) & np.logical_not(has_clock)).any():
            state = state_text(self._caller.form.state(self.numbering.rows[sources[is_silent.argmax()]]))
            routine = self._caller.routine
            cause = f"jump moves with no call of clocks(rates), at {routine.arguments[0]} = {state}"
            raise RuleError.at(routine.line, cause)
        self._sources.append(sources.astype(np.int32))
        self._targets.append(targets)
        self._weights.append(weights)

    def _expand(self, first: int, last: int) -> None:
        lone: list[tuple[int, list[int], float, int]] = []  # moves from one state, which are added together

        def add_lone() -> None:
            sources, states, weights, clocks = zip(*lone, strict=True)
            self._add(np.array(sources), as_columns(list(states)), np.array(weights), np.array(clocks))
            lone.clear()

        form = self._caller.form
        for rows, path, entries in self._caller.on(
            [self.numbering.rows[first:last]], lambda path: form.entries(path.value)
        ):
            if len(rows) == 1:
                lone.append((first + rows[0], entries, path.weight, path.clocks))
                if len(lone) * len(entries) > _BATCH:
                    add_lone()
                continue
            columns = np.empty((len(entries), len(rows)), np.int32)
            for place, entry in enumerate(entries):
                columns[place] = entry
            self._add(
                first + rows, columns, np.broadcast_to(batch.parts(path.weight)[0], len(rows)), path.clocks
            )
        if lone:
            add_lone()

    def explore(self) -> None:
        done = 0
        for _ in range(MOST_DEPTH):
            first, done = done, self.numbering.count
            if first == done:
                return
            self._expand(first, done)
        state = state_text(self._caller.form.state(self.numbering.rows[-1]))
        raise RuleError.at(
            0,
            f"the states seem never to end: {state} is past the limit of {MOST_DEPTH:,} moves from start",
        )

    def listing(self, start: int) -> Listing:
        rows = self.numbering.rows
        order = np.lexsort(Many.whole(rows.T[::-1]).values)
        place = np.empty(len(rows), np.int32)
        place[order] = np.arange(len(rows))
        weights = np.concatenate([np.empty(0), *self._weights])
        sources, targets = (
            place[np.concatenate([np.empty(0, np.int32), *part])] for part in (self._sources, self._targets)
        )
        return Listing(
            rows[order], sparse.csr_array((weights, (sources, targets)), (len(rows),) * 2), int(place[start])
        )


def list_states(caller: Caller, start: list[int], is_jump: bool, guess: Array | None = None) -> Listing:
    """`guess` holds states that are probably reached, so that they are all run at once."""
    explorer = _Explorer(caller, is_jump)
    explorer.numbering.numbers(as_columns([start]))
    if guess is not None:
        explorer.numbering.numbers(np.ascontiguousarray(guess.T))
    explorer.explore()
    found = explorer.listing(0)
    if guess is None:
        return found
    reached = np.sort(csgraph.breadth_first_order(found.moves, found.start, return_predecessors=False))
    if len(reached) == len(found.rows):
        return found
    return Listing(
        found.rows[reached], found.moves[reached][:, reached], int(np.searchsorted(reached, found.start))
    )
