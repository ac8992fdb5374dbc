"""The compiled loops of the pruned search: find the leading pair, and prove that it leads.

For a measure μ of total mass zero, any flow with divergence μ costs at least W1(μ), and any
1-Lipschitz f has f·μ ≤ W1(μ). The first fact rules pairs out; the second finds the leader.
"""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import as_number, compiled, inner, inner_vectorised, vectorised
from ricci_gui.engine.transport.flows import centre, rescaling, step_flows
from ricci_gui.engine.transport.memory import FRAME, LEADER, Memory, slot_after, store
from ricci_gui.engine.transport.simplex import FAILED, Basis, improve

_TIE, _ROUNDING = 1e-11, 1e-14  # relative to the level
_KAPPA_TIE = 1e-10  # relative to κ_k
# A pair is pushed well under the leader, so that its bound lasts for some steps more.
CUTOFF = 0.97
_EDGES_TO_A_TREE_NODE = 2  # in the budget of a `Basis`
NO_BOUND = 1e150  # and not infinity, which vectorised loops must not meet


class Problem(NamedTuple):
    """The metric's graph, a fixed spanning tree of it (the frame), and the pairs to compare."""

    ends: Array
    length: Array
    frame_parent: Array
    frame_length: Array  # of the edge to the parent; 0 at the root
    pairs: Array
    distance: Array
    frame_is_exact: bool  # true on trees and for the discrete metric


@vectorised
def carry(plans: Rows, scale: float, upper: Array) -> None:
    """upper ← scale · Φ · upper (Proposition 3.2)."""
    start, column, value = plans
    previous = upper.copy()
    for pair in range(len(upper)):
        total = 0.0
        for entry in range(start[pair], start[pair + 1]):
            total += value[entry] * previous[column[entry]]
        upper[pair] = min(scale * total, NO_BOUND)


@inner_vectorised
def _frame_cost(flows: Array, x: int, y: int, length: Array) -> float:
    cost = 0.0
    for j in range(len(length)):
        cost += length[j] * abs(flows[x, j] - flows[y, j])
    return cost


@vectorised
def follow(
    problem: Problem, upper: Array, earlier_upper: Array, earlier: Array, flows: Array, queue: Array
) -> None:
    """Bound the pairs in `queue` on the frame, or from their bounds on the `earlier` flows.

    W1 is a norm, so W1(μ) ≤ a W1(μ′) + W1(μ − a μ′) for any a ≥ 0, and the frame bounds the last term.
    """
    length = problem.frame_length
    for pair in queue:
        x = problem.pairs[pair, 0]
        y = problem.pairs[pair, 1]
        cost = _frame_cost(flows, x, y, length)
        if earlier_upper[pair] < NO_BOUND:
            scale = cost / max(_frame_cost(earlier, x, y, length), 1e-300)
            change = 0.0
            for j in range(len(length)):
                change += length[j] * abs(flows[x, j] - flows[y, j] - scale * (earlier[x, j] - earlier[y, j]))
            cost = min(cost, scale * earlier_upper[pair] + change + _ROUNDING * cost)
        upper[pair] = min(upper[pair], cost)


@inner_vectorised
def _apply(flows: Array, slope: Array, out: Array) -> None:
    for x in range(len(flows)):
        total = 0.0
        for j in range(len(slope)):
            total += flows[x, j] * slope[j]
        out[x] = total


@inner
def with_ties(level: float) -> float:
    """Up to here a pair ties with the leader. The margin narrows near 1, so that κ_k keeps its digits."""
    return level * (1 + min(_TIE, max(_KAPPA_TIE * abs(1 - level), _ROUNDING)))


@compiled
def tie_errors(levels: Array) -> Array:
    """How far each level may lie below a pair that was taken to tie with it."""
    errors = np.empty(len(levels))
    for index in range(len(levels)):
        errors[index] = with_ties(levels[index]) - levels[index]
    return errors


@inner
def _settle(
    problem: Problem, memory: Memory, basis: Basis, flows: Array, pair: int, level: float, worker: int
) -> float:
    """The pair's W1, or any upper bound on it that does not pass `level`. FAILED if unsolved.

    With level < 0 the pair is always solved, and `basis` holds its optimal potential.
    """
    x = problem.pairs[pair, 0]
    y = problem.pairs[pair, 1]
    size = len(flows)
    length = problem.length
    frame_parent = problem.frame_parent
    tree_of = memory.tree_of
    supply = memory.supply[worker]
    carried = basis.flow
    for node in range(size):
        supply[node] = 0.0
    for node in range(size):
        mass = flows[x, node] - flows[y, node]
        supply[node] += mass
        supply[frame_parent[node]] -= mass

    stored = memory.next_slot[worker]
    latest = slot_after(memory, worker, stored - 1) if stored else FRAME
    older = np.int64(tree_of[pair, 0])
    newer = np.int64(tree_of[pair, 1])
    slots = (older, newer, np.int64(LEADER), np.int64(latest))
    best = older
    best_cost = np.inf
    for attempt in range(4):
        slot = slots[attempt]
        if (attempt > 0 and slot == older) or (attempt > 1 and slot == newer):
            continue
        nodes = memory.tree_node[slot]
        parents = memory.tree_parent[slot]
        edges = memory.tree_edge[slot]
        for node in range(size):
            carried[node] = supply[node]
        basis.budget[0] -= _EDGES_TO_A_TREE_NODE * size
        cost = 0.0
        for position in range(size - 1, 0, -1):
            mass = carried[nodes[position]]
            carried[parents[position]] += mass
            cost += abs(mass) * length[edges[position]]
        if cost < best_cost:
            best = slot
            best_cost = cost
        if cost <= CUTOFF * level:
            break
    if best_cost > level:
        nodes = memory.tree_node[best]
        parents = memory.tree_parent[best]
        edges = memory.tree_edge[best]
        for position in range(size):
            node = nodes[position]
            basis.order[position] = node
            basis.parent[node] = parents[position]
            basis.edge[node] = edges[position]
        best_cost = improve(basis, size, supply, problem.ends, length, len(length), CUTOFF * level)
        free = slot_after(memory, worker, stored)
        memory.next_slot[worker] += 1
        store(basis, memory, free)
        best = np.int64(free)
    tree_of[pair, 0] = newer
    tree_of[pair, 1] = best
    return best_cost


@compiled
def lead(problem: Problem, memory: Memory, basis: Basis, flows: Array, pair: int) -> float:
    """Solve a pair, move to the pair on which its potential is steepest, and repeat.

    Gives the best W1 / d found, and leaves lower bounds on all pairs.
    """
    pairs = problem.pairs
    distance = problem.distance
    lower = memory.lower
    size = len(flows)
    workers = len(memory.next_slot)
    slope = np.empty(size)
    mean = np.empty(size)
    level = 0.0
    lower[:] = 0.0
    while not problem.frame_is_exact:
        cost = _settle(problem, memory, basis, flows, pair, -1.0, pair % workers)
        if cost == FAILED:
            return FAILED
        memory.upper[pair] = cost
        if cost / distance[pair] <= level:
            break
        level = cost / distance[pair]
        memory.leader[:] = pair
        store(basis, memory, as_number(LEADER))
        for node in range(size):
            memory.potential[node] = basis.potential[node]
            slope[node] = basis.potential[node] - basis.potential[problem.frame_parent[node]]
        _apply(flows, slope, mean)
        steepest = pair
        steepest_slope = with_ties(level)
        for other in range(len(pairs)):
            rise = abs(mean[pairs[other, 0]] - mean[pairs[other, 1]]) / distance[other]
            lower[other] = max(lower[other], rise)
            if rise > steepest_slope:
                steepest = other
                steepest_slope = rise
        if steepest == pair:
            break
        pair = steepest
    return level


@compiled
def doubtful(problem: Problem, memory: Memory, level: float) -> Array:
    """The pairs that may beat `level`, with the likeliest first."""
    upper = memory.upper
    lower = memory.lower
    distance = problem.distance
    queue = np.empty(len(upper), np.int64)
    count = 0
    front = 0
    tied = with_ties(level)
    for pair in range(len(upper)):
        if upper[pair] > tied * distance[pair]:
            queue[count] = pair
            if lower[pair] > 0.7 * level:
                queue[count] = queue[front]
                queue[front] = pair
                front += 1
            count += 1
    return queue[:count]


@compiled
def prove(
    problem: Problem,
    memory: Memory,
    basis: Basis,
    flows: Array,
    queue: Array,
    level: float,
    worker: int,
    rising: bool,
) -> float:
    """Bring this worker's pairs in `queue` under `level`, or solve them. Gives the new level.

    If the level is not `rising` and is 0, every pair is solved.
    """
    upper = memory.upper
    pairs = problem.pairs
    distance = problem.distance
    workers = len(memory.next_slot)
    frame_length = problem.frame_length
    tied = with_ties(level)
    for pair in queue:
        target = tied * distance[pair]
        if pair % workers != worker or upper[pair] <= target:
            continue
        if basis.budget[0] <= 0:
            break
        cost = _frame_cost(flows, pairs[pair, 0], pairs[pair, 1], frame_length)
        if cost > target and not problem.frame_is_exact:
            cost = _settle(problem, memory, basis, flows, pair, target, worker)
            if cost == FAILED:
                return FAILED
        upper[pair] = cost
        if rising and cost > target:
            level = cost / distance[pair]
            memory.leader[worker] = pair
            tied = with_ties(level)
    return level


@compiled
def steepest_variation(problem: Problem, flows: Array) -> float:
    """The largest total variation between a pair's rows, for each unit of its distance."""
    pairs = problem.pairs
    size = len(flows)
    largest = 0.0
    masses = flows.copy()
    halves = np.full(size, 0.5)
    for x in range(size):
        for node in range(size):
            masses[x, problem.frame_parent[node]] -= flows[x, node]
    for pair in range(len(pairs)):
        largest = max(
            largest, _frame_cost(masses, pairs[pair, 0], pairs[pair, 1], halves) / problem.distance[pair]
        )
    return largest


@compiled
def run_alone(
    problem: Problem,
    memory: Memory,
    basis: Basis,
    rows: Rows,
    full_rows: Array,
    plans: Rows,
    buffers: Array,
    side: int,
    home: int,
    level: float,
    levels: Array,
    shifts: Array,
) -> None:
    """Many steps of a small chain in one call; `Search` composes the same loops for threads."""
    rising = bool(as_number(1))  # True, but not as a constant, for which `prove` would be compiled again
    for index in range(len(levels)):
        shifts[index] = rescaling(level)
        scale = 2.0 ** shifts[index]
        flows = buffers[1 - side]
        if len(full_rows):
            np.dot(full_rows, buffers[side], flows)
            centre(flows, home, scale)
        else:
            step_flows(rows, buffers[side], home, scale, flows, as_number(0), len(flows))
        side = 1 - side
        if len(plans.start) > 1:
            carry(plans, scale, memory.upper)
        else:
            memory.upper[:] = NO_BOUND
        level = lead(problem, memory, basis, flows, memory.leader[0])
        if level != FAILED:
            queue = doubtful(problem, memory, level)
            for worker in range(len(memory.next_slot)):
                raised = prove(problem, memory, basis, flows, queue, level, worker, rising)
                if raised != level:
                    level = raised
                    memory.leader[0] = memory.leader[worker]
                if level == FAILED:
                    break
        levels[index] = level
        if level == FAILED:
            return
