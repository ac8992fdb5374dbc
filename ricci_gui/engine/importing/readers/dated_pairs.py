"""Rows of a time and two names, which may be a graph's edges, moves, or observations."""

from itertools import combinations, islice

from ricci_gui.engine.importing.choices import FROM_COLUMN, ID_COLUMN, STATE_COLUMN, TO_COLUMN
from ricci_gui.engine.importing.readers.cells import Grid, is_number, is_whole
from ricci_gui.engine.importing.readers.columns import MISSING
from ricci_gui.engine.importing.readers.moves import in_time_order
from ricci_gui.engine.importing.readers.roles import Heading, Role
from ricci_gui.engine.support.errors import InputError, Remedy

_LOOKED_AT = 2_000  # rows; the first few of a large graph may have no name in common
_MOST_COLUMNS = 8
_SHARED = 0.3  # of the names in the column that has fewer
_DISTINCT = 0.9  # of the pairs of a graph


def dated_ends(grid: Grid, heading: Heading) -> tuple[int, int] | None:
    """The only two columns that draw on the same names, in a table that has times."""
    times = [*heading.dated(), *heading.having(Role.TIME)]
    places = [place for place in heading.places() if place not in times]
    if not times or len(places) > _MOST_COLUMNS or heading.having(Role.STATE):
        return None
    rows = [
        cells
        for cells in islice(grid.rows_after(heading.after), _LOOKED_AT)
        if len(cells) > max(places, default=0)
    ]
    names = {place: {cells[place].strip() for cells in rows} - MISSING for place in places}

    def are_ends(first: int, second: int) -> bool:
        if len(names[first] & names[second]) <= _SHARED * min(len(names[first]), len(names[second])):
            return False
        if not all(map(is_number, names[first])):
            return True
        # Numbers for ids and for states overlap by chance, but then their pairs repeat.
        pairs = {(cells[first], cells[second]) for cells in rows}
        is_plain = len(places) == 2 and second == first + 1 and all(map(is_whole, names[first]))
        return is_plain and len(pairs) > _DISTINCT * len(rows)

    found = [ends for ends in combinations(places, 2) if are_ends(*ends)]
    return in_time_order(heading, found[0]) if len(found) == 1 else None


def edges_or_moves(heading: Heading, ends: tuple[int, int]) -> InputError:
    first, second = map(heading.name, ends)
    columns = {FROM_COLUMN.name: first, TO_COLUMN.name: second}
    remedies = [
        Remedy("A graph", {"read_as": "edges", **columns}),
        Remedy("Observed moves", {"read_as": "sequence", **columns}),
    ]
    if all(map(is_number, heading.cells(ends[0]))):
        remedies.append(Remedy("An id and its state", {ID_COLUMN.name: first, STATE_COLUMN.name: second}))
    elif ends == (1, 2) and len(heading.titles) == 3:
        remedies.append(
            Remedy("Each column is a sequence", {"read_as": "sequence", "orientation": "columns"})
        )
    both = " and ".join(map(heading.told, ends))
    return InputError(f"The same names stand in {both}. Is each row an edge of a graph, or a move?", remedies)
