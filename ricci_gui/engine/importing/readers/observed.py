"""Observations from their states, as Python's values or as text."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.importing.choices import (
    Reading,
)
from ricci_gui.engine.importing.readers.cells import Grid
from ricci_gui.engine.importing.readers.columns import (
    MISSING,
    Column,
    in_numerical_order,
    reordered,
    respelled,
)
from ricci_gui.engine.importing.readers.contents import Observations, check_size
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError

_FEW = 20  # observations, among which states need not repeat


def _is_missing(state: Any) -> bool:
    return state is None or (isinstance(state, float) and math.isnan(state))


def from_lists(sequences: Sequence[Sequence[Hashable]]) -> Observations:
    """From Python's own values. None and NaN are missing observations."""
    lengths = list(map(len, sequences))
    check_size(0, observations=sum(lengths))
    column = Column.of(chain.from_iterable(sequences))
    whole = (int(name) if isinstance(name, float) and name.is_integer() else name for name in column.names)
    column = column.renamed(None if _is_missing(name) else name for name in whole)
    is_seen = ~column.holds(frozenset([None]))
    seen = column.taking(is_seen)
    if len(set(map(type, seen.names)) - {int, float}) == 0 or all(
        isinstance(name, str) for name in seen.names
    ):
        seen = reordered(seen, sorted(range(len(seen.names)), key=seen.names.__getitem__))
    return _observations(seen, is_seen, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths))


def _observations(seen: Column, is_seen: Array, runs: Array) -> Observations:
    check_size(len(seen.names))
    if len(seen.codes) > _FEW and 2 * len(seen.names) > len(seen.codes) + _FEW:
        raise InputError(
            f"Among {len(seen.codes):,} observations {len(seen.names):,} differ, "
            "so they can hardly be the states of a chain. If they are measurements, put them into bins first"
        )
    states = np.full(len(runs), -1, np.int32)
    states[is_seen] = seen.codes
    return Observations(seen.names, states, runs)


def from_rows(
    rows: Sequence[Sequence[str]], grid: Grid, reading: Reading, notices: list[str]
) -> Observations:
    lengths = list(map(len, rows))
    check_size(0, observations=sum(lengths))
    runs = np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
    return from_text(Column.of(chain.from_iterable(rows)), runs, grid, reading, notices)


def from_text(column: Column, runs: Array, grid: Grid, reading: Reading, notices: list[str]) -> Observations:
    """States stand in numerical or else in alphabetical order, whatever the order of the rows."""
    is_seen = ~column.holds(MISSING)
    seen, spelt = respelled(column.taking(is_seen), reading.spelling)
    by_name = sorted(range(len(seen.names)), key=lambda code: seen.names[code].casefold())
    ordered = in_numerical_order(seen, grid.decimal) or reordered(seen, by_name)
    return replace(_observations(ordered, is_seen, runs), notices=tuple(map(Notice, notices + spelt)))
