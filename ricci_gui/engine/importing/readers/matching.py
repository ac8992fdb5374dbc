"""Makes a block of numbers square: leaves out its totals, and pairs its columns with its rows."""

import math
import re

import numpy as np
from scipy import sparse

from ricci_gui.engine.importing.readers.cells import is_whole
from ricci_gui.engine.importing.readers.contents import Table, check_distinct, table_of
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_TOTALS = {"total", "totals", "sum", "all", "row sum", "rowsum", "row total", "grand total"}
BY_POSITION = Remedy("They are in the same order", {"matching": "position"})


def counts_up(cells: list[str]) -> bool:
    if not cells or not all(map(is_whole, cells)):
        return False
    return bool((np.diff([int(cell) for cell in cells]) > 0).all())


def not_square(numbers: sparse.csr_array) -> InputError:
    """Tables stacked one under another show as a diagonal that starts again."""
    dense = np.abs(numbers[:2000].toarray())
    if len(dense) > 3:
        dense = dense[:, (dense[1:] != 0).any(axis=0)]
    width = dense.shape[1]
    side = math.isqrt(numbers.shape[1])
    if numbers.shape[0] == 1 and side**2 == numbers.shape[1]:
        return InputError(
            f"This is one row of {side**2} numbers, as if a {side} × {side} matrix had been flattened: "
            "save it with a line for each row"
        )
    found = []
    for body in (dense, dense[1:]):
        for height in range(2, min(width, len(body) // 2) + 1):
            if len(body) % height == 0:
                diagonal = body[np.arange(len(body)), np.arange(len(body)) % height]
                found.append(
                    (np.mean(diagonal / np.maximum(body.sum(axis=1), 1e-300)), len(body) // height, height)
                )
    if found and max(found)[0] > 2 / width:
        _, count, height = max(found)
        return InputError(
            f"This is not one square matrix: it looks like {count} stacked tables of {height} rows "
            f"and {width} columns. "
            "Save one of them, with a row for each column, as a file of its own"
        )
    return InputError(
        f"The table is not square: it has {numbers.shape[0]} rows and {numbers.shape[1]} columns of numbers"
    )


def _without_totals(
    numbers: sparse.csr_array, labels: list[str] | None, notices: list[str], what: str
) -> tuple[sparse.csr_array, list[str] | None]:
    is_named_so = labels and len(labels) > 2 and labels[-1].lower() in _TOTALS
    if labels and is_named_so and np.allclose(numbers[:-1].sum(axis=0), numbers[-1:].toarray()[0], rtol=0.03):
        notices.append(f"The {what} of totals was left out.")
        return numbers[:-1], labels[:-1]
    return numbers, labels


def _shared_length(names: list[str]) -> int:
    """Of the start that all the names share."""
    differing = (at for at, letters in enumerate(zip(*names, strict=False)) if len(set(letters)) > 1)
    return next(differing, min(map(len, names)))


def _cores(names: list[str]) -> list[str]:
    """The names without what all of them start and end with, as "To " in "To up" and "To down"."""
    names = [name.casefold() for name in names]
    start = _shared_length(names)
    end = _shared_length([name[start:][::-1] for name in names])
    return [name[start : len(name) - end] for name in names]


def _is_numbering(names: list[str]) -> bool:
    """Such as V1, V2, V3: positions, and not names."""
    numbers = [re.sub(r"\D", "", name) for name in names]
    is_alike = len({re.sub(r"\d+", "", name) for name in names}) == 1
    return is_alike and any(numbers == [str(first + i) for i in range(len(names))] for first in (0, 1))


def _as_row_names(rows: list[str], columns: list[str]) -> list[str] | None:
    """The columns by the rows' names, if the two differ only by a prefix or a suffix."""
    row_of = dict(zip(_cores(rows), rows, strict=True))
    cores = _cores(columns)
    is_distinct = len(row_of) == len(rows) and len(set(cores)) == len(columns)
    return [row_of[core] for core in cores] if is_distinct and set(cores) == set(row_of) else None


def _by_name(numbers: sparse.csr_array, rows: list[str], columns: list[str], notices: list[str]) -> Table:
    only_rows = set(rows) - set(columns)
    only_columns = set(columns) - set(rows)
    if only_rows and only_columns:
        raise InputError(
            f"Row {quoted(min(only_rows))} has no column of its name, and column "
            f"{quoted(min(only_columns))} no row",
            [BY_POSITION] if len(rows) == len(columns) else [],
        )
    labels = columns if only_columns else rows
    entries = numbers.tocoo()
    index = {label: position for position, label in enumerate(labels)}
    row_places = np.array([index[name] for name in rows])[entries.row]
    column_places = np.array([index[name] for name in columns])[entries.col]
    square = sparse.csr_array((entries.data, (row_places, column_places)), (len(labels), len(labels)))
    return table_of(square, labels, [*notices, "The columns were matched to the rows by name."])


def matched(
    numbers: sparse.csr_array,
    rows: list[str] | None,
    columns: list[str] | None,
    notices: list[str],
    matching: str,
) -> Table:
    """Put the columns in the order of the rows: by name, or by position where names are mere numbers."""
    numbers, rows = _without_totals(numbers, rows, notices, "row")
    transposed, columns = _without_totals(numbers.T, columns, notices, "column")
    numbers = sparse.csr_array(transposed.T)
    if rows and columns:
        check_distinct(rows)
        check_distinct(columns)
        folded = {label.casefold(): label for label in rows}
        if len(folded) == len(rows):
            columns = [folded.get(label.casefold(), label) for label in columns]
        is_unlike = set(rows).isdisjoint(columns)
        renamed = _as_row_names(rows, columns) if is_unlike else None
        is_numbered = is_unlike and renamed is None and (_is_numbering(rows) or _is_numbering(columns))
        is_told = matching == "position" and renamed is None and set(rows) != set(columns)
        if renamed == rows or is_numbered or (is_told and len(rows) == len(columns)):
            notices.append("The rows and the columns have different names, and were matched by position.")
            rows = columns if counts_up(rows) else rows
        elif rows != columns:
            return _by_name(numbers, rows, renamed or columns, notices)
    if numbers.shape[0] != numbers.shape[1]:
        raise not_square(numbers)
    return table_of(numbers, rows or columns, notices)
