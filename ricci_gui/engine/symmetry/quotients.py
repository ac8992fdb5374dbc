"""A chain and its metric on the cells of an equitable partition.

A law that is uniform on each cell stays so, and its cells' masses move by the lumped matrix. W1 between two
such laws is W1 on the graph of cells: a flow there spreads evenly over the edges between two cells, and a
potential there lifts to a 1-Lipschitz one.
"""

import numpy as np

from ricci_gui.engine.markov.paths import Graph, graph_of
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.symmetry.orbits import Symmetry
from ricci_gui.engine.symmetry.refinement import Partition

MOST_QUOTIENT_ENTRIES = 20_000_000  # in all the lumped matrices of one question
MOST_ARCS_REFINED = 3e9


@compiled
def _lump(rows: Rows, partition: Partition, out: Rows) -> None:
    cell, first, _ = partition
    entry_of = np.full(len(first), -1)
    lost = np.zeros(len(first))  # Kahan's sum, since a cell may take thousands of a row's entries
    count = 0
    for source in range(len(first)):
        for entry in range(rows.start[first[source]], rows.start[first[source] + 1]):
            target = cell[rows.column[entry]]
            if entry_of[target] < out.start[source]:
                entry_of[target] = count
                out.column[count] = target
                out.value[count] = 0.0
                lost[target] = 0.0
                count += 1
            before = out.value[entry_of[target]]
            term = rows.value[entry] + lost[target]
            out.value[entry_of[target]] = before + term
            lost[target] = term - (out.value[entry_of[target]] - before)
        out.start[source + 1] = count


def _entries_of_first(start: Array, partition: Partition) -> int:
    return int((start[partition.first + 1] - start[partition.first]).sum())


def lumped(rows: Rows, partition: Partition) -> Rows:
    """L(A, B) = Σ_{y ∈ B} P(x, y), for any x in A. Its columns are in no order."""
    room = _entries_of_first(rows.start, partition)
    out = Rows(np.zeros(len(partition.first) + 1, np.int64), np.empty(room, np.uint32), np.empty(room))
    _lump(rows, partition, out)
    return Rows(out.start, out.column[: out.start[-1]], out.value[: out.start[-1]])


@compiled
def _join_cells(graph: Graph, partition: Partition, ends: Array, length: Array) -> int:
    cell, first, _ = partition
    edge_to = np.full(len(first), -1)
    count = 0
    for source in range(len(first)):
        earlier = count
        for arc in range(graph.start[first[source]], graph.start[first[source] + 1]):
            target = cell[graph.neighbour[arc]]
            if target <= source:
                continue
            if edge_to[target] < earlier:
                edge_to[target] = count
                ends[count, 0] = source
                ends[count, 1] = target
                length[count] = np.inf
                count += 1
            length[edge_to[target]] = min(length[edge_to[target]], graph.length[graph.via[arc]])
    return count


def graph_of_cells(graph: Graph, partition: Partition) -> Graph:
    """Two cells are joined by the shortest edge between them."""
    room = _entries_of_first(graph.start, partition)
    ends = np.empty((room, 2), np.uint32)
    length = np.empty(room)
    count = _join_cells(graph, partition, ends, length)
    return graph_of(len(partition.first), ends[:count].copy(), length[:count])


def fits_the_limits(symmetry: Symmetry, count: int) -> bool:
    """Whether so many partitions can be made, each by a few passes over the arcs."""
    return count * len(symmetry.arcs.target) <= MOST_ARCS_REFINED
