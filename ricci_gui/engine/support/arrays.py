"""Dense and sparse arrays, in the forms that the engine passes round."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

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
