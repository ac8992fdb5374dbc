"""Distances between listed states: along a graph, from a table, or discrete."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.markov import paths
from ricci_gui.engine.markov.paths import Frame, Graph, Tables, graph_of
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, rows_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import InputError, Remedy, Unavailable, quoted
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.values import Value

MOST_TABLE_STATES = 6_500  # an n × n array of doubles then takes 340 MB
NEEDS_A_TABLE = f"needs all distances, kept for up to {MOST_TABLE_STATES:,} states"
_PAIRS_A_CALL = 20_000


class Metric:
    """Shortest paths along the edges of a connected graph."""

    is_discrete = False

    def __init__(self, size: int, ends: Array, length: Array | None = None) -> None:
        self.size = size
        self._given = graph_of(size, ends, np.ones(len(ends)) if length is None else length)

    @property
    def has_table(self) -> bool:
        return self.size <= MOST_TABLE_STATES

    def pair_count(self) -> int:
        return len(self.graph().ends)

    @remembered
    def graph(self) -> Graph:
        """The pairs with no third state between them (Proposition 3.1), which generate the metric.

        Without a table, some pairs that do have one may stay, at their true distance.
        """
        given = self._given
        if given.uniform or len(given.ends) == self.size - 1:
            return given
        if not self.has_table:
            return graph_of(self.size, given.ends, self.between(given.ends))
        return _neighbour_graph(self._search(given, np.arange(self.size)).distance, range(self.size))

    def _search(self, graph: Graph, sources: Array) -> Tables:
        shape = len(sources), self.size
        distance = np.empty(shape)
        arrival = np.empty(shape, np.int32)

        def fill(span: slice) -> None:
            paths.fill_tables(graph, sources[span], distance[span], arrival[span])

        work = len(graph.neighbour) + self.size
        threads = jobs.WORKERS if len(sources) * work > 3e5 else 1
        chunk = max(1, min(int(4e6 // work), -(-len(sources) // threads)))
        spans = [slice(first, first + chunk) for first in range(0, len(sources), chunk)]
        for index in range(0, len(spans), threads):
            jobs.checkpoint("Distances", index / len(spans))
            jobs.side_by_side(fill, spans[index : index + threads])
        return Tables(distance, arrival)

    @remembered
    def tables(self) -> Tables:
        if not self.has_table:
            raise Unavailable(NEEDS_A_TABLE)
        return self._search(self.graph(), np.arange(self.size))

    def table(self) -> Array:
        return self.tables().distance

    def as_given(self) -> tuple[Graph, Tables]:
        """Every edge that it was given, even one that is a detour, and the shortest paths along them."""
        return self._given, self._search(self._given, np.arange(self.size))

    def from_states(self, sources: Array) -> Array:
        """One row of distances for each source."""
        return self._search(self._given, sources.astype(np.int64)).distance

    def between(self, pairs: Array) -> Array:
        """d(x, y) for each row (x, y)."""
        given = self._given
        if pairs is given.ends and given.uniform:
            return given.length
        if self.has_table:
            return self.table()[pairs[:, 0], pairs[:, 1]]
        parts = []
        for part in np.array_split(np.ascontiguousarray(pairs, np.uint32), 1 + len(pairs) // _PAIRS_A_CALL):
            jobs.checkpoint("Distances")
            parts.append(paths.pair_distances(given, part))
        return np.concatenate(parts)

    def lipschitz(self, functions: Array) -> Array:
        """max |f(x) − f(y)| / d(x, y), for a vector or for each column."""
        rows = np.ascontiguousarray(np.atleast_2d(functions.T), float)
        return paths.steepest_rises(self.graph(), rows).reshape(functions.shape[1:])

    def lipschitz_cost(self) -> float:
        return costs.comparisons(self.pair_count())

    def least(self) -> float:
        """d_0, the least positive distance."""
        return float(self._given.length.min()) if self.size > 1 else 1.0

    @remembered
    def diameter(self) -> Value:
        if self.has_table:
            return Value.exact(self.table().max())
        near = self.from_states(np.zeros(1))[0]
        far = self.from_states(np.array([near.argmax()]))[0]
        return Value.between(far.max(), 2 * min(near.max(), far.max()))

    def stretch(self) -> float:
        """diam / d_0, which no contraction can pass."""
        return max(1.0, self.diameter().high / self.least())

    def frame(self, root: int) -> Frame:
        """A tree of shortest paths from `root`."""
        return paths.shortest_paths(self.graph(), root)[0]

    @remembered
    def line_order(self) -> Array | None:
        """The states from end to end, if they lie on a line."""
        if self.size < 2 or self.pair_count() != self.size - 1:
            return None
        degrees = np.diff(self.graph().start)
        return self.frame(int(degrees.argmin())).order if degrees.max() <= 2 else None

    def counts_hops(self, moves: Array) -> bool:
        """Whether the edges are just these moves, all of one length."""
        return self.graph().uniform and np.array_equal(self.graph().ends, moves)


class TableMetric(Metric):
    """Distances given for every pair. They must be symmetric, and positive off the diagonal."""

    def __init__(self, table: Array, labels: Sequence[Any] | None = None) -> None:
        """With `labels`, the triangle inequality is checked at once, and a failure names them."""
        self.size = len(table)
        self._table = np.ascontiguousarray(table, float)
        self._labels = range(self.size) if labels is None else labels
        if labels is not None:
            self.graph()

    @remembered
    def graph(self) -> Graph:
        return _neighbour_graph(self._table, self._labels)

    @remembered
    def tables(self) -> Tables:
        graph = self.graph()
        if len(graph.ends) < self.size * (self.size - 1) // 2:
            return Tables(self._table, self._search(graph, np.arange(self.size)).arrival)
        arrival = np.zeros((self.size, self.size), np.int32)
        arrival[graph.ends[:, 0], graph.ends[:, 1]] = np.arange(len(graph.ends))
        return Tables(self._table, arrival + arrival.T)

    def table(self) -> Array:
        return self._table

    def from_states(self, sources: Array) -> Array:
        return self._table[sources]

    def between(self, pairs: Array) -> Array:
        return self._table[pairs[:, 0], pairs[:, 1]]

    @remembered
    def least(self) -> float:
        return float(self._table.min(where=self._table > 0, initial=self._table.max() or 1.0))


class DiscreteMetric(TableMetric):
    """All distances equal, so W1 is total variation and 1 − κ_k is Dobrushin's coefficient."""

    is_discrete = True

    def __init__(self, size: int, unit: float = 1.0) -> None:
        super().__init__(np.full((size, size), unit))
        np.fill_diagonal(self._table, 0.0)
        self._unit = unit

    def pair_count(self) -> int:
        return self.size * (self.size - 1) // 2

    @remembered
    def graph(self) -> Graph:
        ends = np.transpose(np.triu_indices(self.size, 1))
        return graph_of(self.size, ends, np.full(len(ends), self._unit))

    def counts_hops(self, moves: Array) -> bool:
        return len(moves) == self.pair_count()

    def lipschitz(self, functions: Array) -> Array:
        return np.ptp(functions, axis=0) / self._unit

    def lipschitz_cost(self) -> float:
        return costs.comparisons(self.size)

    def frame(self, root: int) -> Frame:
        """A star about an extra point, half a unit from every state."""
        states = np.arange(self.size)
        return Frame(
            states,
            states.astype(np.uint32),
            np.zeros(self.size, np.int32),
            np.full(self.size, self._unit / 2),
            True,
        )


def _neighbour_graph(table: Array, labels: Sequence[Any]) -> Graph:
    size = len(table)
    is_neighbour = np.zeros((size, size), bool)
    chunk = max(1, int(3e7 // size**2))
    for first in range(0, size, chunk):
        jobs.checkpoint("Neighbouring pairs", first / size)
        x, z, y = paths.mark_neighbours(table, first, min(first + chunk, size), is_neighbour)
        if x >= 0:
            a, b, c = (quoted(labels[state]) for state in (x, z, y))
            raise InputError(
                f"The distances break the triangle inequality: d({a}, {c}) = {table[x, y]:.12g}, "
                f"but the way through {b} is only {table[x, z] + table[z, y]:.12g}",
                [Remedy("Use shortest paths", {"closure": "yes"})],
            )
    ends = np.argwhere(np.triu(is_neighbour | is_neighbour.T, 1))
    return graph_of(size, ends, table[ends[:, 0], ends[:, 1]])


@compiled
def _list_mirrored(start: Array, column: Array, pairs: Array) -> int:
    """List the entries above the diagonal. Gives their count, or −1 unless those below mirror them."""
    unmatched = start[:-1].copy()  # the first entry of each row that has not been mirrored
    count = 0
    for x in range(len(unmatched)):
        for entry in range(unmatched[x], start[x + 1]):
            y = column[entry]
            if y == x:
                continue
            if y < x or unmatched[y] == start[y + 1] or column[unmatched[y]] != x:
                return -1
            unmatched[y] += 1
            pairs[count, 0] = x
            pairs[count, 1] = y
            count += 1
    return count


def undirected_pairs(matrix: sparse.csr_array) -> Array:
    """The pairs x < y with a stored entry either way, in order."""
    pairs = np.empty((matrix.nnz, 2), np.uint32)
    count = _list_mirrored(*rows_of(matrix)[:2], pairs) if matrix.has_canonical_format else -1
    if count >= 0:
        return pairs[:count].view(np.int32)
    moves = sparse.csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), matrix.shape)
    joined = sparse.csr_array(moves + moves.T)
    joined.sum_duplicates()
    return undirected_pairs(joined)


def hop_metric(size: int, ends: Array) -> Metric:
    """Counts edges. On a complete graph that is the discrete metric, which has a closed form."""
    return DiscreteMetric(size) if len(ends) == size * (size - 1) // 2 else Metric(size, ends)


def line_metric(positions: Array) -> Metric:
    """|x − y| between distinct points of the line."""
    order = np.argsort(positions)
    return Metric(len(order), np.c_[order[:-1], order[1:]], np.diff(positions[order]).astype(float))
