"""W1(P_x, P_y) for many pairs: each is a small problem between the two rows' supports."""

import numpy as np

from ricci_gui.engine.markov.paths import Graph, Tables, explore
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import compiled, inner
from ricci_gui.engine.transport.simplex import Basis, check, improve, new_basis

_WORK_A_PAIR = 50
_LEAST_SHARED_WORK = 5e4
_WORK_A_CALL = 2e6


@inner
def _difference(rows: Rows, x: int, y: int, states: Array, supply: Array) -> tuple[int, int]:
    """List P_x − P_y, the sign with fewer states first. Gives their count, and the total count."""
    start, column, value = rows
    size = 0
    gains = 0
    i, j = start[x], start[y]
    while i < start[x + 1] or j < start[y + 1]:
        from_x = j == start[y + 1] or (i < start[x + 1] and column[i] <= column[j])
        from_y = i == start[x + 1] or (j < start[y + 1] and column[j] <= column[i])
        mass = (value[i] if from_x else 0.0) - (value[j] if from_y else 0.0)
        if mass != 0:
            states[size] = column[i] if from_x else column[j]
            supply[size] = mass
            size += 1
            gains += 1 if mass > 0 else 0
        i += 1 if from_x else 0
        j += 1 if from_y else 0
    flip = -1.0 if 2 * gains > size else 1.0  # W1 is a norm, so the sign is free
    few = 0
    for index in range(size):
        supply[index] *= flip
        if supply[index] > 0:
            states[index], states[few] = states[few], states[index]
            supply[index], supply[few] = supply[few], supply[index]
            few += 1
    return few, size


@inner
def _greedy_tree(basis: Basis, few: int, size: int, supply: Array, cost: Array) -> None:
    """Start from a feasible plan: alternately exhaust a source or a sink, moving to the nearest."""
    order = basis.order
    parent = basis.parent
    edge = basis.edge
    left = basis.flow
    placed = basis.depth
    many = size - few
    for node in range(size):
        left[node] = abs(supply[node])
        placed[node] = 0
    order[0] = 0
    placed[0] = 1
    active = 0
    sources_left = few - 1
    sinks_left = many
    last_source = 0
    last_sink = few
    for position in range(1, size):
        if sinks_left == 0:
            active = last_sink
        elif sources_left == 0:
            active = last_source
        nearest = -1
        best = np.inf
        best_edge = 0
        for node in range(few if active < few else 0, size if active < few else few):
            e = active * many + node - few if active < few else node * many + active - few
            if placed[node] == 0 and cost[e] < best:
                nearest = node
                best = cost[e]
                best_edge = e
        order[position] = nearest
        parent[nearest] = active
        edge[nearest] = best_edge
        placed[nearest] = 1
        if nearest < few:
            sources_left = sources_left - 1
            last_source = nearest
        else:
            sinks_left = sinks_left - 1
            last_sink = nearest
        moved = min(left[active], left[nearest])
        left[active] -= moved
        left[nearest] -= moved
        if left[nearest] > left[active]:
            active = nearest


@compiled
def _solve_pairs(
    rows: Rows, graph: Graph, tables: Tables, pairs: Array, basis: Basis, cost: Array
) -> tuple[Array, Array, Array]:
    """Fill `cost`. With paths in `tables`, also give each plan as a flow on the graph's edges."""
    graph_ends = graph.ends
    table, paths = tables
    count = len(graph.start) - 1
    routed = len(paths) > 0
    states = np.empty(len(basis.order), np.int32)
    supply = np.empty(len(basis.order))
    ends = np.empty((0, 2), np.uint32)
    length = np.empty(0)
    distance = np.full(count, np.inf)
    arrival = np.empty(count, np.int32)
    order = np.empty(count, np.int32)
    carried = np.zeros(len(graph_ends) if routed else 0)
    flow_start = np.zeros(len(pairs) + 1, np.int64)
    flow_edge = np.empty(1024, np.uint32)
    flow_mass = np.empty(1024)
    used = 0
    for index in range(len(pairs)):
        few, size = _difference(rows, pairs[index, 0], pairs[index, 1], states, supply)
        many = size - few
        flow_start[index + 1] = used
        if few == 0:
            cost[index] = 0.0
            continue
        if few * many > len(length):
            ends = np.empty((2 * few * many, 2), np.uint32)
            length = np.empty(2 * few * many)
        for i in range(few):
            source = np.int64(states[i]).item()
            touched = 0
            if len(table) == 0:
                touched = explore(graph, source, distance, arrival, order, states[few:size])
            for j in range(many):
                sink = states[few + j]
                e = i * many + j
                ends[e, 0] = i
                ends[e, 1] = few + j
                length[e] = table[source, sink] if len(table) else distance[sink]
            for position in range(touched):
                distance[order[position]] = np.inf
        _greedy_tree(basis, few, size, supply, length)
        cost[index] = improve(basis, size, supply, ends, length, few * many, 0.0)
        if not routed:
            continue
        first = used
        for node in range(1, size):
            mass = basis.flow[node] * basis.sign[node]
            here = np.int64(states[node])
            goal = states[basis.parent[node]]
            while mass != 0 and here != goal:
                e = paths[goal, here]
                if used == len(flow_edge):
                    flow_edge = np.concatenate((flow_edge, flow_edge))
                    flow_mass = np.concatenate((flow_mass, flow_mass))
                if carried[e] == 0:
                    flow_edge[used] = e
                    used += 1
                forward = graph_ends[e, 0] == here
                carried[e] += mass if forward else -mass
                here = np.int64(graph_ends[e, 1 if forward else 0])
        for slot in range(first, used):
            flow_mass[slot] = abs(carried[flow_edge[slot]])
            carried[flow_edge[slot]] = 0.0
        flow_start[index + 1] = used
    return flow_start, flow_edge[:used], flow_mass[:used]


def pair_work(rows: Rows, pairs: Array) -> Array:
    """The size of each pair's transport problem."""
    support = np.diff(rows.start)
    return support[pairs[:, 0]] * support[pairs[:, 1]].astype(float)


def one_step_costs(rows: Rows, graph: Graph, tables: Tables, pairs: Array) -> tuple[Array, Rows]:
    """W1(P_x, P_y) for each pair, and the matrix Φ of the plans' flows on the graph's edges.

    P_x − P_y is the Φ-combination of the edges' differences and W1 is a norm, so Φ carries any
    bounds on the edges' W1 from k to k + 1 (Proposition 3.2). It is empty without paths.
    """
    cost = np.empty(len(pairs))
    job = jobs.current()
    room = 2 * int(np.diff(rows.start).max())

    def solve(span: slice) -> tuple[Array, Array, Array]:
        return _solve_pairs(rows, graph, tables, pairs[span], new_basis(room, job), cost[span])

    work = pair_work(rows, pairs) + _WORK_A_PAIR
    flows = jobs.in_parts(solve, work, _LEAST_SHARED_WORK, _WORK_A_CALL, "One-step curvature") or [
        solve(slice(0))
    ]
    check(cost)
    starts, edges, masses = zip(*flows, strict=True)
    start = np.r_[0, np.cumsum(np.concatenate([np.diff(part) for part in starts]))]
    return cost, Rows(start, np.concatenate(edges), np.concatenate(masses))
