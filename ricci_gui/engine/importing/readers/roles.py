"""What the columns of a long table are for, by their titles or by the user's word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ricci_gui.engine.importing.choices import NO_COLUMN, Reading
from ricci_gui.engine.importing.readers.cells import Grid, Row, filled, is_number
from ricci_gui.engine.importing.readers.columns import has_fractions
from ricci_gui.engine.importing.readers.contents import Columns
from ricci_gui.engine.importing.readers.times import looks_like_a_date
from ricci_gui.engine.support.errors import InputError, Remedy, quoted
from ricci_gui.engine.support.parameters import Parameter, pick

_MOST_TITLES = 8
_MOST_COLUMNS = 500  # that are looked at
_MOST_OFFERED = 8
_OVER_A_SERIES = ["", "0"]  # as pandas saves one that has no name


class Role(Enum):
    SOURCE = auto()
    TARGET = auto()
    CHANCE = auto()
    RATE = auto()
    COUNT = auto()
    LENGTH = auto()
    ID = auto()
    TIME = auto()
    STATE = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A title has the first of these roles for which it holds a word.
_WORDS = {
    Role.CHANCE: _words(
        "probability probabilities prob probs proba chance percent percentage pct proportion share"
    ),
    Role.RATE: _words("rate rates intensity hazard lambda"),
    Role.COUNT: _words("count counts freq frequency frequencies occurrences transitions moves trips"),
    Role.LENGTH: _words("length distance cost"),
    Role.ID: _words(
        "id ids subject patient ptnum person individual participant customer user firm company issuer "
        "account run replicate replica rep trajectory traj sequence seq session unit animal chain path"
    ),
    Role.TIME: _words(
        "time times date datetime timestamp step year years month months day days week weeks quarter period "
        "wave frame age visit iteration iter hour census"
    ),
    Role.SOURCE: _words(
        "from source src origin tail current previous prev prior start before initial old lag"
    ),
    Role.TARGET: _words("to target dst dest destination head next end after final new lead following"),
    Role.STATE: _words("state states status rating stage grade regime cluster condition category class"),
}
# Titles that tell only when they stand alone.
_WHOLE_TITLES = {
    Role.SOURCE: _words("i u row var1 node1 fromnodeid statet xt state1 s0"),
    Role.TARGET: _words("j v col column var2 node2 tonodeid statet1 xt1 state2 s1"),
    Role.CHANCE: _words("p pij"),
    Role.RATE: _words("q qij"),
    Role.COUNT: _words("n num number total size"),
    Role.TIME: _words("t"),
}
_IN_ORDER = _words("from to var1 var2 current previous prev prior next before after following state lag lead")
_OF_STATES = _words("state status rating stage current previous prev prior next following")


def split_title(title: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())


def role_of(title: str) -> Role | None:
    words = split_title(title)
    whole = next((role for role, titles in _WHOLE_TITLES.items() if "".join(words) in titles), None)
    roles = [role for role, known in _WORDS.items() if not known.isdisjoint(words)]
    ends = [role for role in roles if role in (Role.SOURCE, Role.TARGET)]
    if ends and roles[0] is Role.ID:  # as in source_id
        return ends[0]
    if roles[:1] == [Role.ID] and Role.STATE in roles:
        return Role.STATE
    return whole or next(iter(roles), None)


def body_start(head: list[Row]) -> int:
    """How many rows are titles, which are of another width than the last rows."""
    widths = [len(filled(cells)) for _, cells in head]
    usual = {widths[-1], *widths[(len(widths) + 1) // 2 :]}
    first = next(
        i
        for i, width in enumerate(widths)
        if width in usual or head[i][1][:1] == [""] or all(map(is_number, filled(head[i][1])))
    )
    ends = {cell for _, cells in head[first:] for cell in cells[:2]}
    if first and widths[first - 1] > 1 and not ends.isdisjoint(filled(head[first - 1][1])[:2]):
        first -= 1  # an edge with or without a weight, unlike the rest
    return first


def _is_number_or_date(cell: str) -> bool:
    return is_number(cell) or looks_like_a_date(cell)


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    """Its titles say so, or it has words over numbers or dates. No title comes again below it."""
    if cells == _OVER_A_SERIES and len(below) > 2 and all(len(row) == 2 for row in below):
        return True
    titles = filled(cells)
    width = max(map(len, map(filled, below)))
    has_corner = not cells[0] and len(titles) == width - 1  # as pandas and R write over the row numbers
    if (
        (len(titles) < min(width, 2) and not has_corner)
        or len(titles) < width - 1
        or any(map(is_number, titles[:1]))
    ):
        return False
    if not {cell for row in below for cell in row[:_MOST_COLUMNS]}.isdisjoint(titles):
        return False
    is_over_numbers = any(
        title
        and not _is_number_or_date(title)
        and all(_is_number_or_date(row[place]) for row in below if filled(row[place : place + 1]))
        for place, title in enumerate(cells[: min(width, _MOST_COLUMNS)])
    )
    return len(titles) <= max(map(len, below)) and (
        has_corner or is_over_numbers or any(map(role_of, titles[:_MOST_COLUMNS]))
    )


@dataclass(frozen=True)
class Heading:
    after: int  # the last line above the rows of data
    titles: tuple[str, ...]  # for each column; empty where it has none
    rows: list[list[str]]  # the first few
    reading: Reading

    @staticmethod
    def of(grid: Grid, reading: Reading) -> Heading:
        head = grid.head
        if not head:
            raise InputError("The file is empty")
        rows = [cells for _, cells in head]
        first = body_start(head)
        places = range(min(len(rows) - 1, _MOST_TITLES) if reading.header != "no" else 0)
        headers = [
            place for place in places if place <= first + 1 and _is_header(rows[place], rows[place + 1 :])
        ]
        header = (
            headers[-1] if headers else first if reading.header == "yes" and first < len(rows) - 1 else None
        )
        skip = first if header is None else header + 1
        width = min(max(map(len, rows[skip:])), _MOST_COLUMNS)
        titles = [] if header is None else rows[header]
        if len(titles) == width - 1 and rows[-1][-1]:  # R gives the column of row names no title
            titles = ["", *titles]
        titles = [*titles, *[""] * width][:width]
        return Heading(head[skip - 1][0] if skip else 0, tuple(titles), rows[skip:], reading)

    @property
    def has_titles(self) -> bool:
        return any(self.titles)

    def cells(self, place: int) -> list[str]:
        return [row[place] for row in self.rows if filled(row[place : place + 1])]

    def places(self) -> list[int]:
        """The columns that hold data. Beside titles, one that has none counts only if it has dates."""
        return [
            place
            for place, title in enumerate(self.titles)
            if self.cells(place) and (title or not self.has_titles or self._is_dated(place))
        ]

    def _is_dated(self, place: int) -> bool:
        return all(map(looks_like_a_date, self.cells(place)))

    def dated(self) -> list[int]:
        return list(filter(self._is_dated, self.places()))

    def has_fractions(self, place: int) -> bool:
        return has_fractions(self.cells(place))

    def name(self, place: int | None) -> str:
        """As a choice takes it."""
        if place is None:
            return NO_COLUMN
        return (
            self.titles[place]
            if self.titles.count(self.titles[place]) == 1 and self.titles[place]
            else str(place + 1)
        )

    def told(self, place: int) -> str:
        return f"column {quoted(self.titles[place]) if self.titles[place] else place + 1}"

    def having(self, *roles: Role) -> list[int]:
        """The columns with these roles, those of the first role first."""
        found = {place: role_of(title) for place, title in enumerate(self.titles) if title}
        return [place for role in roles for place in found if found[place] is role]

    def is_chosen(self, choice: Parameter) -> bool:
        return getattr(self.reading, choice.name) is not None

    def chosen(self, choice: Parameter) -> int | None:
        """The column that the user named. None if that is "none"."""
        given = getattr(self.reading, choice.name).strip()
        if given.isdecimal() and given not in self.titles and len(given) < 9:
            if not 1 <= int(given) <= len(self.titles):
                raise InputError(f"{choice.name} is {given}, and the table has {len(self.titles)} columns")
            return int(given) - 1
        name = pick(given, [*filter(None, self.titles), NO_COLUMN], "column")
        return self.titles.index(name) if name in self.titles else None

    def _label(self, place: int | None) -> str:
        if place is None:
            return "None"
        return quoted(self.titles[place], 20) if self.titles[place] else f"Column {place + 1}"

    def question(self, text: str, choice: Parameter, places: Sequence[int | None]) -> InputError:
        remedies = [
            Remedy(self._label(place), {choice.name: self.name(place)}) for place in places[:_MOST_OFFERED]
        ]
        return InputError(text, remedies)

    def says(self, places: tuple[int, int], known: frozenset[str]) -> bool:
        titles = [split_title(self.titles[place]) for place in places]
        return any(not known.isdisjoint([*words, "".join(words)]) for words in titles)

    def says_order(self, ends: tuple[int, int]) -> bool:
        """Whether the titles put one end before the other, as a graph's source and target hardly do."""
        return self.says(ends, _IN_ORDER)

    def says_states(self, ends: tuple[int, int]) -> bool:
        return self.says(ends, _OF_STATES)

    def columns(self, taken: dict[Parameter, int | None]) -> Columns:
        titles = tuple(self.name(place) for place in range(min(len(self.titles), 100)))
        return Columns(titles, {choice: self.name(place) for choice, place in taken.items()})
