"""Dense and sparse arrays, in the forms that the engine passes round."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ricci_gui.engine.support.jit import compiled, inner

Array = NDArray[Any]


class Rows(NamedTuple):
    """A CSR matrix with sorted columns, as compiled loops take it."""

    start: Array
    column: Array
    value: Array


def rows_of(matrix: sparse.csr_array) -> Rows:
    return Rows(
        matrix.indptr.astype(np.int64), np.asarray(matrix.indices, np.int32).view(np.uint32), matrix.data
    )


@inner
def entries_of(start: Array, row: int) -> range:
    """Unsigned, which spares a short loop the test for a negative index, and half its time."""
    return range(np.uint64(start[row]), np.uint64(start[row + 1]))


def pattern(matrix: sparse.csr_array) -> sparse.csr_array:
    """Ones where the matrix has entries, however small."""
    return sparse.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)


def entry_rows(matrix: sparse.csr_array) -> Array:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def point_mass(size: int, state: int) -> Array:
    law = np.zeros(size)
    law[state] = 1.0
    return law


def matrix_of(rows: Rows) -> sparse.csr_array:
    """A square matrix with sorted columns, which shares nothing with `rows`."""
    size = len(rows.start) - 1
    matrix = sparse.csr_array((rows.value, rows.column.view(np.int32), rows.start), (size, size), copy=True)
    matrix.sort_indices()
    return matrix


@compiled
def transposed(rows: Rows) -> Rows:
    """Of a square matrix. On a small one, SciPy's checks take many times as long."""
    size = len(rows.start) - 1
    start = np.zeros(size + 2, np.int64)
    for target in rows.column:
        start[target + 2] += 1
    for x in range(size):
        start[x + 2] += start[x + 1]
    column = np.empty(len(rows.column), np.uint32)
    value = np.empty(len(rows.column))
    for x in range(size):
        for entry in range(rows.start[x], rows.start[x + 1]):
            place = start[rows.column[entry] + 1]
            column[place] = x
            value[place] = rows.value[entry]
            start[rows.column[entry] + 1] = place + 1
    return Rows(start[:-1], column, value)
