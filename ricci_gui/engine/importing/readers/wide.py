"""Tables with a sequence along each row or down each column, among names and other facts."""

from collections import Counter
from itertools import chain, zip_longest

from ricci_gui.engine.importing.readers.cells import is_number
from ricci_gui.engine.importing.readers.columns import MISSING
from ricci_gui.engine.importing.readers.roles import Role, role_of, split_title
from ricci_gui.engine.importing.readers.timelines import time_order, timed_places
from ricci_gui.engine.support.errors import quoted

_ENDS_OF_A_STUDY = frozenset(("baseline", "screening", "entry", "first", "last", "exit"))
_LEAST_UNTIMED = 4  # columns, among which one can stand out


def _observed_places(titles: list[str], rows: list[list[str]]) -> list[int]:
    """The columns of states, as opposed to facts such as a sector or a sex."""
    places = list(range(len(titles)))
    timed = timed_places(titles)
    if len(timed) == len(titles) or (not timed and len(titles) < _LEAST_UNTIMED):
        return places
    columns = [set(cells) - MISSING for cells in zip_longest(*rows, fillvalue="")]
    columns += [set()] * (len(titles) - len(columns))
    if not timed:
        uses = Counter(chain.from_iterable(columns))
        return [
            place
            for place in places
            if len(columns[place]) < 2 or any(uses[name] > 1 for name in columns[place])
        ]
    states = set().union(*(columns[place] for place in timed))
    are_words = not all(map(is_number, states))

    def is_observed(place: int) -> bool:
        """Numbers may code a fact and a state alike, so then the title must speak of time."""
        words = split_title(titles[place])
        is_in_time = role_of(titles[place]) in (Role.SOURCE, Role.TARGET, Role.TIME, Role.STATE)
        is_in_time = (is_in_time and "age" not in words) or not _ENDS_OF_A_STUDY.isdisjoint(words)
        return (are_words or is_in_time) and not states.isdisjoint(columns[place])

    return [place for place in places if place in timed or is_observed(place)]


def along_rows(
    titles: list[str], rows: list[list[str]], date_order: str, notices: list[str]
) -> list[list[str]]:
    """Each row's states, from the earliest on."""
    if not titles or any(any(cells[len(titles) :]) for cells in rows):
        return rows
    places = _observed_places(titles, rows)
    left_out = [quoted(title) for place, title in enumerate(titles) if title and place not in places]
    if left_out:
        notices.append(f"Left out, since they hold no states: the cells under {', '.join(left_out)}.")
    timed = [places[at] for at in timed_places([titles[place] for place in places])]
    in_order = [timed[at] for at in time_order([titles[place] for place in timed], date_order)]
    if in_order != timed:
        notices.append("The columns were put in the order of the times in their titles.")
        moved = dict(zip(timed, in_order, strict=True))
        places = places[::-1] if in_order == timed[::-1] else [moved.get(place, place) for place in places]
    if places == list(range(len(titles))):
        return rows
    return [[cells[place] if place < len(cells) else "" for place in places] for cells in rows]


def down_columns(
    labels: list[str], rows: list[list[str]], date_order: str, notices: list[str]
) -> list[tuple[str, ...]]:
    """Each column's states, from the earliest on."""
    order = time_order(labels, date_order)
    if order != sorted(order):
        notices.append("The rows were put in the order of the times in the first column.")
        rows = [rows[row] for row in order]
    return list(zip_longest(*rows, fillvalue=""))
