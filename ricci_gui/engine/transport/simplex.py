"""A primal network simplex for W1 on an undirected graph, warm-started and cut off early.

On an undirected graph every spanning tree carries exactly one flow with the given divergence, so
any tree is a feasible start, and the cost at any moment is an upper bound on W1. No library offers
both. Cycling is prevented by keeping the tree strongly feasible: arcs with no flow point to the
root, and the last blocking arc of the cycle leaves.

The loops hold no constant that is a double, so they also run, uncompiled, on Python's integers.
"""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.markov.paths import Frame, Graph
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import SolverError
from ricci_gui.engine.support.jit import compiled, inner, uncompiled
from ricci_gui.engine.support.values import ROUNDING

_PRICING_BLOCK = 20
_LEAST_HURRIED = 600  # edges
_PIVOTS_A_NODE, _PIVOTS_AN_EDGE = 1_000, 10  # far more than a solve that is not cycling takes
_EDGES_TO_A_NODE = 8  # moving a node in the tree takes as long as pricing so many
FAILED = -1.0
NO_LIMIT = 2**62
TOLERANCE = 1e-14  # of the largest potential, whose rounding every other potential may carry


class Basis(NamedTuple):
    """A rooted spanning tree. The caller fills order, parent and edge; the rest is derived."""

    order: Array  # the nodes, each after its parent
    parent: Array
    edge: Array  # the edge to the parent
    flow: Array  # its flow, never negative
    sign: Array  # +1 if that flow runs to the parent, −1 if from it
    potential: Array
    depth: Array
    child: Array  # first child, and the doubly linked list of siblings
    after: Array
    before: Array
    budget: Array  # one count, less the edges priced and the nodes moved; at 0, `pruning.prove` stops
    cancelled: Array  # one flag, which ends a solve early


_NUMBERS = ("flow", "sign", "potential")  # the other fields are indices


def new_basis(size: int, job: jobs.Job) -> Basis:
    arrays = {name: np.zeros(size, float if name in _NUMBERS else np.int32) for name in Basis._fields}
    return Basis(**arrays)._replace(budget=np.full(1, NO_LIMIT), cancelled=job.cancelled.flag)


def solver_error(graph: Graph) -> float:
    """A solve's error, for each unit of mass times the diameter. With equal lengths it is only rounding."""
    return 2 * ROUNDING if graph.uniform else TOLERANCE


def check(costs: Array | float) -> None:
    if np.count_nonzero(costs == FAILED):
        jobs.checkpoint()  # it may have been cancelled
        raise SolverError("The transport solver did not converge")


@inner
def _load(basis: Basis, size: int, supply: Array, length: Array) -> tuple[float, float]:
    """Derive flows, potentials and child lists from the tree. Gives the cost, and the largest potential."""
    order, parent, edge, flow, sign, potential, depth, child, after, before, _, _ = basis
    for node in range(size):
        flow[node] = supply[node]
        child[node] = -1
    cost = largest = 0
    for position in range(size - 1, 0, -1):
        node = order[position]
        above = parent[node]
        flow[above] += flow[node]
        sign[node] = 1 if flow[node] >= 0 else -1
        flow[node] = abs(flow[node])
        cost += flow[node] * length[edge[node]]
        after[node] = child[above]
        before[node] = -1
        if child[above] >= 0:
            before[child[above]] = node
        child[above] = node
    potential[order[0]] = 0
    depth[order[0]] = 0
    for position in range(1, size):
        node = order[position]
        potential[node] = potential[parent[node]] + sign[node] * length[edge[node]]
        depth[node] = depth[parent[node]] + 1
        largest = max(largest, abs(potential[node]))
    return cost, largest


@inner
def _pivot(
    basis: Basis,
    size: int,
    ends: Array,
    length: Array,
    count: int,
    loaded: tuple[float, float],
    cutoff: float,
    tolerance: float,
) -> float:
    order, parent, edge, flow, sign, potential, depth, child, after, before, budget, cancelled = basis
    cost, largest = loaded
    root = order[0]
    cursor = 0
    pivots = 0
    # The best edge of the first block that has one enters. To get under a cut-off quickly, the best
    # is the one near most flow, from a large block; to reach the optimum, it is the most violated.
    is_hurried = cutoff > 0 and count > _LEAST_HURRIED
    block = max(_PRICING_BLOCK, count // (20 if is_hurried else 100))
    while cost >= cutoff:
        entering = -1
        violation = tolerance * largest
        promise = -1.0
        unseen = count
        least = violation
        while entering < 0 and unseen > 0:
            stop = min(cursor + block, count)
            for e in range(np.uint32(cursor), np.uint32(stop)):  # unsigned, to skip the test for wrap-around
                excess = abs(potential[ends[e, 0]] - potential[ends[e, 1]]) - length[e]
                if excess > (least if is_hurried else violation):
                    gain = excess * (flow[ends[e, 0]] + flow[ends[e, 1]]) if is_hurried else excess
                    # Reading the flag keeps this a branch. As conditional moves, the loop is a third slower.
                    if gain > promise and not cancelled[0]:
                        entering = np.int64(e).item()
                        violation = excess
                        promise = gain
            unseen -= stop - cursor
            cursor = stop if stop < count else 0
        budget[0] -= count - unseen
        if cancelled[0]:
            return FAILED
        if entering < 0:
            break
        pivots += 1
        if pivots > _PIVOTS_A_NODE * size + _PIVOTS_AN_EDGE * count:
            return FAILED
        source = np.int32(ends[entering, 0])
        sink = np.int32(ends[entering, 1])
        if potential[source] < potential[sink]:
            source, sink = sink, source

        # New flow runs source → sink → apex → source, so arcs that point against it shrink.
        down, up = source, sink
        down_room = np.inf
        up_room = np.inf
        down_block = source
        up_block = sink
        while down != up:
            if depth[down] >= depth[up]:
                if sign[down] > 0 and flow[down] < down_room:
                    down_room = flow[down]
                    down_block = down
                down = parent[down]
            else:
                if sign[up] < 0 and flow[up] <= up_room:
                    up_room = flow[up]
                    up_block = up
                up = parent[up]
        apex = down
        amount = min(down_room, up_room)
        if amount == np.inf:
            return FAILED
        if amount > 0:
            cost -= amount * violation
            node = source
            while node != apex:
                flow[node] -= sign[node] * amount
                node = parent[node]
            node = sink
            while node != apex:
                flow[node] += sign[node] * amount
                node = parent[node]

        # Hang the subtree that is cut off from the entering edge, reversing the path in it.
        if up_room <= down_room:
            top = sink
            above = source
            leaving = up_block
            new_sign = -1
        else:
            top = source
            above = sink
            leaving = down_block
            new_sign = 1
        node = top
        new_edge = np.int32(entering)
        new_flow = amount
        while True:
            old_parent = parent[node]
            if before[node] >= 0:
                after[before[node]] = after[node]
            else:
                child[old_parent] = after[node]
            if after[node] >= 0:
                before[after[node]] = before[node]
            after[node] = child[above]
            before[node] = -1
            if child[above] >= 0:
                before[child[above]] = node
            child[above] = node
            parent[node] = above
            edge[node], new_edge = new_edge, edge[node]
            flow[node], new_flow = new_flow, flow[node]
            sign[node], new_sign = new_sign, -sign[node]
            if node == leaving:
                break
            above = node
            node = old_parent

        # `order` is rebuilt at the end, so it can serve as the queue here.
        order[0] = top
        head = 0
        tail = 1
        while head < tail:
            node = order[head]
            head += 1
            potential[node] = potential[parent[node]] + sign[node] * length[edge[node]]
            depth[node] = depth[parent[node]] + 1
            largest = max(largest, abs(potential[node]))
            below = child[node]
            while below >= 0:
                order[tail] = below
                tail += 1
                below = after[below]
        budget[0] -= _EDGES_TO_A_NODE * tail

    if pivots == 0:
        return cost
    order[0] = root
    tail = 1
    recounted = 0  # the running cost has gathered rounding
    for head in range(size):
        below = child[order[head]]
        while below >= 0:
            order[tail] = below
            recounted += flow[below] * length[edge[below]]
            tail += 1
            below = after[below]
    # A solve that was cut off must not pass for an optimum.
    return recounted if cost >= cutoff else min(recounted, cutoff * (1 - 1e-15))


@compiled
def improve(
    basis: Basis, size: int, supply: Array, ends: Array, length: Array, count: int, cutoff: float
) -> float:
    """Pivot on the first `count` edges until the cost is optimal or below `cutoff`.

    Gives the cost, or FAILED. At the optimum `potential` is 1-Lipschitz and attains it.
    """
    loaded = _load(basis, size, supply, length)
    return _pivot(basis, size, ends, length, count, loaded, cutoff, TOLERANCE)


def exact_cost(graph: Graph, frame: Frame, length: Array, supply: Array) -> int:
    """W1 for lengths and supplies that are Python integers. Any surplus is left at the frame's root."""
    size = len(supply)
    count = len(length)
    basis = new_basis(size, jobs.current())
    basis.order[:] = frame.order
    basis.parent[:] = frame.parent
    basis.edge[:] = frame.edge
    if not frame.is_exact and supply.any():
        # The optimal tree in doubles leaves few pivots for the slow arithmetic.
        rounded = (supply / np.abs(supply).max()).astype(float)
        check(improve(basis, size, rounded, graph.ends, graph.length, count, 0.0))
    basis = basis._replace(**{name: np.zeros(size, object) for name in _NUMBERS})
    loaded = uncompiled(_load)(basis, size, supply, length)
    if frame.is_exact:
        return int(loaded[0])
    cost = uncompiled(_pivot)(basis, size, graph.ends, length, count, loaded, 0, 0)
    check(cost)
    return int(cost)
