"""Sequences of states that are written out: down a column, along lines, or letter by letter."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.importing.choices import DATES, ORIENTATION, Reading
from ricci_gui.engine.importing.readers.cells import Grid, filled, is_number
from ricci_gui.engine.importing.readers.columns import (
    MISSING,
    Column,
    Records,
    numbers_named,
)
from ricci_gui.engine.importing.readers.contents import Observations
from ricci_gui.engine.importing.readers.observed import from_rows, from_text
from ricci_gui.engine.importing.readers.panels import is_a_log, is_panel, read_panel, untitled_roles
from ricci_gui.engine.importing.readers.roles import Heading, Role, role_of
from ricci_gui.engine.importing.readers.timelines import timed_places
from ricci_gui.engine.importing.readers.wide import along_rows, down_columns
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_LEAST_SPELT = 8  # letters, for a word to pass for a sequence of them
_LEAST_SHORT = 3  # letters, for the question to arise
_FEW_LETTERS = 4
_MARKS = frozenset("-–/:_")
_MOST_TITLES = 4
_LETTERS_OR_WORDS = (
    Remedy("A sequence of letters", {"read_as": "sequence", "orientation": "rows"}),
    Remedy("One state", {"read_as": "sequence", "orientation": "columns"}),
)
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


def _may_be_spelt(words: list[str]) -> bool:
    """Many short words of a few letters are short sequences, or states such as codons."""
    letters = set("".join(words))
    lengths = set(map(len, words))
    is_few = len(letters) <= max(*lengths, _FEW_LETTERS) and "." not in letters
    return is_few and min(lengths) >= _LEAST_SHORT and len(words) > 2 * len(letters)


def _letters(word: str) -> list[str]:
    """Without a mark that stands between every two."""
    marks = set(word[1::2])
    return list(word[::2] if len(marks) == 1 and marks <= _MARKS and word[-1] not in marks else word)


def _spelt_out(column: Column, reading: Reading) -> list[list[str]] | None:
    """Long words of a few letters, as in ACGTTA or 0110101, are sequences. FASTA wraps them over lines."""

    def words() -> list[str]:
        return [column.names[code] for code in column.codes.tolist()]

    is_varied = 2 * len(column.names) > len(column.codes)
    if column[0].startswith(">") or (is_varied and any(word.startswith(">") for word in column.names)):
        records = "\n".join(words()).split(">")[1:]
        if is_varied or column.counts()[column.codes[0]] == 1:
            return [list("".join(record.splitlines()[1:])) for record in records]
    if reading.orientation == "columns":
        return None
    letters = set("".join(column.names))
    is_long = min(map(len, column.names)) >= _LEAST_SPELT and 2 * len(letters) <= len(column[0])
    if is_varied and is_long and "." not in letters:
        return list(map(_letters, words()))
    # A first word with letters of its own is a title.
    has_title = len(column.names) > 1 and not set(column.names[0]) <= set("".join(column.names[1:]))
    has_title = has_title if reading.header == "auto" else reading.header == "yes"
    if not column.names[has_title:] or not _may_be_spelt(column.names[has_title:]):
        return None
    if reading.orientation == "auto":
        raise InputError(
            f"Is {quoted(column.names[-1])} a sequence of letters, or one state?", _LETTERS_OR_WORDS
        )
    return list(map(_letters, words()[has_title:]))


def _read_column(grid: Grid, heading: Heading, place: int) -> Observations:
    reading = heading.reading
    is_titled = heading.has_titles and len(heading.titles) > 1  # beside a column that numbers the rows
    column = Records.of(grid, heading.after if is_titled else 0, [place]).columns[place]
    if sequences := _spelt_out(column, reading):
        found = from_rows(sequences, grid, reading, ["Each letter is an observation."])
        return replace(found, used=(ORIENTATION,))
    titles = 0 if is_titled else _titles_above(column, reading)
    notices = [f"{quoted(column[titles - 1])} was taken for a header."] if titles else []
    column = column.taking(slice(titles, None))
    found = from_text(column, np.zeros(len(column.codes), np.int32), grid, reading, notices)
    return found if reading.orientation == "auto" else replace(found, used=(ORIENTATION,))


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
    titles = list(heading.titles) if heading.has_titles else []
    if is_header and not heading.has_titles:
        titles, *rows = rows
        notices.append("The first row was taken for a header.")
    firsts = [cells[0] for cells in rows]
    has_own_title = role_of(heading.titles[0]) in (Role.ID, Role.TIME) or (
        heading.has_titles and not heading.titles[0]
    )
    has_names = (has_own_title and 0 not in timed_places(titles)) or (
        (len(rows) > 1 or not is_number(firsts[0]))
        and _is_apart(firsts, states)
        and _are_no_states(firsts, states)
    )
    if has_names:
        titles = titles[1:]
        rows = [cells[1:] for cells in rows]
        notices.append("The first column was taken for names.")
    is_by_columns = reading.orientation == "columns" or (
        reading.orientation == "auto" and has_names and role_of(heading.titles[0]) is Role.TIME
    )
    sequences = (
        down_columns(firsts if has_names else [], rows, reading.dates, notices)
        if is_by_columns
        else along_rows(titles, rows, reading.dates, notices)
    )
    found = from_rows(sequences, grid, reading, notices)
    if len(rows) == 1:
        return found
    this, other = ("column", "row") if is_by_columns else ("row", "column")
    remedy = Remedy(f"Each {other}", {"read_as": "sequence", "orientation": f"{other}s"})
    return replace(
        found,
        notices=(*found.notices, Notice(f"Each {this} is a sequence.", (remedy,))),
        used=(ORIENTATION, DATES) if reading.dates != "auto" else (ORIENTATION,),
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
        return _read_column(grid, heading, places[0])
    has_keys = len(heading.rows) > len(places) and untitled_roles(heading)
    is_long = heading.reading.orientation == "auto" and (has_keys or is_a_log(heading))
    return read_panel(grid, heading) if is_panel(heading) or is_long else _read_block(grid, heading)
