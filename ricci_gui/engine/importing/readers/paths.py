"""Sequences whose states are joined by a mark, as in a -> b -> c or A-B-C."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ricci_gui.engine.importing.choices import VALUE_COLUMN
from ricci_gui.engine.importing.readers.cells import Grid, Row, filled, is_number, is_whole, listed_grid
from ricci_gui.engine.importing.readers.contents import Observations, check_size
from ricci_gui.engine.importing.readers.observed import from_rows
from ricci_gui.engine.importing.readers.roles import Heading, Role, role_of
from ricci_gui.engine.importing.readers.times import looks_like_a_date
from ricci_gui.engine.support.errors import InputError, quoted

_ARROW = re.compile(r"-{1,2}>|=>|>{1,2}|[→⟶⇒]")
_PLAIN_ARROW = re.compile(r"[-=]>|[→⟶⇒]")
_DASHES = tuple(map(re.compile, ("[-–]", "/", ":")))
_NUMBER_AFTER = re.compile(  # as in "b: 0.3" or "b (p=0.3)"
    r"(.+?)\s*(?:[:=,]\s*|\s[(\[]?(?:\w+ ?= ?)?)([-+.\d][\d.,/eE%+-]*)[)\]]?;?"
)
_CHANCE_OF = re.compile(r"^Pr?\((.*)\)(?=\s*=)")  # as in P(a -> b) = 0.3
_LEAST_DASHED = 4  # states in the longest path, since names and dates have dashes too
_ONE_MOVE = 3  # cells
_MOST_COLUMNS = 30
_MOST_LOOKED_AT = 4_000  # letters


def _steps(text: str, mark: re.Pattern[str]) -> list[str]:
    return list(map(str.strip, mark.split(_CHANCE_OF.sub(r"\1", text))))


def _are_paths(texts: list[str], mark: re.Pattern[str]) -> bool:
    paths = [_steps(text[:_MOST_LOOKED_AT], mark) for text in texts]
    paths = [path for path in paths if len(filled(path)) > 1 and all(path[:-1])]
    entered = {name for path in paths for name in path[1:]}
    if mark is _ARROW:
        may_compare = not any(_PLAIN_ARROW.search(text) for text in texts)  # as in age>65
        comes_again = any(not entered.isdisjoint(path[:-1]) for path in paths)
        return 3 * len(paths) > len(texts) and (comes_again or not may_compare)
    if 2 * len(paths) <= len(texts) or any(map(looks_like_a_date, texts)):
        return False
    names = [name for path in paths for name in path]
    is_varied = 2 * len(set(texts)) > len(texts)
    comes_again = any(path[0] in entered for path in paths)
    is_long = max(map(len, paths)) >= _LEAST_DASHED
    return is_varied and comes_again and is_long and 2 * len(set(names)) <= len(names)


def _is_spaced(cells: list[str], mark: re.Pattern[str]) -> bool:
    """Whether the line was split at the spaces about its marks. A dash must be every other cell."""
    if mark is _ARROW:
        return any(map(mark.fullmatch, cells[1:-1]))
    return len(cells) > 2 and all(map(mark.fullmatch, cells[1::2])) and not any(map(mark.search, cells[::2]))


def _with_margins_apart(grid: Grid, mark: re.Pattern[str]) -> Grid | None:
    """Spaces also part a path of single words from an id before it, or from a count after it."""
    rows = [cells for _, cells in grid.head if _is_spaced(cells, mark)]
    for before, after in ((1, 1), (1, 0), (0, 1)):
        paths = [cells[before : len(cells) - after] for cells in rows]
        are_words = all(len(path) % 2 and all(map(mark.fullmatch, path[1::2])) for path in paths)
        if are_words and max(map(len, paths)) > _ONE_MOVE:
            break
    else:
        return None

    def parted() -> Iterator[Row]:
        for line, cells in grid.rows():
            end = len(cells) - after
            yield line, [*cells[:before], " ".join(cells[before:end]), *cells[end:]]

    return replace(grid, rows=parted, raw=None)


@dataclass(frozen=True)
class Paths:
    grid: Grid
    heading: Heading
    mark: re.Pattern[str]
    place: int | None  # of their column; None if each is a whole line

    @staticmethod
    def of(grid: Grid, heading: Heading) -> Paths | None:
        if heading.having(Role.SOURCE) and heading.having(Role.TARGET):
            return None
        head = [cells for _, cells in grid.head]
        for mark in (_ARROW, *_DASHES):
            is_spaced = 3 * sum(_is_spaced(cells, mark) for cells in head) > len(head)
            if is_spaced and _are_paths(list(map(" ".join, head)), mark):
                parted = _with_margins_apart(grid, mark)
                return (
                    Paths.of(parted, Heading.of(parted, heading.reading))
                    if parted
                    else Paths(grid, heading, mark, None)
                )
            for place in heading.having(Role.STATE) or range(min(len(heading.titles), _MOST_COLUMNS)):
                if _are_paths(heading.cells(place), mark):
                    return Paths(grid, heading, mark, place)
        return None

    def _rows(self) -> Iterator[tuple[list[str], list[str]]]:
        """Each path, with the cells of its row. Lines above the first path are titles."""
        has_begun = False
        for _, cells in self.grid.rows():
            text = " ".join(cells if self.place is None else cells[self.place : self.place + 1])
            path = _steps(text, self.mark)
            has_begun = has_begun or len(path) > 1
            if has_begun:
                yield path, cells

    def _numeric_places(self) -> list[int]:
        heading = self.heading
        return [
            place
            for place in ([] if self.place is None else heading.places())
            if all(map(is_number, heading.cells(place)))
            and role_of(heading.titles[place]) not in (Role.ID, Role.TIME)
        ]

    def as_moves(self) -> Grid | None:
        """A table of moves, if each path is one move and has a number."""
        places = self._numeric_places()
        rows: list[list[object]] = [["from", "to", *(self.heading.titles[at] or "value" for at in places)]]
        for path, cells in self._rows():
            numbered = _NUMBER_AFTER.fullmatch(path[-1])
            if len(path) != 2 or not (places or numbered):
                return None
            if places:
                rows.append([*path, *("".join(cells[place : place + 1]) for place in places)])
            elif numbered:
                rows.append([path[0], *numbered.groups()])
        if not places:
            rows[0].append("value")
            if {row[0] for row in rows[1:]}.isdisjoint(row[1] for row in rows[1:]):
                return None  # the numbers are part of the names, as in "stage 1"
        return listed_grid(rows, self.heading.reading.decimal)

    def as_arcs(self) -> Grid | None:
        """A list of edges, if each path is one move, with no number, and none is listed twice."""
        pairs: dict[tuple[str, ...], None] = {}
        for path, _ in self._rows():
            if len(path) == 1 and not any(map(str.isalnum, path[0])):
                continue  # such as a closing brace
            if len(path) != 2 or tuple(path) in pairs:
                return None
            pairs[tuple(path)] = None
        rows: list[list[object]] = [list(pair) for pair in pairs]
        return None if self.as_moves() else listed_grid([["from", "to"], *rows])

    def _count_place(self) -> int | None:
        if self.heading.is_chosen(VALUE_COLUMN):
            return self.heading.chosen(VALUE_COLUMN)
        places = [place for place in self._numeric_places() if all(map(is_whole, self.heading.cells(place)))]
        if any(cells[place : place + 1] != ["1"] for place in places for _, cells in self._rows()):
            text = "Does a column say how many times each path was seen?"
            raise self.heading.question(text, VALUE_COLUMN, [*places, None])
        return None

    def observations(self) -> Observations:
        place = self._count_place()
        paths: list[list[str]] = []
        total = 0
        for path, cells in self._rows():
            times = "1" if place is None else "".join(cells[place : place + 1])
            if not is_whole(times):
                raise InputError(f"A path cannot be seen {quoted(times)} times")
            total += int(times) * len(path)
            check_size(0, observations=total)
            paths += [path] * int(times)
        found = from_rows(paths, self.grid, self.heading.reading, ["Each path is a sequence."])
        if not self._numeric_places():
            return found
        return replace(found, columns=self.heading.columns({VALUE_COLUMN: place}))
