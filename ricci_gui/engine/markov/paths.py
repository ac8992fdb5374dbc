"""Shortest paths on a metric's graph: from every state, or just around a few."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled


class Graph(NamedTuple):
    """Undirected edges, and for each state its neighbours and the edges to them."""

    ends: Array
    length: Array
    start: Array
    neighbour: Array
    via: Array
    uniform: bool  # all lengths are equal


class Tables(NamedTuple):
    """All distances, and the last edge of each shortest path. Either may be empty."""

    distance: Array
    arrival: Array


NO_TABLES = Tables(np.empty((0, 0)), np.empty((0, 0), np.int32))


@dataclass(frozen=True)
class Frame:
    """A spanning tree in which a measure is stored as the masses of its subtrees."""

    order: Array  # each state after its parent
    parent: Array
    edge: Array
    length: Array
    is_exact: bool  # whether the cost of a flow on it is W1 itself

    @cached_property
    def upward_edges(self) -> tuple[Array, Array]:
        """The states that have a parent, from the leaves up, and their parents."""
        states = self.order[::-1].astype(np.uint32)
        states = states[self.parent[states] != states]
        return states, self.parent[states]


@compiled
def _list_arcs(ends: Array, start: Array, neighbour: Array, via: Array) -> None:
    """`start` has one more entry than in a `Graph`, which serves for counting."""
    for edge in range(len(ends)):
        start[ends[edge, 0] + 2] += 1
        start[ends[edge, 1] + 2] += 1
    for state in range(2, len(start)):
        start[state] += start[state - 1]
    for edge in range(len(ends)):
        for side in range(2):
            arc = start[ends[edge, side] + 1]
            neighbour[arc] = ends[edge, 1 - side]
            via[arc] = edge
            start[ends[edge, side] + 1] = arc + 1


def graph_of(size: int, ends: Array, length: Array) -> Graph:
    ends = np.ascontiguousarray(ends, np.uint32)
    ends = ends if ends.ndim == 2 else ends.reshape(-1, 2)
    start = np.zeros(size + 2, np.int64)
    neighbour = np.empty(ends.size, np.uint32)
    via = np.empty(ends.size, np.int32)
    _list_arcs(ends, start, neighbour, via)
    uniform = bool((length == length[:1]).all())
    return Graph(ends, np.array(length, float), start[:-1], neighbour, via, uniform)


def without_edges(size: int) -> Graph:
    return graph_of(size, np.empty((0, 2)), np.empty(0))


@compiled
def explore(graph: Graph, source: int, distance: Array, arrival: Array, order: Array, targets: Array) -> int:
    """Dijkstra's search (breadth-first if lengths are equal), until the targets are all reached.

    `distance` must be infinite on entry; `arrival` gets the last edge of each path. `order` gets
    the states whose distance was written, and their count is returned. With no targets the search
    is complete, and `order` has each state after its predecessor if lengths are equal.
    """
    _, length, start, neighbour, via, uniform = graph
    distance[source] = 0.0
    arrival[source] = -1
    order[0] = source
    head = 0
    touched = 1
    found = 0
    keys = np.empty(0 if uniform else len(neighbour) + 1)
    heap = np.empty(len(keys), np.int32)
    queued = 0
    node = np.int64(source)
    reached = 0.0
    while True:
        # Distances up to `reached` are final.
        while found < len(targets) and distance[targets[found]] <= reached:
            found += 1
        if len(targets) and found == len(targets):
            return touched
        for arc in range(start[node], start[node + 1]):
            other = neighbour[arc]
            through = reached + length[via[arc]]
            if through < distance[other]:
                if distance[other] == np.inf:
                    order[touched] = other
                    touched += 1
                distance[other] = through
                arrival[other] = via[arc]
                if not uniform:
                    slot = queued
                    queued += 1
                    while slot > 0 and keys[(slot - 1) // 2] > through:
                        keys[slot] = keys[(slot - 1) // 2]
                        heap[slot] = heap[(slot - 1) // 2]
                        slot = (slot - 1) // 2
                    keys[slot] = through
                    heap[slot] = other
        if uniform:
            head += 1
            if head == touched or touched == len(distance):
                return touched
            node = np.int64(order[head])
            reached = distance[node]
            continue
        while True:
            if queued == 0:
                return touched
            node = np.int64(heap[0])
            reached = keys[0]
            queued -= 1
            slot = 0
            while 2 * slot + 1 < queued:
                below = 2 * slot + 1
                if below + 1 < queued and keys[below + 1] < keys[below]:
                    below += 1
                if keys[below] >= keys[queued]:
                    break
                keys[slot] = keys[below]
                heap[slot] = heap[below]
                slot = below
            keys[slot] = keys[queued]
            heap[slot] = heap[queued]
            if reached <= distance[node]:
                break


@compiled
def fill_tables(graph: Graph, sources: Array, distance: Array, arrival: Array) -> None:
    """Row i of each table for the search from sources[i]."""
    order = np.empty(distance.shape[1], np.int32)
    for row in range(len(sources)):
        distance[row] = np.inf
        explore(graph, sources[row], distance[row], arrival[row], order, order[:0])


@compiled
def pair_distances(graph: Graph, pairs: Array) -> Array:
    """d(x, y) for pairs that are close, with no table. Pairs in a row with one x share a search."""
    size = len(graph.start) - 1
    distance = np.full(size, np.inf)
    result = np.empty(len(pairs))
    arrival = np.empty(size, np.int32)
    order = np.empty(size, np.int32)
    targets = np.empty(len(pairs), np.int32)
    last = 0
    while last < len(pairs):
        first = last
        while last < len(pairs) and pairs[last, 0] == pairs[first, 0]:
            targets[last] = pairs[last, 1]
            last += 1
        touched = explore(
            graph, np.int64(pairs[first, 0]).item(), distance, arrival, order, targets[first:last]
        )
        for index in range(first, last):
            result[index] = distance[targets[index]]
        for position in range(touched):
            distance[order[position]] = np.inf
    return result


@compiled
def mark_neighbours(table: Array, first: int, last: int, is_neighbour: Array) -> tuple[int, int, int]:
    """Mark the pairs (x, y), first ≤ x < last, that have no third state between them.

    If any state is between x and y then a neighbour of x is, so only those are tried, nearest
    first. Gives (x, z, y) with d(x, y) > d(x, z) + d(z, y) if there is one, else (−1, −1, −1).
    """
    size = len(table)
    for x in range(first, last):
        detour = np.full(size, np.inf)
        for z in np.argsort(table[x])[1:]:
            if detour[z] < table[x, z] * (1 - 1e-12):
                for middle in range(size):
                    if table[x, middle] + table[middle, z] < table[x, z] * (1 - 1e-12):
                        return x, middle, z
            if detour[z] > table[x, z] * (1 + 1e-14):
                is_neighbour[x, z] = True
                row = table[z]
                direct = table[x]
                step = table[x, z]
                for y in range(size):
                    # Both legs must be shorter, or two near states would each stand in for the other.
                    through = step + row[y] if row[y] < direct[y] else np.inf
                    detour[y] = min(detour[y], through)
    return -1, -1, -1


@compiled
def _parents_first(parent: Array, order: Array) -> None:
    """Distances of very different sizes may tie after rounding, so they cannot give the order."""
    is_placed = np.zeros(len(parent), np.bool_)
    count = 0
    for state in range(len(parent)):
        first = count
        while not is_placed[state]:
            is_placed[state] = True
            order[count] = state
            count += 1
            state = np.int64(parent[state]).item()
        for offset in range((count - first) // 2):
            low, high = first + offset, count - 1 - offset
            order[low], order[high] = order[high], order[low]


def shortest_paths(graph: Graph, root: int) -> tuple[Frame, Array]:
    """A tree of shortest paths from `root`, and the distances."""
    size = len(graph.start) - 1
    distance = np.empty((1, size))
    arrival = np.empty((1, size), np.int32)
    fill_tables(graph, np.array([root]), distance, arrival)
    edge = arrival[0]
    edge[root] = 0
    parent = graph.ends[edge, 0] + graph.ends[edge, 1] - np.arange(size, dtype=np.uint32)
    length = graph.length[edge]
    parent[root] = root
    length[root] = 0.0
    order = np.empty(size, np.int64)
    _parents_first(parent, order)
    return Frame(order, parent, edge, length, len(graph.ends) == size - 1), distance[0]


@compiled
def steepest_rises(graph: Graph, functions: Array) -> Array:
    """max |f(x) − f(y)| / length over the edges, for each row f."""
    steepest = np.zeros(len(functions))
    for row in range(len(functions)):
        f = functions[row]
        largest = 0.0
        for edge in range(len(graph.ends)):
            rise = abs(f[graph.ends[edge, 0]] - f[graph.ends[edge, 1]])
            if not rise <= largest * graph.length[edge]:
                largest = np.maximum(largest, rise / graph.length[edge])
        steepest[row] = largest
    return steepest
