"""Tables with a row for each move: from, to, and perhaps a probability, a count or a rate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.importing.choices import FROM_COLUMN, NO_COLUMN, TO_COLUMN, VALUE_COLUMN
from ricci_gui.engine.importing.readers.cells import Grid, is_number
from ricci_gui.engine.importing.readers.columns import (
    MISSING,
    Column,
    Records,
    first_appearances,
    in_numerical_order,
    reordered,
    respelled,
    without_footnotes,
)
from ricci_gui.engine.importing.readers.contents import (
    NO_COLUMNS,
    Columns,
    Meaning,
    Network,
    Observations,
    Table,
    table_of,
)
from ricci_gui.engine.importing.readers.edge_lists import both_ends, chosen_ends
from ricci_gui.engine.importing.readers.roles import Heading, Role, role_of, split_title
from ricci_gui.engine.importing.readers.timelines import runs_backwards
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, counted, quoted

_ROUNDING = 0.03  # how far a sum of rounded probabilities may be from 1
_MEANINGS = {Role.CHANCE: Meaning.CHANCES, Role.COUNT: Meaning.COUNTS, Role.RATE: Meaning.RATES}
_IN_CONTINUOUS_TIME = frozenset(("hazard", "intensity", "constant", "jump", "lambda", "q", "k"))
_MOST_COMPARED = 30  # columns


def titled_ends(heading: Heading) -> tuple[int, int] | None:
    """The columns of a move's two ends, if the user or the titles say which they are."""
    if heading.is_chosen(FROM_COLUMN) and heading.is_chosen(TO_COLUMN):
        return chosen_ends(heading)
    sources = [heading.chosen(FROM_COLUMN)] if heading.is_chosen(FROM_COLUMN) else heading.having(Role.SOURCE)
    targets = [heading.chosen(TO_COLUMN)] if heading.is_chosen(TO_COLUMN) else heading.having(Role.TARGET)
    if len(sources) + len(targets) == 1:  # as in state, next_state
        (named,) = sources or targets
        others = [place for place in heading.places() if place != named and named is not None]
        alike = [place for place in others if likeness(heading, place, named) > 0]
        partner = sorted(alike, key=lambda place: role_of(heading.titles[place]) is not Role.STATE)[:1]
        sources, targets = (sources, [*partner]) if sources else ([*partner], targets)
    if (
        len(sources) != 1
        or len(targets) != 1
        or sources[0] is None
        or targets[0] is None
        or sources == targets
    ):
        return None
    return sources[0], targets[0]


def likeness(heading: Heading, first: int, second: int | None) -> float:
    """The share of their first values that two columns have in common."""
    values = [set(heading.cells(place)) for place in (first, second) if place is not None]
    return len(set.intersection(*values)) / max(len(set.union(*values)), 1)


def in_time_order(heading: Heading, ends: tuple[int, int]) -> tuple[int, int]:
    """The earlier first, under titles such as current and previous, t and t−1, or 2021 and 2020."""
    if heading.is_chosen(FROM_COLUMN) or heading.is_chosen(TO_COLUMN):
        return ends
    first, second = (heading.titles[place] for place in ends)
    is_told = "from" in split_title(first) or "to" in split_title(second)
    return ends[::-1] if not is_told and runs_backwards(first, second, heading.reading.dates) else ends


def likely_ends(heading: Heading) -> tuple[int, int]:
    return in_time_order(heading, _two_ends(heading))


def _two_ends(heading: Heading) -> tuple[int, int]:
    """Failing titles, the first two columns; or among many, the two that are most alike."""
    if ends := titled_ends(heading):
        return ends
    places = [place for place in heading.places() if role_of(heading.titles[place]) not in _MEANINGS]
    if len(places) < 2:
        raise InputError("A table of moves needs a column for each end: one sequence is read_as=sequence")
    if not heading.has_titles and len(places) <= 3:
        return places[0], places[1]
    return max(combinations(places[:_MOST_COMPARED], 2), key=lambda ends: likeness(heading, *ends))


def _value_place(heading: Heading, ends: tuple[int, int]) -> int | None:
    if heading.is_chosen(VALUE_COLUMN):
        return heading.chosen(VALUE_COLUMN)
    numeric = [
        place for place in heading.places() if place not in ends and all(map(is_number, heading.cells(place)))
    ]
    is_for_rates = heading.reading.read_as == "rates"
    for role in (Role.RATE,) if is_for_rates else (Role.CHANCE, Role.COUNT, Role.RATE):
        places = [place for place in heading.having(role) if place not in ends]
        if len(places) > 1:
            raise heading.question("Which column holds the numbers of the chain?", VALUE_COLUMN, places)
        if places:
            return places[0]
    others = [place for place in numeric if role_of(heading.titles[place]) not in (Role.ID, Role.TIME)]
    if len(others) > 1:
        text = (
            "Which column holds the probabilities, counts or rates? With none, each row is one observed move"
        )
        raise heading.question(text, VALUE_COLUMN, [None, *others])
    return others[0] if others else None


@dataclass(frozen=True)
class MoveList:
    ends: Column  # of each move in turn
    values: Array | None
    role: Role | None = None  # of the values
    is_titled: bool = False  # so that the direction is known
    notices: Sequence[str] = ()
    columns: Columns = NO_COLUMNS
    title: str = ""  # of the values

    @property
    def pairs(self) -> Array:
        return self.ends.codes.reshape(-1, 2)

    @cached_property
    def repeats(self) -> tuple[Array, Array]:
        """The first row of each distinct move, and how many rows list it."""
        _, rows, counts = np.unique(
            self.pairs @ [len(self.ends.names), 1], return_index=True, return_counts=True
        )
        return rows, counts

    @property
    def has_repeated_loop(self) -> bool:
        rows, counts = self.repeats
        return bool((counts[self.pairs[rows, 0] == self.pairs[rows, 1]] > 1).any())

    @property
    def has_loops(self) -> bool:
        return bool((self.pairs[:, 0] == self.pairs[:, 1]).any())

    def lists_each_pair_once(self) -> bool:
        """In one direction only, as an undirected graph does."""
        codes = np.sort(self.pairs, axis=1) @ [len(self.ends.names), 1]
        return not self.has_loops and len(np.unique(codes)) == len(codes)

    def may_be_shares(self) -> bool:
        """Whether its "rates" could be chances, as a conversion rate or a rate of staying put is."""
        words = set(split_title(self.title))
        if self.values is None or self.values.min() < 0 or words.isdisjoint(("rate", "rates")):
            return False
        stays = self.values[self.pairs[:, 0] == self.pairs[:, 1]].any()
        is_qualified = len(words) > 1 and words.isdisjoint(_IN_CONTINUOUS_TIME)
        fits = np.bincount(self.pairs[:, 0], self.values).max() <= 100 * (1 + _ROUNDING)
        return bool(fits and (stays or is_qualified))

    def sums_to_one(self) -> bool:
        """From each state, and not merely because each has one move. 100 will do."""
        if self.values is None or not (self.values >= 0).all():
            return False
        for side in (0,) if self.is_titled else (0, 1):
            moves = np.bincount(self.pairs[:, side], self.values > 0)
            sums = np.bincount(self.pairs[:, side], self.values)[moves > 0]
            if moves.max() > 1 and any(np.abs(sums / total - 1).max() <= _ROUNDING for total in (1, 100)):
                return True
        return False

    def observations(self) -> Observations:
        rows = np.repeat(np.arange(len(self.pairs), dtype=np.int32), 2)
        notices = tuple(map(Notice, self.notices))
        columns = replace(self.columns, taken={**self.columns.taken, VALUE_COLUMN: NO_COLUMN})
        return Observations(self.ends.names, self.ends.codes, rows, None, True, notices, columns)

    def table(self, meaning: Meaning, may_repeat: bool = False) -> Table:
        assert self.values is not None
        if meaning in (Meaning.RATES, Meaning.CHANCES) and not may_repeat and not self.sums_to_one():
            rows, counts = self.repeats
            if counts.max() > 1:
                x, y = (quoted(self.ends.names[end]) for end in self.pairs[rows[counts.argmax()]])
                raise InputError(
                    f"The move from {x} to {y} is listed {counts.max()} times. If the table holds several "
                    "chains, such as one for each year, save the rows of one"
                )
        table = listed_table(self.ends.names, self.pairs, self.values, meaning, self.notices)
        return replace(
            table, is_by_rows=self.is_titled or meaning is not Meaning.CHANCES, columns=self.columns
        )


def listed_table(
    labels: Sequence[Any], pairs: Array, values: Array, meaning: Meaning, notices: Iterable[str]
) -> Table:
    """Numbers that are listed for one move add up. A rate of staying put changes nothing."""
    is_loop = pairs[:, 0] == pairs[:, 1]
    values = np.where(is_loop & (values > 0), 0.0, values) if meaning is Meaning.RATES else values
    matrix = sparse.coo_array((values, tuple(pairs.T)), (len(labels), len(labels)))
    return replace(table_of(matrix, labels, notices), meaning=meaning, is_by_rows=True)


def network_as_table(network: Network, meaning: Meaning) -> Table:
    """A graph file whose arcs are the moves themselves."""
    pairs = network.ends
    values = np.nan_to_num(network.weights, nan=1.0)
    if not network.directed:
        is_edge = pairs[:, 0] != pairs[:, 1]
        pairs = np.r_[pairs, pairs[is_edge, ::-1]]
        values = np.r_[values, values[is_edge]]
    return listed_table(network.labels, pairs, values, meaning, network.notices)


def _without_unseen_header(records: Records, source: int, target: int, notices: list[str]) -> Records:
    """A first row whose two names never come again, among rows that do repeat."""
    names = records.columns[source], records.columns[target]
    first = frozenset(column[0] for column in names)
    is_alone = sum(column.holds(first).sum() for column in names) == 2 and len(first) == 2
    if not is_alone or any(map(is_number, first)) or len(names[0].names) == len(records):
        return records
    notices.append(f"Line {records.line_of(0)} was taken for a header.")
    return records.taking(np.arange(len(records)) > 0)


def read_moves(grid: Grid, heading: Heading, with_values: bool = True) -> MoveList:
    source, target = ends = likely_ends(heading)
    value = _value_place(heading, ends) if with_values else None
    records = Records.of(grid, heading.after, ends if value is None else (*ends, value))
    notices = [f"Each row is a move from {heading.told(source)} to {heading.told(target)}."]
    records = without_footnotes(records, notices)
    if value is None:
        is_missing = records.columns[source].holds(MISSING) | records.columns[target].holds(MISSING)
        if is_missing.any():
            notices.append(f"Left out, since an end is missing: {counted(int(is_missing.sum()), 'row')}.")
        records = records.taking(~is_missing)
    if not len(records):
        raise InputError("The table has no moves")
    if value is None and not heading.has_titles and heading.reading.header == "auto":
        records = _without_unseen_header(records, source, target, notices)
    states, spelt = respelled(both_ends(records, source, target, "a move"), heading.reading.spelling)
    in_order = in_numerical_order(states, grid.decimal)
    states = in_order or reordered(
        states, first_appearances(np.r_[states.codes[::2], states.codes], len(states.names))
    )
    values = None if value is None else records.numbers(value)
    if value is not None and values is not None:
        notices.append(f"The numbers are those of {heading.told(value)}.")
        if np.isnan(values).any():
            line = records.line_of(int(np.isnan(values).argmax()))
            raise InputError(f"Line {line} has no number in {heading.told(value)}")
    title = "" if value is None else heading.titles[value]
    columns = heading.columns({FROM_COLUMN: source, TO_COLUMN: target, VALUE_COLUMN: value})
    return MoveList(
        states, values, role_of(title), titled_ends(heading) is not None, notices + spelt, columns, title
    )


def meaning_of(moves: MoveList) -> Meaning:
    """Surveys call a probability a rate, so with loops the sums decide."""
    titled = _MEANINGS.get(moves.role, Meaning.UNKNOWN) if moves.role else Meaning.UNKNOWN
    if moves.sums_to_one() and (titled is Meaning.UNKNOWN or (titled is Meaning.RATES and moves.has_loops)):
        return Meaning.CHANCES
    return titled
