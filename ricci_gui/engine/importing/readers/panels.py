"""Tables with a row for each observation: its state, and perhaps an id and a time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise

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
from ricci_gui.engine.importing.readers.timelines import timed_places
from ricci_gui.engine.importing.readers.times import looks_like_a_date, times_of
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted
from ricci_gui.engine.support.parameters import Parameter

_IN_ORDER = Remedy("Keep the file's order", {TIME_COLUMN.name: NO_COLUMN})
_ANY_ID = "Does a column tell one sequence from another?"
_MOST_IDS = 8  # columns that are tried
_LEAST_RUN = 1.5  # observations of an id, on average
_FEW_LEVELS = 4
_UNEVEN = 0.15  # of a step in time; months differ by less
_LEAST_WIDE = 3  # times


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
    dated = heading.dated()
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
    rest.sort(key=lambda place: _unlikeness_to_states(heading, place))
    state = _one_of(
        heading, STATE_COLUMN, states or heading.having(Role.STATE) or rest, "Which column holds the states?"
    )
    if state is None:
        raise InputError("No column is left to hold the states")
    return run, times, state


def _unlikeness_to_states(heading: Heading, place: int) -> tuple[bool, bool]:
    """Measurements, constants and ids are offered last."""
    return heading.has_fractions(place), _comes_in_runs(heading.cells(place))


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


def _ordering_times(records: Records, clock: list[int], reading: Reading) -> Array:
    try:
        return _times(records, clock, reading)
    except InputError as error:
        raise InputError(error.cause, error.remedies or [_IN_ORDER]) from None


def _joined(codes: Sequence[Array]) -> Array:
    """A code for each combination."""
    joined = np.zeros(len(codes[0]), np.int64)
    for part in codes:
        values, inverse = np.unique(part, return_inverse=True)
        joined = np.unique(joined * len(values) + inverse, return_inverse=True)[1]
    return joined.astype(np.int32)


def _groupings(records: Records, places: list[int]) -> dict[int, Array]:
    """Of these columns, those that part the rows into groups, as an id does."""
    found = {place: _runs(records.columns[place]) for place in places}
    return {place: runs for place, runs in found.items() if 1 < len(records.columns[place].names) < len(runs)}


def _untying(groups: dict[int, Array], times: Array) -> list[tuple[int, ...]]:
    """The columns within whose groups no time repeats; or else such pairs, as a site and a plot."""
    for size in (1, 2):
        found = [
            places
            for places in combinations(list(groups)[:_MOST_IDS], size)
            if _joined([times, *(groups[place] for place in places)]).max() + 1 == len(times)
        ]
        if found:
            return found
    return []


def _check_is_one_sequence(heading: Heading, groups: dict[int, Array], times: Array) -> None:
    """Subjects that are never seen at the same time would be shuffled into one sequence."""
    steps = np.diff(times)
    is_regular = len(steps) < 2 or np.ptp(steps) <= _UNEVEN * np.abs(steps).min()

    def may_be_an_id(place: int) -> bool:
        """At regular times, a few numbers that alternate are a fact about each day."""
        count = len(np.unique(groups[place]))
        is_in_runs = np.count_nonzero(np.diff(groups[place])) + 1 == count
        is_a_fact = count <= _FEW_LEVELS and all(map(is_number, heading.cells(place)))
        return _LEAST_RUN * count <= len(times) and (is_in_runs or not (is_regular and is_a_fact))

    ids = list(filter(may_be_an_id, groups))
    if ids:
        raise heading.question(_ANY_ID, ID_COLUMN, [*ids, None])


def _repeated_time(heading: Heading, records: Records, time: int, row: int, ids: list[int]) -> InputError:
    text = quoted(records.columns[time][row])
    cause = f"Line {records.line_of(row)} repeats the time {text} within one sequence"
    remedies = heading.question("", ID_COLUMN, ids).remedies
    return InputError(
        f"{cause}. Does another column tell the sequences apart?" if ids else cause, [*remedies, _IN_ORDER]
    )


def _first_tie(runs: Array, times: Array, order: Array) -> int | None:
    is_tied = (np.diff(runs[order]) == 0) & (np.diff(times[order]) == 0)
    return int(order[is_tied.argmax() + 1]) if is_tied.any() else None


def read_panel(grid: Grid, heading: Heading) -> Observations:
    run, clock, state = _roles(heading)
    ids: tuple[int, ...] = () if run is None else (run,)
    places = [state, *clock, *ids]
    others = [place for place in heading.places() if place not in places]
    may_have_an_id = run is None and not heading.is_chosen(ID_COLUMN)
    notices: list[str] = []
    records = without_footnotes(Records.of(grid, heading.after, places), notices)
    runs = np.zeros(len(records), np.int32) if run is None else _runs(records.columns[run])
    times = _ordering_times(records, clock, heading.reading) if clock else None
    order = np.argsort(runs, kind="stable") if times is None else np.lexsort((times, runs))
    if times is not None:
        tie = _first_tie(runs, times, order)
        candidates = [place for place in others if not heading.has_fractions(place)]
        groups = {}
        if candidates and (may_have_an_id or tie is not None):
            beside = Records.of(grid, heading.after, [*places, *candidates], places)
            groups = _groupings(beside.taking(np.arange(len(beside)) < len(records)), candidates)
        if tie is None:
            _check_is_one_sequence(heading, groups, times)
        else:
            untying = _untying(groups, times)
            if not (may_have_an_id and len(untying) == 1 and len(untying[0]) == len(others)):
                single = [found[0] for found in untying if len(found) == 1]
                raise _repeated_time(heading, records, clock[-1], tie, single)
            ids = untying[0]  # only these columns can tell the sequences apart
            runs = _joined([groups[place] for place in ids])
            order = np.lexsort((times, runs))
    elif may_have_an_id and (grouped := [place for place in others if _comes_in_runs(heading.cells(place))]):
        raise heading.question(_ANY_ID, ID_COLUMN, [*grouped, None])
    notices = [*_told(heading, ids, clock, state), *notices]
    column = records.columns[state]
    found = from_text(Column(column.names, column.codes[order]), runs[order], grid, heading.reading, notices)
    columns = heading.columns(
        {ID_COLUMN: ids[-1] if ids else None, TIME_COLUMN: clock[0] if clock else None, STATE_COLUMN: state}
    )
    return replace(
        found, times=None if times is None else times[order], columns=columns, used=(DATES,) if clock else ()
    )


def _told(heading: Heading, ids: Sequence[int], clock: list[int], state: int) -> list[str]:
    notices = [f"The states are those of {heading.told(state)}."]
    if ids:
        notices.append(f"There is a sequence for each value of {' and '.join(map(heading.told, ids))}.")
    ordered = f"They are ordered by {' and '.join(map(heading.told, clock))}."
    return [*notices, ordered if clock else "They stand in the file's order."]


def _runs(ids: Column) -> Array:
    """A blank id continues the one above it, as under merged cells."""
    rows = np.where(ids.holds(frozenset([""])), 0, np.arange(len(ids.codes)))
    return ids.codes[np.maximum.accumulate(rows)]


def _comes_in_runs(cells: list[str]) -> bool:
    changes = sum(before != after for before, after in pairwise(cells))
    return changes == len(set(cells)) - 1 and 2 * changes < len(cells)


def is_wide(heading: Heading) -> bool:
    """Whether it has a column of states for each of several times."""
    columns = [set(heading.cells(place)) for place in timed_places(heading.titles)]
    is_alike = all(not first.isdisjoint(second) for first, second in pairwise(columns))
    # Beside one time and one state, x1, x2 and x3 are other facts.
    is_long = len(heading.having(Role.STATE)) == len({*heading.dated(), *heading.having(Role.TIME)}) == 1
    return len(columns) >= _LEAST_WIDE and is_alike and not is_long


def is_a_log(heading: Heading) -> bool:
    """Whether it has times, and among other facts a column of words that repeat and stand nowhere else."""
    times = [*heading.dated(), *heading.having(Role.TIME)]
    columns = [set(heading.cells(place)) - MISSING for place in heading.places() if place not in times]
    words = [names for names in columns if not any(map(is_number, names))]
    are_apart = sum(map(len, words)) == len(set().union(*words))
    repeats = any(1 < len(names) <= len(heading.rows) // 2 for names in words)
    return bool(times) and heading.has_titles and are_apart and repeats and not is_wide(heading)


def is_panel(heading: Heading) -> bool:
    """Whether its titles, or the user, speak of a column of states."""
    if any(map(heading.is_chosen, (ID_COLUMN, TIME_COLUMN, STATE_COLUMN))):
        return True
    if is_wide(heading):
        return False
    if len(heading.having(Role.STATE)) == 1:
        return True
    keys = heading.having(Role.ID, Role.TIME)
    others = [place for place in heading.places() if place not in keys]
    return bool(keys) and (
        len(others) == 1 or bool(heading.having(Role.ID) and len(heading.having(Role.TIME)) == 1)
    )
