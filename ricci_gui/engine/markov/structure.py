"""Classes, period, the stationary law and reversibility of a transition matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.markov.metric import MOST_TABLE_STATES
from ricci_gui.engine.markov.powers import push_law
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array, entry_rows, pattern, point_mass, rows_of
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import compiled, uncompiled, vectorised

_BALANCE = 1e-11  # the relative imbalance that rounding may explain
_ALWAYS_ELIMINATED = 1_500


@dataclass(frozen=True)
class Classes:
    closed: list[Array]  # the largest first
    transient: int
    period: int  # of the largest closed class


def groups(labels: Array) -> list[Array]:
    """The states of each label, with the largest group first and ties in order of appearance."""
    order = np.argsort(labels, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return sorted(parts, key=lambda part: (-len(part), part[0]))


def classes_of(matrix: sparse.csr_array) -> Classes:
    """A class is closed if no move leaves it; its period is the greatest common divisor of its cycles."""
    count, label = csgraph.connected_components(matrix, connection="strong")
    closed = [np.arange(len(label))]
    if count > 1:
        sources = label[entry_rows(matrix)]
        leaks = np.zeros(count, bool)
        leaks[sources[sources != label[matrix.indices]]] = True
        closed = [part for part in groups(label) if not leaks[label[part[0]]]]
    period = 1
    if not matrix.diagonal()[closed[0]].any():
        # The period divides the defect of every arc against breadth-first levels.
        rows, columns = entry_rows(matrix), matrix.indices
        level = csgraph.dijkstra(pattern(matrix), indices=closed[0][0], unweighted=True)
        inside = np.isfinite(level[rows])
        period = int(np.gcd.reduce((level[rows[inside]] + 1 - level[columns[inside]]).astype(int)))
    return Classes(closed, matrix.shape[0] - sum(map(len, closed)), period)


@compiled
def _along_tree(order: Array, parent: Array, rise: Array) -> Array:
    total = np.zeros(len(order))
    for node in order[1:]:
        total[node] = total[parent[node]] + rise[node]
    return total


def balanced_log_law(matrix: sparse.csr_array) -> Array | None:
    """log π by detailed balance, or None if the irreducible matrix is not reversible."""
    back = sparse.csr_array(matrix.T)
    back.sort_indices()
    if not (np.array_equal(matrix.indptr, back.indptr) and np.array_equal(matrix.indices, back.indices)):
        return None
    rows, columns = entry_rows(matrix), matrix.indices
    ratio = np.log(matrix.data) - np.log(back.data)
    order, parent = csgraph.breadth_first_order(pattern(matrix), 0)
    rise = np.zeros(matrix.shape[0])
    on_tree = parent[columns] == rows
    rise[columns[on_tree]] = ratio[on_tree]
    log_law = _along_tree(order, parent, rise)
    tolerance = _BALANCE + 1e-14 * np.abs(log_law).max()
    if np.abs(log_law[rows] + ratio - log_law[columns]).max() > tolerance:
        return None
    log_law -= log_law.max()
    return log_law - np.log(np.exp(log_law).sum())


@vectorised
def _eliminate(matrix: Array, first: int, last: int) -> None:
    """Censor states last − 1 down to first, without a subtraction (Grassmann, Taksar, Heyman)."""
    for state in range(last - 1, first - 1, -1):
        row = matrix[state, :state]
        leaving = max(row.sum(), 1e-300)
        for other in range(state):
            share = matrix[other, state] / leaving
            matrix[other, state] = share
            if share > 0:
                for column in range(state):
                    matrix[other, column] += share * row[column]


def stationary_law(matrix: sparse.csr_array) -> Array:
    """π of an irreducible matrix; never negative, and to relative accuracy where it is small."""
    size = matrix.shape[0]
    if np.abs(matrix.sum(axis=0) - 1).max() < 1e-15 * 4 and matrix.data.min() > 1e-4:
        return np.full(size, 1 / size)
    if size > _ALWAYS_ELIMINATED and (law := _iterated_law(matrix)) is not None:
        return law
    if size > MOST_TABLE_STATES:
        raise Unavailable("the stationary law of this large, slow chain is out of reach")
    dense = matrix.toarray()
    chunk = max(1, int(1e8 // size**2))
    for last in range(size, 1, -chunk):
        jobs.checkpoint("Stationary law", 1 - (last / size) ** 3)
        _eliminate(dense, max(last - chunk, 1), last)
    return _law_of_eliminated(dense)


def _law_of_eliminated(matrix: Array) -> Array:
    law = np.ones(len(matrix), matrix.dtype)
    for state in range(1, len(matrix)):
        law[state] = law[:state] @ matrix[:state, state]
        law[: state + 1] /= law[: state + 1].sum()
    return law


def exact_stationary_law(matrix: Array) -> Array:
    """π of a small irreducible matrix of Fractions, which is used up."""
    uncompiled(_eliminate)(matrix, 1, len(matrix))
    return _law_of_eliminated(matrix)


def _iterated_law(matrix: sparse.csr_array) -> Array | None:
    """Run the lazy chain from two far-apart laws, and accept only if every entry agrees, relatively."""
    size = matrix.shape[0]
    lazy = rows_of(sparse.csr_array((matrix + sparse.eye_array(size)) / 2))
    spread = np.full(size, 1 / size)
    point = point_mass(size, 0)
    for _ in range(int(np.clip(1e7 // matrix.nnz, 10, 40))):
        jobs.checkpoint("Stationary law")
        spread = push_law(lazy, spread, 50)
        point = push_law(lazy, point, 50)
        if (np.abs(spread - point) <= 1e-12 * point).all():
            return point / point.sum()
    return None
