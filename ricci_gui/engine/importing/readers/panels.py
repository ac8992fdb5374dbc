"""Tables with a row for each observation: its state, and perhaps an id and a time."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ricci_gui.engine.importing.choices import DATES, ID_COLUMN, NO_COLUMN, STATE_COLUMN, TIME_COLUMN, Reading
from ricci_gui.engine.importing.readers.cells import Grid, filled, is_number
from ricci_gui.engine.importing.readers.columns import (
    MISSING,
    Column,
    Records,
    without_footnotes,
)
from ricci_gui.engine.importing.readers.contents import Observations
from ricci_gui.engine.importing.readers.observed import from_text
from ricci_gui.engine.importing.readers.roles import Heading, Role
from ricci_gui.engine.importing.readers.times import looks_like_a_date, times_of
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted
from ricci_gui.engine.support.parameters import Parameter


def _is_time_like(cells: list[str]) -> bool:
    return bool(cells) and (all(map(is_number, cells)) or all(map(looks_like_a_date, cells)))


def untitled_roles(heading: Heading) -> tuple[int | None, int | None, int] | None:
    """The columns of id, time and state in a table with no titles, if its first rows look so."""
    places = heading.places()
    if len(places) not in (2, 3) or len({len(filled(cells)) for cells in heading.rows[:-1]}) > 1:
        return None
    *keys, state = places
    cells = [heading.cells(place) for place in keys]
    is_keyed = len(set(zip(*cells, strict=False))) == len(cells[0])
    if is_keyed and _is_time_like(cells[-1]) and len(set(cells[-1])) > 1:
        return (keys[0] if len(keys) > 1 else None), keys[-1], state
    if is_keyed and len(keys) > 1 and _is_time_like(cells[0]):
        return keys[1], keys[0], state
    is_grouped = len(keys) == 1 and set(cells[0]).isdisjoint(heading.cells(state))
    return (keys[0], None, state) if is_grouped else None


def _one_of(heading: Heading, choice: Parameter, places: list[int], question: str) -> int | None:
    if heading.is_chosen(choice):
        return heading.chosen(choice)
    if len(places) > 1:
        raise heading.question(question, choice, places)
    return places[0] if places else None


def _roles(heading: Heading) -> tuple[int | None, list[int], int]:
    """Several columns may give the time between them, as a year and a month do."""
    guess = None if heading.having(Role.ID, Role.TIME, Role.STATE) else untitled_roles(heading)
    ids, times, states = ([] if place is None else [place] for place in guess or (None, None, None))
    dated = [place for place in heading.places() if all(map(looks_like_a_date, heading.cells(place)))]
    times = (
        times
        or dated[:1]
        or sorted(heading.having(Role.TIME), key=lambda place: _coarseness(heading.titles[place]))
    )
    if heading.is_chosen(TIME_COLUMN):
        times = [place for place in [heading.chosen(TIME_COLUMN)] if place is not None]
    elif dated:
        times += [
            place
            for place in heading.having(Role.TIME)
            if place not in times and ":" in heading.cells(place)[0]
        ]
    run = _one_of(
        heading, ID_COLUMN, ids or heading.having(Role.ID), "Which column tells one sequence from another?"
    )
    rest = [place for place in heading.places() if place != run and place not in times]
    state = _one_of(
        heading, STATE_COLUMN, states or heading.having(Role.STATE) or rest, "Which column holds the states?"
    )
    if state is None:
        raise InputError("No column is left to hold the states")
    return run, times, state


def _coarseness(title: str) -> int:
    units = ("year", "quarter", "month", "week", "day", "date", "hour")
    return next((rank for rank, unit in enumerate(units) if unit in title.lower()), len(units))


def _times(records: Records, places: list[int], reading: Reading) -> Array:
    """Of several columns, the ranks of their combinations."""
    parts = []
    for place in places:
        column = records.columns[place]
        is_missing = column.holds(MISSING)
        if is_missing.any():
            raise InputError(f"Line {records.line_of(int(is_missing.argmax()))} has no time")
        parts.append(times_of(column.names, records.grid, reading.dates)[column.codes])
    if len(parts) == 1:
        return parts[0]
    order = np.lexsort(parts[::-1])
    ranks = np.empty(len(order))
    ranks[order] = np.cumsum(np.r_[False, np.diff(np.array(parts)[:, order]).any(axis=0)])
    return ranks


def read_panel(grid: Grid, heading: Heading) -> Observations:
    run, clock, state = _roles(heading)
    notices = [f"The states are those of {heading.told(state)}."]
    if run is not None:
        notices.append(f"There is a sequence for each value of {heading.told(run)}.")
    notices.append(
        f"They are ordered by {' and '.join(map(heading.told, clock))}."
        if clock
        else "They stand in the file's order."
    )
    places = [state, *clock, *([] if run is None else [run])]
    records = without_footnotes(Records.of(grid, heading.after, places), notices)
    runs = np.zeros(len(records), np.int32) if run is None else _runs(records.columns[run])
    times = _times(records, clock, heading.reading) if clock else None
    order = np.argsort(runs, kind="stable") if times is None else np.lexsort((times, runs))
    others = [place for place in heading.places() if place not in places]
    if times is not None:
        is_tied = (np.diff(runs[order]) == 0) & (np.diff(times[order]) == 0)
        may_be_named = run is None and not heading.is_chosen(ID_COLUMN) and len(others) == 1
        if is_tied.any() and may_be_named:  # only the other column can tell the sequences apart
            reading = replace(heading.reading, id_column=heading.name(others[0]))
            return read_panel(grid, replace(heading, reading=reading))
        if is_tied.any():
            row = int(order[is_tied.argmax() + 1])
            time = quoted(records.columns[clock[-1]][row])
            cause = f"Line {records.line_of(row)} repeats the time {time} within one sequence"
            remedies = heading.question("", ID_COLUMN, others).remedies
            in_order = Remedy("Keep the file's order", {TIME_COLUMN.name: NO_COLUMN})
            raise InputError(
                f"{cause}. Does another column tell the sequences apart?" if others else cause,
                [*remedies, in_order],
            )
    elif others and run is None and not heading.is_chosen(ID_COLUMN):
        groups = [place for place in others if _comes_in_runs(heading.cells(place))]
        if groups:
            raise heading.question(
                "Does a column tell one sequence from another?", ID_COLUMN, [*groups, None]
            )
    column = records.columns[state]
    found = from_text(Column(column.names, column.codes[order]), runs[order], grid, heading.reading, notices)
    columns = heading.columns({ID_COLUMN: run, TIME_COLUMN: clock[0] if clock else None, STATE_COLUMN: state})
    return replace(
        found, times=None if times is None else times[order], columns=columns, used=(DATES,) if clock else ()
    )


def _runs(ids: Column) -> Array:
    """A blank id continues the one above it, as under merged cells."""
    rows = np.where(ids.holds(frozenset([""])), 0, np.arange(len(ids.codes)))
    return ids.codes[np.maximum.accumulate(rows)]


def _comes_in_runs(cells: list[str]) -> bool:
    changes = sum(before != after for before, after in pairwise(cells))
    return changes == len(set(cells)) - 1 and 2 * changes < len(cells)


def is_panel(heading: Heading) -> bool:
    """Whether its titles, or the user, speak of a column of states."""
    if (
        any(map(heading.is_chosen, (ID_COLUMN, TIME_COLUMN, STATE_COLUMN)))
        or len(heading.having(Role.STATE)) == 1
    ):
        return True
    keys = heading.having(Role.ID, Role.TIME)
    others = [place for place in heading.places() if place not in keys]
    return bool(keys) and (
        len(others) == 1 or bool(heading.having(Role.ID) and len(heading.having(Role.TIME)) == 1)
    )
