"""Sequences of states that are written out: down a column, along lines, or letter by letter."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.importing.choices import ORIENTATION, Reading
from ricci_gui.engine.importing.readers.cells import Grid, filled, is_number
from ricci_gui.engine.importing.readers.columns import (
    MISSING,
    Column,
    Records,
    numbers_named,
)
from ricci_gui.engine.importing.readers.contents import Observations, check_size
from ricci_gui.engine.importing.readers.observed import from_text
from ricci_gui.engine.importing.readers.panels import is_panel, read_panel, untitled_roles
from ricci_gui.engine.importing.readers.roles import Heading, Role, role_of
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_LEAST_SPELT = 8  # letters, for a word to pass for a sequence of them
_MOST_TITLES = 4
_HEADER_OR_NOT = (Remedy("A header", {"header": "yes"}), Remedy("A state", {"header": "no"}))


def _titles_above(column: Column, reading: Reading) -> int:
    """How many of the first cells are no states. Each of those stands only once."""
    if reading.header == "no":
        return 0
    counts = column.counts()
    once = int(np.argmin(np.r_[counts[column.codes[:_MOST_TITLES]] == 1, False]))
    others = column.names[once:]
    if reading.header == "yes" or not once or not others:
        return int(reading.header == "yes")

    def is_title(text: str) -> bool:
        is_longer = len(text) > 2 * max(map(len, others))
        return not is_number(text) and (bool(role_of(text)) or is_longer or all(map(is_number, others)))

    titles = max((row + 1 for row in range(once) if is_title(column[row])), default=0)
    is_word = not titles and not is_number(column[0]) and len(column[0]) > min(map(len, others))
    if is_word and 2 * len(column.names) < len(column.codes):
        raise InputError(
            f"{quoted(column[0])} stands first, and never again. Is it a header or a state?", _HEADER_OR_NOT
        )
    return titles


def _spelt_out(words: list[str]) -> list[list[str]] | None:
    """Long words of a few letters, as in ACGTTA or 0110101, are sequences. FASTA wraps them over lines."""
    if any(word.startswith(">") for word in words):
        records = "\n".join(words).split(">")[1:]
        return [list("".join(record.splitlines()[1:])) for record in records]
    letters = set("".join(words))
    is_spelt = min(map(len, words)) >= _LEAST_SPELT and 2 * len(set(words)) > len(words)
    return (
        [list(word) for word in words]
        if is_spelt and 2 * len(letters) <= len(words[0]) and "." not in letters
        else None
    )


def _read_column(grid: Grid, place: int, reading: Reading) -> Observations:
    column = Records.of(grid, 0, [place]).columns[place]
    may_be_spelt = 2 * len(column.names) > len(column.codes) or column[0].startswith(">")
    if may_be_spelt and (sequences := _spelt_out([column[row] for row in range(len(column.codes))])):
        return _from_rows(sequences, grid, reading, ["Each letter is an observation."])
    titles = _titles_above(column, reading)
    notices = [f"{quoted(column[titles - 1])} was taken for a header."] if titles else []
    column = column.taking(slice(titles, None))
    return from_text(column, np.zeros(len(column.codes), np.int32), grid, reading, notices)


def _from_rows(
    rows: Sequence[Sequence[str]], grid: Grid, reading: Reading, notices: list[str]
) -> Observations:
    lengths = list(map(len, rows))
    check_size(0, observations=sum(lengths))
    runs = np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
    return from_text(Column.of(chain.from_iterable(rows)), runs, grid, reading, notices)


def _is_apart(cells: list[str], states: set[str]) -> bool:
    """Whether a first row or column holds names of its own, each once."""
    cells = filled(cells)
    return len(set(cells)) == len(cells) and 2 * len(set(cells) - states) > len(cells)


def _read_block(grid: Grid, heading: Heading) -> Observations:
    reading = heading.reading
    rows = [cells for line, cells in grid.rows() if line > heading.after]
    states = set(chain.from_iterable(cells[1:] for cells in rows[1:] or rows))
    notices = []
    is_header = len(rows) > 1 and _is_apart(rows[0][1:], states) if reading.header == "auto" else False
    if is_header and not heading.has_titles:
        rows = rows[1:]
        notices.append("The first row was taken for a header.")
    firsts = [cells[0] for cells in rows]
    has_own_title = role_of(heading.titles[0]) in (Role.ID, Role.TIME) or (
        heading.has_titles and not heading.titles[0]
    )
    if has_own_title or (
        (len(rows) > 1 or not is_number(firsts[0]))
        and _is_apart(firsts, states)
        and _are_no_states(firsts, states)
    ):
        rows = [cells[1:] for cells in rows]
        notices.append("The first column was taken for names.")
    is_by_columns = reading.orientation == "columns" or (
        reading.orientation == "auto" and role_of(heading.titles[0]) is Role.TIME
    )
    sequences = list(zip_longest(*rows, fillvalue="")) if is_by_columns else rows
    found = _from_rows(sequences, grid, reading, notices)
    if len(rows) == 1:
        return found
    this, other = ("column", "row") if is_by_columns else ("row", "column")
    remedy = Remedy(f"Each {other}", {"read_as": "sequence", "orientation": f"{other}s"})
    return replace(
        found, notices=(*found.notices, Notice(f"Each {this} is a sequence.", (remedy,))), used=(ORIENTATION,)
    )


def _are_no_states(firsts: list[str], states: set[str]) -> bool:
    """One sequence may well begin at a state that it never sees again."""
    return (
        len(firsts) > 1
        or bool(role_of(firsts[0]))
        or numbers_named(list(states - MISSING), "auto") is not None
    )


def read_sequences(grid: Grid, heading: Heading) -> Observations:
    places = heading.places()
    if len(places) == 1:
        return _read_column(grid, places[0], heading.reading)
    is_long = (
        heading.reading.orientation == "auto" and len(heading.rows) > len(places) and untitled_roles(heading)
    )
    return read_panel(grid, heading) if is_panel(heading) or is_long else _read_block(grid, heading)
