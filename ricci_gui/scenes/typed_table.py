"""A small chain as a table of typed cells, which the table editor and the drawing both change."""

import csv
import io
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from scipy import sparse

from ricci_gui.document import Document
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.importing import readers
from ricci_gui.engine.importing.choices import (
    CLOSURE,
    COORDINATES,
    DISTANCES,
    EMPTY_ROWS,
    METRIC,
    OBSERVABLES,
)
from ricci_gui.engine.importing.readers.cells import cell_value
from ricci_gui.engine.models import imported
from ricci_gui.engine.support.errors import InputError, Unavailable, quoted
from ricci_gui.engine.support.parameters import Data

MOST_STATES = 60
_TYPED, CORNER = "table.csv", "state"
_KEPT_CHOICES = (METRIC, DISTANCES, CLOSURE, COORDINATES, OBSERVABLES, EMPTY_ROWS)
Cells = list[list[str]]  # each row's name, then its entries


def _table_data(document: Document) -> Data | None:
    table = document.model.table
    return document.value(table) if table else None


def typed_data(document: Document) -> Data | None:
    """The model's table, if this editor wrote it."""
    data = _table_data(document)
    return data if data and data.name == _TYPED else None


def is_a_chain(document: Document) -> bool:
    """Whether the table shows a transition matrix, and not some other parameter."""
    return document.model.is_from_file or document.model.table is None


def cells_of(document: Document) -> Cells:
    """What was typed, if anything was; otherwise the matrix as the program holds it."""
    data = _table_data(document)
    if data and typed_data(document) and data.content.startswith(f'"{CORNER}"'.encode()):
        return list(csv.reader(io.StringIO(data.content.decode(errors="replace"))))[1:]
    if data and not is_a_chain(document):
        table = readers.read_matrix(data)
        labels = table.names
        matrix = table.numbers
    else:
        listing = listing_of(document.chain())
        labels = listing.labels
        matrix = listing.matrix
    if len(labels) > MOST_STATES:
        raise Unavailable(f"the table holds at most {MOST_STATES} states")
    return as_cells(labels, matrix)


def as_cells(labels: Sequence[Any], matrix: sparse.csr_array) -> Cells:
    return [
        [str(name), *(f"{x:.15g}" if x else "" for x in line)]
        for name, line in zip(labels, matrix.toarray(), strict=True)
    ]


def with_table(document: Document, data: Data) -> Document:
    table = document.model.table
    if table and (typed_data(document) or not is_a_chain(document)):
        return document.with_value(table, data)
    kept = {
        choice.name: document.value(choice) for choice in _KEPT_CHOICES if choice in document.model.parameters
    }
    if kept.get(METRIC.name) == "lengths":  # a table has no edges to carry them
        del kept[METRIC.name]
    return document.with_model(
        imported.MODEL, file=data, normalise=True, read_as="matrix", header="yes", **kept
    )


def data_of(cells: Cells) -> Data:
    text = io.StringIO()
    rows = [[name, *(cell or "0" for cell in rest)] for name, *rest in cells]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([[CORNER, *(line[0] for line in cells)], *rows])
    return Data.of(_TYPED, text.getvalue().encode())


def _new_name(cells: Cells) -> str:
    names = {line[0] for line in cells}
    return next(
        name for name in (*ascii_lowercase, *(f"s{number}" for number in range(99))) if name not in names
    )


def with_state(cells: Cells) -> Cells:
    """One more, with no moves."""
    return [*([*line, ""] for line in cells), [_new_name(cells), *[""] * (len(cells) + 1)]]


def without_state(cells: Cells, index: int) -> Cells:
    return [line[: index + 1] + line[index + 2 :] for row, line in enumerate(cells) if row != index]


def fault_in(cells: Cells, row: int, column: int) -> str:
    """Why a cell cannot be used, or nothing."""
    text = cells[row][column]
    if column == 0:
        is_its_own = text and [line[0] for line in cells].count(text) == 1
        return "" if is_its_own else "A state needs a name of its own."
    try:
        number = cell_value(text, decimal="point")
    except InputError:
        return f"{quoted(text)} is not a number."
    return f"{quoted(text)} is negative." if number < 0 else ""
