"""Which way time runs, by the titles of columns or the labels of rows."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ricci_gui.engine.importing.readers.cells import Grid, is_number
from ricci_gui.engine.importing.readers.roles import split_title
from ricci_gui.engine.importing.readers.times import looks_like_a_date, times_of
from ricci_gui.engine.support.errors import InputError

_EARLIER = frozenset(
    ("previous", "prev", "prior", "last", "past", "lag", "lagged", "old", "yesterday", "ago")
)
_LATER = frozenset(("next", "lead", "following", "new", "future", "tomorrow"))
_OFFSET = re.compile(
    r"(?i)(?:(?<![a-z])[a-z]?|(?<=[a-z])(?=(?-i:[TN])))[tnk][ _]?(-|−|minus|\+|plus)[ _]?(\d{1,3})\b"
)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_MONTH = re.compile(
    r"(?i)jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
)
_LEAST_ROUND = 4  # times, to tell a round that runs backwards
_NO_TEXT = Grid(lambda: iter(()))
_LEAST_TIMES = 2


def _form(label: str) -> str | None:
    """What the labels of one series of times have in common. None if it is no time."""
    if looks_like_a_date(label) or _MONTH.fullmatch(label):
        return "date"
    if is_number(label):
        return "number"
    return re.sub(r"\d+", "0", label) if re.search(r"\d", label) else None


def timed_places(labels: Sequence[str]) -> list[int]:
    """Where the longest series stands, such as 2015, 2016, … or wave 1, wave 2, …"""
    forms = list(map(_form, labels))
    usual, count = max(Counter(filter(None, forms)).items(), key=lambda item: item[1], default=(None, 0))
    return [place for place, form in enumerate(forms) if form == usual] if count >= _LEAST_TIMES else []


def time_order(labels: Sequence[str], date_order: str) -> list[int]:
    """Their places from the earliest on; as they stand, unless all are times."""
    as_they_stand = list(range(len(labels)))
    if not labels or timed_places(labels) != as_they_stand:
        return as_they_stand
    try:
        times = times_of(list(labels), _NO_TEXT, date_order)
    except InputError as error:
        if error.remedies:
            raise
        return as_they_stand
    if _steps_from_now(labels[0]) < 0 and not _YEAR.search(labels[0]):  # as in t-2, or 2 years ago
        times = -times
    steps = np.diff(times)
    # Hours, or weeks with no year, may come round again.
    may_come_round = not _YEAR.search(labels[0])
    comes_round_backwards = (steps > 0).sum() == 1 and times[-1] > times[0] and len(times) >= _LEAST_ROUND
    if (steps < 0).all() or (may_come_round and comes_round_backwards and steps.all()):
        return as_they_stand[::-1]
    comes_round = (steps < 0).sum() == 1 and times[-1] < times[0]
    if (may_come_round and comes_round) or len(np.unique(times)) < len(times):
        return as_they_stand
    return list(np.argsort(times).tolist())


def _steps_from_now(title: str) -> int:
    """−1 for "previous" or t−1, and 1 for "next" or t+1."""
    if offset := _OFFSET.search(title):
        return int(offset[2]) * (1 if offset[1].lower() in ("+", "plus") else -1)
    words = split_title(title)
    sign = (not _LATER.isdisjoint(words)) - (not _EARLIER.isdisjoint(words))
    return sign * next((int(word) for word in words if len(word) == 1 and word.isdigit()), 1)


def runs_backwards(first: str, second: str, date_order: str) -> bool:
    """Whether the first title names a later time than the second."""
    steps = _steps_from_now(first), _steps_from_now(second)
    return steps[0] > steps[1] if any(steps) else time_order((first, second), date_order) == [1, 0]
