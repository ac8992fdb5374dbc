"""W1(P_x, P_y) for neighbours, where the distance counts the chain's own moves.

What P_x has in excess is then 1, 2 or 3 hops from what it lacks. So W1 is three times that mass, less the
heaviest plan with weights 3 − d. With weights of 1 and 2 only, that is the sum of two largest flows (Kao,
Lam, Sung and Ting, A decomposition theorem for maximum weight bipartite matchings, SIAM J. Comput. 31, 2001):

1. on the pairs at distance 1, which also gives a least cover C of those pairs;
2. on the pairs whose weight exceeds the number of their ends in C.

Masses are whole numbers, so no tolerance is needed. Sets of y's neighbours are bit sets, which all the
edges at y share.
"""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.markov.paths import Graph
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import as_number, compiled, inner
from ricci_gui.engine.transport.matching import WORD, Network, bit, largest_flow, new_network, words_for

FURTHEST = 3  # hops
UNIT = 2.0**-60  # of mass
_MOST_WORDS = 2**23  # in one table
_WORK_A_CALL = 2e7
_LEAST_SHARED_WORK = 2e5
_WORK_A_PAIR = 200


class _Around(NamedTuple):
    """What is known of the states near y. A place is an index into y and its neighbours."""

    place: Array  # of each state, or −1
    mass: Array  # of P_y at each place
    slot: Array  # of each state that is next to a place, or 0, whose sets are empty
    states: Array  # at each slot
    next_to: Array  # at each slot, the places that are one hop away
    two_from: Array  # and those that two hops reach, once they are needed
    has_two: Array


@inner
def _look_around(rows: Rows, graph: Graph, y: int, around: _Around) -> int:
    """Gives the number of slots in use."""
    _, _, start, neighbour, _, _ = graph
    place, mass, slot, states, next_to, _, has_two = around
    degree = start[y + 1] - start[y]
    slots = 1
    for index in range(degree + 1):
        state = neighbour[start[y] + index] if index < degree else np.uint32(y)
        place[state] = index
        mass[index] = 0
        for arc in range(np.uint64(start[state]), np.uint64(start[state + 1])):
            other = neighbour[arc]
            if not slot[other]:
                slot[other] = slots
                states[slots] = other
                has_two[slots] = False
                for word in range(words_for(degree + 1)):
                    next_to[slots, word] = 0
                slots += 1
            next_to[slot[other], index // WORD] |= bit(index)
    for entry in range(rows.start[y], rows.start[y + 1]):
        mass[place[rows.column[entry]]] = np.int64(rows.value[entry] / UNIT)
    return slots


@compiled
def _solve(rows: Rows, graph: Graph, pairs: Array, around: _Around, network: Network, cost: Array) -> None:
    """Pairs with one y must stand together."""
    _, _, start, neighbour, _, _ = graph
    place, mass, slot, states, next_to, two_from, has_two = around
    joined, left, room, has_room = network[:4]
    source_slot = np.empty(len(left), np.int64)
    excess = np.empty(len(left), np.int64)
    lack = np.empty(len(room), np.int64)
    slots = 0
    for pair in range(len(pairs)):
        x = np.int64(pairs[pair, 0]).item()
        y = np.int64(pairs[pair, 1]).item()
        if pair == 0 or y != pairs[pair - 1, 1]:
            for used in range(1, slots):
                slot[states[used]] = 0
                place[states[used]] = -1
            slots = _look_around(rows, graph, y, around)
        sinks = start[y + 1] - start[y] + 1
        words = words_for(sinks)
        for sink in range(sinks):
            lack[sink] = mass[sink]
        sources = as_number(0)
        for entry in range(rows.start[x], rows.start[x + 1]):
            state = rows.column[entry]
            more = np.int64(rows.value[entry] / UNIT)
            if place[state] >= 0:
                more -= mass[place[state]]
                lack[place[state]] = max(-more, 0)
            if more > 0:
                source_slot[sources] = slot[state]
                excess[sources] = more
                sources += 1
        for source in range(sources - 1):  # x reaches every sink, so it had better choose last
            if source_slot[source] == slot[x]:
                source_slot[source], source_slot[sources - 1] = source_slot[sources - 1], source_slot[source]
                excess[source], excess[sources - 1] = excess[sources - 1], excess[source]

        gain = 0
        both = 0  # the excess and the lack, which are equal but for rounding
        for phase in range(2):
            for source in range(sources):
                own = source_slot[source]
                left[source] = excess[source]
                is_in_cut = phase and network.cut_sources[source // WORD] & bit(source)
                if is_in_cut and not has_two[own]:
                    has_two[own] = True
                    for word in range(words):
                        reached = next_to[own, word]
                        for arc in range(np.uint64(start[states[own]]), np.uint64(start[states[own] + 1])):
                            reached |= next_to[slot[neighbour[arc]], word]
                        two_from[own, word] = reached
                # The cover has the sinks in the cut, and the sources outside it.
                for word in range(words):
                    cut = network.cut_sinks[word] if phase else np.uint64(0)
                    if is_in_cut:
                        joined[source, word] = next_to[own, word] | (two_from[own, word] & ~cut)
                    else:
                        joined[source, word] = next_to[own, word] & ~cut
                both += excess[source] if phase else 0
            for word in range(words):
                free = np.uint64(0)
                for sink in range(WORD * word, min(WORD * (word + 1), sinks)):
                    room[sink] = lack[sink]
                    free |= bit(sink) if lack[sink] else np.uint64(0)
                    both += lack[sink] if phase else 0
                has_room[word] = free
            gain += largest_flow(network, sources, sinks)
        cost[pair] = max(FURTHEST * (both >> 1) - gain, 0) * UNIT


def _solve_some(rows: Rows, graph: Graph, pairs: Array, cost: Array) -> None:
    size = len(graph.start) - 1
    sources, sinks = (np.diff(graph.start)[pairs].max(axis=0) + 1).tolist()
    network = new_network(sources, sinks)
    words = len(network.has_room)
    around = _Around(
        place=np.full(size, -1, np.int32),
        mass=np.empty(sinks, np.int64),
        slot=np.zeros(size, np.uint32),
        states=np.empty(size + 1, np.uint32),
        next_to=np.zeros((size + 1, words), np.uint64),
        two_from=np.empty((size + 1, words), np.uint64),
        has_two=np.empty(size + 1, bool),
    )
    _solve(rows, graph, pairs, around, network, cost)


def fits(graph: Graph, pairs: Array) -> Array:
    """For each pair, whether its tables are small enough. They are but for the hubs of a huge graph."""
    degree = np.diff(graph.start)
    most = WORD * _MOST_WORDS // (len(degree) + 1)
    return np.maximum(degree[pairs[:, 0]], degree[pairs[:, 1]]) < most


def near_costs(rows: Rows, graph: Graph, pairs: Array) -> Array:
    """W1(P_x, P_y) in hops, for edges of the graph of the moves."""
    degree = np.diff(graph.start)
    is_turned = degree[pairs[:, 0]] > degree[pairs[:, 1]]
    turned = np.where(is_turned[:, None], pairs[:, ::-1], pairs).astype(np.uint32)
    order = np.argsort(turned[:, 1])
    turned = turned[order]
    sorted_cost = np.empty(len(pairs))
    work = degree[turned[:, 0]] * degree[turned[:, 1]] + _WORK_A_PAIR

    def solve(span: slice) -> None:
        _solve_some(rows, graph, turned[span], sorted_cost[span])

    jobs.in_parts(solve, work, _LEAST_SHARED_WORK, _WORK_A_CALL, "One-step curvature")
    cost = np.empty(len(pairs))
    cost[order] = sorted_cost
    return cost
