"""What the titles and the diagonal of a matrix say about its numbers."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ricci_gui.engine.importing.choices import Reading
from ricci_gui.engine.importing.readers.cells import DASHES, HEAD_ROWS, Grid, filled, is_number
from ricci_gui.engine.importing.readers.contents import Table
from ricci_gui.engine.importing.readers.roles import Role, role_of, split_title
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy

_ROUNDING = 0.03
_MOST_TITLES = 4  # rows
_MOST_NAMES = 50  # that are looked at
_ENDS = (Role.SOURCE, Role.TARGET)
_BY_COLUMNS = {"orientation": "columns"}


def _are_whole_chances(sums: Array) -> Array:
    return np.isclose(sums, 1, rtol=_ROUNDING) | np.isclose(sums, 100, rtol=_ROUNDING)


def _shared_end(names: list[str]) -> Role | None:
    """The end of a move that all the names speak of, as "From up" and "From down" do."""
    words = [set(split_title(name)) for name in names[:_MOST_NAMES]]
    roles = set(map(role_of, set.intersection(*words))) & set(_ENDS) if len(words) > 1 else set()
    return roles.pop() if len(roles) == 1 else None


def _corner(header: list[str], labels: list[str]) -> str:
    """The title of the column of names, which may be the first or the last."""
    if header[0] in labels:
        return " ".join(header[len(labels) :])
    return "" if is_number(header[0]) else " ".join(header[: -len(labels)])


def _has_sources_on_top(grid: Grid, table: Table) -> bool:
    """By a corner such as "To \\ From", a word over the columns, or one that the names share."""
    labels = list(map(str, table.labels or ()))
    rows = [cells for _, cells in grid.head[:_MOST_TITLES]]
    if not labels:
        return False
    if _shared_end(labels) is Role.TARGET and any(
        _shared_end(filled(row[1:])) is Role.SOURCE for row in rows
    ):
        return True
    for above, cells in zip([[], *rows], rows, strict=False):
        if len(filled(cells)) < len(labels):
            continue
        corner = _corner(cells, labels)
        ends = [role for role in map(role_of, split_title(corner)) if role in _ENDS]
        if "↓" in corner and "→" in corner and corner.index("→") < corner.index("↓"):
            ends.reverse()
        is_under_from = len(filled(above)) == 1 and role_of(filled(above)[0]) is Role.SOURCE
        is_under_from = is_under_from and len(split_title(filled(above)[0])) <= 2
        if ends[:1] == [Role.TARGET]:
            return ends[-1] is Role.SOURCE or is_under_from
        return not ends and (
            _shared_end(cells[-len(labels) :]) is Role.SOURCE or (is_under_from and not above[0])
        )
    return False


def _without_shared_word(labels: list[str]) -> list[str]:
    """ "To up" and "To down" are the states up and down."""
    firsts, _, rests = zip(*(label.partition(" ") for label in labels), strict=True)
    is_shared = len(set(firsts)) == 1 and firsts[0].lower() == "to" and all(rests)
    return list(rests) if is_shared else labels


def as_titled(table: Table, grid: Grid, reading: Reading) -> Table:
    """Transposed, if its titles say that each column holds the moves out of a state."""
    if reading.orientation != "auto" or not _has_sources_on_top(grid, table):
        return table
    numbers = table.numbers
    if _are_whole_chances(numbers.sum(axis=1)).all() and not _are_whole_chances(numbers.sum(axis=0)).all():
        raise InputError(
            "The titles say that moves leave the columns, yet it is the rows that sum to 1. "
            "Which hold the moves out of a state?",
            [Remedy("The rows", {"orientation": "rows"}), Remedy("The columns", _BY_COLUMNS)],
        )
    notice = "The titles say that moves leave the columns, so the matrix was transposed."
    return replace(
        table,
        numbers=sparse.csr_array(numbers.T),
        labels=_without_shared_word(list(map(str, table.names))),
        notices=(*table.notices, notice),
        is_by_rows=True,
    )


def check_diagonal(table: Table, grid: Grid | None = None) -> None:
    """Rates are written with dashes or zeros down the diagonal, and so are counts of changes and weights."""
    numbers = table.numbers
    if numbers.diagonal().any() or table.is_nested:
        return
    dashed = sum(any(cell in DASHES for cell in cells) for _, cells in grid.head) if grid else 0
    is_dashed = dashed >= min(numbers.shape[0], HEAD_ROWS // 2)
    sums = (numbers.sum(axis=axis) for axis in (0, 1))
    fit = max(_are_whole_chances(found[found != 0]).mean() if found.any() else 1 for found in sums)
    # Whole numbers are counts, a symmetric matrix is a graph, and one odd row is a slip.
    is_like_rates = (
        fit < 0.5 and (numbers.data % 1).any() and numbers.min() >= 0 and (numbers != numbers.T).nnz
    )
    if is_like_rates or (is_dashed and fit < 1):
        as_weights = {"read_as": "matrix", **(_BY_COLUMNS if table.is_by_rows else {})}
        raise InputError(
            "The diagonal is left out. Are the other entries rates, or counts of moves?",
            [Remedy("Rates", {"read_as": "rates"}), Remedy("Counts or weights", as_weights)],
        )
