"""Linear systems whose solutions the caller checks, so that an inexact one does no harm."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import linalg as sparse_linalg

from ricci_gui.engine.support.arrays import Array

MOST_DENSE = 320  # unknowns
_MOST_FILLED = 1_100  # unknowns; past them, even factors that fill in are kept sparse
_FILLING_ROW = 8  # entries; a plane grid has five
MOST_FACTORED = 6_500  # unknowns, unless the system is as sparse as a tree


def is_tree_like(size: int, off_diagonal: int) -> bool:
    """Whether there are so few entries that elimination will fill in next to nothing."""
    return off_diagonal <= 2 * size


def fills_in(size: int, entries: int) -> bool:
    """Whether sparse factors would be so full that dense ones are found sooner."""
    return size <= MOST_DENSE or (size <= _MOST_FILLED and entries > _FILLING_ROW * size)


def eliminated(matrix: Array | sparse.sparray, right: Array) -> Array:
    """By LU. All NaN if the matrix is singular."""
    try:
        if sparse.issparse(matrix):
            return sparse_linalg.splu(sparse.csc_array(matrix)).solve(right)
        return np.linalg.solve(matrix, right)
    except RuntimeError, np.linalg.LinAlgError:
        return np.full(len(right), np.nan)


def iterated(
    applied: Callable[[Array], Array], right: Array, tolerance: float, most_steps: int
) -> tuple[Array, bool]:
    """By BiCGSTAB, and whether the residual fell to the tolerance."""
    matrix = sparse_linalg.LinearOperator((len(right), len(right)), applied, dtype=float)
    scale = np.abs(right).max() or 1.0  # its test for a breakdown is absolute
    with np.errstate(all="ignore"):
        found, status = sparse_linalg.bicgstab(matrix, right / scale, rtol=tolerance, maxiter=most_steps)
    return found * scale, status == 0
