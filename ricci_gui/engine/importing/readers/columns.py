"""Whole columns of a long grid, each as its distinct texts and a code for every row."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from operator import itemgetter
from typing import Any

import numpy as np

from ricci_gui.engine.importing.readers.cells import Grid, cell_value, filled, is_number, is_whole
from ricci_gui.engine.importing.readers.contents import check_size
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

MISSING = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "<NA>", "NULL", "null", "NaT", ".", "?")
)
_MOST_FOOTNOTES = 5
_ROWS_AT_ONCE = 500  # few enough to be gone before the garbage collector looks at them


@dataclass(frozen=True)
class Column:
    names: list[Any]
    codes: Array  # into the names

    @staticmethod
    def of(cells: Iterable[Hashable]) -> Column:
        index: dict[Hashable, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(index.__getitem__, cells), np.int32)
        return Column(list(index), codes)

    def renamed(self, names: Iterable[Hashable]) -> Column:
        """Equal new names become one."""
        merged = Column.of(names)
        return Column(merged.names, merged.codes[self.codes])

    def taking(self, rows: Array | slice) -> Column:
        """Some of its rows, with only the names that they use."""
        codes = self.codes[rows]
        is_used = np.bincount(codes, minlength=len(self.names)) > 0
        names = (
            self.names if is_used.all() else [self.names[code] for code in np.flatnonzero(is_used).tolist()]
        )
        return Column(names, (np.cumsum(is_used, dtype=np.int32) - 1)[codes])

    def holds(self, names: frozenset[Any]) -> Array:
        """For each row, whether its name is one of these."""
        return np.fromiter(map(names.__contains__, self.names), bool, len(self.names))[self.codes]

    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.names))

    def __getitem__(self, row: int) -> Any:
        return self.names[self.codes[row]]


def interleaved(first: Column, second: Column) -> Column:
    """The two ends of each row in turn. Names are numbered in the order in which they then appear."""
    both = Column.of([*first.names, *second.names])
    codes = np.c_[both.codes[first.codes], both.codes[len(first.names) + second.codes]].ravel()
    return reordered(Column(both.names, codes), first_appearances(codes, len(both.names)))


def first_appearances(codes: Array, names: int) -> Array:
    """The codes in the order in which they first appear, and then those that never do."""
    first = np.full(names, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.argsort(first, kind="stable")


def reordered(column: Column, order: Array | Sequence[int]) -> Column:
    return Column([column.names[code] for code in order], np.argsort(order).astype(np.int32)[column.codes])


@dataclass(frozen=True)
class Records:
    """Some columns of the rows after a line. Rows in which they are all empty are left out."""

    grid: Grid
    after: int
    columns: dict[int, Column]

    @staticmethod
    def of(grid: Grid, after: int, wanted: Iterable[int], telling: Sequence[int] = ()) -> Records:
        """If some columns are `telling`, they alone decide which rows are empty."""
        indices: dict[int, dict[str, int]] = {place: defaultdict(count().__next__) for place in wanted}
        codes: dict[int, list[int]] = {place: [] for place in indices}
        width = max(indices) + 1
        rows = filter(None, grid.rows_after(after))
        done = 0
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            if min(map(len, some)) < width:
                some = [cells + [""] * (width - len(cells)) for cells in some]
            for place, index in indices.items():
                codes[place] += map(index.__getitem__, map(itemgetter(place), some))
            done += len(some)
            jobs.checkpoint("Reading", done / max(grid.height, done))
        columns = {}
        for place, index in indices.items():
            column = Column(list(index), np.array(codes.pop(place), np.int32))
            stripped = list(map(str.strip, column.names))
            columns[place] = column if stripped == column.names else column.renamed(stripped)
        records = Records(grid, after, columns)
        is_empty = [columns[place].holds(frozenset([""])) for place in telling or columns]
        return records.taking(~np.all(is_empty, axis=0))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def taking(self, is_kept: Array) -> Records:
        if is_kept.all():
            return self
        return Records(
            self.grid, self.after, {place: column.taking(is_kept) for place, column in self.columns.items()}
        )

    def line_of(self, row: int) -> int:
        """The first line that reads as this row does."""
        for line, cells in self.grid.rows():
            cells = cells + [""] * (max(self.columns) + 1 - len(cells))
            if line > self.after and all(
                cells[place] == column[row] for place, column in self.columns.items()
            ):
                return line
        return self.after + 1

    def numbers(self, place: int) -> Array:
        """NaN for an empty cell."""
        column = self.columns[place]
        try:
            values = self.grid.numbers(column.names, 0, 0)
        except InputError:
            for code, name in enumerate(column.names):
                try:
                    cell_value(name, self.grid.decimal)
                except InputError:
                    self.grid.number(name, self.line_of(int(np.argmax(column.codes == code))), place + 1)
            raise
        return np.where(column.holds(frozenset([""])), np.nan, values[column.codes])


def without_footnotes(records: Records, notices: list[str]) -> Records:
    """Last rows such as a source or a total: they leave a cell empty, and their word stands nowhere else."""
    kept = len(records)
    while len(records.columns) > 1 and kept > max(len(records) - _MOST_FOOTNOTES, 1):
        cells = filled([column[kept - 1] for column in records.columns.values()])
        text = min(cells, key=is_number)
        uses = sum(column.holds(frozenset([text])).sum() for column in records.columns.values())
        if len(cells) == len(records.columns) or is_number(text) or uses > 1:
            break
        kept -= 1
    if kept < len(records):
        notices.append(f"The text from line {records.line_of(kept)} on was left out.")
    return records.taking(np.arange(len(records)) < kept)


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def respelled(states: Column, spelling: str) -> tuple[Column, list[str]]:
    """Typed names that differ only in letter case may be one state or two. It gives a notice too."""
    check_size(len(states.names))
    if "".join(states.names).isdigit():
        return states, []
    first: dict[str, str] = {}
    names = [first.setdefault(_loosely(name), name) for name in states.names]
    if len(first) == len(names) or spelling == "distinct":
        return states, []
    usual, twin = next(pair for pair in zip(names, states.names, strict=True) if pair[0] != pair[1])
    both = f"{quoted(usual)} and {quoted(twin)}"
    if spelling == "ask":
        remedies = [
            Remedy("One state", {"spelling": "merge"}),
            Remedy("Two states", {"spelling": "distinct"}),
        ]
        raise InputError(f"Are {both} one state or two?", remedies)
    return states.renamed(names), [f"Names such as {both} were taken for one state."]


def numbers_named(names: Sequence[str], decimal: str) -> list[float] | None:
    """What the names spell, if they are all numbers."""
    if all(map(is_whole, names)):
        return list(map(float, names))
    try:
        return [cell_value(name, decimal) for name in names] if all(map(is_number, names)) else None
    except InputError:
        return None


def has_fractions(cells: list[str]) -> bool:
    return any(number % 1 for cell in cells for number in numbers_named([cell], "auto") or ())


def in_numerical_order(states: Column, decimal: str) -> Column | None:
    """If the states are numbers. One written as 2.0 or 2e0 is the state 2."""
    values = numbers_named(states.names, decimal)
    if values is None:
        return None
    is_whole = not any(value % 1 for value in values) and max(map(abs, values), default=0) < 2**53
    ordered = reordered(states, np.argsort(values, kind="stable"))
    if not is_whole:
        return ordered
    spelt = zip(ordered.names, sorted(values), strict=True)
    return ordered.renamed(name if name.isdigit() else str(int(value)) for name, value in spelt)
