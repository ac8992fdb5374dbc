"""Random walks on graphs."""

from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Cures
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Remedy
from ricci_gui.engine.support.parameters import Number

IDLENESS = Number("idleness", "idleness", "The chance of staying put.", 0.5, 0, 0.99)
ADD_LAZINESS = Remedy("Add laziness", {"idleness": 0.5})


def adjacency(size: int, edges: Array) -> sparse.csr_array:
    """Of an undirected graph whose edges are each listed once."""
    arcs = np.r_[edges, edges[:, ::-1]].astype(np.int64)
    return sparse.csr_array((np.ones(len(arcs), np.int64), tuple(arcs.T)), (size, size))


def normalised(weights: sparse.csr_array) -> sparse.csr_array:
    """Each row over its sum. No row may be empty."""
    counts = np.diff(weights.indptr)
    starts = weights.indptr[:-1]
    # Scaling by a power of two first is exact, and keeps the sums in range.
    exponents = np.frexp(np.maximum.reduceat(weights.data, starts))[1].astype(np.int16)
    data = np.ldexp(weights.data, np.repeat(-exponents, counts), dtype=float)
    data /= np.repeat(np.add.reduceat(data, starts), counts)
    return sparse.csr_array((data, weights.indices.copy(), weights.indptr.copy()), weights.shape)


def with_rest(moves: Any) -> sparse.csr_array:
    """Whatever chance the moves leave is that of staying put."""
    rest = 1 - moves.sum(axis=1)
    return sparse.csr_array(moves + sparse.diags_array(np.where(rest > 1e-14, rest, 0.0)))


def metropolis(proposal: sparse.csr_array) -> sparse.csr_array:
    """Accept each move so that the uniform law is stationary."""
    return with_rest(proposal.minimum(proposal.T))


def made_lazy(matrix: sparse.csr_array, idleness: float) -> sparse.csr_array:
    """idleness · I + (1 − idleness) · P."""
    if not idleness:
        return matrix
    return sparse.csr_array((1 - idleness) * matrix + idleness * sparse.eye_array(matrix.shape[0]))


def graph_walk(size: int, edges: Array, idleness: float, **more: Any) -> ListedChain:
    """The lazy walk on a connected graph, with the hop metric."""
    joined = adjacency(size, edges)
    matrix = made_lazy(normalised(joined), idleness)
    kernel = Kernel(matrix, Weights(joined.astype(float), idleness), Cures(for_period=(ADD_LAZINESS,)))
    return ListedChain(kernel, **more)


def grid_edges(rows: int, columns: int, wrap: bool) -> Array:
    """Sites are numbered row by row. A side of fewer than three sites is not wrapped."""
    site = np.arange(rows * columns).reshape(rows, columns)
    edges = []
    for lines in (site, site.T):
        count = lines.shape[1] if wrap and lines.shape[1] >= 3 else lines.shape[1] - 1
        edges.append(np.c_[lines[:, :count].ravel(), np.roll(lines, -1, axis=1)[:, :count].ravel()])
    return np.concatenate(edges)
