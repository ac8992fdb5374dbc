"""The times of observations: numbers, dates, or labels such as 2020Q1 and "wave 3"."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from dateutil import parser

from ricci_gui.engine.importing.readers.cells import Grid
from ricci_gui.engine.importing.readers.columns import Column
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_DAY = 86_400  # seconds
_ORIGIN = datetime(2000, 1, 1)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d")
_MONTH = re.compile(r"(?i)(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_LONGEST = 60  # letters


def _days(moment: datetime) -> float:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - _ORIGIN).total_seconds() / _DAY


def looks_like_a_date(text: str) -> bool:
    has_year = re.match(r"\d{4}(?:[-/]\d\d?|[-/ ]?Q\d)(?!\d)", text)
    return bool(has_year or _DAY_AND_MONTH.match(text) or (_MONTH.search(text) and re.search(r"\d", text)))


def _numbered(names: Sequence[str]) -> Array | None:
    """Ranks, if the names differ only in their numbers. A year counts for most."""
    if (
        ":" in names[0]
        or _DAY_AND_MONTH.match(names[0])
        or len({re.sub(r"\d+", "0", name) for name in names}) > 1
    ):
        return None
    keys = [
        [int(part) for part in sorted(re.findall(r"\d+", name), key=lambda part: len(part) != 4)]
        for name in names
    ]
    return np.unique(np.array(keys, float), axis=0, return_inverse=True)[1].astype(float) if keys[0] else None


def _parsed(column: Column, is_day_first: bool) -> Array:
    days: list[float] = []
    for text in column.names:
        jobs.checkpoint("Reading dates", len(days) / len(column.names))
        day_first = is_day_first and bool(_DAY_AND_MONTH.match(text))
        try:
            moment = (
                parser.parse(text[:_LONGEST], default=_ORIGIN, dayfirst=day_first, tzinfos=_zone)
                if text
                else _ORIGIN
            )
        except ValueError, OverflowError:
            raise InputError(f"The time {quoted(text)} is neither a number nor a date") from None
        days.append(_days(moment))
    return np.array(days)[column.codes]


def _zone(name: str | None, offset: int | None) -> int | None:
    """A zone that is only named, such as EST, is left out."""
    return offset


def _dates(names: Sequence[str], order: str) -> Array:
    """Days and clocks repeat, though their pairs do not, so the two are parsed apart."""
    cuts = [match.start() if match else _LONGEST for match in map(_CLOCK.search, names)]
    days = Column.of(name[:cut] for name, cut in zip(names, cuts, strict=True))
    clocks = _parsed(Column.of(name[cut:] for name, cut in zip(names, cuts, strict=True)), False)
    matches = filter(None, map(_DAY_AND_MONTH.match, days.names))
    fields = np.array([match.groups() for match in matches], int).reshape(-1, 2)
    must_be_day = fields.max(axis=0, initial=0) > 12
    if must_be_day.all():
        raise InputError("Some dates have the day first, and others the month")
    if must_be_day.any() or order != "auto" or not len(fields):
        return clocks + _parsed(days, bool(must_be_day[0]) if must_be_day.any() else order == "day_first")
    by_day, by_month = clocks + _parsed(days, True), clocks + _parsed(days, False)
    if not np.array_equal(np.argsort(by_day), np.argsort(by_month)):
        remedies = [Remedy("The day", {"dates": "day_first"}), Remedy("The month", {"dates": "month_first"})]
        raise InputError(
            f"The order of the dates depends on it: what comes first in {quoted(names[0])}?", remedies
        )
    return by_day


def times_of(names: list[str], grid: Grid, date_order: str) -> Array:
    """A number for each name, which for dates counts days."""
    if not looks_like_a_date(names[0]):
        try:
            return grid.numbers(names, 0, 0)
        except InputError:
            pass
    try:
        return np.fromiter(map(_days, map(datetime.fromisoformat, names)), float, len(names))
    except ValueError:
        ranks = None if _MONTH.search(names[0]) else _numbered(names)
        return _dates(names, date_order) if ranks is None else ranks
